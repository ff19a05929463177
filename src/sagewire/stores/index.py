"""One namespace's search index: a few immutable segments in memory, derived from the store."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sagewire.core.terms import key_terms
from sagewire.stores.keywords import ROW_BITS, Holders, Postings, bm25, hash_terms
from sagewire.stores.vectors import estimate, quantize

Mask = Sequence[NDArray[np.bool_]]


class Entry(NamedTuple):
    """What the index needs of one document, packed so that loading it is only a copy."""

    codes: bytes
    scales: bytes
    terms: bytes
    lengths: bytes

    @classmethod
    def of(cls, texts: Sequence[str], vectors: NDArray[np.float32]) -> Self:
        codes, scales = quantize(vectors)
        hashes = [hash_terms(text) for text in texts]
        lengths = np.array([len(row) for row in hashes], "<i4")
        terms = b"".join(row.tobytes() for row in hashes)
        return cls(codes.tobytes(), scales.tobytes(), terms, lengths.tobytes())


class Hit(NamedTuple):
    """A chunk, by its document's key in the store and its position in that document."""

    document: int
    position: int
    score: float


class _Segment:
    def __init__(self, sizes: Mapping[int, int], entries: Sequence[Entry]) -> None:
        self.sizes = sizes
        counts = list(sizes.values())
        self.documents = np.array(list(sizes), np.int64).repeat(counts)
        self.positions = np.concatenate([np.arange(count, dtype=np.int32) for count in counts])
        codes, scales, terms, lengths = zip(*entries, strict=True)
        dimensions = max(len(own) // count for own, count in zip(codes, counts, strict=True))
        padded = (
            own or bytes(count * dimensions) for own, count in zip(codes, counts, strict=True)
        )
        self.codes = np.frombuffer(b"".join(padded), np.int8).reshape(sum(counts), dimensions)
        self.scales = np.frombuffer(b"".join(scales), "<f4")
        self.postings = Postings(
            np.frombuffer(b"".join(terms), "<u8"), np.frombuffer(b"".join(lengths), "<i4")
        )

    def holders(self, term: str, visible: NDArray[np.bool_], named: Sequence[int]) -> Holders:
        rows, counts = self.postings.of(term, visible)
        if named:
            everywhere = np.isin(self.documents, named).astype(np.uint8)
            everywhere[rows] = counts
            rows = np.flatnonzero(everywhere).astype(np.int32)
            counts = everywhere[rows]
        return rows, counts


class Index:
    def __init__(self) -> None:
        self._segments: list[_Segment] = []

    def catch_up(self, sizes: Mapping[int, int], load: Callable[[int], Entry]) -> None:
        """Make the index hold the documents in `sizes`, which gives each one's number of chunks.

        New documents absorb any segment that is small beside them or mostly deleted, so a chunk
        is loaded a logarithmic number of times however the store grows.
        """
        known = {key for segment in self._segments for key in segment.sizes}
        fresh = {key: size for key, size in sizes.items() if size and key not in known}
        kept: list[_Segment] = []
        for segment in reversed(self._segments):
            alive = {key: size for key, size in segment.sizes.items() if key in sizes}
            rows = sum(alive.values())
            if rows <= 2 * sum(fresh.values()) or 2 * rows < len(segment.documents):
                fresh = alive | fresh
            else:
                kept.insert(0, segment)
        built = [_Segment(group, [load(key) for key in group]) for group in _grouped(fresh)]
        self._segments = kept + built

    def mask(self, documents: Collection[int]) -> Mask:
        """Which rows belong to these documents. It holds until the next `catch_up`."""
        wanted = np.fromiter(documents, np.int64, len(documents))
        return [np.isin(segment.documents, wanted) for segment in self._segments]

    def nearest(self, query: NDArray[np.float32], mask: Mask, k: int) -> list[Hit]:
        scores = [
            estimate(query, segment.codes, segment.scales, visible)
            for segment, visible in zip(self._segments, mask, strict=True)
        ]
        return self._best(scores, k, above=-np.inf)

    def matching(self, query: str, mask: Mask, named: Mapping[str, list[int]], k: int) -> list[Hit]:
        """`named` has, for a term, the documents whose every chunk counts as holding it."""
        parts = list(zip(self._segments, mask, strict=True))
        found = [
            [segment.holders(term, visible, named.get(term, ())) for segment, visible in parts]
            for term in key_terms(query)
        ]
        lengths = [(segment.postings.lengths, visible) for segment, visible in parts]
        return self._best(bm25(found, lengths), k, above=0)

    def _best(self, scores: Sequence[NDArray[np.float32]], k: int, *, above: float) -> list[Hit]:
        hits: list[Hit] = []
        for segment, score in zip(self._segments, scores, strict=True):
            rows = np.flatnonzero(score > above)
            if len(rows) > k:
                rows = rows[np.argpartition(score[rows], -k)[-k:]]
            columns = (segment.documents[rows], segment.positions[rows], score[rows])
            hits += map(Hit, *(column.tolist() for column in columns))
        return sorted(hits, key=lambda hit: (-hit.score, hit))[:k]


def _grouped(sizes: Mapping[int, int]) -> Iterable[dict[int, int]]:
    """Split documents into groups whose rows can be numbered in a posting."""
    group: dict[int, int] = {}
    rows = 0
    for key, size in sizes.items():
        if group and rows + size > 1 << ROW_BITS:
            yield group
            group, rows = {}, 0
        group[key] = size
        rows += size
    if group:
        yield group
