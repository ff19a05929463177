"""The jobs that a language model can take over: answering, rewriting and contextualizing."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

from sagewire.core.answers import Turn
from sagewire.core.documents import Chunk, Document, ScoredChunk
from sagewire.core.ports import LLMClient
from sagewire.rag import prompts
from sagewire.rag.closing import closing


@dataclass(frozen=True)
class LLMAnswerer:
    llm: LLMClient

    def answer(self, question: str, sources: Sequence[ScoredChunk]) -> AsyncIterator[str]:
        return self.llm.generate(prompts.answer_prompt(question, sources))


@dataclass(frozen=True)
class LLMRewriter:
    llm: LLMClient

    async def rewrite(self, question: str, history: Sequence[Turn]) -> str:
        return await _reply(self.llm, prompts.rewrite_prompt(question, history)) or question


@dataclass(frozen=True)
class LLMContextualizer:
    """Costs one call for each chunk."""

    llm: LLMClient

    async def contextualize(self, document: Document, chunk: Chunk, *, full_text: str) -> str:
        context = await _reply(self.llm, prompts.context_prompt(chunk, full_text))
        # The context goes last: if anything falls outside the embedder's window, it should.
        return f"{chunk.embed_text}\n{context}"


async def _reply(llm: LLMClient, prompt: str) -> str:
    async with closing(llm.generate(prompt)) as fragments:
        return "".join([fragment async for fragment in fragments]).strip()
