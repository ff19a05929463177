"""Reading files into pages of text, in the form that `sagewire.core.segments` describes."""

from sagewire.parsing.formats import FileParser
from sagewire.parsing.pool import ParserPool

__all__ = ["FileParser", "ParserPool"]
