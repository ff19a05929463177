"""Cosine similarity, estimated from 8-bit codes: a quarter of the memory, scanned in full."""

from collections.abc import Sequence

import numpy as np
import simsimd
from numpy.typing import NDArray

from sagewire.core.documents import Vector
from sagewire.core.errors import InvalidInput


def unit_vectors(vectors: Sequence[Vector]) -> NDArray[np.float32]:
    """One row for each vector, of length 1. A missing or zero vector gives a row of zeros."""
    dimensions = max(map(len, vectors), default=0)
    if any(len(vector) not in (0, dimensions) for vector in vectors):
        raise InvalidInput("The embedder returned vectors of different lengths.")
    matrix = np.zeros((len(vectors), dimensions), "<f4")
    for row, vector in zip(matrix, vectors, strict=True):
        row[: len(vector)] = vector
    if not np.isfinite(matrix).all():
        raise InvalidInput("The embedder returned a vector that holds NaN or infinity.")
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True).clip(min=1e-30)
    return matrix


def quantize(matrix: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Codes, and for each row the scale that turns its codes back into the vector."""
    scales = (np.abs(matrix).max(axis=1, initial=0) / 127).astype("<f4")
    return np.rint(matrix / scales.clip(min=1e-30)[:, None]).astype(np.int8), scales


def estimate(
    query: NDArray[np.float32],
    codes: NDArray[np.int8],
    scales: NDArray[np.float32],
    visible: NDArray[np.bool_],
) -> NDArray[np.float32]:
    """Scores in proportion to each row's cosine; minus infinity if hidden or without a vector."""
    scores = np.full(len(scales), -np.inf, np.float32)
    if codes.size:
        products = np.empty((1, len(scales)), np.float32)
        simsimd.cdist(quantize(query[None])[0], codes, "dot", out=products)
        np.multiply(products[0], scales, out=scores, where=visible & (scales > 0))
    return scores
