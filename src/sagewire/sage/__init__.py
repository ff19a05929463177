"""The assembled engine."""

from sagewire.sage.ragsage import DEFAULT_STORE, RagSage

__all__ = ["DEFAULT_STORE", "RagSage"]
