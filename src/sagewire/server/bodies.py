"""Reading request bodies, within their limits."""

from typing import Any, TypeVar

import msgspec
from starlette.requests import Request
from starlette.types import Message

from sagewire.core.errors import InvalidInput, TooLarge
from sagewire.core.limits import MAX_JSON_BODY_BYTES, MIB
from sagewire.stream import from_json

Shape = TypeVar("Shape")


def limited(request: Request, limit: int) -> Request:
    """The same request, whose body raises `TooLarge` as soon as it is known to pass `limit`."""
    received = 0

    def check(size: int) -> None:
        if size > limit:
            raise TooLarge(f"The request's body is larger than the limit of {limit // MIB} MiB.")

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    check(int(request.headers.get("content-length", 0)))
    return Request(request.scope, receive)


async def json_body(request: Request, shape: type[Shape]) -> Shape:
    return parse_json(await limited(request, MAX_JSON_BODY_BYTES).body(), shape, "The body")


def parse_json(data: bytes | str, shape: type[Shape], what: str) -> Shape:
    try:
        value: Any = from_json(data)
    except ValueError as error:
        raise InvalidInput(f"{what} is not valid JSON: {error}.") from error
    try:
        return msgspec.convert(value, shape)
    except ValueError as error:
        raise InvalidInput(f"{what} has the wrong shape: {error}.") from error
