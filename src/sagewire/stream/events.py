"""The 19 events of the chat protocol. Whatever else a stream has to say is an optional key."""

from collections.abc import Sequence
from typing import Any, Literal

from sagewire.core.answers import Outcome
from sagewire.stream.values import AskConfig, Cited, Replay, Tagged, TokenUsage


class Start(Tagged, frozen=True, tag="start"):
    run_id: str


class Done(Tagged, frozen=True, tag="done"):
    """The reply is whole. `replay` belongs to its text, which has no closing event of its own."""

    usage: TokenUsage | None = None
    outcome: Outcome | None = None
    grounded: bool | None = None
    citations: Sequence[Cited] | None = None
    unsupported: Sequence[str] | None = None
    replay: Replay | None = None


class Error(Tagged, frozen=True, tag="error"):
    """The reply failed, with every part that is still open. `message` is safe to show."""

    message: str
    code: str | None = None


class Text(Tagged, frozen=True, tag="text"):
    delta: str


class ComponentStart(Tagged, frozen=True, tag="component_start"):
    id: str
    name: str


class ComponentDelta(Tagged, frozen=True, tag="component_delta"):
    id: str
    delta: str


class ComponentDone(Tagged, frozen=True, tag="component_done"):
    id: str
    props: dict[str, Any]


class ThinkingStart(Tagged, frozen=True, tag="thinking_start"):
    id: str


class ThinkingDelta(Tagged, frozen=True, tag="thinking_delta"):
    id: str
    delta: str


class ThinkingDone(Tagged, frozen=True, tag="thinking_done"):
    id: str
    duration_ms: float
    replay: Replay | None = None


class StepStart(Tagged, frozen=True, tag="step_start"):
    id: str
    title: str


class StepDone(Tagged, frozen=True, tag="step_done"):
    id: str
    step_status: Literal["done", "failed"]
    duration_ms: float


class ArtifactStart(Tagged, frozen=True, tag="artifact_start"):
    id: str
    title: str
    language: str


class ArtifactDelta(Tagged, frozen=True, tag="artifact_delta"):
    id: str
    delta: str


class ArtifactDone(Tagged, frozen=True, tag="artifact_done"):
    id: str


class Ask(Tagged, frozen=True, tag="ask"):
    id: str
    config: AskConfig


class ToolCallStart(Tagged, frozen=True, tag="tool_call_start"):
    id: str
    tool_name: str


class ToolCallDelta(Tagged, frozen=True, tag="tool_call_delta"):
    id: str
    delta: str


class ToolCallDone(Tagged, frozen=True, tag="tool_call_done"):
    """If the model wrote something other than a JSON object, that text is in `malformed`.

    `args` is then empty and the tool must not run: tell the model, so that it can try again.
    """

    id: str
    tool_name: str
    args: dict[str, Any]
    malformed: str | None = None
    replay: Replay | None = None


StreamEvent = (
    Start
    | Done
    | Error
    | Text
    | ComponentStart
    | ComponentDelta
    | ComponentDone
    | ThinkingStart
    | ThinkingDelta
    | ThinkingDone
    | StepStart
    | StepDone
    | ArtifactStart
    | ArtifactDelta
    | ArtifactDone
    | Ask
    | ToolCallStart
    | ToolCallDelta
    | ToolCallDone
)
