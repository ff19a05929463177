"""An SSE response that beats through silence, notices a disconnect, and closes its source."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from sagewire.stream import HEARTBEAT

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
    def __init__(self, frames: AsyncGenerator[bytes, None], pacing: Pacing) -> None:
        self.status_code, self.raw_headers, self.background = 200, list(_HEADERS), None
        self._frames = frames
        self._pacing = pacing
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
        async with aclosing(self._frames) as frames:
            async for frame in frames:
                self._sending = True
                await send({"type": "http.response.body", "body": frame, "more_body": True})
                self._sending = False
                self._sent += 1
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
