"""`Chat`: a provider, its tools and its documents, behind one guarded stream."""

from collections import Counter
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import aclosing
from typing import Any

from sagewire.chat.components import Component
from sagewire.chat.documents import SEARCH, Documents, Research
from sagewire.chat.keyless import keyless_answer, last_question
from sagewire.chat.loop import Run
from sagewire.chat.offer import Offer
from sagewire.chat.pauses import Pauses
from sagewire.chat.relay import Batches, relay
from sagewire.chat.round_trip import resume
from sagewire.chat.tools import ServerTool, tool
from sagewire.core.errors import InvalidInput
from sagewire.core.scope import Scope
from sagewire.stream import Guard, Provider, StreamEvent, StreamOptions

DEFAULT_SCOPE = Scope("default")


class Chat:
    """Serves any number of conversations at once, and is itself a `Provider`.

    `instructions` come before a request's system prompt. `asks` and `artifacts` offer the model
    the built-in tools for those. `max_steps` is how often one request may call the model. With
    no provider, the documents answer by themselves.
    """

    name = "chat"

    def __init__(
        self,
        provider: Provider | None,
        *,
        tools: Iterable[ServerTool | Callable[..., Any]] = (),
        components: Iterable[Component] = (),
        instructions: str = "",
        documents: Documents | None = None,
        asks: bool = True,
        artifacts: bool = True,
        max_steps: int = 10,
        pauses: Pauses | None = None,
    ) -> None:
        served = [one if isinstance(one, ServerTool) else tool(one) for one in tools]
        own: list[ServerTool | Component] = [*served, *components]
        names = Counter([*(one.spec.name for one in own), *([SEARCH.name] if documents else [])])
        if twice := [name for name, count in names.items() if count > 1]:
            raise InvalidInput(f"Two tools are named {twice[0]}. Give one of them another name.")
        if provider is None and (documents is None or served):
            raise InvalidInput("This chat needs a language model, such as 'openai:NAME'.")
        if max_steps < 1:
            raise InvalidInput(f"max_steps must be positive, not {max_steps}.")
        self._provider, self._documents = provider, documents
        self._own = {one.spec.name: one for one in own}
        self._instructions, self._max_steps = instructions, max_steps
        self._asks, self._artifacts = asks, artifacts
        self._pauses = pauses or Pauses()

    async def stream(
        self, request: StreamOptions, scope: Scope = DEFAULT_SCOPE
    ) -> AsyncGenerator[StreamEvent, None]:
        """One run's events: `start` first, `done` or `error` last. Closing it stops the work."""
        async with aclosing(self.batches(request, scope)) as batches:
            async for batch in batches:
                for event in batch:
                    yield event

    def batches(
        self, request: StreamOptions, scope: Scope = DEFAULT_SCOPE, guard: Guard | None = None
    ) -> Batches:
        """The same events, in the groups in which they arise, for a server to write together.

        A request that cannot be answered raises `InvalidInput` here, before any event.
        A server that may have to stop the run passes a new `guard`, and ends the stream with that.
        """
        provider, documents, guard = self._provider, self._documents, guard or Guard()
        offer = Offer(
            self._own,
            request.tools,
            asks=self._asks,
            artifacts=self._artifacts,
            cites=documents is not None,
        )
        if provider is None:
            assert documents
            question, history = last_question(request.messages)
            return relay(keyless_answer(documents, question, history, scope, offer), guard)
        thread = resume(request.messages, scope, self._pauses, offer.is_fabrik)
        research = Research(documents, scope, thread.sources) if documents else None
        if research:
            offer.tools[SEARCH.name] = research.tool
        settings = (provider, self._instructions, self._max_steps, self._pauses)
        return relay(Run(*settings, request, scope, offer, thread, research).script(), guard)
