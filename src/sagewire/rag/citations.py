"""Turns an answer's markers into citations that quote the supporting words, and checks them."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from sagewire.core.answers import NOT_FOUND_MESSAGE, Answer, Citation, Excerpt, Outcome
from sagewire.core.documents import Chunk, ScoredChunk
from sagewire.core.overlap import best, overlaps
from sagewire.core.ports import SupportChecker
from sagewire.core.segments import Kind, segment
from sagewire.rag.claims import Claim, claims_in
from sagewire.rag.markers import MARKER

# An unmarked sentence widens a quote if a sentence of the source has this share of its words.
_RESTATES = 0.7


@dataclass
class _Cited:
    """What is known so far of one marked source."""

    chunk: Chunk
    spans: list[tuple[int, int]] = field(default_factory=list)
    verdicts: set[bool | None] = field(default_factory=set)

    def citation(self, marker: int) -> Citation:
        """The quote runs from the first span to the last; with none, it is the whole chunk."""
        chunk = self.chunk
        start = min((start for start, _ in self.spans), default=0)
        end = max((end for _, end in self.spans), default=len(chunk.text))
        supported = False if False in self.verdicts else True if self.verdicts == {True} else None
        where = (chunk.source, chunk.start + start, chunk.start + end, supported, chunk.location)
        return Citation(
            marker, chunk.id, chunk.document_id, chunk.page, chunk.text[start:end], *where
        )


async def answer_from(
    text: str,
    sources: Sequence[ScoredChunk],
    *,
    checker: SupportChecker | None = None,
    excerpts: Sequence[Excerpt] = (),
) -> Answer:
    """The answer that `text` is, with a citation for each marked source, in order of use."""
    if outcome_of(text) is Outcome.NOT_FOUND:
        return Answer(text, (), Outcome.NOT_FOUND)
    unsupported: list[str] = []
    if excerpts:
        cited = {
            marker: _Cited(sources[one.source].chunk, [(one.start, one.end)], {True})
            for marker, one in enumerate(excerpts, 1)
        }
    else:
        claims = await asyncio.to_thread(claims_in, text) if MARKER.search(text) else []
        marked = (n for claim in claims for n in claim.markers if 1 <= n <= len(sources))
        cited = {number: _Cited(sources[number - 1].chunk) for number in marked}
        if checker and cited:
            unsupported = await _check(checker, [one for one in claims if one.is_factual], cited)
        for number, one in cited.items():
            one.spans = one.spans or list(_closest(one.chunk, number, claims))
    citations = tuple(one.citation(marker) for marker, one in cited.items())
    return Answer(text, citations, Outcome.ANSWERED, tuple(unsupported))


def outcome_of(text: str) -> Outcome:
    """A refusal is one even if the model puts a marker on it."""
    refuses = MARKER.sub("", text).strip(" \n.") == NOT_FOUND_MESSAGE.rstrip(".")
    return Outcome.NOT_FOUND if refuses else Outcome.ANSWERED


async def _check(
    checker: SupportChecker, claims: Sequence[Claim], cited: dict[int, _Cited]
) -> list[str]:
    """Note each sentence's support on its sources, and return those that have none.

    A sentence with no marker answers to all the sources that the answer cites.
    """
    unsupported = []
    for claim in claims:
        own = [cited[number] for number in dict.fromkeys(claim.markers) if number in cited]
        offered = own or list(cited.values())
        support = await checker.check(claim.statement, [one.chunk for one in offered])
        for excerpt in support.excerpts:
            offered[excerpt.source].spans.append((excerpt.start, excerpt.end))
            offered[excerpt.source].verdicts.add(support.supported)
        if support.supported is False:
            unsupported.append(claim.statement)
        for one in own if not support.supported else ():
            one.verdicts.add(support.supported)
    return unsupported


def _closest(chunk: Chunk, marker: int, claims: Sequence[Claim]) -> Iterable[tuple[int, int]]:
    """The segments whose wording is nearest to the sentences that carry the marker, or none."""
    segments = segment(chunk.text)
    segments = [one for one in segments if one.kind is not Kind.HEADING] or segments
    texts = [chunk.text[one.start : one.end] for one in segments]
    for claim in claims if segments else ():
        if marker in claim.markers or not claim.markers:
            scores = overlaps(claim.text, texts)
            if max(scores) > (0 if claim.markers else _RESTATES):
                yield segments[best(scores)].start, segments[best(scores)].end
