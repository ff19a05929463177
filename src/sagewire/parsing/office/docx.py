"""Word documents, with their tracked changes accepted."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from sagewire.parsing.blocks import Cell
from sagewire.parsing.markup import Outline, raised, struck
from sagewire.parsing.numbering import integer
from sagewire.parsing.office.drawings import A, M, add_graphic, formula
from sagewire.parsing.office.margins import add_margins
from sagewire.parsing.office.parts import Part, R, main_part
from sagewire.parsing.office.word_styles import VAL, Lists, Styles, W, is_on
from sagewire.parsing.package import Element, attribute
from sagewire.parsing.plain import decode
from sagewire.parsing.reading import Reading
from sagewire.parsing.web.html import outline_of

_SKIPPED = {f"{W}{name}" for name in ("del", "moveFrom", "pPr", "rPr", "sdtPr", "rt")}
_SIGNS = {f"{W}{name}": " " for name in ("tab", "ptab")} | {f"{W}noBreakHyphen": "-"}
_SIGNS |= {f"{W}br": "\n", f"{W}cr": "\n"}
_NOTES = {f"{W}{kind}Reference": kind for kind in ("footnote", "endnote", "comment")}
_SUPERSCRIPT_HALF_POINTS = 6
_CODE_STYLES = ("source code", "code", "html preformatted", "preformatted text")
# Word keeps a character of the Symbol or Wingdings font as its code in that font.
_SYMBOLS = {
    "Symbol": {0xB1: "±", 0xB0: "°", 0xA3: "≤", 0xB3: "≥", 0xB4: "×", 0x6D: "µ", 0x2D: "−"},
    "Wingdings": {0xFC: "✓", 0xFB: "✗", 0xFE: "☑", 0xFD: "☒", 0xA8: "☐", 0x6F: "☐", 0xE0: "→"},
}


def read(content: bytes) -> Reading:
    main = main_part(content, f"{W}document", "Word")
    document = _Document(main)
    outline = document.outline(main, main.root)
    outline.infer_headings()
    margins = ((kind, part) for kind in ("header", "footer") for part in main.related(kind))
    add_margins(outline, ((kind, document.outline(part, part.root)) for kind, part in margins))
    return Reading([outline.text()], list(document.warnings))


@dataclass(slots=True)
class _Paragraph:
    """`pieces` are texts, and whether each is struck out. Notes and text boxes go in `after`."""

    part: Part
    styled_bold: bool = False
    bold: bool = True
    pieces: list[tuple[str, bool]] = field(default_factory=list)
    after: Outline = field(default_factory=Outline)

    def text(self) -> str:
        runs = groupby(self.pieces, lambda piece: piece[1])
        joined = ((is_struck, "".join(text for text, _ in run)) for is_struck, run in runs)
        return "".join(struck(text) if is_struck else text for is_struck, text in joined)


class _Document:
    def __init__(self, main: Part) -> None:
        self.warnings: dict[str, None] = {}
        self._styles = Styles(main.first("styles"))
        self._lists = Lists(main.first("numbering"))
        self._note_count = 0
        self._notes = {
            (kind, note.get(f"{W}id")): (part, note)
            for kind in _NOTES.values()
            for part in main.related(f"{kind}s")
            for note in part.root
        }

    def outline(self, part: Part, parent: Element) -> Outline:
        outline, paragraph = Outline(), _Paragraph(part)
        for element in _within(parent, "p", "tbl", "altChunk"):
            if element.tag == f"{W}tbl":
                outline.table(self._rows(part, element))
            elif element.tag == f"{W}altChunk":
                self._add_import(outline, part.linked(element.get(f"{R}id")))
            elif self._add_paragraph(outline, paragraph, element):
                paragraph = _Paragraph(part)
        outline.paragraph(paragraph.text())
        outline.blocks += paragraph.after.blocks
        return outline

    def _add_paragraph(self, outline: Outline, paragraph: _Paragraph, element: Element) -> bool:
        """False if the paragraph's end was deleted, so that it runs on into the next."""
        properties = element.find(f"{W}pPr")
        look = self._styles.look(attribute(properties, f"{W}pStyle", VAL)).changed(properties)
        if look.name.startswith("toc "):
            return True
        paragraph.styled_bold = look.bold
        self._gather(paragraph, element)
        marks = () if properties is None else properties.iter(f"{W}del", f"{W}moveFrom")
        if list(marks):
            return False
        text, label = paragraph.text(), self._lists.label(look)
        if look.heading and text.strip() and not _is_prose(text):
            outline.heading(look.heading, f"{label.strip('-')} {text}")
        elif look.name in _CODE_STYLES:
            outline.code_line(text)
        else:
            depth = look.depth if label else 0
            outline.paragraph(text, depth=depth, label=label, bold=paragraph.bold)
        outline.blocks += paragraph.after.blocks
        return True

    def _gather(self, paragraph: _Paragraph, parent: Element) -> None:
        for element in parent:
            tag = element.tag
            if tag == f"{W}r":
                self._add_run(paragraph, element)
            elif tag == f"{M}oMath":
                paragraph.pieces.append((formula(element), False))
            elif tag == f"{W}txbxContent":
                paragraph.after.blocks += self.outline(paragraph.part, element).blocks
            elif tag == f"{W}checkBox":
                states = element.findall(f"{W}checked") + element.findall(f"{W}default")
                paragraph.pieces.append(("☒ " if states and is_on(states[0]) else "☐ ", False))
            elif tag == f"{A}graphicData" and add_graphic(paragraph.after, paragraph.part, element):
                pass
            elif str(tag).endswith("}OLEObject") or "/chartex}" in str(tag):
                self._warn("An embedded object or chart")
            elif tag not in _SKIPPED and not _is_prompt(element):
                self._gather(paragraph, element)

    def _add_run(self, paragraph: _Paragraph, run: Element) -> None:
        settings = {setting.tag: setting for setting in run.iterfind(f"{W}rPr/*")}
        if is_on(settings.get(f"{W}vanish")):
            return
        own = "".join(map(_characters, run))
        values = {tag: setting.get(VAL) for tag, setting in settings.items()}
        lifted = integer(values.get(f"{W}position")) >= _SUPERSCRIPT_HALF_POINTS
        if lifted or values.get(f"{W}vertAlign") == "superscript":
            own = raised(own)
        if own.strip() and paragraph.bold:
            bold = settings.get(f"{W}b")
            style = self._styles.look(attribute(run, f"{W}rPr/{W}rStyle", VAL))
            paragraph.bold = (paragraph.styled_bold or style.bold) if bold is None else is_on(bold)
        is_struck = is_on(settings.get(f"{W}strike")) or is_on(settings.get(f"{W}dstrike"))
        paragraph.pieces.append((own, is_struck))
        for reference in run.iterchildren(*_NOTES):
            self._add_note(paragraph, _NOTES[str(reference.tag)], reference.get(f"{W}id"))
        self._gather(paragraph, run)

    def _add_note(self, paragraph: _Paragraph, kind: str, key: str | None) -> None:
        if (kind, key) not in self._notes:
            return
        part, note = self._notes.pop((kind, key))
        if kind == "comment":
            name = f"Comment by {note.get(f'{W}author') or 'a reader'}"
        else:
            self._note_count += 1
            name = f"Note {self._note_count}"
            paragraph.pieces.append((f" ({name.lower()})", False))
        paragraph.after.note(name, self.outline(part, note))

    def _rows(self, part: Part, table: Element) -> list[list[Cell]]:
        rows: list[list[Cell]] = []
        merging: dict[int, tuple[list[Cell], int]] = {}
        for element in _within(table, "tr"):
            if element.find(f"{W}trPr/{W}del") is not None:
                continue
            header = is_on(element.find(f"{W}trPr/{W}tblHeader"))
            column = integer(attribute(element, f"{W}trPr/{W}gridBefore", VAL))
            row = [Cell(across=column)] if column else []
            above, merging = merging, {}
            for cell in _within(element, "tc"):
                across = integer(attribute(cell, f"{W}tcPr/{W}gridSpan", VAL), 1)
                merge = cell.find(f"{W}tcPr/{W}vMerge")
                if merge is not None and merge.get(VAL) != "restart" and column in above:
                    owner, at = merging[column] = above[column]
                    owner[at] = replace(owner[at], down=owner[at].down + 1)
                else:
                    merging[column] = (row, len(row))
                    row.append(Cell(self.outline(part, cell).blocks, across, header=header))
                column += across
            rows.append(row)
        return rows

    def _add_import(self, outline: Outline, part: Part | None) -> None:
        """Report generators hand Word a whole file to convert when it opens the document."""
        if part and part.name.lower().endswith((".htm", ".html", ".xhtml")):
            outline.blocks += outline_of(decode(part.package.bytes(part.name)))[0].blocks
        else:
            self._warn("A file that is inserted in the document")

    def _warn(self, what: str) -> None:
        self.warnings[f"{what} was not read. Save the document as PDF to include it."] = None


def _within(parent: Element, *names: str) -> Iterator[Element]:
    """The nearest elements of these names, through content controls and other wrappers."""
    tags = [f"{W}{name}" for name in names]
    for element in parent:
        if element.tag in tags:
            yield element
        elif element.tag not in _SKIPPED and not ("p" in names and _is_prompt(element)):
            yield from _within(element, *names)


def _is_prompt(element: Element) -> bool:
    """Whether this is a content control that still says "Click here to enter text"."""
    return element.tag == f"{W}sdt" and is_on(element.find(f"{W}sdtPr/{W}showingPlcHdr"))


def _is_prose(text: str) -> bool:
    """Contracts number their clauses with heading styles, and a heading is never quoted."""
    return len(text) > 200 or (len(text) > 60 and text.rstrip().endswith((".", ";", "。")))


def _characters(element: Element) -> str:
    if element.tag == f"{W}t":
        return element.text or ""
    if element.tag == f"{W}sym":
        code = int(element.get(f"{W}char", "0"), 16) & 0xFF
        return _SYMBOLS.get(element.get(f"{W}font", ""), {}).get(code, " ")
    return _SIGNS.get(str(element.tag), "")
