"""The keyless answer: the sentence, row or list that holds it, or an honest not-found."""

import asyncio
import math
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

from sagewire.core.answers import NOT_FOUND_MESSAGE, Excerpt
from sagewire.core.documents import ScoredChunk
from sagewire.core.language import is_english
from sagewire.core.overlap import best, overlaps
from sagewire.core.ports import Judge, Reader
from sagewire.core.segments import Kind
from sagewire.rag.evidence import Candidate, logit
from sagewire.rag.excerpts import Passage
from sagewire.rag.fragments import word_by_word
from sagewire.rag.questions import Form, form_of, is_code, mentions, names_in, spelling

# A reading this sure is taken at once, which settles most questions with one model call.
SURE_READING = 10.0
# Otherwise the evidence is weighed, and the answer must be at least this likely to be right.
LEAST_CHANCE = 0.42
# In other languages only words can be compared, and the passage must have this share of them.
LEAST_OVERLAP = 0.35

_RIVALS_WITHIN = 5.0
_ROWS_READ = 5
_PARTS_READ = 16
_PARTS_JUDGED = 8


@dataclass(frozen=True)
class _Source:
    """A passage, and which of its parts are worth a model's time."""

    marker: int
    score: float
    passage: Passage
    parts: list[int]


@dataclass(frozen=True)
class ExtractiveAnswerer:
    reader: Reader
    judge: Judge

    async def answer(
        self, question: str, sources: Sequence[ScoredChunk]
    ) -> AsyncIterator[str | Excerpt]:
        text = NOT_FOUND_MESSAGE
        if choice := await self._choose(question, _shortlist(question, sources)):
            source, part = choice
            parts = source.passage.quoted(part, question)
            text = source.passage.wording(parts, source.marker)
            yield Excerpt(source.marker, *source.passage.span(parts))
        async for word in word_by_word(text):
            yield word

    async def _choose(self, question: str, sources: list[_Source]) -> tuple[_Source, int] | None:
        if not sources:
            return None
        if not is_english(question):
            return _by_wording(question, sources)
        question = _respelled(question, sources[0].passage)
        first = await self._read(question, sources[0])
        part = sources[0].parts[best(first)]
        if max(first) >= SURE_READING and _is_plain_fact(question, sources[0].passage, part):
            return sources[0], part
        candidates = await self._candidates(question, sources, first)
        chance, choice = likeliest(question, candidates)
        source = next(one for one in sources if one.marker == choice.marker)
        return (source, choice.part) if chance >= LEAST_CHANCE else None

    async def _candidates(
        self, question: str, sources: list[_Source], first: Sequence[float]
    ) -> list[Candidate]:
        sources = [s for s in sources if logit(s.score) > logit(sources[0].score) - _RIVALS_WITHIN]
        readings = [first, *await asyncio.gather(*(self._read(question, s) for s in sources[1:]))]
        in_passages = overlaps(question, [source.passage.chunk.passage for source in sources])
        found = [
            (source, part, margin, in_passage)
            for source, reading, in_passage in zip(sources, readings, in_passages, strict=True)
            for part, margin in zip(source.parts, reading, strict=True)
        ]
        texts = [f"{s.passage.context(part)}\n{s.passage.parts[part]}" for s, part, *_ in found]
        shares = overlaps(question, texts)
        promise = [found[at][2] + 25 * shares[at] for at in range(len(found))]
        judged = sorted(range(len(found)), key=lambda at: -promise[at])[:_PARTS_JUDGED]
        relevances = await self.judge.relevance(question, [texts[at] for at in judged])
        return [
            Candidate(s.marker, s.passage, part, s.score, margin, relevance, shares[at], in_passage)
            for at, relevance in zip(judged, relevances, strict=True)
            for s, part, margin, in_passage in [found[at]]
        ]

    async def _read(self, question: str, source: _Source) -> Sequence[float]:
        passage = source.passage
        # A full stop keeps the reader from running one row into the next.
        parts = [
            passage.parts[at] + "." * (passage.segments[at].kind is Kind.ROW) for at in source.parts
        ]
        return await self.reader.read(question, parts, context=passage.chunk.place)


def likeliest(question: str, candidates: Sequence[Candidate]) -> tuple[float, Candidate]:
    """The best candidate, and the chance that what would be quoted for it holds the answer."""
    odds = [math.exp(candidate.score(question)) for candidate in candidates]
    choice = candidates[best(odds)]
    quoted = choice.passage.quoted(choice.part, question)
    held = (
        own
        for own, candidate in zip(odds, candidates, strict=True)
        if candidate.marker == choice.marker and candidate.part in quoted
    )
    return sum(held) / (1 + sum(odds)), choice


def _shortlist(question: str, sources: Sequence[ScoredChunk]) -> list[_Source]:
    """A passage that lacks a code in the question is about some other thing, however alike."""
    codes = list(filter(is_code, names_in(question)))
    shortlist = []
    for marker, source in enumerate(sources, 1):
        passage = Passage.of(source.chunk, question)
        named = f"{source.chunk.source}\n{source.chunk.passage}"
        if passage.parts and all(mentions(named, code) for code in codes):
            shares = overlaps(question, passage.parts)
            ranked = sorted(range(len(shares)), key=lambda at: -shares[at])
            surplus = [at for at in ranked if passage.segments[at].kind is Kind.ROW][_ROWS_READ:]
            parts = sorted([at for at in ranked if at not in surplus][:_PARTS_READ])
            shortlist.append(_Source(marker, source.score, passage, parts))
    return shortlist


def _respelled(question: str, passage: Passage) -> str:
    """The models do not know that p101 is P-101."""
    for code in filter(is_code, names_in(question)):
        question = question.replace(code, spelling(passage.chunk.passage, code) or code)
    return question


def _is_plain_fact(question: str, passage: Passage, part: int) -> bool:
    return (
        form_of(question) is Form.FACT
        and passage.segments[part].kind is Kind.SENTENCE
        and all(mentions(passage.chunk.passage, name) for name in names_in(question))
    )


def _by_wording(question: str, sources: Sequence[_Source]) -> tuple[_Source, int] | None:
    source = sources[0]
    if source.score < LEAST_OVERLAP:
        return None
    return source, best(overlaps(question, source.passage.parts))
