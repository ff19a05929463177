"""The one model abstraction: a name, and a stream of events for a conversation."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any, Literal, Protocol, final, runtime_checkable

import msgspec

from sagewire.stream.events import StreamEvent
from sagewire.stream.messages import Message


class Tool(msgspec.Struct, frozen=True):
    """A tool as a model is told of it. `parameters` is a JSON Schema."""

    name: str
    description: str = ""
    parameters: dict[str, Any] = msgspec.field(
        default_factory=lambda: {"type": "object", "properties": {}}
    )


@dataclass(frozen=True, slots=True)
class StreamOptions:
    """One request to a model. With `tool_choice="none"` it sees the tools but may call none."""

    messages: Sequence[Message]
    system_prompt: str = ""
    tools: Sequence[Tool] = ()
    tool_choice: Literal["auto", "none"] = "auto"
    max_tokens: int | None = None


@runtime_checkable
class Provider(Protocol):
    @property
    def name(self) -> str: ...

    def stream(self, options: StreamOptions) -> AsyncIterator[StreamEvent]:
        """An async generator of the reply's events. Closing it must stop the work behind it."""


class BatchingProvider(ABC):
    """A provider that hands over all the events of one network read together."""

    name: str

    @abstractmethod
    def batches(self, options: StreamOptions) -> AsyncGenerator[Sequence[StreamEvent], None]: ...

    @final
    async def stream(self, options: StreamOptions) -> AsyncGenerator[StreamEvent, None]:
        async with aclosing(self.batches(options)) as source:
            async for batch in source:
                for event in batch:
                    yield event


def batches(
    provider: Provider, options: StreamOptions
) -> AsyncGenerator[Sequence[StreamEvent], None]:
    """Any provider's events, unguarded, in the groups in which they arrive.

    This is the way to relay a stream: it adds no generator to a `BatchingProvider`'s own, and
    each group can go out in one write.
    """
    if isinstance(provider, BatchingProvider):
        return provider.batches(options)
    return _singly(provider, options)


async def _singly(
    provider: Provider, options: StreamOptions
) -> AsyncGenerator[Sequence[StreamEvent], None]:
    events = provider.stream(options)
    try:
        async for event in events:
            yield (event,)
    except asyncio.CancelledError as error:
        if (task := asyncio.current_task()) and task.cancelling():
            raise
        raise RuntimeError("The provider waited for work that was cancelled.") from error
    finally:
        if isinstance(events, AsyncGenerator):
            await events.aclose()
