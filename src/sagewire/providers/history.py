"""A conversation reduced to what every model understands, before any wire format spells it."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

from sagewire.providers.failures import Failure
from sagewire.stream import (
    ArtifactPart,
    AskPart,
    ComponentPart,
    ImagePart,
    Part,
    StreamOptions,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolResultPart,
    to_json,
)

ModelPart = TextPart | ImagePart | ThinkingPart | ToolCallPart | ToolResultPart
P = TypeVar("P", bound=ModelPart)

_DATA_URL = re.compile(r"data:(image/[\w.+-]+)(?:;[\w=.-]+)*?;base64,", re.I)
_MAX_DATA_URL_HEAD = 1000
_PLAIN_ID = re.compile(r"[\w-]{1,40}", re.ASCII)


@dataclass(slots=True)
class Turn:
    by_model: bool
    parts: list[ModelPart] = field(default_factory=list)

    def all(self, kind: type[P]) -> list[P]:
        return [part for part in self.parts if isinstance(part, kind)]

    @property
    def text(self) -> str:
        return "\n\n".join(part.text for part in self.all(TextPart) if part.text)


@dataclass(frozen=True, slots=True)
class Conversation:
    """Turns alternate and none is empty. Tool results come first in theirs."""

    system: str
    turns: list[Turn]

    @classmethod
    def of(cls, options: StreamOptions) -> Self:
        system = [options.system_prompt]
        turns: list[Turn] = []
        for message in options.messages:
            if message.role == "system":
                system.append(message.text)
                continue
            for part in message.parts:
                for by_model, reduced in _reduce(part, message.role == "assistant"):
                    if not turns or turns[-1].by_model != by_model:
                        turns.append(Turn(by_model))
                    turns[-1].parts.append(reduced)
            _drop_unspoken(turns)
        if not turns:
            raise Failure("rejected", message="The conversation has nothing to reply to.")
        for turn in turns:
            turn.parts.sort(key=lambda part: not isinstance(part, ToolResultPart))
        return cls("\n\n".join(filter(str.strip, system)), turns)


def state_of(part: TextPart | ThinkingPart | ToolCallPart, owner: str) -> Any:
    """The part's replay state if this wire format wrote it, or else None."""
    return part.replay.state if part.replay and part.replay.owner == owner else None


def inline_image(image: ImagePart) -> tuple[str, str] | None:
    """The media type and base64 data of a `data:` URL."""
    start = _DATA_URL.match(image.url, endpos=_MAX_DATA_URL_HEAD)
    return (start[1].lower(), image.url[start.end() :]) if start else None


def result_text(result: ToolResultPart) -> str:
    """A result for a format that has no flag for failure."""
    return f"The tool failed: {result.content}" if result.failed else result.content


def plain_id(call_id: str) -> str:
    """An id from a client or another model may be longer or stranger than a service allows."""
    return call_id if _PLAIN_ID.fullmatch(call_id) else short_id(call_id)


def short_id(call_id: str) -> str:
    return hashlib.sha256(to_json(call_id)).hexdigest()[:9]


def _reduce(part: Part, by_model: bool) -> Iterator[tuple[bool, ModelPart]]:
    match part:
        case TextPart() if part.text.strip() or part.replay:
            yield by_model, part
        case ImagePart() if not by_model:
            if not (inline_image(part) or part.url.startswith(("https://", "http://"))):
                message = "An image needs an http(s) address or a base64 data:image URL."
                raise Failure("rejected", message=message)
            yield False, part
        case ThinkingPart() if part.replay:
            yield True, part
        case ToolCallPart():
            yield True, part
        case ToolResultPart():
            yield False, part
        case ComponentPart(status="done"):
            yield by_model, TextPart(f"[Shown to the user: {part.name} {_json(part.props)}]")
        case ArtifactPart():
            fence = "```"
            while fence in part.content:
                fence *= 2
            text = f"{part.title}\n{fence}{part.language}\n{part.content}\n{fence}"
            yield by_model, TextPart(text)
        case AskPart():
            yield by_model, TextPart(f"[Asked the user: {_json(part.config)}]")
            if part.status == "answered":
                yield False, TextPart(f"[The user answered: {_json(part.response)}]")


def _drop_unspoken(turns: list[Turn]) -> None:
    """Services refuse a turn that is only thinking."""
    if turns and all(isinstance(part, ThinkingPart) for part in turns[-1].parts):
        turns.pop()


def _json(value: object) -> str:
    return to_json(value).decode()
