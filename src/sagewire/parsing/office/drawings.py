"""What Word and PowerPoint draw in the same way: charts, SmartArt and formulas."""

import re
from datetime import datetime, timedelta

from sagewire.parsing.blocks import Cell
from sagewire.parsing.markup import Outline
from sagewire.parsing.numbering import integer
from sagewire.parsing.office.parts import Part, R
from sagewire.parsing.package import Element, attribute, words

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_C = "{http://schemas.openxmlformats.org/drawingml/2006/chart}"
_FORMULA_MARKS = {f"{M}den": "/", f"{M}sup": "^", f"{M}sub": "_", f"{M}num": "", f"{M}rad": "√"}
_DAY_ZERO = datetime(1899, 12, 30)
_LAST_DAY = 2_900_000


def add_graphic(outline: Outline, part: Part, graphic: Element) -> bool:
    """Add the chart or diagram in an `a:graphicData`, and say whether there was one to read."""
    if chart := part.linked(attribute(graphic, f"{_C}chart", f"{R}id")):
        _add_chart(outline, chart.root)
    elif diagram := part.linked(attribute(graphic, "{*}relIds", f"{R}dm")):
        for point in diagram.root.iterfind(".//{*}pt"):
            outline.paragraph(_text(point), depth=1, label="-")
    else:
        return False
    return True


def formula(element: Element) -> str:
    """A formula on one line, as in `(a+b)/2`."""
    if element.tag == f"{M}t":
        return element.text or ""
    text = "".join(map(formula, element))
    if element.tag == f"{M}d":
        return f"({text})"
    if text and element.tag in _FORMULA_MARKS:
        return _FORMULA_MARKS[str(element.tag)] + (text if text.isalnum() else f"({text})")
    return text


def _text(element: Element | None) -> str:
    paragraphs = () if element is None else element.iter(f"{A}p")
    return " ".join("".join(map(words, one.iter(f"{A}t"))) for one in paragraphs)


def _add_chart(outline: Outline, chart: Element) -> None:
    """A table with a row for each category and a column for each series."""
    outline.paragraph(_text(chart.find(f"{_C}chart/{_C}title")))
    names = [_text(chart.find(f".//{_C}catAx/{_C}title"))]
    unit = _text(chart.find(f".//{_C}barChart/../{_C}valAx/{_C}title"))
    rows: dict[tuple[int, str], dict[int, str]] = {}
    for column, series in enumerate(chart.iter(f"{_C}ser"), 1):
        name = " ".join(map(words, series.iterfind(f"{_C}tx//{_C}v")))
        names.append(f"{name} ({unit})" if name and unit else name or unit or f"Series {column}")
        categories = _points(series, "cat") or _points(series, "xVal")
        for index, value in (_points(series, "val") or _points(series, "yVal")).items():
            category = categories.get(index, str(index + 1))
            rows.setdefault((index, category), {0: category})[column] = value
    header = [_cell(name, header=True) for name in names]
    body = [[_cell(rows[key].get(at, "")) for at in range(len(names))] for key in sorted(rows)]
    outline.table([header, *body])


def _cell(text: str, *, header: bool = False) -> Cell:
    inner = Outline()
    inner.paragraph(text)
    return Cell(inner.blocks, header=header)


def _points(series: Element, name: str) -> dict[int, str]:
    """The values that the chart keeps a copy of, by their place in the series."""
    data = series.find(f"{_C}{name}")
    if data is None:
        return {}
    code = words(data.find(f".//{_C}formatCode"))
    innermost, *groups = [
        {integer(point.get("idx")): _shown(words(point), code) for point in level.iter(f"{_C}pt")}
        for level in data.findall(f".//{_C}lvl") or [data]
    ]
    for starts in groups:
        group = ""
        for index in sorted(innermost):
            group = starts.get(index, group)
            innermost[index] = f"{group} {innermost[index]}"
    return innermost


def _shown(value: str, code: str) -> str:
    """A number as its format shows it, as far as that changes its meaning."""
    if not code or not re.fullmatch(r"\s*-?\d+(?:\.\d+)?(?:[eE][-+]?\d{1,2})?\s*", value):
        return value
    number, marks = float(value), re.sub(r'"[^"]*"|\[[^]]*\]|\\.', "", code).lower()
    if "%" in marks:
        return f"{number * 100:.12g}%"
    if re.search("yy|d|mmm", marks) and 0 < number < _LAST_DAY:
        return (_DAY_ZERO + timedelta(number)).date().isoformat()
    return f"{number:.15g}"
