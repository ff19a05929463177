"""Turning a stream of HTML elements, or of Markdown's equivalents, into the blocks of a page."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from html.parser import HTMLParser

from sagewire.parsing.reading import fenced, heading, one_line, prose, table

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_BLOCKS = _HEADINGS | {
    *("article", "aside", "blockquote", "center", "div", "footer", "header", "nav", "section"),
    *("caption", "details", "figcaption", "figure", "hr", "p", "pre", "summary", "table"),
    *("dd", "dl", "dt", "li", "ol", "ul"),
}
_NEED_NO_END = frozenset({"br", "dd", "dt", "hr", "img", "li", "p", "td", "th", "tr", "wbr"})
_UNSEEN = frozenset({"script", "style", "template"})
_END_TAG = re.compile(r"</([a-zA-Z][\w:.-]*)")


@dataclass(slots=True)
class _List:
    """`number` is that of the next item, or `None` among bullets."""

    number: int | None
    marker: str = ""


class Outline:
    """Collects the blocks of `source`. `lead` goes in front of the next paragraph."""

    def __init__(self, source: str) -> None:
        self.lead = ""
        self._ended = set(_END_TAG.findall(source))
        self._blocks: list[list[str]] = []
        self._pieces: list[str] = []
        self._lists: list[_List] = []
        self._in_item = False
        self._rows: list[list[str]] = []
        self._tables = 0
        self._in_cell = False
        self._within = ""

    def blocks(self) -> list[str]:
        while self._tables:
            self.close("table")
        self.end_paragraph()
        return ["\n".join(lines) for lines in self._blocks]

    def html(self, fragment: str) -> None:
        reader = _Reader(self, self._ended)
        # HTMLParser rejects a `<![` that it does not know.
        reader.feed(fragment.replace("<![", "&lt;!["))
        reader.close()

    def write(self, text: str) -> None:
        if self._within not in _UNSEEN:
            self._pieces.append(text)

    def write_source(self, text: str) -> None:
        """Write text from HTML, whose line ends are only spaces outside `<pre>`."""
        self.write(text if self._within == "pre" else text.replace("\n", " "))

    def code(self, text: str, language: str = "") -> None:
        self.end_paragraph()
        self._add(fenced(text, language))

    def open(self, tag: str, attributes: Mapping[str, str | None]) -> None:
        if tag in _UNSEEN:
            self._within = tag
        elif tag in ("br", "img"):
            self.write("\n" if tag == "br" else f" {attributes.get('alt') or ''} ")
        elif tag == "table" or (self._tables and tag in ("tr", "td", "th")):
            self._open_in_table(tag)
        elif tag in _BLOCKS:
            self.end_paragraph()
            if not self._in_cell:
                self._open_block(tag, attributes.get("start") or "")

    def _open_block(self, tag: str, start: str) -> None:
        if tag in _HEADINGS or tag == "pre":
            self._within = tag
        elif tag in ("ol", "ul"):
            first = int(start[:9]) if start.isdecimal() else 1
            self._lists.append(_List(first if tag == "ol" else None))
        elif tag == "li" and self._lists:
            items = self._lists[-1]
            items.marker = "- " if items.number is None else f"{items.number}. "
            items.number = None if items.number is None else items.number + 1

    def _open_in_table(self, tag: str) -> None:
        self._tables += tag == "table"
        if self._tables > 1:
            self.write(" ")
            return
        self._end_cell()
        if tag == "tr" or (tag != "table" and not self._rows):
            self._rows.append([])
        self._in_cell = tag in ("td", "th")

    def close(self, tag: str) -> None:
        if tag in _UNSEEN:
            self._within = ""
        elif tag == "table" and self._tables:
            self._tables -= 1
            if not self._tables:
                self._end_cell()
                rows, self._rows = [row for row in self._rows if row], []
                self._add(table(rows) if any(map(any, rows)) else "")
        elif tag in _BLOCKS:
            self.end_paragraph()
            if tag == self._within:
                self._within = ""
            elif tag in ("ol", "ul") and self._lists and not self._in_cell:
                self._lists.pop()
                self._in_item = self._in_item and bool(self._lists)

    def _end_cell(self) -> None:
        if self._in_cell:
            self._rows[-1].append(one_line(self._take()))
            self._in_cell = False
        else:
            self.end_paragraph()

    def end_paragraph(self) -> None:
        if self._in_cell:
            self.write(" ")
            return
        text = self._take()
        if self._within == "pre":
            self._add(fenced(text))
        elif self._within in _HEADINGS:
            self._add(heading(int(self._within[1]), text))
        else:
            for line in filter(None, map(one_line, text.split("\n"))):
                self._add_line(self.lead + line)
                self.lead = ""

    def _add_line(self, line: str) -> None:
        indent = "  " * len(self._lists)
        if not self._lists or not self._lists[-1].marker:
            self._add(indent + prose(line))
            return
        if not self._in_item:
            self._blocks.append([])
        self._blocks[-1].append(indent[2:] + self._lists[-1].marker + line)
        self._lists[-1].marker, self._in_item = "", True

    def _add(self, block: str) -> None:
        if block:
            self._blocks.append([block])
            self._in_item = False

    def _take(self) -> str:
        text, self._pieces = "".join(self._pieces), []
        return text


class _Reader(HTMLParser):
    """Passes elements on, but reads a tag that nothing ends, as in `List<Order>`, as text."""

    def __init__(self, outline: Outline, ended: set[str]) -> None:
        super().__init__()
        self._outline, self._ended = outline, ended

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        written = self.get_starttag_text() or ""
        known = written[1 : len(tag) + 1] in self._ended or tag in _NEED_NO_END
        if known or written.endswith("/>") or any(value for _, value in attrs):
            self._outline.open(tag, dict(attrs))
        else:
            self._outline.write_source(written)

    def handle_endtag(self, tag: str) -> None:
        self._outline.close(tag)

    def handle_data(self, data: str) -> None:
        self._outline.write_source(data)
