"""JSON at msgspec's speed, which also survives the half characters that JavaScript lets through.

A browser that cuts a string, or a model server that splits an emoji between two deltas, writes
a lone surrogate such as "\\ud83d". msgspec refuses those, so the standard library takes over.
"""

import json
from typing import Any, TypeVar

import msgspec

from sagewire.core.text import mend

T = TypeVar("T")

_ANY = msgspec.json.Decoder()
_encode = msgspec.json.Encoder().encode


def to_json(value: object, *, mended: bool = False) -> bytes:
    """Encode as JSON. A lone surrogate stays an escape, which a browser joins to its other half.

    Strict parsers refuse such an escape. For them, `mended` writes U+FFFD in its place.
    """
    try:
        return _encode(value)
    except UnicodeEncodeError:
        plain = _finite(msgspec.to_builtins(value))
        return mend(json.dumps(plain, ensure_ascii=not mended, separators=(",", ":"))).encode()


def from_json(data: bytes | str) -> Any:
    """Decode any JSON, or raise `ValueError`."""
    return decode(_ANY, data)


def decode(decoder: "msgspec.json.Decoder[T]", data: bytes | str) -> T:
    """Decode JSON of the decoder's type, or raise `ValueError`."""
    try:
        try:
            return decoder.decode(data)
        except msgspec.ValidationError:
            raise
        except ValueError:
            text = data if isinstance(data, str) else data.decode()
            value: T = msgspec.convert(json.loads(text, parse_constant=_refuse), decoder.type)
            return value
    except RecursionError:
        raise ValueError("JSON is nested too deeply") from None


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


def _finite(value: object) -> object:
    """NaN and the infinities as null, the way msgspec writes them."""
    return json.loads(json.dumps(value), parse_constant=lambda _: None)
