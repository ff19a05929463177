"""CSV and TSV, with whichever separator they turn out to have."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import StringIO

from sagewire.core.limits import MAX_FILE_BYTES
from sagewire.parsing.plain import decode
from sagewire.parsing.reading import Reading
from sagewire.parsing.tabular.layout import page_of
from sagewire.parsing.tabular.sheet import Sheet

# The comma is last, and so loses a tie, because it is the one most often met inside a value.
_SEPARATORS = "\t;|,"
_SAMPLE_CHARS = 32_000
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
_QUOTED_CELL = re.compile(r'(?<![^\t;|,\n ])"(?:[^"]|"")*+"(?![^\t;|,\n])')
_ONE_COLUMN_OF_DECIMALS = re.compile(r"[^,;|\t\n]+(?:\n+-?\d+,\d+)+,?\s*")

# The module's own limit, 128 KiB, is less than a cell that holds a whole article.
csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))


def read(content: bytes) -> Reading:
    text = decode(content)
    declared = _DECLARED.match(text)
    separator = declared[1] if declared else _separator(text[:_SAMPLE_CHARS])
    sheet = Sheet()
    unclosed: list[int] = []
    for number, cells in enumerate(_records(text, separator, unclosed)):
        if number or not declared:
            sheet.put(number, dict(enumerate(cells)))
    warnings = [
        f"Line {line} opens a quote that is not closed, so its cells may be in the wrong columns."
        for line in unclosed[:1]
    ]
    return Reading([page_of(sheet)], warnings)


def _separator(sample: str) -> str:
    """The one that divides the most lines, and most evenly. `csv.Sniffer` trips on title rows."""

    lines = _QUOTED_CELL.sub("", sample).split("\n")

    def score(separator: str) -> int:
        widths = Counter(line.count(separator) for line in lines if separator in line)
        return widths.total() + max(widths.values(), default=0)

    return "\t" if _ONE_COLUMN_OF_DECIMALS.fullmatch(sample) else max(_SEPARATORS, key=score)


def _records(text: str, separator: str, unclosed: list[int]) -> Iterator[list[str]]:
    """Each record's cells. A stray quote spoils one line, instead of swallowing those after it."""
    lines = StringIO(text).readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while reader.line_num < len(lines):
        start = reader.line_num
        try:
            yield next(reader)
        except csv.Error:
            for number in range(start, reader.line_num):
                line = lines[number].rstrip("\n").replace('\\"', '""')
                if line.count('"') % 2:
                    unclosed.append(number + 1)
                    yield line.split(separator)
                else:
                    yield from csv.reader([line], delimiter=separator, skipinitialspace=True)
