"""Showing a number as Excel does, given its format code (ECMA-376 part 1, 18.8.30 and 18.8.31)."""

import math
import operator
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from sagewire.parsing.tabular.dates import is_date, show_date

# The formats that a file names by number alone. Excel shows 14 and 22 in the reader's own order
# of day and month, so they get the one order that nobody misreads.
BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    21: "h:mm:ss",
    22: "yyyy-mm-dd h:mm",
    32: "h:mm",
    33: "h:mm:ss",
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
    **dict.fromkeys((14, *range(27, 32), 34, 35, 36, *range(50, 59)), "yyyy-mm-dd"),
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00;(#,##0.00)"),
}
_TOKEN = re.compile(
    r"""  "(?P<quoted>[^"]*)"? | \\(?P<escaped>.) | \[\$(?P<currency>[^\]-]*)[^\]]*\]
        | \[(?P<test><[=>]?|>=?|=)(?P<bound>-?\d+(?:\.\d+)?)\]
        | (?P<code>general|am/pm|a/p|\[(?:h+|m+|s+)\]|e[-+]|e+|y+|m+|d+|h+|s+|[0#?.,%/@;])
        | \[[^\]]*\] | g+ | (?P<space>_.) | \*. | (?P<plain>.)""",
    re.IGNORECASE | re.VERBOSE,
)
_TESTS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">": operator.gt,
    ">=": operator.ge,
    "<>": operator.ne,
}
_PLACES = frozenset("0#?")
_MAX_CODE_CHARS = 255
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)


class _Section(NamedTuple):
    """`codes` has "" wherever `texts` has a literal."""

    codes: list[str]
    texts: list[str]
    test: tuple[str, float] | None


def show(value: float, code: str, *, from_1904: bool = False) -> str:
    if code in ("", "General") or not math.isfinite(value):
        return _general(value)
    section, sign = _choose(_sections(code), value)
    if not section.codes:
        return _general(value)
    if is_date(section.codes):
        return show_date(value, section.codes, section.texts, from_1904) or _general(value)
    texts, codes = list(section.texts), section.codes
    if "general" in codes or "@" in codes:
        texts[codes.index("general" if "general" in codes else "@")] = _general(abs(value))
    elif "/" in codes and _PLACES & set(codes):
        return sign + _fraction(abs(value), section)
    elif _PLACES & set(codes):
        _write_number(Decimal(f"{abs(value):.15g}"), codes, texts)
        sign *= any(c in _PLACES and t.strip("0,") for c, t in zip(codes, texts, strict=True))
    else:
        sign = ""
    return sign + "".join(texts).strip()


def _general(value: float) -> str:
    """Every digit that was typed, but only ten of a quotient that goes on and on."""
    text = f"{value + 0.0:.15G}"
    # Python turns to an exponent below 0.0001, and Excel only when eleven places are too few.
    if "E-" in text and len(in_full := f"{Decimal(text):f}") <= 11 + (value < 0):
        return in_full
    return f"{value:.10G}" if len(text) > 14 and abs(value) < 1e8 else text


@lru_cache(maxsize=512)
def _sections(code: str) -> list[_Section]:
    sections = [_Section([], [], None)]
    for token in _TOKEN.finditer(code[:_MAX_CODE_CHARS]):
        if token["code"] == ";":
            sections.append(_Section([], [], None))
        elif token["test"]:
            sections[-1] = sections[-1]._replace(test=(token["test"], float(token["bound"])))
        elif token.lastgroup:
            sections[-1].codes.append((token["code"] or "").lower())
            sections[-1].texts.append(" " if token["space"] else token[token.lastgroup])
    numeric = [section for section in sections[:3] if "@" not in section.codes]
    return numeric or sections[:1]


