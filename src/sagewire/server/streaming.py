"""An SSE response that beats through silence, notices a disconnect, and closes its source."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from sagewire.stream import HEARTBEAT

_WRITES_PER_TURN = 128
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

    The source is not read until `after` is set, though heartbeats flow meanwhile.
    """

    def __init__(
        self,
        frames: AsyncGenerator[Any, None],
        pacing: Pacing,
        *,
        encode: Callable[[Any], bytes] = bytes,
        after: asyncio.Event | None = None,
    ) -> None:
        self.status_code, self.raw_headers, self.background = 200, list(_HEADERS), None
        self._frames = frames
        self._pacing = pacing
        self._encode = encode
        self._after = after
        self._sent = 0
        self._sending = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        pump = asyncio.create_task(self._pump(send))
        tasks = (pump, asyncio.create_task(_disconnect(receive)))
        try:
            await self._keep_alive(tasks, send)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        if not pump.cancelled():
            pump.result()

    async def _pump(self, send: Send) -> None:
        encode = self._encode
        async with aclosing(self._frames) as frames:
            if self._after:
                await self._after.wait()
            async for frame in frames:
                self._sending = True
                await send({"type": "http.response.body", "body": encode(frame), "more_body": True})
                self._sending = False
                self._sent += 1
                if not self._sent % _WRITES_PER_TURN:
                    # A source that never waits would hold the loop, and never see a disconnect.
                    await asyncio.sleep(0)
        self._sending = True
        await send({"type": "http.response.body"})

    async def _keep_alive(self, tasks: tuple[asyncio.Task[None], ...], send: Send) -> None:
        """Return when a task ends or the client stalls. A frame costs no timer: this only looks."""
        pacing, seen, stalled = self._pacing, self._sent, 0.0
        step = min(pacing.heartbeat, pacing.send_deadline)
        while stalled < pacing.send_deadline:
            done, _ = await asyncio.wait(tasks, timeout=step, return_when=asyncio.FIRST_COMPLETED)
            if done:
                return
            if self._sent != seen:
                seen, stalled = self._sent, 0
            elif self._sending:
                stalled += step
            else:
                beat = send({"type": "http.response.body", "body": HEARTBEAT, "more_body": True})
                try:
                    await asyncio.wait_for(beat, pacing.send_deadline)
                except TimeoutError:
                    return


async def _disconnect(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
