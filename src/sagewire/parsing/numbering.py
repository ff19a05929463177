"""Counting a list's items, since files store only the rule for their numbers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


def integer(text: str | None, default: int = 0) -> int:
    """An attribute's whole number, or `default` if it is absent or is something else."""
    return int(text) if text and re.fullmatch(r"\s*-?\d{1,12}\s*", text) else default


def numeral(number: int, style: str) -> str:
    """`number` in the style whose first numeral is `style`: 1, 01, a, A, i or I."""
    if style not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number).zfill(2 if style == "01" else 1)
    if style in "aA":
        rounds, letter = divmod(number - 1, 26)
        return chr(ord(style) + letter) * (rounds + 1)
    text = ""
    for letters, value in _ROMAN.items():
        times, number = divmod(number, value)
        text += letters * times
    return text.upper() if style == "I" else text


@dataclass(frozen=True, slots=True)
class Level:
    """In `template`, `%2` stands for the count of the list's second level. A bullet is "-"."""

    template: str = "-"
    style: str = "1"
    start: int = 1


@dataclass(slots=True)
class Counter:
    """Where one list has got to. Its levels are numbered from 1."""

    counts: dict[int, int] = field(default_factory=dict)

    def label(self, levels: Mapping[int, Level], depth: int, restart: int | None = None) -> str:
        """Count an item at `depth`, and give its bullet or number."""
        level = levels.get(depth, Level())
        count = self.counts.get(depth, level.start - 1) + 1 if restart is None else restart
        self.counts = {at: n for at, n in self.counts.items() if at < depth} | {depth: count}

        def spelled(match: re.Match[str]) -> str:
            outer = levels.get(int(match[1]), Level())
            return numeral(self.counts.setdefault(int(match[1]), outer.start), outer.style)

        return re.sub(r"%(\d)", spelled, level.template[:100]).strip()