def _choose(sections: list[_Section], value: float) -> tuple[_Section, str]:
    """The section for a value, and its minus, unless the section has its own way to show one."""
    minus = "-" if value < 0 else ""
    if any(section.test for section in sections):
        fitting = (s for s in sections if not s.test or _TESTS[s.test[0]](value, s.test[1]))
        section = next(fitting, _sections("General")[0])
    elif value < 0 and len(sections) > 1:
        section = sections[1]
    else:
        return sections[2 if value == 0 and len(sections) > 2 else 0], minus
    # Colour may be all that marks a loss, and text has none.
    is_marked = re.search("[-−(▲△▼]|[CD]R", "".join(section.texts), re.IGNORECASE)
    return section, "" if is_marked else minus


def _write_number(value: Decimal, codes: list[str], texts: list[str]) -> None:
    """Put the digits in place of their placeholders in `texts`."""
    end = next((at for at, code in enumerate(codes) if code in ("e+", "e-")), len(codes))
    point = codes.index(".") if "." in codes[:end] else end
    places = [at for at, code in enumerate(codes) if code in _PLACES]
    whole = [at for at in places if at < point]
    decimals = [at for at in places if point < at < end]
    commas = [at for at, code in enumerate(codes) if code == "," and at > places[0]]
    groups = [at for at in commas if whole and at < whole[-1]]
    for at in commas:
        texts[at] = ""
    value = value.scaleb(2 * codes.count("%") - 3 * (len(commas) - len(groups)))
    if end < len(codes):
        step = max(len(whole), 1)
        rounded = Context(prec=step + len(decimals), rounding=ROUND_HALF_UP).plus(value)
        power = rounded.adjusted() // step * step if value else 0
        value = value.scaleb(-power)
        texts[end] = texts[end][0] + ("-" if power < 0 else codes[end][1].strip("-"))
        _fill(str(abs(power)), [at for at in places if at > end], codes, texts)
    before, _, after = f"{_EXACT.quantize(value, Decimal(1).scaleb(-len(decimals))):f}".partition(
        "."
    )
    before, after = before.lstrip("0"), after.rstrip("0")
    if groups:
        least = sum(codes[at] == "0" for at in whole)
        texts[whole[0] : whole[-1] + 1] = [""] * (whole[-1] + 1 - whole[0])
        texts[whole[-1]] = f"{int(before or 0):,}" if before or least else ""
    elif whole:
        _fill(before, whole, codes, texts)
    elif point < end:
        texts[point] = f"{before}."
    for rank, at in enumerate(decimals):
        texts[at] = after[rank : rank + 1] or codes[at].strip("#?")


def _fill(digits: str, places: list[int], codes: list[str], texts: list[str]) -> None:
    """From the right. The first place takes all the digits that are left."""
    for at in reversed(places):
        taken = digits if at == places[0] else digits[-1:]
        texts[at], digits = taken or codes[at].strip("#?"), digits[:-1]


def _fraction(value: float, section: _Section) -> str:
    places = [at for at, code in enumerate(section.codes) if code in _PLACES or code == "/"]
    end = places[-1] + 1
    while section.texts[end:] and section.texts[end].isdigit():
        end += 1
    shown = _ratio(value, "".join(section.texts[places[0] : end]))
    return "".join([*section.texts[: places[0]], shown, *section.texts[end:]]).strip()


def _ratio(value: float, pattern: str) -> str:
    above, _, below = pattern.partition("/")
    whole = int(value) if re.search("[0#?] +[0#?]", above) else 0
    if fixed := re.match(r"[1-9]\d{0,8}", below):
        denominator = int(fixed[0])
        numerator = round(Fraction(value - whole) * denominator)
    else:
        largest = 10 ** max(sum(map(below.count, _PLACES)), 1) - 1
        numerator, denominator = (
            Fraction(value - whole).limit_denominator(largest).as_integer_ratio()
        )
    if numerator % denominator == 0:
        return str(whole + numerator // denominator)
    return f"{whole or ''} {numerator}/{denominator}".strip()
