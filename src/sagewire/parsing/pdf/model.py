"""What stands on a page. Positions are in points, on the upright page, and grow downwards."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from PIL.Image import Image

# Takes `(x, y, 1)` to shares of the width and the height of the page as it is displayed.
View = NDArray[np.float64]


class Placed(Protocol):
    @property
    def left(self) -> float: ...
    @property
    def top(self) -> float: ...
    @property
    def right(self) -> float: ...
    @property
    def bottom(self) -> float: ...


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


# In place of a number of quarter turns: set at a slant, as a watermark or a stamp is.
SLANTED = 4


class Style(NamedTuple):
    """`fixed` type has letters of one width. `turns` are quarter turns from the page's text."""

    size: float
    bold: bool = False
    italic: bool = False
    fixed: bool = False
    turns: int = 0


@dataclass(slots=True)
class Text:
    """`order` is its place in the sequence in which the file draws its text."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    style: Style
    order: int


@dataclass(slots=True)
class Word(Text):
    """`spaced` says that a space was written before it."""

    spaced: bool = True


@dataclass(frozen=True, slots=True)
class Field:
    """A filled form field. The label of a `tick` box follows it; any other label comes first."""

    box: Box
    name: str
    value: str
    tick: bool = False


@dataclass(frozen=True, slots=True)
class Sheet:
    """One page as it is drawn. `rules` are its level and upright strokes.

    A `scanned` page shows more than its `words` say. It has a `picture` if scans are being read.
    """

    box: Box
    words: list[Word]
    rules: list[Box] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    view: View = field(default_factory=lambda: np.eye(3, 2))
    scanned: bool = False
    picture: "Image | None" = None


@dataclass(slots=True)
class Span(Text):
    """Words on one baseline with no wide gap between them. One that is `alone` joins no other."""

    words: list[Word]
    alone: bool = False


@dataclass(slots=True)
class Line(Text):
    """Spans on one baseline, from left to right."""

    spans: list[Span]


@dataclass(slots=True)
class Paragraph:
    lines: list[Line]

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)


@dataclass(eq=False, slots=True)
class Cell:
    """A merged cell is one object that stands in several places."""

    text: str = ""
    bold: bool = False
    box: Box | None = None

    @classmethod
    def of(cls, parts: Sequence[Text]) -> Self:
        if not parts:
            return cls()
        bold = all(part.style.bold for part in parts)
        return cls("\n".join([part.text for part in parts]), bold, bounds(parts))


@dataclass(slots=True)
class Table:
    """The first `depth` rows name the columns. `marked` says that their type sets them apart."""

    rows: list[list[Cell]]
    depth: int
    marked: bool
    box: Box
    order: int
    titles: list[Cell] = field(default_factory=list)


Block = Paragraph | Table

# Chinese and Japanese, which put no space between words or at the end of a line.
UNSPACED = re.compile("[\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff\uff00-\uff9f]")
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
BULLET = re.compile(r"[•◦▪▫■●○‣⁃∙·➢➤►▶✓❖\ue000-\uf8ff]\s*|[-–*o]\s+")
NUMBERING = re.compile(r"(?:\d{1,3}[.)]|\(\d{1,3}\)|\(?(?:[a-z]|[ivx]{2,4})\)|[a-zQA]\.)\s+")


def bounds(things: Sequence[Placed]) -> Box:
    # This runs for every span, line and cell, and is quicker than `min` and `max`.
    first = things[0]
    left, top, right, bottom = first.left, first.top, first.right, first.bottom
    for thing in things[1:]:
        left = thing.left if thing.left < left else left
        top = thing.top if thing.top < top else top
        right = thing.right if thing.right > right else right
        bottom = thing.bottom if thing.bottom > bottom else bottom
    return Box(left, top, right, bottom)


def level(one: Placed, other: Placed) -> bool:
    """Whether the two stand on the same line of text."""
    shared = min(one.bottom, other.bottom) - max(one.top, other.top)
    return shared > 0.45 * min(one.bottom - one.top, other.bottom - other.top)


def overlap(one: Placed, other: Placed) -> float:
    """The width that the two share. A negative one is the gap between them."""
    return min(one.right, other.right) - max(one.left, other.left)
