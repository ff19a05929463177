"""What a format's module returns, and the marks with which it shows structure."""

import re
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Reading:
    """The text of every page in order, blank ones included, and what could not be read."""

    pages: Sequence[str]
    warnings: Sequence[str] = ()


def one_line(text: str) -> str:
    return " ".join(text.split())


def heading(level: int, text: str) -> str:
    return f"{'#' * level} {one_line(text)}" if text.strip() else ""


def table(rows: Sequence[Sequence[str]]) -> str:
    """A pipe table whose header is the first row."""
    width = max(map(len, rows))
    lines = []
    for row in rows:
        cells = [one_line(cell).replace("|", "\\|") for cell in row] + [""] * (width - len(row))
        lines.append(f"| {' | '.join(cells)} |")
    lines.insert(1, "|---" * width + "|")
    return "\n".join(lines)


def fenced(code: str, language: str = "") -> str:
    if not code.strip():
        return ""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return "\n".join([fence + language, code.strip("\n"), fence])
