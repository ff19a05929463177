"""PowerPoint presentations: a page for each slide."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sagewire.core.errors import TooLarge
from sagewire.core.limits import MAX_PAGES
from sagewire.parsing.blocks import Cell
from sagewire.parsing.markup import Outline, raised, struck
from sagewire.parsing.numbering import Counter, Level, integer
from sagewire.parsing.office.drawings import A, M, add_graphic, formula
from sagewire.parsing.office.parts import Part, R, main_part
from sagewire.parsing.office.reading_order import Box, in_reading_order
from sagewire.parsing.package import Element, attribute, words
from sagewire.parsing.reading import Reading

_P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
_SHAPES = {f"{_P}{name}" for name in ("sp", "grpSp", "pic", "graphicFrame")}
_TITLES = ("title", "ctrTitle")
_RUNNING = ("sldNum", "dt", "ftr", "hdr", "sldImg")
_BULLETS = (f"{A}buNone", f"{A}buChar", f"{A}buBlip", f"{A}buAutoNum")
_NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_TRUE = ("1", "true")
_FILE_NAME = re.compile(r".*\.(?:png|jpe?g|gif|svg|emf|wmf|bmp|tiff?)", re.IGNORECASE)


def read(content: bytes) -> Reading:
    main = main_part(content, f"{_P}presentation", "PowerPoint")
    links = [entry.get(f"{R}id") for entry in main.root.iterfind(f"{_P}sldIdLst/{_P}sldId")]
    if len(links) > MAX_PAGES:
        raise TooLarge(f"The file has {len(links):,} slides; the limit is {MAX_PAGES:,}. Split it.")
    templates: dict[str, list[Element]] = {}
    pages, warnings = [], []
    for number, link in enumerate(links, 1):
        part = main.linked(link)
        if part is None:
            pages.append("")
            warnings.append(f"Slide {number} is missing from the file.")
            continue
        slide = _Slide(part, _templates(part, templates))
        pages.append(slide.text(number))
        if slide.unread:
            warnings.append(
                f"{slide.unread} on slide {number} was not read. Save it as PDF to include it."
            )
    return Reading(pages, warnings, [f"slide {number}" for number in range(1, len(pages) + 1)])


def _templates(slide: Part, known: dict[str, list[Element]]) -> list[Element]:
    """The slide's layout and master, from which placeholders take their place and bullets."""
    for layout in slide.related("slideLayout"):
        if layout.name not in known:
            known[layout.name] = [layout.root, *(x.root for x in layout.related("slideMaster"))]
        return known[layout.name]
    return []


@dataclass(slots=True)
class _Slide:
    part: Part
    templates: Sequence[Element]
    unread: str = ""

    def text(self, number: int) -> str:
        outline = Outline()
        shapes = list(_shapes(self.part.root))
        title = next((shape for shape in shapes if _kind(shape) in _TITLES), None)
        name = "" if title is None else " ".join(map(_text, title.iter(f"{A}p")))
        self._add_shapes(outline, [shape for shape in shapes if shape is not title])
        for notes in self.part.related("notesSlide"):
            said = Outline()
            _Slide(notes, ())._add_shapes(said, list(_shapes(notes.root)))
            if said.blocks:
                outline.paragraph("Speaker notes:")
                outline.blocks += said.blocks
        if not outline.blocks and not name.strip():
            if self.part.root.find(f".//{_P}pic") is not None:
                self.unread = "The picture"
            return ""
        # Without a heading of its own, a slide would be filed under that of the one before.
        outline.entitle(name.strip() or f"Slide {number}")
        return outline.text()

    def _add_shapes(self, outline: Outline, shapes: Sequence[Element]) -> None:
        pieces = [(self._box(shape), self._outline(shape)) for shape in shapes]
        for piece in in_reading_order([(box, one) for box, one in pieces if one.blocks]):
            outline.blocks += piece.blocks

    def _outline(self, shape: Element) -> Outline:
        outline = Outline()
        if shape.tag == f"{_P}grpSp":
            self._add_shapes(outline, list(_shapes(shape)))
        elif shape.tag == f"{_P}pic":
            described = attribute(shape, f"*/{_P}cNvPr", "descr") or ""
            outline.paragraph("" if _FILE_NAME.fullmatch(described) else described)
        elif (table := shape.find(f".//{A}tbl")) is not None:
            outline.table(_rows(table))
        elif (graphic := shape.find(f".//{A}graphicData")) is not None:
            if not add_graphic(outline, self.part, graphic):
                self.unread = "An embedded object or chart"
        elif _kind(shape) not in _RUNNING:
            styles = [x for one in self._lineage(shape) for x in one.iter(f"{A}lstStyle")]
            if _kind(shape) in ("body", "obj"):
                styles += [x for one in self.templates for x in one.iterfind(f"*/{_P}bodyStyle")]
            _add_text(outline, shape, styles)
        return outline

    def _lineage(self, shape: Element) -> Iterator[Element]:
        """The shape, then the placeholders that it inherits from."""
        yield shape
        if kind := _kind(shape):
            index = attribute(shape, f"*/*/{_P}ph", "idx")
            for layout in self.templates[:1]:
                places = (x for x in _shapes(layout) if _kind(x))
                yield from (x for x in places if attribute(x, f"*/*/{_P}ph", "idx") == index)
            for master in self.templates[1:]:
                wanted = "body" if kind in ("obj", "subTitle") else kind
                yield from (x for x in _shapes(master) if _kind(x) == wanted)

    def _box(self, shape: Element) -> Box:
        for one in self._lineage(shape):
            for frame in (*one.iterfind(f"{_P}xfrm"), *one.iterfind(f"*/{A}xfrm")):
                x, y = (integer(attribute(frame, f"{A}off", name)) for name in ("x", "y"))
                dx, dy = (integer(attribute(frame, f"{A}ext", name)) for name in ("cx", "cy"))
                return Box(x, y, x + dx, y + dy)
        return Box(0, 0, 0, 0)


