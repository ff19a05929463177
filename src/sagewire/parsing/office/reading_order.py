"""The order in which a person reads the shapes of a slide, which is not the order of drawing."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

_T = TypeVar("_T")
_MAX_CUTS = 12
# Text does not fill its box, so boxes that overlap by a share of their size still stand apart.
_SLACK = 0.1


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int


def in_reading_order(shapes: Sequence[tuple[Box, _T]], cuts: int = _MAX_CUTS) -> list[_T]:
    """Cut into columns, or else into bands, and order each of those in the same way."""
    groups = _cut(shapes, 0)
    if len(groups) < 2 or _is_grid(groups):
        groups = _bands(shapes) if len(groups) < 2 else _cut(shapes, 1)
    if len(groups) < 2 or not cuts:
        return [shape for _, shape in sorted(shapes, key=lambda one: (one[0].top, one[0].left))]
    return [shape for group in groups for shape in in_reading_order(group, cuts - 1)]


def _is_grid(columns: Sequence[Sequence[tuple[Box, _T]]]) -> bool:
    """Whether shapes stand in more rows than columns, like labels beside their values."""
    rows = _cut([shape for column in columns for shape in column], 1)
    return len(rows) > len(columns) and all(len(row) == len(columns) for row in rows)


def _bands(shapes: Sequence[tuple[Box, _T]]) -> list[list[tuple[Box, _T]]]:
    """Bands that have the same columns stay together, so that a label stays above its text."""
    bands: list[list[tuple[Box, _T]]] = []
    columns = 0
    for band in _cut(shapes, 1):
        previous, columns = columns, len(_cut(band, 0))
        if previous == columns > 1:
            bands[-1] += band
        else:
            bands.append(band)
    return bands if len(bands) > 1 else _cut(shapes, 1)


def _cut(shapes: Sequence[tuple[Box, _T]], axis: int) -> list[list[tuple[Box, _T]]]:
    """Split at each gap from left to right (axis 0) or from top to bottom (axis 1)."""
    groups: list[list[tuple[Box, _T]]] = []
    reach = float("-inf")
    for shape in sorted(shapes, key=lambda one: one[0][axis]):
        start, end = shape[0][axis], shape[0][axis + 2]
        slack = _SLACK * (end - start)
        if start + slack > reach:
            groups.append([])
        groups[-1].append(shape)
        reach = max(reach, end - slack)
    return groups
