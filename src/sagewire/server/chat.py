"""`/api/chat`."""

import asyncio
from dataclasses import dataclass, field

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Send
from starlette.types import Scope as Connection

from sagewire.chat import Chat, parse_request
from sagewire.chat.chat import DEFAULT_SCOPE
from sagewire.chat.request import MAX_BODY_BYTES
from sagewire.core.scope import Scope
from sagewire.server.bodies import limited
from sagewire.server.failures import failure_response, json_response
from sagewire.server.streaming import EventStream, Pacing
from sagewire.stream import Guard, encode

_QUICK_BODY_BYTES = 1 << 16
_STARTS_PER_TURN = 32


@dataclass(frozen=True, eq=False)
class ChatEndpoint:
    """An ASGI app for one chat, which any framework can route to. Runs wait for `ready`."""

    chat: Chat
    scope: Scope = DEFAULT_SCOPE
    pacing: Pacing = field(default_factory=Pacing)
    ready: asyncio.Event | None = None
    _door: asyncio.Semaphore = field(
        init=False, repr=False, default_factory=lambda: asyncio.Semaphore(_STARTS_PER_TURN)
    )

    async def __call__(self, connection: Connection, receive: Receive, send: Send) -> None:
        response = await self.respond(Request(connection, receive), self.scope)
        await response(connection, receive, send)

    async def respond(self, request: Request, scope: Scope) -> Response:
        """For a route of your own, which works out the scope from its user."""
        if request.method != "POST":
            refusal = json_response({"error": "Send the chat's messages with POST."}, 405)
            refusal.headers["allow"] = "POST"
            return refusal
        # A crowd comes in a few at a time, or open streams would stand still until all had begun.
        async with self._door:
            await asyncio.sleep(0)
        try:
            body = await limited(request, MAX_BODY_BYTES).body()
            if len(body) <= _QUICK_BODY_BYTES:
                asked = parse_request(body)
            else:
                asked = await asyncio.to_thread(parse_request, body)
            guard = Guard()
            batches = self.chat.batches(asked, scope, guard)
        except ClientDisconnect:
            return Response(status_code=400)
        except Exception as error:
            return await failure_response(request, error)
        return EventStream(batches, self.pacing, encode=encode, fail=guard.fail, after=self.ready)
