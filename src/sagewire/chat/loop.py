"""The loop: search, ask the model, run its tools, and ask again until it has answered."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass, field

from msgspec.structs import replace

from sagewire.chat.components import Repairs
from sagewire.chat.documents import SEARCH_TITLE, Research, without_old_citations
from sagewire.chat.offer import Offer
from sagewire.chat.pauses import Pause, Pauses, Wait
from sagewire.chat.relay import Batches, Script
from sagewire.chat.reply import Reply
from sagewire.chat.round_trip import Thread
from sagewire.chat.tools import Job, result_of, run_together
from sagewire.core.answers import NOT_FOUND_MESSAGE
from sagewire.core.errors import ModelError
from sagewire.core.scope import Scope
from sagewire.stream import (
    Done,
    Message,
    Provider,
    StepDone,
    StepStart,
    StreamEvent,
    StreamOptions,
    Text,
    TokenUsage,
    ToolCallPart,
    batches,
    elapsed_ms,
    new_id,
)

_AFTER_REPAIR = "This was not run. Correct the invalid call first, then make this one again."


@dataclass(slots=True)
class Run:
    """One request's work."""

    provider: Provider
    instructions: str
    max_steps: int
    pauses: Pauses
    request: StreamOptions
    scope: Scope
    offer: Offer
    thread: Thread
    research: Research | None
    _usage: TokenUsage | None = None
    _texts: list[str] = field(default_factory=list)

    async def script(self) -> Script:
        thread, repairs = self.thread, Repairs()
        used_ids = {job.step_id for job in thread.approved}
        async with aclosing(self._begin()) as beginning:
            async for batch in beginning:
                yield batch
        for steps_left in reversed(range(self.max_steps)):
            source = batches(self.provider, self._options(steps_left))
            yield (reply := Reply(source, self.offer, repairs, used_ids))
            done = reply.done
            repairs.end_reply()
            self._record(reply, done, postpone=bool(repairs))
            paused = bool(reply.waits) or reply.asked
            owed = reply.jobs or any(result.failed for result in thread.results)
            if owed and not (paused or steps_left):
                break
            if reply.jobs:
                async with aclosing(self._work(reply.jobs)) as steps:
                    async for batch in steps:
                        yield batch
            if paused or not owed:
                repairs.check_none_left()
                yield await self._end(done, reply.waits)
                return
            self._tell_results()
        repairs.check_none_left()
        message = f"The model had not finished after {self.max_steps} steps."
        raise ModelError(message, code="step_limit")

    async def _begin(self) -> Batches:
        """Run what the user has just approved, then search for what they have just asked."""
        thread = self.thread
        if thread.approved:
            async with aclosing(self._work(thread.approved)) as steps:
                async for batch in steps:
                    yield batch
        self._tell_results()
        thread.turn += thread.interjection
        if thread.interjection and thread.is_new:
            thread.history, thread.turn = thread.history + thread.turn, []
        if not (self.research and thread.history):
            return
        *earlier, question = thread.history
        if thread.is_new and (query := self.research.query_in(question)):
            since, step = time.monotonic(), new_id("step")
            yield [StepStart(step, SEARCH_TITLE)]
            await self.research.open(query, earlier)
            yield [StepDone(step, "done", elapsed_ms(since))]
            if not (self.research.sources.passages or self.offer.has_extras):
                self._texts.append(NOT_FOUND_MESSAGE)
                yield [Text(NOT_FOUND_MESSAGE), *await self._end(Done(), ())]
        earlier = await asyncio.to_thread(without_old_citations, earlier)
        thread.history = [*earlier, self.research.with_sources(question)]

    def _options(self, steps_left: int) -> StreamOptions:
        rules = self.research.rules if self.research else ""
        return StreamOptions(
            [*self.thread.history, *self.thread.turn],
            "\n\n".join(filter(None, (self.instructions, rules, self.request.system_prompt))),
            [offered.spec for offered in self.offer.tools.values()],
            self.request.tool_choice if steps_left else "none",
            self.request.max_tokens,
        )

    def _record(self, reply: Reply, done: Done, *, postpone: bool) -> None:
        message = reply.message()
        self.thread.turn.append(message)
        self.thread.results += reply.results
        self._texts.append(message.text)
        if done.usage:
            self._usage = self._usage + done.usage if self._usage else done.usage
        if postpone:
            # Handing anything to the client ends the run, which a component has yet to finish in.
            calls = [wait.call for wait in reply.waits if wait.call]
            self.thread.results += [result_of(call, _AFTER_REPAIR, failed=True) for call in calls]
            reply.waits.clear()

    async def _work(self, jobs: Sequence[Job]) -> Batches:
        yield [StepStart(job.step_id, job.tool.title) for job in jobs]
        async with aclosing(run_together(jobs, self.scope)) as ends:
            async for done, result in ends:
                self.thread.results.append(result)
                yield [done]

    def _tell_results(self) -> None:
        """Add the results in the order of their calls, which is all that some services go by."""
        thread = self.thread
        if results := {result.id: result for result in thread.results}:
            calls = [part for part in thread.turn[-1].parts if isinstance(part, ToolCallPart)]
            thread.turn.append(Message("user", [results[call.id] for call in calls]))
            thread.results = []

    async def _end(self, done: Done, waits: Sequence[Wait]) -> list[StreamEvent]:
        events: list[StreamEvent] = []
        done = replace(done, usage=self._usage, replay=None)
        if self.research:
            answer = await self.research.answer(self._texts)
            if answer.citations or not waits:
                events, done = self.offer.cited(answer, self._usage)
        if waits:
            thread = self.thread
            sources = self.research.sources if self.research else thread.sources
            self.pauses.keep(Pause(self.scope, thread.turn, thread.results, waits, sources))
        # These go last, since a client runs a call that it has seen even if an error follows.
        return [*events, *(event for wait in waits for event in self.offer.hand_over(wait)), done]
