"""What events and parts carry: questions to the user, token counts, citations, replay state."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Self

import msgspec

from sagewire.core.answers import Citation


class Value(
    msgspec.Struct, frozen=True, rename="camel", omit_defaults=True, repr_omit_defaults=True
):
    """Named in snake_case here and in camelCase on the wire, where unset keys are left out."""


class Tagged(Value, frozen=True, tag_field="type"):
    @property
    def type(self) -> str:
        """The `type` key of the wire form."""
        return str(self.__struct_config__.tag)


class AskOption(Value, frozen=True):
    value: str
    label: str
    description: str | None = None


class ConfirmAsk(Tagged, frozen=True, tag="confirm"):
    title: str
    message: str
    confirm_label: str | None = None
    cancel_label: str | None = None


class ChoiceAsk(Tagged, frozen=True, tag="choice"):
    title: str
    options: Sequence[AskOption]
    message: str | None = None


class MultiChoiceAsk(Tagged, frozen=True, tag="multi_choice"):
    title: str
    options: Sequence[AskOption]
    message: str | None = None
    min: int | None = None
    max: int | None = None


class TextAsk(Tagged, frozen=True, tag="text"):
    title: str
    message: str | None = None
    placeholder: str | None = None


class PermissionAsk(Tagged, frozen=True, tag="permission"):
    title: str
    message: str
    resource: str


AskConfig = ConfirmAsk | ChoiceAsk | MultiChoiceAsk | TextAsk | PermissionAsk


class TokenUsage(Value, frozen=True):
    """The model's own counts. Cached tokens are part of the input, and reasoning of the output."""

    input_tokens: int
    output_tokens: int
    cached_tokens: int = 0
    reasoning_tokens: int = 0

    def __add__(self, other: "TokenUsage") -> "TokenUsage":
        pairs = zip(msgspec.structs.astuple(self), msgspec.structs.astuple(other), strict=True)
        return TokenUsage(*map(sum, pairs))


class Cited(Value, frozen=True):
    """A `Citation`, as the chat protocol spells it."""

    marker: int
    chunk_id: str
    document_id: str
    page: int
    quote: str
    source: str
    start: int
    end: int
    supported: bool | None = None
    location: str = ""

    @classmethod
    def of(cls, citation: Citation) -> Self:
        return cls(**asdict(citation))


class Replay:
    """What a model must be shown again beside a part of its own turn, such as a signature.

    Only the wire format named by `owner` reads `state`. This is a plain class so that no
    serialiser can write it to a browser by accident, or build it from a request.
    """

    __slots__ = ("owner", "state")

    def __init__(self, owner: str, state: Any) -> None:
        self.owner = owner
        self.state = state

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Replay) and (self.owner, self.state) == (other.owner, other.state)

    def __repr__(self) -> str:
        return f"Replay({self.owner!r}, ...)"


def without_replay(value: Tagged) -> Tagged:
    """The event or part as a client may see it."""
    return msgspec.structs.replace(value, replay=None) if getattr(value, "replay", None) else value
