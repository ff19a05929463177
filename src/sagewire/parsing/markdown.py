"""Markdown, with its structure kept and its inline markup removed."""

from sagewire.parsing.plain import decode
from sagewire.parsing.reading import Reading


def read(content: bytes) -> Reading:
    return Reading([decode(content)])
