"""Showing a spreadsheet's count of days as the date, time or duration that its format asks for."""

from collections.abc import Sequence
from datetime import datetime, timedelta

_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_DAY = 86_400
DAY_ZERO = datetime(1899, 12, 30)
_DAY_ZERO_1904 = datetime(1904, 1, 1)


def is_date(codes: Sequence[str]) -> bool:
    return any(_unit(code) for code in codes)


def _unit(code: str) -> str:
    # The year of a Japanese or Taiwanese era is shown as the common year.
    letter = "y" if code in ("e", "ee") else code.lstrip("[")[:1]
    return letter if letter in "ymdhs" else ""


def show_date(days: float, codes: Sequence[str], texts: Sequence[str], from_1904: bool) -> str:
    """Fill in the `codes` among `texts`, or return "" for a number that is no date."""
    is_duration = any(code.startswith("[") for code in codes)
    if days < 0 and not (is_duration or from_1904 or days < -1):
        return ""
    decimals = codes.count("0")
    try:
        ticks = round(abs(days) * _DAY * 10**decimals)
        seconds, fraction = divmod(ticks, 10**decimals)
        moment = _day_zero(days, from_1904) + timedelta(
            seconds=-seconds if days < 0 and not is_duration else seconds
        )
    except OverflowError:
        return ""
    digits = iter(f"{fraction:0{decimals}}")
    shown = list(texts)
    for at, code in enumerate(codes):
        if code == "0":
            shown[at] = next(digits)
        elif code.startswith("["):
            shown[at] = f"{seconds // _SECONDS[code[1]]:0{len(code) - 2}}"
        elif code in ("am/pm", "a/p"):
            shown[at] = code.upper().split("/")[moment.hour >= 12]
        elif _unit(code):
            shown[at] = _part(moment, codes, at)
    return "-" * (is_duration and days < 0 and "-" not in texts) + "".join(shown).strip()


def _day_zero(days: float, from_1904: bool) -> datetime:
    # Excel counts a 29 February 1900, so the days before it are one out.
    return _DAY_ZERO_1904 if from_1904 else DAY_ZERO + timedelta(days=1 <= days < 60)


def _part(moment: datetime, codes: Sequence[str], at: int) -> str:
    unit, size = _unit(codes[at]), len(codes[at])
    if unit == "y":
        return f"{moment.year % 100:02}" if codes[at] in ("y", "yy") else str(moment.year)
    if unit in "md" and size > 2:
        name = _MONTHS[moment.month - 1] if unit == "m" else _DAYS[moment.weekday()]
        return name[:3] if size == 3 else name
    if unit == "m":
        before = next(filter(None, map(_unit, reversed(codes[:at]))), "")
        after = next(filter(None, map(_unit, codes[at + 1 :])), "")
        number = moment.minute if before == "h" or after == "s" else moment.month
    elif unit == "h":
        number = (moment.hour % 12 or 12) if {"am/pm", "a/p"} & set(codes) else moment.hour
    else:
        number = moment.day if unit == "d" else moment.second
    return f"{number:0{min(size, 2)}}"
