"""The documents of a `RagSage`, as a chat uses them."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sagewire.core.answers import AnswerEvent, QueryOptions, Turn
from sagewire.core.documents import ScoredChunk
from sagewire.core.ports import SupportChecker
from sagewire.core.scope import Scope

if TYPE_CHECKING:
    from sagewire.sage.ragsage import RagSage


@dataclass(frozen=True)
class SageDocuments:
    """A chat's `Documents`, by the same code that answers `RagSage.stream`."""

    sage: "RagSage"
    check_embedder: Callable[[], Awaitable[None]]
    options: QueryOptions

    async def standalone(self, question: str, history: Sequence[Turn]) -> str:
        return await self.sage.engine.standalone(question, history)

    async def sources(self, query: str, scope: Scope) -> Sequence[ScoredChunk]:
        await self.check_embedder()
        return await self.sage.engine.retriever.sources(query, scope, self.options)

    @property
    def checker(self) -> SupportChecker | None:
        return self.sage.models.checker

    def answer(
        self, question: str, scope: Scope, history: Sequence[Turn]
    ) -> AsyncGenerator[AnswerEvent, None]:
        return self.sage.stream(question, scope, self.options, history=history)
