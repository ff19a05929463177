"""Turns an answer's markers into citations that quote the supporting words."""

from bisect import bisect_left
from collections.abc import Sequence

from sagewire.core.answers import NOT_FOUND_MESSAGE, Citation, Excerpt, Outcome
from sagewire.core.documents import Chunk, ScoredChunk
from sagewire.core.overlap import best, overlaps
from sagewire.core.segments import Kind, segment
from sagewire.rag.markers import MARKER, Marker, find_markers

# An unmarked sentence counts towards the next marker if a sentence of its source is this close.
_RESTATES = 0.7


def cite(
    text: str, sources: Sequence[ScoredChunk], excerpts: Sequence[Excerpt] = ()
) -> list[Citation]:
    """One citation for each source that `text` marks, in order of first use."""
    if excerpts:
        return [
            _citation(marker, sources[one.source].chunk, one.start, one.end, supported=True)
            for marker, one in enumerate(excerpts, 1)
        ]
    claims = {} if outcome_of(text) is Outcome.NOT_FOUND else _claims(text, find_markers(text))
    chunks = {number: one.chunk for number, one in enumerate(sources, 1)}
    return [
        _citation(marker, chunks[marker], *_supporting_span(chunks[marker], own), supported=None)
        for marker, own in claims.items()
        if marker in chunks
    ]


def outcome_of(text: str) -> Outcome:
    """A refusal is one even if the model puts a marker on it."""
    refuses = MARKER.sub("", text).strip(" \n.") == NOT_FOUND_MESSAGE.rstrip(".")
    return Outcome.NOT_FOUND if refuses else Outcome.ANSWERED


def _citation(marker: int, chunk: Chunk, start: int, end: int, supported: bool | None) -> Citation:
    where = (chunk.source, chunk.start + start, chunk.start + end)
    quote = chunk.text[start:end]
    return Citation(
        marker, chunk.id, chunk.document_id, chunk.page, quote, *where, supported, chunk.location
    )


def _claims(text: str, markers: Sequence[Marker]) -> dict[int, list[list[str]]]:
    """For each use of each number, the sentences since the marker before, up to its own."""
    letters = list(text)
    for marker in markers:
        letters[marker.start : marker.end] = " " * (marker.end - marker.start)
    # With the markers blanked, one that follows a full stop falls to the sentence before it.
    plain = "".join(letters)
    sentences = segment(plain)
    starts = [sentence.start for sentence in sentences]
    claims: dict[int, list[list[str]]] = {}
    claimed = 0
    for marker in markers:
        upto = bisect_left(starts, marker.start)
        claim = [plain[one.start : one.end] for one in sentences[min(claimed, upto - 1) : upto]]
        for number in marker.numbers:
            claims.setdefault(number, []).append(claim)
        claimed = upto
    return claims


def _supporting_span(chunk: Chunk, claims: Sequence[Sequence[str]]) -> tuple[int, int]:
    """From the first to the last segment that a claim restates; failing that, the whole chunk."""
    segments = segment(chunk.text)
    segments = [one for one in segments if one.kind is not Kind.HEADING] or segments
    texts = [chunk.text[one.start : one.end] for one in segments]
    matched = []
    for claim in claims if segments else ():
        for distance, sentence in enumerate(reversed(claim)):
            scores = overlaps(sentence, texts)
            if max(scores) > (_RESTATES if distance else 0):
                matched.append(segments[best(scores)])
    if not matched:
        return 0, len(chunk.text)
    return min(one.start for one in matched), max(one.end for one in matched)
