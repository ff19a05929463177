"""What every wire format's translator shares: turning pieces of a reply into ordered events."""

import time
from abc import ABC, abstractmethod
from contextlib import suppress

from sagewire.core.errors import ModelError
from sagewire.providers.failures import Failure, reported
from sagewire.stream import (
    Done,
    Replay,
    SSEReader,
    StreamEvent,
    Text,
    ThinkingDelta,
    ThinkingDone,
    ThinkingStart,
    TokenUsage,
    ToolCallDelta,
    ToolCallDone,
    ToolCallStart,
    elapsed_ms,
    from_json,
    new_id,
)


class Call:
    """A tool call whose arguments are still arriving."""

    __slots__ = ("id", "name", "pieces")

    def __init__(self, call_id: str, name: str) -> None:
        self.id = call_id
        self.name = name
        self.pieces: list[str] = []

    def arguments(self) -> dict[str, object] | None:
        """The arguments so far, if they are a JSON object. No text at all means no arguments."""
        with suppress(ValueError):
            arguments = from_json("".join(self.pieces).strip() or "{}")
            if isinstance(arguments, dict):
                return arguments
        return None


class Reply(ABC):
    """One attempt's body, as a state machine: bytes in, events out.

    It is `over` after a `done` event, or once it has a `failure`. A subclass reads frames, and
    calls `finish` at its format's last one or raises `Failure`.
    """

    def __init__(self) -> None:
        self.over = False
        self.failure: Failure | None = None
        self.usage: TokenUsage | None = None
        self.events: list[StreamEvent] = []
        self.thinking: str | None = None
        self.whole = False
        """Whether the model has said that it stopped, in a format whose body may then just end."""
        self._thinking_since = 0.0
        self._call_ids: set[str] = set()
        self._reader = SSEReader()

    @abstractmethod
    def read(self, data: bytes) -> None:
        """Translate one frame. A `ValueError` means that it is not of this format."""

    def feed(self, piece: bytes) -> list[StreamEvent]:
        """Translate a piece of the body. The empty piece is its end."""
        try:
            for frame in self._reader.feed(piece):
                if frame.event == "error":
                    raise reported(frame.data)
                if frame.data:
                    self.read(frame.data)
                if self.over:
                    break
            if not piece:
                self._end()
        except Failure as failure:
            self.fail(failure)
        except (ValueError, ModelError) as error:
            self.fail(Failure("invalid_reply", str(error)))
        events, self.events = self.events, []
        return events

    def fail(self, failure: Failure) -> None:
        self.over, self.failure = True, failure

    def finish(self, replay: Replay | None = None) -> None:
        self._raise_stray_error()
        self.end_thinking()
        self.events.append(Done(self.usage, replay=replay))
        self.over = True

    def say(self, text: str) -> None:
        if self.thinking:
            self.end_thinking()
        self.events.append(Text(text))

    def think(self, text: str = "") -> None:
        if not self.thinking:
            self.thinking, self._thinking_since = new_id("thinking"), time.monotonic()
            self.events.append(ThinkingStart(self.thinking))
        if text:
            self.events.append(ThinkingDelta(self.thinking, text))

    def end_thinking(self, replay: Replay | None = None) -> None:
        if self.thinking:
            duration = elapsed_ms(self._thinking_since)
            self.events.append(ThinkingDone(self.thinking, duration, replay))
            self.thinking = None

    def begin_call(self, call_id: str | None, name: str) -> Call:
        if not call_id or call_id in self._call_ids:
            call_id = new_id("call")
        self._call_ids.add(call_id)
        self.end_thinking()
        self.events.append(ToolCallStart(call_id, name))
        return Call(call_id, name)

    def extend_call(self, call: Call, text: str) -> None:
        if text:
            call.pieces.append(text)
            self.events.append(ToolCallDelta(call.id, text))

    def end_call(self, call: Call, replay: Replay | None = None) -> None:
        arguments = call.arguments()
        malformed = "".join(call.pieces) if arguments is None else None
        self.events.append(ToolCallDone(call.id, call.name, arguments or {}, malformed, replay))

    def _end(self) -> None:
        if self.whole:
            return self.finish()
        self._raise_stray_error()
        if (stray := self._reader.stray).lstrip().startswith((b"<", b"{", b"[")):
            raise Failure("invalid_reply", f"Not an event stream: {stray.decode(errors='replace')}")
        raise Failure("cut_short")

    def _raise_stray_error(self) -> None:
        """Gemini reports a late failure as bare JSON, and llama.cpp has used an `error:` field."""
        if stray := self._reader.stray:
            with suppress(ValueError, TypeError):
                if stray.startswith(b"error:") or "error" in from_json(stray):
                    raise reported(stray.removeprefix(b"error:"))
