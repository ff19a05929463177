"""Making text safe to hash, embed, store and stream."""

import re
from collections.abc import Mapping
from typing import Any

from sagewire.core.errors import InvalidInput, TooLarge
from sagewire.core.limits import MAX_METADATA_DEPTH

_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_INVISIBLE = re.compile("[\xad\ufeff\ufffe\uffff]")


def mend(text: str) -> str:
    """Join surrogate pairs, and replace each lone surrogate with U+FFFD."""
    if text.isascii():
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def clean_text(text: str) -> str:
    """Return `text` with LF line ends, and without control codes or unpaired surrogates.

    A control code becomes a space, so that the words on either side of a NUL stay two words.
    """
    text = mend(text).replace("\r\n", "\n").replace("\r", "\n")
    return _CONTROLS.sub(" ", _INVISIBLE.sub("", text))


def clean_metadata(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """Return `metadata` as JSON values, with every string in it cleaned like a page."""
    return {_clean(str(key), 1): _clean(value, 1) for key, value in metadata.items()}


def _clean(value: Any, depth: int) -> Any:
    if depth > MAX_METADATA_DEPTH:
        raise TooLarge(f"Metadata may be nested at most {MAX_METADATA_DEPTH} levels deep.")
    match value:
        case str():
            return clean_text(value).strip()
        case None | int() | float():
            return value
        case Mapping():
            return {_clean(str(k), depth): _clean(v, depth + 1) for k, v in value.items()}
        case list() | tuple():
            return [_clean(member, depth + 1) for member in value]
    raise InvalidInput(
        f"Metadata holds a {type(value).__name__}. Use text, numbers, booleans, lists and mappings."
    )
