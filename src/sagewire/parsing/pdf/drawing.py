"""Finding the straight strokes on a page, of which a table's borders are made, and its images."""

from collections.abc import Iterable, Iterator
from ctypes import addressof, c_float, c_int, sizeof
from itertools import pairwise, repeat
from typing import Any, NamedTuple

from pypdfium2 import PdfMatrix, raw  # type: ignore[import-untyped]

from sagewire.parsing.pdf import calls

Rectangle = tuple[float, float, float, float]
_Point = tuple[float, float]

_DRAWN = (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE)
_THICKEST_RULE = 3.0
_SMALLEST_CELL = 10.0
_RECTANGLE_SEGMENTS = 5
# A page with more objects than this is a map or a plot.
_MOST_OBJECTS = 30_000


class Drawing(NamedTuple):
    """Each is a left, bottom, right and top, in the page's own coordinates."""

    rules: list[Rectangle]
    images: list[Rectangle]


def drawing_of(page: Any) -> Drawing:
    count, handle = raw.FPDFPage_CountObjects(page), calls.address(page)
    drawing = Drawing([], [])
    if count <= _MOST_OBJECTS:
        _gather(map(calls.page_object, repeat(handle), range(count)), None, drawing)
    return drawing


def _gather(objects: Iterable[int], outer: Any, drawing: Drawing) -> None:
    """`outer` places the objects of an embedded form on the page, and is `None` for the page's."""
    edges = (c_float * 4)()
    slots = tuple(range(addressof(edges), addressof(edges) + sizeof(edges), sizeof(c_float)))
    for item in objects:
        kind = calls.object_type(item)
        if kind == raw.FPDF_PAGEOBJ_FORM and (count := calls.form_length(item)) <= _MOST_OBJECTS:
            inner = map(calls.form_object, repeat(item), range(count))
            _gather(inner, _matrix(item, outer), drawing)
        elif kind in _DRAWN and calls.object_bounds(item, *slots):
            box: Any = outer.on_rect(*edges[:]) if outer else tuple(edges[:])
            width, height = box[2] - box[0], box[3] - box[1]
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                drawing.images.append(box)
            elif (width <= _THICKEST_RULE) != (height <= _THICKEST_RULE):
                drawing.rules.append(box)
            elif width > _SMALLEST_CELL or height > _SMALLEST_CELL:
                drawing.rules.extend(filter(_is_rule, _pieces(item, outer)))


def _is_rule(box: Rectangle) -> bool:
    left, bottom, right, top = box
    return (right - left <= _THICKEST_RULE) != (top - bottom <= _THICKEST_RULE)


def _pieces(path: int, outer: Any) -> Iterator[Rectangle]:
    """Each side of a stroked path, or each part of a filled one, which may be a thin bar."""
    filled, stroked = c_int(), c_int()
    calls.path_mode(path, addressof(filled), addressof(stroked))
    shading = not stroked.value and calls.path_length(path) <= _RECTANGLE_SEGMENTS
    if shading or not (outlines := _outlines(path)):
        return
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
