"""Opening a PDF with PDFium, and taking from each page its words, rules and form fields."""

import ctypes
import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

import numpy as np
import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw

from sagewire.core.errors import TooLarge, UnreadableDocument
from sagewire.core.limits import MAX_PAGES
from sagewire.parsing.pdf.drawing import rules_of
from sagewire.parsing.pdf.glyphs import upright, words_of
from sagewire.parsing.pdf.model import Box, Field, Sheet

# PDFium allows one call at a time in a process, even on different documents.
_LOCK = threading.Lock()
_TICKS = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)

# pypdfium2 logs advice on rebuilding itself whenever a form also has an XFA version.
logging.getLogger("pypdfium2").addHandler(logging.NullHandler())


def sheets(content: bytes, passwords: Sequence[str]) -> Iterator[Sheet | None]:
    """Yield every page in order, with `None` for one that cannot be loaded."""
    with _LOCK:
        document = _open(content, passwords)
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
                sheet = _sheet(document, index)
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


def _sheet(document: Any, index: int) -> Sheet | None:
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
            rules = placed(rules_of(page.raw)) if words else []
            return Sheet(placed([page.get_bbox()])[0], words, rules, fields)
    except pypdfium2.PdfiumError:
        return None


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
