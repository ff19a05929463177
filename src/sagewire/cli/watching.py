"""Notices changes under the served paths."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from watchfiles import awatch

# Network drives and replaced folders send no notifications, so everything is also looked over now
# and then. That costs one stat for each file.
_LOOK_ANYWAY_SECONDS = 30


@asynccontextmanager
async def changes(roots: Sequence[str], *, ignore: Path) -> AsyncIterator[asyncio.Event]:
    """An event that is set whenever a sync may have something to do."""
    changed, stop = asyncio.Event(), asyncio.Event()
    store = str(await asyncio.to_thread(ignore.resolve))

    async def listen() -> None:
        # Without notifications, as when the system's limit on watches is reached, looking will do.
        with suppress(OSError):
            async for _ in awatch(
                *roots,
                watch_filter=lambda _, path: not path.startswith(store),
                stop_event=stop,
                ignore_permission_denied=True,
            ):
                changed.set()

    async def look_anyway() -> None:
        while True:
            await asyncio.sleep(_LOOK_ANYWAY_SECONDS)
            changed.set()

    tasks = [asyncio.create_task(work()) for work in (listen, look_anyway) if roots]
    try:
        yield changed
    finally:
        stop.set()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
