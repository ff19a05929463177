"""The one guard: whatever goes in, what comes out is a well-formed stream that does not lie."""

import logging
import secrets
import time
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing

import msgspec

from sagewire.core.errors import ModelError, SagewireError
from sagewire.stream.events import (
    ArtifactDelta,
    ArtifactDone,
    ArtifactStart,
    Ask,
    ComponentDelta,
    ComponentDone,
    ComponentStart,
    Done,
    Error,
    Start,
    StepDone,
    StepStart,
    StreamEvent,
    Text,
    ThinkingDelta,
    ThinkingDone,
    ThinkingStart,
    ToolCallDelta,
    ToolCallDone,
    ToolCallStart,
)
from sagewire.stream.provider import Provider, StreamOptions, batches
from sagewire.stream.values import Tagged, without_replay

log = logging.getLogger("sagewire.stream")

CUT_SHORT = Error("The reply was cut short.", "cut_short")
EMPTY_REPLY = Error("The model sent an empty reply.", "empty_reply")

_OPENED_BY: dict[type, type] = {
    ComponentDelta: ComponentStart,
    ComponentDone: ComponentStart,
    ThinkingDelta: ThinkingStart,
    ThinkingDone: ThinkingStart,
    StepDone: StepStart,
    ArtifactDelta: ArtifactStart,
    ArtifactDone: ArtifactStart,
    ToolCallDelta: ToolCallStart,
    ToolCallDone: ToolCallStart,
}
_DELTAS = (ThinkingDelta, ToolCallDelta, ComponentDelta, ArtifactDelta)


def new_id(prefix: str) -> str:
    """An id that cannot be guessed, such as `run-9f86d081884c7d659a2feaa0`."""
    return f"{prefix}-{secrets.token_hex(12)}"


def elapsed_ms(since: float) -> int:
    """Whole milliseconds since a reading of `time.monotonic()`."""
    return round(1000 * (time.monotonic() - since))


class Guard:
    """Takes a source's events, and returns from each call the events that may be sent on.

    They begin with one `start`, which has the guard's run id. Deltas lie inside their open part.
    They end with one `done` or `error`, after which `finished` is true and nothing more comes.
    """

    __slots__ = ("_open", "_replied", "_started", "finished", "run_id")

    def __init__(self, run_id: str | None = None) -> None:
        self.run_id = run_id or new_id("run")
        self.finished = False
        self._started = False
        self._replied = False
        self._open: dict[tuple[type, str], float] = {}

    def start(self) -> list[StreamEvent]:
        """Open the stream now, rather than with its first event."""
        if self._started:
            return []
        self._started = True
        return [Start(self.run_id)]

    def feed(self, events: Iterable[StreamEvent]) -> list[StreamEvent]:
        passed: list[StreamEvent] = [] if self._started else self.start()
        for event in events:
            if self.finished:
                break
            if type(event) is Text and type(event.delta) is str:
                if event.delta:
                    self._replied = self._replied or not event.delta.isspace()
                    passed.append(event)
            elif isinstance(event, _DELTAS) and type(event.delta) is type(event.id) is str:
                passed += self._continue(event)
            else:
                passed += self._admit(_checked(event))
        return passed

    def end(self) -> list[StreamEvent]:
        """The source has no more events. Unless it said `done`, that is a failure."""
        return self.feed([CUT_SHORT])

    def fail(self, error: Exception) -> list[StreamEvent]:
        """The source raised. Only sagewire's own errors have a message that is safe to show."""
        if isinstance(error, ModelError):
            return self.feed([Error(str(error), error.code)])
        if isinstance(error, SagewireError):
            return self.feed([Error(str(error), "failed")])
        log.error("Run %s failed", self.run_id, exc_info=error)
        return self.feed([Error("The reply failed. The server's log has the cause.", "internal")])

    def _admit(self, event: StreamEvent) -> list[StreamEvent]:
        match event:
            case Done() | Error():
                return self._finish(event)
            case (
                ComponentStart() | ThinkingStart() | StepStart() | ArtifactStart() | ToolCallStart()
            ):
                if (type(event), event.id) in self._open:
                    return []
                self._open[type(event), event.id] = time.monotonic()
            case ComponentDone() | ThinkingDone() | StepDone() | ArtifactDone() | ToolCallDone():
                return self._close(event)
            case ComponentDelta() | ThinkingDelta() | ArtifactDelta() | ToolCallDelta():
                return self._continue(event)
            case Text():
                return self.feed([Text(str.__str__(event.delta))])
            case Ask():
                self._replied = True
            case Start():
                return []
        return [event]

    def _continue(
        self, event: ComponentDelta | ThinkingDelta | ArtifactDelta | ToolCallDelta
    ) -> list[StreamEvent]:
        if (_OPENED_BY[type(event)], event.id) not in self._open:
            return self._drop(event)
        return [event] if event.delta else []

    def _close(
        self, event: ComponentDone | ThinkingDone | StepDone | ArtifactDone | ToolCallDone
    ) -> list[StreamEvent]:
        opened = self._open.pop((_OPENED_BY[type(event)], event.id), None)
        if opened is None:
            return self._drop(event)
        self._replied = self._replied or not isinstance(event, ThinkingDone | StepDone)
        return [event]

    def _drop(self, event: Tagged) -> list[StreamEvent]:
        log.warning("Run %s: dropped a %s event whose part is not open", self.run_id, event.type)
        return []

    def _finish(self, last: Done | Error) -> list[StreamEvent]:
        # Clients show a spinner until these close. Any other part would pass for whole if closed.
        closing: list[StreamEvent] = []
        for (kind, part_id), since in self._open.items():
            if kind is ThinkingStart:
                closing.append(ThinkingDone(part_id, elapsed_ms(since)))
            elif kind is StepStart:
                closing.append(StepDone(part_id, "failed", elapsed_ms(since)))
        if isinstance(last, Error):
            last = Error(last.message, last.code or "provider_error")
        elif len(closing) < len(self._open):
            last = CUT_SHORT
        elif not self._replied:
            last = EMPTY_REPLY
        self.finished = True
        return [*closing, last]


def _checked(value: object) -> StreamEvent:
    """`value` as an event that can be encoded, or else the error that says it is none."""
    try:
        if not isinstance(value, StreamEvent):
            event: StreamEvent = msgspec.convert(msgspec.to_builtins(value), StreamEvent)
            return event
        msgspec.convert(msgspec.to_builtins(without_replay(value)), type(value))
    except (TypeError, ValueError, RecursionError) as error:
        log.error("A provider yielded a %s that is no valid event: %s", type(value).__name__, error)
        return Error("The provider sent an invalid event.", "invalid_reply")
    return value


async def guarded(
    provider: Provider, options: StreamOptions, *, run_id: str | None = None
) -> AsyncGenerator[StreamEvent, None]:
    """A provider's reply through a `Guard`. It never raises, and closes the provider's stream."""
    guard = Guard(run_id)
    yield guard.start()[0]
    last: list[StreamEvent] = []
    try:
        async with aclosing(batches(provider, options)) as source:
            async for batch in source:
                events = guard.feed(batch)
                if guard.finished:
                    last = events
                    break
                for event in events:
                    yield event
    except Exception as error:
        last += guard.fail(error)
    for event in last or guard.end():
        yield event
