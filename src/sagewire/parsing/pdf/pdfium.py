"""Opening a PDF, and taking from each page its words, rules and fields, or its picture."""

import ctypes
import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np
import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw

from sagewire.core.errors import TooLarge, UnreadableDocument
from sagewire.core.limits import MAX_PAGES
from sagewire.parsing.pdf.drawing import Rectangle, drawing_of
from sagewire.parsing.pdf.glyphs import upright, words_of
from sagewire.parsing.pdf.model import Box, Field, Sheet, View
from sagewire.parsing.reading import Options

# PDFium allows one call at a time in a process, even on different documents.
_LOCK = threading.Lock()
_TICKS = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
# In characters: the most that a scan's stamps come to, and the most of them outside its margins.
_LONGEST_STAMP = 400
_LONGEST_CAPTION = 100
_GLANCE = 0.25

# pypdfium2 logs advice on rebuilding itself whenever a form also has an XFA version.
logging.getLogger("pypdfium2").addHandler(logging.NullHandler())


def sheets(content: bytes, options: Options) -> Iterator[Sheet | None]:
    """Yield every page in order, with `None` for one that cannot be loaded."""
    with _LOCK:
        document = _open(content, options.passwords)
    try:
        with _LOCK:
            count = len(document)
            if count > MAX_PAGES:
                raise TooLarge(
                    f"The PDF has {count:,} pages, and at most {MAX_PAGES:,} are read. Split it."
                )
            document.init_forms()
        for index in range(count):
            with _LOCK:
                sheet = _sheet(document, index, bool(options.scans))
            yield sheet
    finally:
        with _LOCK:
            document.close()


def _open(content: bytes, passwords: Sequence[str]) -> Any:
    for password in (None, *passwords):
        try:
            return pypdfium2.PdfDocument(bytes(content), password)
        except pypdfium2.PdfiumError as error:
            if error.err_code != raw.FPDF_ERR_PASSWORD:
                raise UnreadableDocument(_fault(content, error.err_code)) from error
    tried = ", and none of those given opens it" if passwords else ""
    raise UnreadableDocument(f"The PDF is locked with a password{tried}. Give it with --password.")


def _fault(content: bytes, code: int) -> str:
    if code == raw.FPDF_ERR_SECURITY:
        return "The PDF is locked by a certificate or a rights manager. Save an unlocked copy."
    if b"%PDF-" not in content[:1024]:
        return "The file is not a PDF, despite its name."
    return "The PDF is corrupt or cut short. Save or download it again."


def _sheet(document: Any, index: int, reads_scans: bool) -> Sheet | None:
    try:
        with closing(document[index]) as page, closing(page.get_textpage()) as text:
            words, turns = words_of(text.raw)

            def placed(rectangles: list[Any]) -> list[Box]:
                boxes = upright(np.array(rectangles, float).reshape(-1, 4), turns)
                return [Box(*box) for box in boxes.tolist()]

            fields = [
                Field(placed([rectangle])[0], *rest)
                for rectangle, *rest in _fields(page, document.formenv)
            ]
            rules, images = drawing_of(page.raw)
            (box,) = placed([page.get_bbox()])
            view = _view(box, turns - page.get_rotation() // 90)
            sheet = Sheet(box, words, placed(rules), fields, view)
            if (words or fields) and not (_is_stamp(sheet) and _are_scan(images, box, text)):
                return sheet
            if images and not reads_scans:
                return replace(sheet, scanned=True)
            return _pictured(sheet, page, reads_scans)
    except pypdfium2.PdfiumError:
        return None


def _view(box: Box, turns: int) -> View:
    """For a page that is displayed `turns` quarter turns anticlockwise from upright."""
    width, height = max(1, box.right - box.left), max(1, box.bottom - box.top)
    view: View = np.array([(1, 0), (0, 1), (-box.left, -box.top)]) / (width, height)
    for _ in range(turns % 4):
        view = np.stack([view[:, 1], (0, 0, 1) - view[:, 0]], 1)
    return view


def _is_stamp(sheet: Sheet) -> bool:
    if len(sheet.words) > _LONGEST_STAMP / 2:
        return False
    margin = (sheet.box.bottom - sheet.box.top) / 8
    top, bottom = sheet.box.top + margin, sheet.box.bottom - margin
    body = [word for word in sheet.words if top < word.top < bottom and not word.style.turns]
    letters, in_body = (sum(len(word.text) for word in words) for words in (sheet.words, body))
    return letters <= _LONGEST_STAMP and in_body <= _LONGEST_CAPTION


def _are_scan(images: Sequence[Rectangle], box: Box, text: Any) -> bool:
    """Whether the images fill the page, and no earlier OCR has laid invisible text over them."""
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in images)
    if area < (box.right - box.left) * (box.bottom - box.top) / 2:
        return False
    objects = (raw.FPDFText_GetTextObject(text, index) for index in range(text.count_chars()))
    return raw.FPDF_TEXTRENDERMODE_INVISIBLE not in map(raw.FPDFTextObj_GetTextRenderMode, objects)


def _pictured(sheet: Sheet, page: Any, reads_scans: bool) -> Sheet:
    from sagewire.parsing.pictures import is_blank, scale_for

    if not (raw.FPDFPage_CountObjects(page) or raw.FPDFPage_GetAnnotCount(page)):
        return sheet
    scale = scale_for(*page.get_size()) * (1 if reads_scans else _GLANCE)
    with closing(page.render(scale)) as bitmap:
        picture = bitmap.to_pil().convert("RGB")
    return replace(sheet, scanned=not is_blank(picture), picture=picture if reads_scans else None)


def _fields(page: Any, form: Any) -> Iterator[tuple[Any, ...]]:
    """The rectangle, name and value of each field, and of text that was typed onto the page."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        try:
            name, value, tick = _entry(note, form)
            at = raw.FS_RECTF()
            hidden = raw.FPDFAnnot_GetFlags(note) & raw.FPDF_ANNOT_FLAG_HIDDEN
            if value and not hidden and raw.FPDFAnnot_GetRect(note, at):
                yield (at.left, at.bottom, at.right, at.top), name, value, tick
        finally:
            raw.FPDFPage_CloseAnnot(note)


def _entry(note: Any, form: Any) -> tuple[str, str, bool]:
    subtype = raw.FPDFAnnot_GetSubtype(note)
    if subtype == raw.FPDF_ANNOT_FREETEXT:
        return "", _string(raw.FPDFAnnot_GetStringValue, note, b"Contents"), False
    if subtype != raw.FPDF_ANNOT_WIDGET or not form:
        return "", "", False
    name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, note)
    name = name or _string(raw.FPDFAnnot_GetFormFieldName, form, note)
    kind = raw.FPDFAnnot_GetFormFieldType(form, note)
    if kind in _TICKS:
        return name, "checked" if raw.FPDFAnnot_IsChecked(form, note) else "not checked", True
    masked = raw.FPDFAnnot_GetFormFieldFlags(form, note) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    if kind not in _TYPED or masked:
        return "", "", False
    return name, _string(raw.FPDFAnnot_GetFormFieldValue, form, note), False


def _string(getter: Any, *arguments: Any) -> str:
    size = getter(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    getter(*arguments, buffer, size)
    return " ".join(bytes(buffer).decode("utf-16-le", "replace").replace("\0", " ").split())
