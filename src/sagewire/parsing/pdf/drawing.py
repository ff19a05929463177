"""Finding the straight strokes on a page, of which a table's borders are made."""

from collections.abc import Iterable, Iterator
from ctypes import addressof, c_float, c_int, sizeof
from itertools import pairwise
from typing import Any

from pypdfium2 import PdfMatrix, raw  # type: ignore[import-untyped]

from sagewire.parsing.pdf import calls

Rectangle = tuple[float, float, float, float]
_Point = tuple[float, float]

_THICKEST_RULE = 3.0
# A page with more objects than this is a map or a plot.
_MOST_OBJECTS = 30_000


def rules_of(page: Any) -> list[Rectangle]:
    """Each rule as left, bottom, right and top, in the page's own coordinates."""
    count, handle = raw.FPDFPage_CountObjects(page), calls.address(page)
    if count > _MOST_OBJECTS:
        return []
    return list(_rules((calls.page_object(handle, i) for i in range(count)), None))


def _rules(objects: Iterable[int], outer: Any) -> Iterator[Rectangle]:
    """`outer` places the objects of an embedded form on the page, and is `None` for the page's."""
    edges = (c_float * 4)()
    slots = range(addressof(edges), addressof(edges) + sizeof(edges), sizeof(c_float))
    for item in objects:
        kind = calls.object_type(item)
        if kind == raw.FPDF_PAGEOBJ_FORM and (count := calls.form_length(item)) <= _MOST_OBJECTS:
            yield from _rules(
                [calls.form_object(item, i) for i in range(count)], _matrix(item, outer)
            )
        elif kind == raw.FPDF_PAGEOBJ_PATH and calls.object_bounds(item, *slots):
            box = outer.on_rect(*edges) if outer else tuple(edges)
            thin = min(box[2] - box[0], box[3] - box[1]) <= _THICKEST_RULE
            yield from filter(_is_rule, [box] if thin else _pieces(item, outer))


def _is_rule(box: Rectangle) -> bool:
    left, bottom, right, top = box
    return (right - left <= _THICKEST_RULE) != (top - bottom <= _THICKEST_RULE)


def _pieces(path: int, outer: Any) -> Iterator[Rectangle]:
    """Each side of a stroked path, or each part of a filled one, which may be a thin bar."""
    outlines = _outlines(path)
    if not outlines:
        return
    filled, stroked = c_int(), c_int()
    calls.path_mode(path, addressof(filled), addressof(stroked))
    place = _matrix(path, outer).on_point
    for outline in outlines:
        points = [place(*point) for point in outline]
        for piece in pairwise(points) if stroked.value else [points]:
            xs, ys = zip(*piece, strict=True)
            yield min(xs), min(ys), max(xs), max(ys)


def _matrix(item: int, outer: Any) -> Any:
    values = (c_float * 6)()
    calls.object_matrix(item, values)
    return PdfMatrix(*values).multiply(outer) if outer else PdfMatrix(*values)


def _outlines(path: int) -> list[list[_Point]]:
    """The corners of each part of a path, or nothing if it curves or slants."""
    outlines: list[list[_Point]] = []
    point = (c_float * 2)()
    at = addressof(point)
    for index in range(calls.path_length(path)):
        segment = calls.path_segment(path, index)
        kind = calls.segment_type(segment)
        if kind == raw.FPDF_SEGMENT_BEZIERTO:
            return []
        calls.segment_point(segment, at, at + 4)
        x, y = point
        if kind == raw.FPDF_SEGMENT_MOVETO or not outlines:
            outlines.append([])
        elif min(abs(x - outlines[-1][-1][0]), abs(y - outlines[-1][-1][1])) > _THICKEST_RULE:
            return []
        outlines[-1].append((x, y))
    return outlines
