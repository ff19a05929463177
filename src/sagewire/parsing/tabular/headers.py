"""Telling the names of columns from their contents."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise

from sagewire.parsing.tabular.sheet import Row

# How many rows are looked at to learn what a column holds.
SAMPLE = 20
_MAX_HEADER_ROWS = 4


class Kind(Enum):
    MISSING = auto()
    DATE = auto()
    NUMBER = auto()
    ADDRESS = auto()
    WORDS = auto()


_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_KIND = re.compile(
    rf"""(?P<MISSING>[-–—.?x*]{{1,3}}|n\.?/?a\.?|nan|null|none|tb[acd]|unknown|pending|-?inf(?:inity)?
            |\#[a-z/0]+[!?]?)
      | (?P<DATE>(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|\d{{4}}-\d\d|\d\d?:\d\d
            |(?:\d\d?[- ])?{_MONTH}[- ]\d{{1,4}}|\d\d?[- ]{_MONTH})(?:[\dt ,:.+z-]|[ap]m)*)
      | (?P<NUMBER>[-+−(<>~ ]*(?:[a-z]{{0,2}}[$€£¥₹₩]|usd|eur|gbp|chf)?[-( ]*
            [.,]?\d[\d.,'’ ]*+(?:e[-+]?\d+)?(?:[%$€£¥₹₩]|(?<=\ )[^\W\d]{{1,3}})?\)?)
      | (?P<ADDRESS>[^\s@]+@[^\s@]+|https?://\S+|true|false)""",
    re.IGNORECASE | re.VERBOSE,
)
_YEAR = re.compile(r"(?:19|20)\d\d")
_DIGITS = re.compile(r"\d+")
_UNIT = re.compile(r"[(\[].*[)\]]|[%$€£¥]|°[CF]|[kmcµ]?[gmlsW]|k?Wh|USD|EUR|GBP")


@lru_cache(maxsize=4096)
def kind_of(text: str) -> Kind:
    match = _KIND.fullmatch(text) if len(text) < 200 else None
    return Kind[str(match.lastgroup)] if match else Kind.WORDS


def column_kind(rows: Sequence[Row], column: int) -> Kind | None:
    """What most cells of a column hold: `MISSING` if nothing, and `None` if it is a mixture."""
    kinds = Counter(kind_of(row.cells[column]) for row in rows if column in row.cells)
    del kinds[Kind.MISSING]
    if not kinds:
        return Kind.MISSING
    ((kind, count),) = kinds.most_common(1)
    return kind if count > kinds.total() / 2 else None


def is_year(text: str) -> bool:
    return bool(_YEAR.fullmatch(text))


def has_amounts(row: Row) -> bool:
    return any(kind_of(text) is Kind.NUMBER and not is_year(text) for text in row.cells.values())


def is_header(row: Row, below: Sequence[Row]) -> bool | None:
    """Whether a row names the columns `below`, or `None` if nothing tells, as among plain words."""
    if row.is_bold and not all(other.is_bold for other in below):
        return True
    below = [other for other in below if other.cells != row.cells]
    unlike = alike = 0
    years = []
    for column, text in row.cells.items():
        kind, usual = kind_of(text), column_kind(below, column)
        others = [other.cells[column] for other in below if column in other.cells]
        if is_year(text) and sum(map(is_year, others)) * 2 <= len(others):
            years.append(int(text))
        elif kind is Kind.MISSING:
            continue
        elif kind is not usual and usual in (Kind.NUMBER, Kind.DATE, Kind.ADDRESS):
            unlike += kind is not Kind.NUMBER
        else:
            alike += kind is not Kind.WORDS or _recurs(text, others)
    if unlike > alike or (not alike and _are_periods(years)):
        return True
    return False if alike or years else None


def _are_periods(years: list[int]) -> bool:
    """Whether these are years, and not amounts that happen to lie near 2000."""
    if len(years) == 1:
        return years[0] > 2000 and years[0] % 50 > 0
    return bool(years) and all(abs(later - earlier) <= 10 for earlier, later in pairwise(years))


def _recurs(text: str, others: Sequence[str]) -> bool:
    """Whether a cell is repeated in its column, or is a code like the rest, such as `SKU-12`."""
    pattern = _DIGITS.sub("0", text)
    return text in others or (
        pattern != text and bool(others) and all(_DIGITS.sub("0", o) == pattern for o in others)
    )


def header_height(rows: Sequence[Row]) -> int:
    """How many of a table's first rows name its columns."""
    if len(rows) > 1 and _groups(rows[0], rows[1], rows[2:SAMPLE]):
        height = 2
    elif is_header(rows[0], rows[1:SAMPLE]) is False:
        return 0
    else:
        height = 1
    while height < min(_MAX_HEADER_ROWS, len(rows) - 1):
        upper, lower, below = rows[height - 1], rows[height], rows[height + 1 : SAMPLE]
        if not (_groups(upper, lower, below) or _gives_units(lower, below)):
            break
        height += 1
    return height


def _groups(upper: Row, lower: Row, below: Sequence[Row]) -> bool:
    """Whether `upper` gathers the columns that `lower` names."""
    has_figures = has_amounts(upper) or has_amounts(lower)
    if not below or lower.is_lone or (has_figures and not upper.reach):
        return False
    names = list(lower.cells.values())
    unnamed = lower.cells.keys() - upper.cells.keys()
    verdict = is_header(lower, below)
    if any(first < column <= last for first, last in upper.reach.items() for column in unnamed):
        return verdict is not False or (len(set(names)) < len(names) and not has_amounts(lower))
    repeats = len(set(upper.cells.values())) < len(upper.cells)
    return bool(verdict and (unnamed or repeats))


def _gives_units(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row has only words over figures, and is no record for want of a name."""
    figures = [
        text for column, text in row.cells.items() if column_kind(below, column) is Kind.NUMBER
    ]
    if not figures or any(kind_of(text) in (Kind.NUMBER, Kind.DATE) for text in row.cells.values()):
        return False
    is_nameless = min(row.cells) > min(min(other.cells) for other in below)
    has_words = any(kind_of(text) is Kind.WORDS for text in figures)
    only_over_figures = all(column_kind(below, c) is not Kind.WORDS for c in row.cells)
    return (is_nameless and has_words and only_over_figures) or all(map(_UNIT.fullmatch, figures))


def column_names(header: Sequence[Row], columns: list[int]) -> list[str]:
    """One name for each column: those of its groups, then its own."""
    levels = [row.across(columns) for row in header]
    for at, (upper, lower) in enumerate(pairwise(levels)):
        if header[at].reach:
            continue
        # A CSV file cannot merge cells, so a group's name stands over its first column only.
        for column in range(1, len(columns)):
            if not upper[column] and lower[column] and lower[column - 1]:
                upper[column] = upper[column - 1]
    parts = ([level[at] for level in levels] for at in range(len(columns)))
    return [" ".join(dict.fromkeys(filter(None, names))) for names in parts]
