"""One reply of the model: what the client sees of it, and what each of its calls comes to."""

from collections.abc import AsyncGenerator, Sequence

from sagewire.chat.approval import Approval
from sagewire.chat.artifacts import ArtifactWriter
from sagewire.chat.asks import AskTool
from sagewire.chat.components import PREFIX, Component, Repairs, invalid_props
from sagewire.chat.offer import ArtifactTool, ClientTool, Offer
from sagewire.chat.pauses import Wait
from sagewire.chat.schemas import Json, JsonSchema, Mismatch
from sagewire.chat.tools import Job, ServerTool, result_of
from sagewire.core.errors import ModelError
from sagewire.stream import (
    Ask,
    ComponentDelta,
    ComponentDone,
    ComponentStart,
    Done,
    Error,
    Fold,
    Guard,
    Message,
    Start,
    StreamEvent,
    Text,
    ToolCallDelta,
    ToolCallDone,
    ToolCallPart,
    ToolCallStart,
    ToolResultPart,
    new_id,
)

_SHOWN = "It is shown to the user."


class Reply:
    """Reads a provider's events. No tool call passes as it came: each is drawn, kept or refused."""

    def __init__(
        self,
        source: AsyncGenerator[Sequence[StreamEvent], None],
        offer: Offer,
        repairs: Repairs,
        used_ids: set[str],
    ) -> None:
        self.source = source
        self.results: list[ToolResultPart] = []
        self.jobs: list[Job] = []
        self.waits: list[Wait] = []
        self.asked = False
        """Whether a custom provider's own `ask` has gone out, which ends the run."""
        self._offer, self._repairs, self._used_ids = offer, repairs, used_ids
        self._guard, self._fold = Guard("reply"), Fold()
        self._speaking = False
        self._said = bytearray()
        self._part_ids: dict[str, str] = {}
        self._streaming: dict[str, str | ArtifactWriter] = {}
        self._own_components: dict[str, Component] = {}

    @property
    def over(self) -> bool:
        return self._guard.finished

    @property
    def done(self) -> Done:
        """A reply that ends in any other way ends the run, so nobody is left to ask."""
        assert isinstance(self._fold.last, Done)
        return self._fold.last

    def message(self) -> Message:
        return Message("assistant", self._fold.message().parts)

    def is_more_text(self, batch: Sequence[StreamEvent]) -> bool:
        """Take the batch if it only continues the text, as nearly every batch does."""
        if self._speaking and len(batch) == 1:
            event = batch[0]
            if type(event) is Text and type(event.delta) is str and event.delta:
                self._said += event.delta.encode("utf-8", "surrogatepass")
                return True
        return False

    async def read(self, batch: Sequence[StreamEvent] | None) -> list[StreamEvent]:
        """The client's events for a batch. None is the end of the provider's stream."""
        if self._said:
            self._fold.feed([Text(self._said.decode("utf-8", "surrogatepass"))])
            self._said.clear()
        events = self._guard.end() if batch is None else self._guard.feed(batch)
        self._fold.feed(events)
        shown: list[StreamEvent] = []
        try:
            for event in events:
                if type(event) is ToolCallDone:
                    shown += await self._end_call(event)
                elif type(event) is ComponentDone:
                    shown.append(await self._end_own_component(event))
                else:
                    shown += self._route(event)
        except ModelError as error:
            shown.append(Error(str(error), error.code))
        return shown

    def _route(self, event: StreamEvent) -> list[StreamEvent]:
        match event:
            case ToolCallDelta():
                return self._continue_call(event)
            case Text():
                self._speaking = self._speaking or not event.delta.isspace()
            case ToolCallStart():
                return self._begin_call(event)
            case ComponentStart():
                if isinstance(declared := self._offer.tools.get(PREFIX + event.name), Component):
                    self._own_components[event.id] = declared
            case Ask() if self._offer.is_fabrik:
                self.waits.append(Wait(new_id("call"), None, event.config))
                return []
            case Ask():
                self.asked = True
            case Start() | Done():
                return []
        return [event]

    def _begin_call(self, call: ToolCallStart) -> list[StreamEvent]:
        # Some servers number their calls from zero in every reply.
        part_id = new_id("part") if call.id in self._used_ids else call.id
        self._used_ids.add(part_id)
        self._part_ids[call.id] = part_id
        match self._offer.tools.get(call.tool_name):
            case ArtifactTool():
                self._streaming[call.id] = ArtifactWriter(part_id)
            case Component(name=name):
                if broken := self._repairs.claim(name):
                    # A client appends deltas, so it gets a repair's props only when they are whole.
                    self._part_ids[call.id] = broken
                else:
                    self._streaming[call.id] = part_id
                    return [ComponentStart(part_id, name)]
        return []

    def _continue_call(self, event: ToolCallDelta) -> list[StreamEvent]:
        target = self._streaming.get(event.id)
        if isinstance(target, str):
            return [ComponentDelta(target, event.delta)]
        return target.feed(event.delta) if target else []

    async def _end_call(self, event: ToolCallDone) -> list[StreamEvent]:
        call = ToolCallPart(event.id, event.tool_name, event.args)
        part_id, writer = self._part_ids[event.id], self._streaming.pop(event.id, None)
        offered, shown = self._offer.tools.get(event.tool_name), []
        try:
            match offered:
                case ArtifactTool() if isinstance(writer, ArtifactWriter):
                    shown = writer.finish(event)
                case Component():
                    shown = [ComponentDone(part_id, await offered.props(_arguments(event)))]
                case ServerTool():
                    parsed = await offered.schema.parse(_arguments(event))
                    self._plan(Job(offered, call, parsed, part_id))
                case ClientTool():
                    await JsonSchema(offered.spec.parameters).parse(_arguments(event))
                    self.waits.append(Wait(new_id("call"), call))
                case AskTool():
                    self.waits.append(Wait(new_id("ask"), call, offered.config(_arguments(event))))
                case _:
                    self.results.append(result_of(call, "There is no such tool.", failed=True))
        except Mismatch as mismatch:
            if isinstance(offered, Component):
                self._repairs.fail(offered.name, part_id)
            advice = f"Invalid arguments: {mismatch}. Call {call.tool_name} again, corrected."
            self.results.append(result_of(call, advice, failed=True))
        if shown:
            self.results.append(result_of(call, _SHOWN))
        return shown

    def _plan(self, job: Job) -> None:
        if job.tool.needs_approval:
            approval = Approval(job)
            self.waits.append(Wait(new_id("ask"), job.call, approval.question, approval))
        else:
            self.jobs.append(job)

    async def _end_own_component(self, event: ComponentDone) -> ComponentDone:
        """A custom provider made no call that could be repaired, so invalid props end the run."""
        if component := self._own_components.pop(event.id, None):
            try:
                return ComponentDone(event.id, await component.props(event.props))
            except Mismatch:
                raise invalid_props(component.name) from None
        return event


def _arguments(call: ToolCallDone) -> Json:
    if call.malformed is not None:
        raise Mismatch("they are not a JSON object")
    return call.args
