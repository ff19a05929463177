"""From sheets to a reading: each page by its own text, by OCR, or as a picture for a model."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby

from sagewire.parsing.pdf.layout import Layout, laid_out, written
from sagewire.parsing.pdf.model import Box, Sheet
from sagewire.parsing.reading import Options, Reading

_VISION = "use --vision with a hosted model"
_UNREAD = (
    "No text was found on {}, apart from any stamp or caption. "
    f"A scan needs OCR: install sagewire[ocr], or {_VISION}."
)
_ILLEGIBLE = (
    f"OCR could not read the script or the print on {{}}. Scan it more clearly, or {_VISION}."
)
_DAMAGED = "The file is damaged, and {} could not be read."
_NOTHING = Sheet(Box(0, 0, 1, 1), [])


def assembled(sheets: Iterable[Sheet | None], options: Options) -> Reading:
    """`None` stands for a page that cannot be loaded. The reading may have no text at all."""
    layouts: list[Layout] = []
    images: dict[int, bytes] = {}
    troubles: dict[str, list[int]] = defaultdict(list)
    for index, given in enumerate(sheets):
        sheet, trouble = given or _NOTHING, "" if given else _DAMAGED
        if sheet.scanned and not sheet.picture:
            trouble = _UNREAD
        elif sheet.scanned and sheet.picture and options.scans == "image":
            from sagewire.parsing.pictures import as_jpeg

            images[index], sheet = as_jpeg(sheet.picture), _NOTHING
        elif sheet.scanned and sheet.picture:
            from sagewire.parsing.pdf.scanned import recognised

            seen, incomplete = recognised(sheet.picture, sheet.box)
            # A title over a photograph is all the text there is, and the file spells it best.
            sheet = seen if _letters(seen) > 1.2 * _letters(sheet) else sheet
            trouble = _ILLEGIBLE if incomplete else ""
        if trouble:
            troubles[trouble].append(index + 1)
        layouts.append(laid_out(sheet))
        options.progress()
    pages = written(layouts)
    return Reading(
        [text for text, _ in pages],
        [trouble.format(_named(numbers)) for trouble, numbers in troubles.items()],
        [f"page {index + 1}" for index in range(len(pages))],
        [boxes for _, boxes in pages],
        images,
    )


def _letters(sheet: Sheet) -> int:
    return sum(len(word.text) for word in sheet.words)


def _named(numbers: Sequence[int]) -> str:
    """`page 2`, or `pages 2, 5-9`."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0])]
    ranges = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"{'pages' if numbers[1:] else 'page'} {ranges}"
