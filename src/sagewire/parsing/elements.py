"""Passing a stream of HTML elements, or of Markdown's equivalents, to an outline."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from sagewire.parsing.blocks import Cell
from sagewire.parsing.markup import Outline, raised, struck
from sagewire.parsing.numbering import integer, numeral

Attributes = Mapping[str, str | None]

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_BLOCKS = _HEADINGS | {
    *("article", "aside", "blockquote", "center", "div", "footer", "header", "nav", "section"),
    *("address", "dialog", "fieldset", "form", "legend", "main", "textarea"),
    *("caption", "details", "figcaption", "figure", "hr", "p", "pre", "summary"),
    *("dd", "dl", "dt", "li", "ol", "ul"),
}
_TABLE_PARTS = frozenset({"thead", "tbody", "tfoot", "tr", "td", "th"})
_MARKED = {"sup": raised, "s": struck, "strike": struck, "del": struck}
_TO_THE_END = 1 << 30


@dataclass(slots=True)
class _List:
    """`number` is that of the next item, or `None` among bullets."""

    number: int | None
    style: str
    step: int
    label: str = ""


@dataclass(slots=True)
class _Flow:
    """The page or a cell, with the lists and the heading or `<pre>` that are open in it."""

    outline: Outline
    lists: list[_List] = field(default_factory=list)
    within: str = ""


@dataclass(slots=True)
class _Table:
    layout: bool
    rows: list[list[Cell]] = field(default_factory=list)
    cell: Cell | None = None
    in_head: bool = False


class Elements:
    """Tags need not balance. `lead` goes in front of the next paragraph."""

    def __init__(self, outline: Outline) -> None:
        self.lead = ""
        self._flows = [_Flow(outline)]
        self._tables: list[_Table] = []
        self._pieces: list[str] = []
        self._marks: list[int] = []
        self._bold = True

    def finish(self) -> None:
        while self._tables:
            self.close("table")
        self.end_paragraph()

    def write(self, text: str, *, bold: bool = False) -> None:
        self._pieces.append(text)
        if not bold and text.strip():
            self._bold = False

    def write_source(self, text: str, *, bold: bool = False) -> None:
        """Write text from HTML, whose line ends are only spaces outside `<pre>`."""
        self.write(text if self._flows[-1].within == "pre" else text.replace("\n", " "), bold=bold)

    def code(self, text: str, language: str = "") -> None:
        self.end_paragraph()
        self._flows[-1].outline.code(text, language)

    def open(self, tag: str, attributes: Attributes) -> None:
        if tag in _BLOCKS:
            self._open_block(tag, attributes)
        elif tag in ("br", "img"):
            self.write("\n" if tag == "br" else f" {attributes.get('alt') or ''} ")
        elif tag in _MARKED:
            self._marks.append(len(self._pieces))
        elif tag == "table":
            self.end_paragraph()
            self._tables.append(_Table(attributes.get("role") in ("presentation", "none")))
        elif tag in _TABLE_PARTS and self._tables:
            self._open_in_table(tag, attributes)

    def close(self, tag: str) -> None:
        flow = self._flows[-1]
        if tag in _BLOCKS:
            self._end_block(tag)
            if tag == flow.within:
                flow.within = ""
            elif tag in ("ol", "ul") and flow.lists:
                flow.lists.pop()
        elif tag in _MARKED and self._marks:
            at = self._marks.pop()
            self._pieces[at:] = [_MARKED[tag]("".join(self._pieces[at:]))]
        elif tag == "table" and self._tables:
            self._end_cell()
            table = self._tables.pop()
            self._flows[-1].outline.table(table.rows, layout=table.layout)
        elif tag in _TABLE_PARTS and self._tables:
            self._end_cell()
            self._tables[-1].in_head &= tag != "thead"

    def end_paragraph(self) -> None:
        text, bold, flow = "".join(self._pieces), self._bold, self._flows[-1]
        self._pieces, self._marks, self._bold = [], [0] * bool(self._marks), True
        if not text.strip():
            return
        if flow.within == "pre":
            flow.outline.code(text)
        elif flow.within:
            flow.outline.heading(int(flow.within[1]), text)
        else:
            label = flow.lists[-1].label if flow.lists else ""
            flow.outline.paragraph(self.lead + text, depth=len(flow.lists), label=label, bold=bold)
            self.lead = ""
            if label:
                flow.lists[-1].label = ""

    def _end_block(self, tag: str) -> None:
        if self._flows[-1].within != "pre" or tag == "pre":
            self.end_paragraph()
        elif self._pieces and not self._pieces[-1].endswith("\n"):
            self.write("\n")  # Highlighters wrap each line of code in a block.

    def _open_block(self, tag: str, attributes: Attributes) -> None:
        self._end_block(tag)
        flow = self._flows[-1]
        if tag in _HEADINGS or tag == "pre":
            flow.within = tag
        elif tag in ("ol", "ul"):
            start = integer(attributes.get("start"), 1) if tag == "ol" else None
            step = -1 if "reversed" in attributes else 1
            flow.lists.append(_List(start, attributes.get("type") or "1", step))
        elif tag == "li" and flow.lists:
            items = flow.lists[-1]
            items.label = "-"
            if items.number is not None:
                number = integer(attributes.get("value"), items.number)
                items.label, items.number = f"{numeral(number, items.style)}.", number + items.step

    def _open_in_table(self, tag: str, attributes: Attributes) -> None:
        self._end_cell()
        table = self._tables[-1]
        if tag == "tr" or not table.rows:
            table.rows.append([])
        if tag in ("td", "th"):
            across = integer(attributes.get("colspan"), 1)
            down = integer(attributes.get("rowspan"), 1) or _TO_THE_END
            table.cell = Cell((), across, down, header=tag == "th" or table.in_head)
            self._flows.append(_Flow(Outline()))
        elif tag != "tr":
            table.in_head = tag == "thead"

    def _end_cell(self) -> None:
        self.end_paragraph()
        table = self._tables[-1]
        if table.cell:
            table.rows[-1].append(replace(table.cell, blocks=self._flows.pop().outline.blocks))
            table.cell = None
