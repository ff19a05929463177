"""Folding a guarded stream's events into the assistant message that they spell."""

from collections.abc import Iterable

from msgspec.structs import replace

from sagewire.core.text import mend
from sagewire.stream.events import (
    ArtifactDelta,
    ArtifactDone,
    ArtifactStart,
    Ask,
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
    ToolCallDone,
    ToolCallStart,
)
from sagewire.stream.messages import (
    ArtifactPart,
    AskPart,
    ComponentPart,
    Message,
    Part,
    StepPart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
)


class _Draft:
    """A part and its text so far, as UTF-8: a list of deltas would take ten times the memory."""

    __slots__ = ("_text", "part")

    def __init__(self, part: Part | None) -> None:
        self.part = part
        self._text = bytearray()

    def extend(self, delta: str) -> None:
        self._text += delta.encode("utf-8", "surrogatepass")

    def result(self) -> Part | None:
        text = mend(self._text.decode("utf-8", "surrogatepass"))
        match self.part:
            case TextPart() | ThinkingPart():
                return replace(self.part, text=text)
            case ArtifactPart():
                return replace(self.part, content=text)
        return self.part


class Fold:
    """Builds a message as events arrive. `last` is the `done` or `error`, once there is one."""

    __slots__ = ("_drafts", "_open", "_run_id", "_text", "last")

    def __init__(self) -> None:
        self.last: Done | Error | None = None
        self._run_id: str | None = None
        self._drafts: list[_Draft] = []
        self._open: dict[tuple[type, str], _Draft] = {}
        self._text: _Draft | None = None

    def feed(self, events: Iterable[StreamEvent]) -> None:
        for event in events:
            if type(event) is Text:
                (self._text or self._begin_text()).extend(event.delta)
            else:
                self._apply(event)

    def message(self) -> Message:
        """The message so far. A tool call appears only once it is whole."""
        parts = [part for draft in self._drafts if (part := draft.result())]
        return Message("assistant", parts, self._run_id)

    def _apply(self, event: StreamEvent) -> None:
        match event:
            case ThinkingDelta():
                self._extend(ThinkingPart, event.id, event.delta)
            case ArtifactDelta():
                self._extend(ArtifactPart, event.id, event.delta)
            case ComponentStart():
                self._begin(ComponentPart(event.id, event.name, {}, "streaming"))
            case ThinkingStart():
                self._begin(ThinkingPart(event.id, "", "streaming"))
            case StepStart():
                self._begin(StepPart(event.id, event.title, "running"))
            case ArtifactStart():
                self._begin(ArtifactPart(event.id, event.title, event.language, "", "streaming"))
            case ToolCallStart():
                self._open[ToolCallPart, event.id] = self._append(None)
            case Ask():
                self._append(AskPart(event.id, event.config, "pending"))
            case ComponentDone():
                self._close(ComponentPart, event.id, status="done", props=event.props)
            case ThinkingDone(id, duration, replay):
                self._close(ThinkingPart, id, status="done", duration_ms=duration, replay=replay)
            case StepDone(id, status, duration):
                self._close(StepPart, id, step_status=status, duration_ms=duration)
            case ArtifactDone():
                self._close(ArtifactPart, event.id, status="done")
            case ToolCallDone(id, name, args, malformed, replay):
                draft = self._open.pop((ToolCallPart, id), None) or self._append(None)
                draft.part = ToolCallPart(id, name, args, malformed, replay)
            case Start():
                self._run_id = event.run_id
            case Done() | Error():
                self._finish(event)

    def _append(self, part: Part | None) -> _Draft:
        self._text = None
        self._drafts.append(_Draft(part))
        return self._drafts[-1]

    def _begin_text(self) -> _Draft:
        self._text = self._append(TextPart(""))
        return self._text

    def _begin(self, part: ComponentPart | ThinkingPart | StepPart | ArtifactPart) -> None:
        self._open[type(part), part.id] = self._append(part)

    def _extend(self, kind: type, part_id: str, delta: str) -> None:
        if draft := self._open.get((kind, part_id)):
            draft.extend(delta)

    def _close(self, kind: type, part_id: str, **changes: object) -> None:
        if (draft := self._open.pop((kind, part_id), None)) and draft.part:
            draft.part = replace(draft.part, **changes)

    def _finish(self, last: Done | Error) -> None:
        self.last = last
        for kind, part_id in list(self._open):
            failure = {"step_status": "failed"} if kind is StepPart else {"status": "error"}
            self._close(kind, part_id, **failure)
        if isinstance(last, Done) and last.replay:
            texts = [draft for draft in self._drafts if isinstance(draft.part, TextPart)]
            (texts[-1] if texts else self._begin_text()).part = TextPart("", last.replay)


def fold(events: Iterable[StreamEvent]) -> Message:
    """The assistant message that `events` spell."""
    folding = Fold()
    folding.feed(events)
    return folding.message()
