"""Plain text, in whatever encoding it was saved."""

import re

from charset_normalizer import from_bytes

from sagewire.core.errors import UnsupportedFormat
from sagewire.core.text import clean_text
from sagewire.parsing.reading import Reading

# One code page for each script. Given several for Latin letters, charset-normalizer takes most
# short Western text for Central European or Macintosh text.
_ENCODINGS = [
    *("ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"),
    *("cp1252", "cp1251", "cp1253", "cp1255", "cp1256", "gb18030", "big5", "cp932", "cp949"),
]
_TERMINAL_COLOURS = re.compile(r"\x1b\[[0-9;]*[mK]")


def read(content: bytes) -> Reading:
    return Reading([decode(content)])


def decode(content: bytes) -> str:
    # Text that mentions `charset=latin-1` need not be in it, so such hints are not followed.
    # The stock threshold refuses UTF-16 text that is rich in punctuation.
    match = from_bytes(
        content, threshold=0.5, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None or "\0" * 4 in str(match).rstrip("\0"):
        raise UnsupportedFormat(
            "The file is binary, or its encoding is unknown. If it is text, save it as UTF-8."
        )
    return clean_text(_TERMINAL_COLOURS.sub("", str(match)))
