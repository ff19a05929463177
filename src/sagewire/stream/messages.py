"""Messages and their parts, and how they are read from a request."""

from collections.abc import Sequence
from typing import Any, Literal, Self, get_args

import msgspec

from sagewire.core.errors import InvalidInput
from sagewire.stream.values import AskConfig, Replay, Tagged, Value

Role = Literal["user", "assistant", "system"]
Status = Literal["pending", "streaming", "done", "error"]


class TextPart(Tagged, frozen=True, tag="text"):
    text: str
    replay: Replay | None = None


class ImagePart(Tagged, frozen=True, tag="image"):
    """`url` is a `data:` URL, or an address that the model's service fetches. We never do."""

    url: str
    alt: str | None = None


class ComponentPart(Tagged, frozen=True, tag="component"):
    id: str
    name: str
    props: dict[str, Any]
    status: Status


class ThinkingPart(Tagged, frozen=True, tag="thinking"):
    id: str
    text: str
    status: Status
    duration_ms: float | None = None
    replay: Replay | None = None


class StepPart(Tagged, frozen=True, tag="step"):
    id: str
    title: str
    step_status: Literal["running", "done", "failed"]
    duration_ms: float | None = None


class ArtifactPart(Tagged, frozen=True, tag="artifact"):
    id: str
    title: str
    language: str
    content: str
    status: Status


class AskPart(Tagged, frozen=True, tag="ask"):
    id: str
    config: AskConfig
    status: Literal["pending", "answered", "cancelled"]
    response: Any = None


class ToolCallPart(Tagged, frozen=True, tag="tool_call"):
    """A call in an assistant message. See `ToolCallDone` for `malformed`."""

    id: str
    tool_name: str
    args: dict[str, Any]
    malformed: str | None = None
    replay: Replay | None = None


class ToolResultPart(Tagged, frozen=True, tag="tool_result"):
    """The result of the call `id`, in a user message right after the one that made the call."""

    id: str
    tool_name: str
    content: str
    failed: bool = False


# Tool calls and results pass between a server and its model only, so a client cannot forge them.
ClientPart = TextPart | ImagePart | ComponentPart | ThinkingPart | StepPart | ArtifactPart | AskPart
Part = ClientPart | ToolCallPart | ToolResultPart


class Message(Value, frozen=True):
    role: Role
    parts: Sequence[Part]
    id: str | None = None
    created_at: str | None = None

    @classmethod
    def user(cls, text: str) -> Self:
        return cls("user", [TextPart(text)])

    @classmethod
    def assistant(cls, text: str) -> Self:
        return cls("assistant", [TextPart(text)])

    @property
    def text(self) -> str:
        """The text parts, joined exactly as they streamed."""
        return "".join(part.text for part in self.parts if isinstance(part, TextPart))


class _Received(msgspec.Struct, rename="camel"):
    role: Role
    parts: list[dict[str, Any]]
    id: Any = None
    created_at: Any = None


_KINDS = {kind.__struct_config__.tag: kind for kind in get_args(ClientPart)}
_IMPLIED: dict[type, dict[str, Any]] = {
    ComponentPart: {"id": "", "props": {}, "status": "done"},
    ThinkingPart: {"id": "", "text": "", "status": "done"},
    StepPart: {"id": "", "stepStatus": "done"},
    ArtifactPart: {"id": "", "title": "", "language": "", "status": "done"},
    AskPart: {"id": "", "status": "pending"},
}


def parse_messages(value: object) -> list[Message]:
    """Read the decoded `messages` of a request, or raise `InvalidInput`.

    A message needs only `role` and `parts`. Unknown keys and unknown kinds of part are passed
    over, and so is a part that only records what a client drew, if it cannot be read.
    """
    try:
        return [
            Message(
                message.role,
                [part for fields in message.parts if (part := _parse_part(fields))],
                message.id if isinstance(message.id, str) else None,
                message.created_at if isinstance(message.created_at, str) else None,
            )
            for message in msgspec.convert(value, list[_Received])
        ]
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InvalidInput(
            f"messages must be a list of objects with a role and parts: {error!s:.200}."
        ) from None


def _parse_part(fields: dict[str, Any]) -> ClientPart | None:
    tag = fields.get("type")
    if not isinstance(tag, str) or (kind := _KINDS.get(tag)) is None:
        return None
    known = {key: fields[key] for key in kind.__struct_encode_fields__ if key in fields}
    try:
        part: ClientPart = msgspec.convert(_IMPLIED.get(kind, {}) | known | {"replay": None}, kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        if kind in _IMPLIED:
            return None
        raise InvalidInput(f"A message has an invalid {tag} part: {error!s:.200}.") from None
    return part
