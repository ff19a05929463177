"""BM25 over postings that are built in memory from each chunk's stored term hashes."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sagewire.core.terms import terms

# A posting is one integer, a term's hash above a row's number, so one sort builds the index.
ROW_BITS = 24
_K1, _B = 1.2, 0.75

# The rows that hold a term, and how many times each does.
Holders = tuple[NDArray[np.int32], NDArray[np.uint8]]


@lru_cache(maxsize=1 << 15)
def _hash(term: str) -> int:
    return int.from_bytes(hashlib.blake2b(term.encode(), digest_size=5).digest())


def hash_terms(text: str) -> NDArray[np.uint64]:
    return np.array([_hash(term) for term in terms(text)], "<u8")


class Postings:
    """Which rows hold each term, and how often. `hashes` has each row's terms in turn."""

    def __init__(self, hashes: NDArray[np.uint64], lengths: NDArray[np.int32]) -> None:
        self.lengths = lengths
        pairs = hashes << np.uint64(ROW_BITS)
        pairs |= np.arange(len(lengths), dtype=np.uint32).repeat(lengths)
        pairs.sort()
        pairs, bounds = _runs(pairs)
        self._counts = np.diff(bounds).clip(max=255).astype(np.uint8)
        self._rows = (pairs & ((1 << ROW_BITS) - 1)).astype(np.int32)
        self._terms, self._bounds = _runs(pairs >> np.uint64(ROW_BITS))

    def of(self, term: str, visible: NDArray[np.bool_]) -> Holders:
        wanted = np.uint64(_hash(term))
        start = self._bounds[self._terms.searchsorted(wanted)]
        end = self._bounds[self._terms.searchsorted(wanted, "right")]
        rows = self._rows[start:end]
        keep = visible[rows]
        return rows[keep], self._counts[start:end][keep]


def bm25(
    found: Sequence[Sequence[Holders]], parts: Sequence[tuple[NDArray[np.int32], NDArray[np.bool_]]]
) -> list[NDArray[np.float32]]:
    """Score the rows of each part, given its rows' lengths and which are visible.

    `found` has each term's holders in each part. Hidden rows count in no statistic.
    """
    scores = [np.zeros(len(visible), np.float32) for _, visible in parts]
    total = sum(np.count_nonzero(visible) for _, visible in parts)
    length = sum(int(lengths.sum(where=visible)) for lengths, visible in parts) or 1
    for of_term in found:
        holders = sum(len(rows) for rows, _ in of_term)
        rarity = np.log1p((total - holders + 0.5) / (holders + 0.5))
        for (lengths, _), (rows, counts), score in zip(parts, of_term, scores, strict=True):
            damping = _K1 * (1 - _B + lengths[rows] * (_B * total / length))
            score[rows] += rarity * (_K1 + 1) * counts / (counts + damping)
    return scores


def _runs(ordered: NDArray[np.uint64]) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
    """The distinct values of a sorted array, and the bounds of the run of each."""
    starts = np.ones(len(ordered) + 1, np.bool_)
    starts[1:-1] = ordered[1:] != ordered[:-1]
    bounds = np.flatnonzero(starts)
    return ordered[bounds[:-1]], bounds
