"""What a format's module is given and returns, and the marks with which it shows structure."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from sagewire.core.documents import TextBox
from sagewire.core.errors import UnreadableDocument

# The start of a line such as `Due date: 4 May`.
LABELLED = re.compile(r"[^\W\d][\w.'’/#()-]*(?: [\w.'’/#()&-]+){0,3}(?:: |：)\S")
TERMINAL_COLOUR = r"\x1b\[[0-9;]*[mK]"


class NotText(UnreadableDocument):
    """Bytes that no known encoding makes text of."""


@dataclass(frozen=True, slots=True)
class Options:
    """`scans` is "ocr", "image" or "". `progress` is called after each page, as a sign of life."""

    passwords: tuple[str, ...] = ()
    scans: str = ""
    progress: Callable[[], object] = lambda: None


@dataclass(frozen=True, slots=True)
class Reading:
    """The text of every page in order, blank ones included, and what could not be read.

    `locations`, if given, says what a person calls each page: "slide 3", "sheet Budget". `boxes`,
    if given, are each page's, and its text is then already clean. `images` holds a PNG or JPEG,
    by index, of each page that is left for a model to transcribe.
    """

    pages: Sequence[str]
    warnings: Sequence[str] = ()
    locations: Sequence[str] = ()
    boxes: Sequence[Sequence[TextBox]] = ()
    images: Mapping[int, bytes] = field(default_factory=dict)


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


def prose(text: str) -> str:
    """Keep a paragraph that happens to start like a heading, a row or a fence from being one."""
    # A word joiner has no width, so the paragraph is still quoted as it was written.
    return f"\u2060{text}" if re.match(r"#{1,6}\s|```|~~~|\|.*\|$", text) else text
