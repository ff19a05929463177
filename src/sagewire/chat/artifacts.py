"""Artifacts: a model writes one as a tool call, whose `content` streams out as it is written."""

import json
import re
from contextlib import suppress

from sagewire.chat.schemas import STRING, Mismatch, object_of
from sagewire.core.errors import ModelError
from sagewire.stream import (
    ArtifactDelta,
    ArtifactDone,
    ArtifactStart,
    StreamEvent,
    Tool,
    ToolCallDone,
)

CREATE_ARTIFACT = Tool(
    "create_artifact",
    "Show a long, self-contained piece of work, such as a program or a page, in its own panel. "
    "Give title and language before content. Write ordinary answers as plain text instead.",
    object_of({"title": STRING, "language": STRING, "content": STRING}),
)

_CONTENT_OPENS = re.compile(r'"content"\s*:\s*"')
# Whole characters of a JSON string. The first half of a surrogate pair waits for the second.
_CHARACTERS = re.compile(
    r'(?:[^"\\]++|\\["\\/bfnrt]|\\u(?![dD][89abAB])[0-9a-fA-F]{4}|(?:\\u[0-9a-fA-F]{4}){2})*+'
)
_LONGEST_ESCAPE = 12
_LONGEST_HEAD = 2000
# Models often leave a line break in a string unescaped, and it can mean only one thing.
_decode = json.JSONDecoder(strict=False).decode


class ArtifactWriter:
    """Turns one call's argument text into artifact events, reading each character once.

    Streaming is a head start only: whatever it could not send follows when the call is whole.
    """

    __slots__ = ("_held", "_id", "_reading", "_sent", "_started")

    def __init__(self, part_id: str) -> None:
        self._id = part_id
        self._held = ""
        self._sent: list[str] = []
        self._started = False
        self._reading = True

    def feed(self, delta: str) -> list[StreamEvent]:
        if not self._reading:
            return []
        self._held += delta
        events = [] if self._started else self._start()
        if self._started:
            end = whole.end() if (whole := _CHARACTERS.match(self._held)) else 0
            text, self._held = _decode(f'"{self._held[:end]}"'), self._held[end:]
            self._reading = len(self._held) < _LONGEST_ESCAPE and not self._held.startswith('"')
            self._sent.append(text)
            events.append(ArtifactDelta(self._id, text))
        return events

    def finish(self, call: ToolCallDone) -> list[StreamEvent]:
        """Raises `Mismatch` if the model can try again, since the client has seen nothing yet."""
        fields = call.args if call.malformed is None else _object(call.malformed)
        content, sent = fields.get("content"), "".join(self._sent)
        if self._started:
            if not (isinstance(content, str) and content.startswith(sent)):
                raise ModelError("The model's artifact broke off.", code="invalid_artifact")
            return [ArtifactDelta(self._id, content[len(sent) :]), ArtifactDone(self._id)]
        start = self._start_event({"language": "text"} | fields)
        if not (start and isinstance(content, str)):
            raise Mismatch("title, language and content must be strings in one JSON object")
        return [start, ArtifactDelta(self._id, content), ArtifactDone(self._id)]

    def _start(self) -> list[StreamEvent]:
        opens = _CONTENT_OPENS.search(self._held)
        if not opens:
            self._reading = len(self._held) < _LONGEST_HEAD
            return []
        start = self._start_event(_object(self._held[: opens.end()] + '"}'))
        self._started = self._reading = start is not None
        self._held = self._held[opens.end() :]
        return [start] if start else []

    def _start_event(self, fields: dict[str, object]) -> ArtifactStart | None:
        match fields:
            case {"title": str(title), "language": str(language)}:
                return ArtifactStart(self._id, title, language)
        return None


def _object(text: str) -> dict[str, object]:
    with suppress(ValueError, RecursionError):
        if isinstance(value := _decode(text), dict):
            return value
    return {}
