"""Plain text, in whatever encoding it was saved."""

import re

import chardet

from sagewire.core.text import clean_text
from sagewire.parsing.reading import TERMINAL_COLOUR, NotText, Reading

# Offered DOS and mainframe code pages too, chardet takes some short Western text for those.
_IN_USE = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC
_TERMINAL_COLOURS = re.compile(TERMINAL_COLOUR.encode())


def read(content: bytes) -> Reading:
    return Reading([decode(content)])


def decode(content: bytes) -> str:
    content = _TERMINAL_COLOURS.sub(b"", content)
    guess = chardet.detect(content, encoding_era=_IN_USE, max_bytes=len(content) + 1)
    try:
        return clean_text(content.decode(guess["encoding"] or "binary"))
    except (LookupError, UnicodeError):
        raise NotText(
            "The file is binary, or its encoding is unknown. If it is text, save it as UTF-8."
        ) from None
