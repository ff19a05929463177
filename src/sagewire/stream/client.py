"""Reading a server's `/api/chat` stream back into typed events."""

from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing, suppress
from typing import get_args

import msgspec

from sagewire.core.errors import ModelError
from sagewire.stream.codec import from_json, to_json
from sagewire.stream.events import Done, Error, StreamEvent
from sagewire.stream.guard import CUT_SHORT
from sagewire.stream.provider import StreamOptions
from sagewire.stream.sse import SSEReader
from sagewire.stream.values import without_replay

_TYPES = [kind.__struct_config__.tag for kind in get_args(StreamEvent)]
_MAX_REFUSAL_BYTES = 4096


class ChatClient:
    """A chat endpoint as a `Provider`. Every stream ends in `done` or `error`; none raises.

    `timeout` is the longest silence in seconds. A live server breaks silence with heartbeats.
    """

    name = "sagewire"

    def __init__(
        self,
        url: str,
        *,
        api_key: str | None = None,
        headers: Mapping[str, str] | None = None,
        timeout: float = 60,
    ) -> None:
        self._url = url
        self._timeout = timeout
        self._headers = {"Content-Type": "application/json", **(headers or {})}
        if api_key:
            self._headers["Authorization"] = f"Bearer {api_key}"

    async def stream(self, options: StreamOptions) -> AsyncGenerator[StreamEvent, None]:
        import aiohttp

        last: StreamEvent = CUT_SHORT
        reader = SSEReader()
        try:
            async with aclosing(self._post(_body(options))) as pieces:
                async for piece in pieces:
                    for event in filter(None, (_parse(f.data) for f in reader.feed(piece))):
                        yield event
                        if isinstance(event, Done | Error):
                            return
        except ModelError as error:
            last = Error(str(error), error.code)
        except TimeoutError:
            last = Error(f"The server was silent for {self._timeout:g} seconds.", "stalled")
        except (aiohttp.ClientConnectorError, aiohttp.InvalidURL, aiohttp.NonHttpUrlClientError):
            last = Error("The server cannot be reached. Check its URL.", "unavailable")
        except aiohttp.ClientError:
            last = CUT_SHORT
        yield last

    async def _post(self, body: bytes) -> AsyncGenerator[bytes, None]:
        import aiohttp

        timeout = aiohttp.ClientTimeout(connect=self._timeout, sock_read=self._timeout)
        async with (
            aiohttp.ClientSession(timeout=timeout, headers=self._headers) as session,
            session.post(self._url, data=body, allow_redirects=False) as response,
        ):
            if response.status != 200:
                message = f"The server answered {response.status} {response.reason}."
                with suppress(ValueError, LookupError, TypeError):
                    message = str(
                        from_json(await response.content.read(_MAX_REFUSAL_BYTES))["error"]
                    )
                raise ModelError(message, code=f"http_{response.status}")
            async for piece in response.content.iter_any():
                yield piece


def _body(options: StreamOptions) -> bytes:
    messages = [
        msgspec.structs.replace(message, parts=list(map(without_replay, message.parts)))
        for message in options.messages
    ]
    return to_json(
        {"messages": messages, "systemPrompt": options.system_prompt, "tools": options.tools}
    )


def _parse(data: bytes) -> StreamEvent | None:
    """The frame's event, or None for a type that a later protocol added."""
    try:
        fields = msgspec.convert(from_json(data), dict[str, object])
        return msgspec.convert(fields, StreamEvent) if fields.get("type") in _TYPES else None
    except ValueError as error:
        raise ModelError(
            f"The server sent an invalid event: {error}", code="invalid_reply"
        ) from None
