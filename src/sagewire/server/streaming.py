"""An SSE response that beats through silence, closes its source, and says so if it ends early."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Any

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from sagewire.core.errors import ModelError
from sagewire.stream import HEARTBEAT

LAST_FRAME_SECONDS = 1

_FRAMES_PER_TURN = 128
_STOPPED = "The server stopped before the reply was whole. Try again."
_HEADERS = [
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"cache-control", b"no-cache, no-transform"),
    (b"x-accel-buffering", b"no"),
]


@dataclass(frozen=True, slots=True)
class Pacing:
    """In seconds: how often silence is broken, and how long a client may refuse to read."""

    heartbeat: float = 15
    send_deadline: float = 30


class EventStream(Response):
    """Each item of `frames` is one write, once `encode` has made bytes of it.

    If the source raises, or the server stops before it ends, `fail` gives the last item.
    The source is not read until `after` is set, though heartbeats flow meanwhile.
    """

    def __init__(
        self,
        frames: AsyncGenerator[Any, None],
        pacing: Pacing,
        *,
        encode: Callable[[Any], bytes],
        fail: Callable[[Exception], Any],
        after: asyncio.Event | None = None,
    ) -> None:
        self.status_code, self.raw_headers, self.background = 200, list(_HEADERS), None
        self._frames = frames
        self._pacing = pacing
        self._encode = encode
        self._fail = fail
        self._after = after
        self._sent = self._seen = 0
        self._sending = False
        self._stalled = 0.0
        self._beat: asyncio.Future[None] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        # In a task of its own, a frame does not have to wake every layer of the app above us.
        pump = asyncio.create_task(self._pump(send))
        watch = asyncio.create_task(_cancel_at_disconnect(pump, receive))
        self._look_later(pump, send)
        try:
            await pump
        except asyncio.CancelledError:
            if not watch.done():
                await self._end_early(ModelError(_STOPPED, code="unavailable"), send)
            if (task := asyncio.current_task()) and task.cancelling():
                raise
        except Exception as error:
            if self._sending:
                raise
            await self._end_early(error, send)
        finally:
            self._timer.cancel()
            watch.cancel()
            if self._beat:
                self._beat.cancel()

    async def _pump(self, send: Send) -> None:
        encode, frames_read = self._encode, 0
        async with aclosing(self._frames) as frames:
            if self._after:
                await self._after.wait()
            async for frame in frames:
                if body := encode(frame):
                    self._sending = True
                    await send({"type": "http.response.body", "body": body, "more_body": True})
                    self._sending = False
                    self._sent += 1
                frames_read += 1
                if not frames_read % _FRAMES_PER_TURN:
                    # A source that never waits would hold the loop, and never see a disconnect.
                    await asyncio.sleep(0)
        self._sending = True
        if self._beat:
            await self._beat
        await send({"type": "http.response.body"})

    async def _end_early(self, error: Exception, send: Send) -> None:
        self._timer.cancel()
        # A client that has not taken the write before this one would not take this one.
        if not (self._sending or self._stalled >= self._pacing.send_deadline):
            body = self._encode(self._fail(error))
            with suppress(TimeoutError, OSError):
                async with asyncio.timeout(LAST_FRAME_SECONDS):
                    await send({"type": "http.response.body", "body": body})

    def _look_later(self, pump: asyncio.Task[None], send: Send) -> None:
        step = min(self._pacing.heartbeat, self._pacing.send_deadline)
        self._timer = pump.get_loop().call_later(step, self._look, pump, send, step)

    def _look(self, pump: asyncio.Task[None], send: Send, step: float) -> None:
        """Break a silence, or give up on a client that has stalled. A frame costs no timer."""
        if self._sent != self._seen:
            self._seen, self._stalled = self._sent, 0
        elif self._sending or (self._beat and not self._beat.done()):
            self._stalled += step
        else:
            beat = send({"type": "http.response.body", "body": HEARTBEAT, "more_body": True})
            self._beat, self._stalled = asyncio.ensure_future(beat), 0
        if self._stalled < self._pacing.send_deadline:
            self._look_later(pump, send)
        else:
            pump.cancel()


async def _cancel_at_disconnect(pump: asyncio.Task[None], receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
    pump.cancel()
