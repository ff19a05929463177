"""The keyless answer: the sentence, row or list that holds it, or an honest not-found."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

from sagewire.core.answers import NOT_FOUND_MESSAGE, Excerpt
from sagewire.core.documents import ScoredChunk
from sagewire.core.ports import Reader
from sagewire.rag.excerpts import Passage
from sagewire.rag.fragments import word_by_word


@dataclass(frozen=True)
class ExtractiveAnswerer:
    reader: Reader

    async def answer(
        self, question: str, sources: Sequence[ScoredChunk]
    ) -> AsyncIterator[str | Excerpt]:
        passage = Passage.of(sources[0].chunk)
        reading = await self.reader.read(question, passage.parts, context=passage.chunk.place)
        if reading.margin < -4:
            yield NOT_FOUND_MESSAGE
            return
        parts = passage.around(reading.part, whole_list=True)
        async for fragment in word_by_word(passage.wording(parts) + " [1]"):
            yield fragment
        yield Excerpt(1, *passage.span(parts))
