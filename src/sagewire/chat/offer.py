"""What one run offers the model, and what its client can be sent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sagewire.chat import fabrik
from sagewire.chat.artifacts import CREATE_ARTIFACT
from sagewire.chat.asks import ASK_TOOLS, AskTool
from sagewire.chat.catalog import SOURCES
from sagewire.chat.components import PREFIX, Component
from sagewire.chat.pauses import Wait
from sagewire.chat.tools import ServerTool
from sagewire.core.answers import Answer, AnswerComplete
from sagewire.stream import (
    Ask,
    Cited,
    ComponentDone,
    ComponentStart,
    Done,
    StreamEvent,
    Text,
    TokenUsage,
    Tool,
    ToolCallDelta,
    ToolCallDone,
    ToolCallStart,
    from_json,
    new_id,
    to_json,
)


@dataclass(frozen=True, slots=True)
class ClientTool:
    spec: Tool


@dataclass(frozen=True, slots=True)
class ArtifactTool:
    spec: Tool = CREATE_ARTIFACT


Offered = ServerTool | Component | ClientTool | AskTool | ArtifactTool

_ASKS: dict[str, Offered] = {one.spec.name: one for one in ASK_TOOLS}
_ARTIFACTS: dict[str, Offered] = {CREATE_ARTIFACT.name: ArtifactTool()}


class Offer:
    """A request's tool replaces a built-in one of the same name, and never the server's own."""

    __slots__ = ("has_extras", "is_fabrik", "shows_sources", "tools")

    def __init__(
        self,
        own: Mapping[str, Offered],
        requested: Sequence[Tool],
        *,
        asks: bool,
        artifacts: bool,
        cites: bool,
    ) -> None:
        declared = {tool.name: _declared(tool) for tool in requested} | dict(own)
        self.is_fabrik = any(name.startswith(fabrik.ASK_PREFIX) for name in declared)
        # Citations are ours to fill in: a model could write anything.
        self.shows_sources = cites and declared.pop(SOURCES.spec.name, None) is not None
        self.has_extras = any(not name.startswith(fabrik.ASK_PREFIX) for name in declared)
        """Whether the model has any way to an answer besides the documents."""
        self.tools = (
            (_ASKS if asks and not self.is_fabrik else {})
            | (_ARTIFACTS if artifacts else {})
            | declared
        )

    def hand_over(self, wait: Wait) -> list[StreamEvent]:
        """The events that leave a call or a question with the client."""
        if wait.question and not self.is_fabrik:
            return [Ask(wait.id, wait.question)]
        if wait.question:
            name, arguments = fabrik.ask_call(wait.question, self.tools)
        else:
            assert wait.call
            name, arguments = wait.call.tool_name, wait.call.args
        return [
            ToolCallStart(wait.id, name),
            ToolCallDelta(wait.id, to_json(arguments).decode()),
            ToolCallDone(wait.id, name, arguments),
        ]

    def cited(
        self, answer: Answer | AnswerComplete, usage: TokenUsage | None
    ) -> tuple[list[StreamEvent], Done]:
        """An answer's citations in the form that this client can show, and its `done`."""
        citations = [Cited.of(citation) for citation in answer.citations]
        shown: list[StreamEvent] = []
        if citations and self.shows_sources:
            part_id, props = new_id("sources"), from_json(to_json({"sources": citations}))
            shown = [ComponentStart(part_id, SOURCES.name), ComponentDone(part_id, props)]
        elif citations and self.is_fabrik:
            shown = [Text(fabrik.source_list(citations))]
        return shown, Done(
            usage, answer.outcome, answer.grounded, citations, answer.unsupported or None
        )


def _declared(tool: Tool) -> Offered:
    if tool.name.startswith(PREFIX):
        return Component(tool.name.removeprefix(PREFIX), tool.parameters, tool.description)
    return ClientTool(tool)
