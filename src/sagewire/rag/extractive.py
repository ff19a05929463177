"""The keyless answer: the sentence, row or list that holds it, or an honest not-found."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass, replace

from sagewire.core.answers import NOT_FOUND_MESSAGE, Excerpt
from sagewire.core.documents import ScoredChunk
from sagewire.core.language import is_english
from sagewire.core.overlap import best, overlaps
from sagewire.core.ports import Judge, Reader
from sagewire.core.segments import Kind
from sagewire.rag.evidence import Candidate, likeliest, logit
from sagewire.rag.excerpts import Passage, with_full_stop
from sagewire.rag.fragments import word_by_word
from sagewire.rag.questions import codes_in, spelling

# A reading this sure is taken at once, which settles most questions with one call of the reader.
_SURE_READING = 10.0
# In other languages only words can be compared, and the passage must have this share of them.
_LEAST_OVERLAP = 0.35

# Bounds on the models' work: how far behind the first a passage's logit may be, and how many parts.
_RIVALS_WITHIN = 5.0
_ROWS_READ = 5
_PARTS_READ = 16
_PARTS_JUDGED = 8
# In choosing the parts to judge, having every word of the question is worth this much reading.
_OVERLAP_WORTH = 25


@dataclass(frozen=True)
class ExtractiveAnswerer:
    reader: Reader
    judge: Judge
    decide: Callable[[str, Sequence[Candidate]], Candidate | None] = likeliest

    async def answer(
        self, question: str, sources: Sequence[ScoredChunk]
    ) -> AsyncIterator[str | Excerpt]:
        text = NOT_FOUND_MESSAGE
        if choice := await self._choose(question, _by_source(question, sources)):
            parts = choice.passage.quoted(choice.part, question)
            text = choice.passage.wording(parts)
            yield Excerpt(choice.source, *choice.passage.span(parts))
        async for word in word_by_word(text):
            yield word

    async def _choose(self, question: str, sources: list[list[Candidate]]) -> Candidate | None:
        if not sources:
            return None
        first, *others = sources
        leader = first[0]
        if not is_english(question):
            shares = overlaps(question, leader.passage.parts)
            found = leader.passage_score >= _LEAST_OVERLAP
            return replace(leader, part=best(shares)) if found else None
        # The models do not know that p101 is P-101.
        for code in codes_in(question):
            question = question.replace(code, spelling(leader.passage.chunk.passage, code) or code)
        first = await self._read(question, first)
        surest = max(first, key=lambda candidate: candidate.reading)
        if surest.reading >= _SURE_READING and surest.is_plain_fact(question):
            return surest
        floor = logit(leader.passage_score) - _RIVALS_WITHIN
        rivals = (
            self._read(question, one) for one in others if logit(one[0].passage_score) > floor
        )
        return self.decide(
            question, await self._judged(question, [first, *await asyncio.gather(*rivals)])
        )

    async def _read(self, question: str, source: Sequence[Candidate]) -> list[Candidate]:
        parts = [with_full_stop(one.passage.parts[one.part]) for one in source]
        # Shown a caption twice, it might find the answer in the copy that is only context.
        passage = source[0].passage
        above = [one for one in passage.chunk.place.split(" > ") if one not in passage.parts]
        margins = await self.reader.read(question, parts, context=" > ".join(above))
        return [replace(one, reading=margin) for one, margin in zip(source, margins, strict=True)]

    async def _judged(self, question: str, sources: list[list[Candidate]]) -> list[Candidate]:
        """The most promising parts of all the sources, with every sign filled in."""
        in_passages = overlaps(question, [source[0].passage.chunk.passage for source in sources])
        parts = [
            replace(one, passage_overlap=share)
            for source, share in zip(sources, in_passages, strict=True)
            for one in source
        ]
        shares = overlaps(question, [one.text for one in parts])
        parts = [replace(one, overlap=share) for one, share in zip(parts, shares, strict=True)]
        parts.sort(key=lambda one: -(one.reading + _OVERLAP_WORTH * one.overlap))
        del parts[_PARTS_JUDGED:]
        logits = await self.judge.relevance(question, [one.text for one in parts])
        return [replace(one, relevance=own) for one, own in zip(parts, logits, strict=True)]


def _by_source(question: str, sources: Sequence[ScoredChunk]) -> list[list[Candidate]]:
    """The parts of each source that are worth a model's time, in their order on the page."""
    found = []
    for number, source in enumerate(sources):
        passage = Passage.of(source.chunk, question)
        # A passage that lacks a code in the question is about some other thing, however alike.
        named = f"{source.chunk.source}\n{source.chunk.passage}"
        if passage.parts and all(spelling(named, code) for code in codes_in(question)):
            shares = overlaps(question, passage.parts)
            ranked = sorted(range(len(shares)), key=lambda at: -shares[at])
            surplus = [at for at in ranked if passage.segments[at].kind is Kind.ROW][_ROWS_READ:]
            kept = sorted([at for at in ranked if at not in surplus][:_PARTS_READ])
            found.append([Candidate(number, passage, part, source.score) for part in kept])
    return found
