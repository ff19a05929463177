"""A run's way out: through the guard, and with no other layer between a token and the client."""

import logging
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing

from sagewire.chat.reply import Reply
from sagewire.core.errors import UNAVAILABLE_MESSAGE, ModelUnavailable, StoreError
from sagewire.stream import Error, Guard, StreamEvent

log = logging.getLogger("sagewire.chat")

Batches = AsyncGenerator[Sequence[StreamEvent], None]
Script = AsyncGenerator[Sequence[StreamEvent] | Reply, None]
"""Yields events to send, or a reply to read to its end. It may raise, and is closed at `done`."""


async def relay(script: Script, guard: Guard) -> Batches:
    """A batch is empty while the model writes what the client may not see yet."""
    yield guard.start()
    try:
        async with aclosing(script):
            async for item in script:
                if not isinstance(item, Reply):
                    yield guard.feed(item)
                else:
                    async with aclosing(item.source) as source:
                        async for batch in source:
                            if item.is_more_text(batch):
                                yield batch
                                continue
                            yield guard.feed(await item.read(batch))
                            if item.over or guard.finished:
                                break
                        else:
                            yield guard.feed(await item.read(None))
                if guard.finished:
                    return
    except (StoreError, ModelUnavailable) as error:
        log.error("%s", error)
        yield guard.feed([Error(UNAVAILABLE_MESSAGE, "unavailable")])
    except Exception as error:
        yield guard.fail(error)
    else:
        yield guard.end()