def _shapes(parent: Element) -> Iterator[Element]:
    for element in parent:
        if element.tag not in _SHAPES:
            yield from _shapes(element)
        elif attribute(element, f"*/{_P}cNvPr", "hidden") not in _TRUE:
            yield element


def _kind(shape: Element) -> str:
    """The type of placeholder that a shape fills, if any."""
    placeholder = shape.find(f"*/*/{_P}ph")
    return "" if placeholder is None else placeholder.get("type", "obj")


def _add_text(outline: Outline, parent: Element, styles: Sequence[Element] = ()) -> None:
    counter = Counter()
    for paragraph in parent.iter(f"{A}p"):
        text = _text(paragraph)
        if not text.strip():
            continue
        depth = integer(attribute(paragraph, f"{A}pPr", "lvl")) + 1
        settings = paragraph.findall(f"{A}pPr")
        settings += [one for style in styles for one in style.iterfind(f"{A}lvl{depth}pPr")]
        bullet = next((x for one in settings for x in one.iterchildren(*_BULLETS)), None)
        if bullet is not None and bullet.tag == f"{A}buAutoNum":
            style = _NUMERALS.get(bullet.get("type", "")[:7], "1")
            level = Level(f"%{depth}.", style, integer(bullet.get("startAt"), 1))
            label = counter.label({depth: level}, depth)
        else:
            counter.counts = {at: count for at, count in counter.counts.items() if at < depth}
            label = "" if bullet is None or bullet.tag == f"{A}buNone" else "-"
        bold = all(attribute(run, f"{A}rPr", "b") in _TRUE for run in paragraph.iter(f"{A}r"))
        outline.paragraph(text, depth=depth if label else 0, label=label, bold=bold)


def _text(paragraph: Element) -> str:
    pieces = []
    for run in paragraph.iter(f"{A}r", f"{A}fld", f"{A}br", f"{M}oMath"):
        text = formula(run) if run.tag == f"{M}oMath" else words(run.find(f"{A}t"))
        if integer(attribute(run, f"{A}rPr", "baseline")) > 0:
            text = raised(text)
        if attribute(run, f"{A}rPr", "strike") in ("sngStrike", "dblStrike"):
            text = struck(text)
        pieces.append("\n" if run.tag == f"{A}br" else text)
    return "".join(pieces)


def _rows(table: Element) -> list[list[Cell]]:
    rows = [
        [
            _cell(cell)
            for cell in row.iterfind(f"{A}tc")
            if cell.get("hMerge") not in _TRUE and cell.get("vMerge") not in _TRUE
        ]
        for row in table.iterfind(f"{A}tr")
    ]
    if rows and attribute(table, f"{A}tblPr", "firstRow") in _TRUE:
        rows[0] = [replace(cell, header=True) for cell in rows[0]]
    return rows


def _cell(element: Element) -> Cell:
    inner = Outline()
    _add_text(inner, element)
    across, down = (integer(element.get(name), 1) for name in ("gridSpan", "rowSpan"))
    return Cell(inner.blocks, across, down)
