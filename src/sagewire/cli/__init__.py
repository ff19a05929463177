"""The `sagewire` command."""

from sagewire.cli.entry import main

__all__ = ["main"]
