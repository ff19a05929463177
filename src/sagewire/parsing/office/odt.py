"""OpenDocument text, with its tracked changes accepted."""

from collections.abc import Iterator
from dataclasses import dataclass

from sagewire.core.errors import UnreadableDocument
from sagewire.parsing.blocks import Cell
from sagewire.parsing.markup import Outline, raised, struck
from sagewire.parsing.numbering import Counter, Level, integer
from sagewire.parsing.office.margins import add_margins
from sagewire.parsing.package import Element, Package, open_document, words
from sagewire.parsing.reading import Reading

_OFFICE, _TEXT, _TABLE, _STYLE, _DRAW, _FO = open_document(
    "office", "text", "table", "style", "drawing", "xsl-fo-compatible"
)
_SKIPPED = {f"{_TEXT}{name}" for name in ("tracked-changes", "table-of-content", "number")}
_SKIPPED |= {f"{_TEXT}ruby-text", f"{_TEXT}placeholder", f"{_OFFICE}forms"}
_SIGNS = {f"{_TEXT}s": " ", f"{_TEXT}tab": " ", f"{_TEXT}line-break": "\n"}
_MAX_INHERITANCE = 20
_MAX_REPEATS = 64


def read(content: bytes) -> Reading:
    package = Package(content)
    root = package.xml("content.xml")
    body = root.find(f"{_OFFICE}body/{_OFFICE}text")
    if body is None:
        raise UnreadableDocument(
            "The file is not OpenDocument text. Give it the suffix of the program that made it."
        )
    common = [package.xml("styles.xml")] if "styles.xml" in package else []
    document = _Document([*common, root])
    outline = document.outline(body)
    outline.infer_headings()
    margins = (
        (kind, document.outline(margin))
        for styles in common
        for kind in ("header", "footer")
        for margin in styles.iter(f"{_STYLE}{kind}", f"{_STYLE}{kind}-first")
    )
    add_margins(outline, margins)
    warning = "An embedded object or chart was not read. Save the document as PDF to include it."
    embeds = any(True for _ in body.iter(f"{_DRAW}object", f"{_DRAW}object-ole"))
    return Reading([outline.text()], [warning] if embeds else [])


@dataclass(slots=True)
class _List:
    """`label` waits for the first paragraph of the item that is open."""

    levels: dict[int, Level]
    counter: Counter
    depth: int = 1
    label: str = ""


