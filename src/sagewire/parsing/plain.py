"""Plain text, in whatever encoding it was saved."""

from charset_normalizer import from_bytes

from sagewire.core.errors import UnsupportedFormat
from sagewire.parsing.reading import Reading


def read(content: bytes) -> Reading:
    return Reading([decode(content)])


def decode(content: bytes) -> str:
    match = from_bytes(content).best()
    if match is None:
        raise UnsupportedFormat(
            "The file is binary, or its encoding is unknown. If it is text, save it as UTF-8."
        )
    return str(match)
