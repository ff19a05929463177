"""Reading order.

Nearly every program draws text in the order in which it is read, so that order is the guide, and
places on the page only correct it: what stands above a stretch of text is read before it.
"""

from collections.abc import Sequence

import numpy as np

from sagewire.parsing.pdf.lines import lines_as_drawn, rows_of
from sagewire.parsing.pdf.model import (
    BULLET,
    UNSPACED,
    Box,
    Line,
    Span,
    Table,
    bounds,
    level,
    overlap,
)

Flow = list[Line]

_MOST_FLOWS = 1_500


def in_reading_order(
    lines: Sequence[Line], tables: Sequence[Table], page: Box
) -> list[Flow | Table]:
    """The tables, and the lines in runs that each go down one column."""
    flows = _flows(sorted(lines, key=lambda line: line.style.turns != 0))
    parts: list[Flow | Table] = [
        *(_regrouped(flows) if len(flows) <= _MOST_FLOWS else flows),
        *tables,
    ]
    parts.sort(key=lambda part: part.order if isinstance(part, Table) else part[0].order)
    return _top_down(parts, page) if 1 < len(parts) <= _MOST_FLOWS else parts


def _flows(lines: Sequence[Line]) -> list[Flow]:
    flows: list[Flow] = []
    for line in lines:
        if flows and _follows(flows[-1], line):
            flows[-1].append(line)
        else:
            flows.append([line])
    return flows


def _follows(flow: Flow, line: Line) -> bool:
    last = flow[-1]
    size = min(last.style.size, line.style.size)
    if last.style.turns or line.style.turns:
        return False
    if (last.spans[0].alone or line.spans[0].alone) and level(last, line):
        return True
    if line.bottom <= last.bottom:
        return False
    # A table's first label stands to the left of the names over its figures.
    if len(last.spans) > 1 and line.right < last.left and line.top - last.bottom < size:
        return True
    reach = 3 if len(line.spans) > 1 else 2
    return line.top - last.bottom < reach * size and any(overlap(x, line) > 0 for x in flow[-3:])


def _regrouped(flows: list[Flow]) -> list[Flow]:
    """Set scraps by their place, since forms and reports draw labels and values in any order."""
    kept = [flow for flow in flows if not _is_scrap(flow)]
    scraps = [line for flow in flows if _is_scrap(flow) for line in flow]
    rows = ([span for line in row for span in line.spans] for row in rows_of(scraps))
    lines = [line for row in rows for line in lines_as_drawn(sorted(row, key=lambda s: s.left))]
    walls = [bounds(flow) for flow in kept]
    if any(
        overlap(line, wall) > 0 and wall.top < (line.top + line.bottom) / 2 < wall.bottom
        for line in lines
        for wall in walls
    ):
        return flows
    return kept + _flows(lines)


def _is_scrap(flow: Flow) -> bool:
    if any(line.style.turns or BULLET.match(line.text) for line in flow):
        return False
    spans = [span for line in flow for span in line.spans]
    return sum(map(_is_long, spans)) < 0.3 * len(spans)


def _is_long(span: Span) -> bool:
    return len(span.text) + len(UNSPACED.findall(span.text)) > (24 if span.words[3:] else 32)


def _top_down(parts: list[Flow | Table], page: Box) -> list[Flow | Table]:
    boxes = np.array([part.box if isinstance(part, Table) else bounds(part) for part in parts])
    left, top, right, bottom = boxes.T
    above = (bottom[:, None] <= top + 2) & (top[:, None] < top)
    above &= (left[:, None] < right) & (left < right[:, None])
    # A footer or a stray label may be drawn first, and must not pull its column forward.
    footer = top > page.bottom - (page.bottom - page.top) / 8
    major = np.array([isinstance(part, Table) or len(part) > 1 for part in parts])
    rank = np.arange(len(parts)) + len(parts) * footer
    for index in np.argsort(-top):
        rank[index] = rank[above[index] & major].min(initial=rank[index])
    waiting = above.sum(0)
    ordered = []
    for _ in parts:
        ready = np.flatnonzero(waiting == 0)
        index = ready[rank[ready].argmin()]
        ordered.append(parts[index])
        waiting -= above[index]
        waiting[index] = -1
    return ordered
