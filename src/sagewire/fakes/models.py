"""Models that only compare words."""

import math
import re
import zlib
from collections.abc import AsyncIterator, Sequence

from sagewire.core.answers import NOT_FOUND_MESSAGE, Turn
from sagewire.core.documents import Chunk, Document, PageImage, ScoredChunk, Vector
from sagewire.core.overlap import best, overlaps
from sagewire.core.terms import key_terms
from sagewire.rag.fragments import word_by_word

_DIMENSIONS = 256


class FakeEmbedder:
    async def embed(self, texts: Sequence[str]) -> Sequence[Vector]:
        return [self._vector(text) for text in texts]

    def _vector(self, text: str) -> Vector:
        counts = [0.0] * _DIMENSIONS
        for term in key_terms(text):
            counts[zlib.crc32(term.encode()) % _DIMENSIONS] += 1
        length = math.hypot(*counts) or 1
        return tuple(count / length for count in counts)


class FakeReranker:
    async def rerank(
        self, query: str, candidates: Sequence[ScoredChunk], *, top_k: int
    ) -> Sequence[ScoredChunk]:
        chunks = [candidate.chunk for candidate in candidates]
        scored = map(ScoredChunk, chunks, overlaps(query, [chunk.text for chunk in chunks]))
        return sorted(scored, key=lambda one: -one.score)[:top_k]


class FakeLLM:
    """Repeats the source that shares most words with the question, and marks all that share any."""

    async def generate(self, prompt: str) -> AsyncIterator[str]:
        sources = re.findall(r"<source>\n[^\n]*\n(.*?)\n</source>", prompt, re.DOTALL)
        shared = overlaps(prompt.rpartition("<question>")[2].replace("</question>", ""), sources)
        if not any(shared):
            async for fragment in word_by_word(NOT_FOUND_MESSAGE):
                yield fragment
            return
        for word in sources[best(shared)].split():
            yield f"{word} "
        yield "".join(f"[{number}]" for number, share in enumerate(shared, 1) if share)

    async def transcribe(self, image: PageImage) -> str:
        return image.data.decode(errors="replace") if image.data else image.ref


class FakeContextualizer:
    async def contextualize(self, document: Document, chunk: Chunk, *, full_text: str) -> str:
        return f"From {document.source}: {chunk.text}"


class FakeQueryRewriter:
    async def rewrite(self, question: str, history: Sequence[Turn]) -> str:
        return " ".join((*(turn.question for turn in history[-1:]), question))