class _Document:
    def __init__(self, roots: list[Element]) -> None:
        self._styles = {
            style.get(f"{_STYLE}name"): style
            for root in roots
            for style in root.iter(f"{_STYLE}style")
        }
        self._looks: dict[str | None, dict[str, str]] = {}
        self._levels = {
            style.get(f"{_STYLE}name"): _levels(style)
            for root in roots
            for style in root.iter(f"{_TEXT}list-style")
        }
        outlines = [style for root in roots for style in root.iter(f"{_TEXT}outline-style")]
        self._chapters = _List(_levels(outlines[0]) if outlines else {}, Counter())
        self._counters: dict[str | None, Counter] = {}
        self._note_count = 0

    def outline(self, parent: Element) -> Outline:
        outline = Outline()
        self._add(outline, parent, None)
        return outline

    def _add(self, outline: Outline, parent: Element, items: _List | None) -> None:
        for element in parent:
            if element.tag in (f"{_TEXT}p", f"{_TEXT}h"):
                self._add_paragraph(outline, element, items)
            elif element.tag == f"{_TEXT}list":
                self._add_list(outline, element, items)
            elif element.tag == f"{_TABLE}table":
                outline.table(list(self._rows(element, header=False)))
            elif element.tag not in _SKIPPED and element.get(f"{_TEXT}display") != "none":
                self._add(outline, element, items)

    def _add_list(self, outline: Outline, element: Element, outer: _List | None) -> None:
        style = element.get(f"{_TEXT}style-name")
        if outer:
            items = _List(self._levels.get(style, outer.levels), outer.counter, outer.depth + 1)
        else:
            continues = element.get(f"{_TEXT}continue-numbering") == "true"
            earlier = element.get(f"{_TEXT}continue-list") or (style if continues else "")
            items = _List(self._levels.get(style, {}), self._counters.get(earlier, Counter()))
            name = element.get("{http://www.w3.org/XML/1998/namespace}id")
            self._counters[style] = self._counters[name] = items.counter
        for item in element:
            # An item that only holds a deeper list takes no number.
            if item.tag == f"{_TEXT}list-item" and len(item) and item[0].tag != f"{_TEXT}list":
                start = item.get(f"{_TEXT}start-value")
                restart = integer(start) if start else None
                items.label = items.counter.label(items.levels, items.depth, restart)
            self._add(outline, item, items)

    def _add_paragraph(self, outline: Outline, element: Element, items: _List | None) -> None:
        after, look = Outline(), self._look(element)
        text, label = self._text(element, after), items.label if items else ""
        if element.tag == f"{_TEXT}h":
            level = integer(element.get(f"{_TEXT}outline-level"), 1)
            if not items and element.get(f"{_TEXT}is-list-header") != "true":
                label = self._chapters.counter.label(self._chapters.levels, level)
            outline.heading(level, f"{label.strip('-')} {text}" if text.strip() else "")
        elif "Title" in look and "Subtitle" not in look:
            outline.heading(1, text)
        elif "Preformatted_20_Text" in look:
            outline.code_line(text)
        else:
            depth = items.depth if items else 0
            outline.paragraph(text, depth=depth, label=label, bold=self._is_bold(element))
        if items:
            items.label = ""
        outline.blocks += after.blocks

    def _text(self, parent: Element, after: Outline) -> str:
        """The text in a paragraph or a span. Its notes and frames go in `after`."""
        look = self._look(parent)
        if look.get(f"{_TEXT}display") == "none":
            return ""
        pieces = [(parent.text or "").replace("\n", " ")]
        for element in parent:
            pieces += [self._inline(element, after), (element.tail or "").replace("\n", " ")]
        text = "".join(pieces)
        position = look.get(f"{_STYLE}text-position", "0")
        if not position.startswith(("0", "-", "sub")):
            text = raised(text)
        is_struck = look.get(f"{_STYLE}text-line-through-style", "none") != "none"
        return struck(text) if is_struck else text

    def _inline(self, element: Element, after: Outline) -> str:
        tag = str(element.tag)
        if tag in _SIGNS:
            return _SIGNS[tag] * min(integer(element.get(f"{_TEXT}c"), 1), _MAX_REPEATS)
        if tag == f"{_TEXT}note":
            self._note_count += 1
            name = f"Note {self._note_count}"
            after.note(name, self.outline(element))
            return f" ({name.lower()})"
        if tag == f"{_OFFICE}annotation":
            author = words(element.find("{*}creator")) or "a reader"
            after.note(f"Comment by {author}", self.outline(element))
        elif tag.startswith(_DRAW):
            after.blocks += self.outline(element).blocks
        elif tag not in _SKIPPED:
            return self._text(element, after)
        return ""

    def _look(self, element: Element) -> dict[str, str]:
        """The text properties of an element's style, and the name of each style behind it."""
        key = name = element.get(f"{_TEXT}style-name")
        if key not in self._looks:
            look: dict[str, str] = {}
            for _ in range(_MAX_INHERITANCE):
                if name is None or name not in self._styles:
                    break
                style = self._styles[name]
                for properties in style.iterfind(f"{_STYLE}text-properties"):
                    look = dict(properties.items()) | look
                look[name], name = "", style.get(f"{_STYLE}parent-style-name")
            self._looks[key] = look
        return self._looks[key]

    def _is_bold(self, element: Element, inherited: bool = False) -> bool:
        weight = self._look(element).get(f"{_FO}font-weight")
        bold = inherited if weight is None else weight == "bold"
        own = "".join([element.text or "", *(child.tail or "" for child in element)])
        spans = element.iterfind(f"{_TEXT}span")
        return (bold or not own.strip()) and all(self._is_bold(span, bold) for span in spans)

    def _rows(self, parent: Element, *, header: bool) -> Iterator[list[Cell]]:
        for element in parent:
            if element.tag != f"{_TABLE}table-row":
                is_head = element.tag == f"{_TABLE}table-header-rows"
                yield from self._rows(element, header=header or is_head)
                continue
            row = []
            for cell in element.iterfind(f"{_TABLE}table-cell"):
                across = integer(cell.get(f"{_TABLE}number-columns-spanned"), 1)
                down = integer(cell.get(f"{_TABLE}number-rows-spanned"), 1)
                repeats = min(
                    integer(cell.get(f"{_TABLE}number-columns-repeated"), 1), _MAX_REPEATS
                )
                row += [Cell(self.outline(cell).blocks, across, down, header)] * repeats
            yield row


def _levels(style: Element) -> dict[int, Level]:
    levels = {}
    for level in style:
        depth = min(integer(level.get(f"{_TEXT}level"), 1), 9)
        if (numerals := level.get(f"{_STYLE}num-format")) is not None:
            first = max(depth - integer(level.get(f"{_TEXT}display-levels"), 1) + 1, 1)
            counts = ".".join(f"%{at}" for at in range(first, depth + 1)) if numerals else ""
            prefix, suffix = (level.get(f"{_STYLE}num-{end}", "") for end in ("prefix", "suffix"))
            start = integer(level.get(f"{_TEXT}start-value"), 1)
            levels[depth] = Level(prefix + counts + suffix, numerals, start)
    return levels
