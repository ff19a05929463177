"""The parts of a page, before they are written as text."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto


class Role(Enum):
    PARAGRAPH = auto()
    HEADING = auto()
    CODE = auto()
    TABLE = auto()
    NOTE = auto()


@dataclass(frozen=True, slots=True)
class Block:
    """`depth` is a heading's level, or the number of lists around a paragraph.

    `label` is the bullet or number of a paragraph that opens an item, or the language of code.
    """

    role: Role
    text: str
    depth: int = 0
    label: str = ""
    bold: bool = False
    rows: Sequence[Sequence[str]] = ()


@dataclass(frozen=True, slots=True)
class Cell:
    """A table's cell as in HTML: the places that it covers have no cell of their own.

    `header` says that the file itself marks it as one.
    """

    blocks: Sequence[Block] = ()
    across: int = 1
    down: int = 1
    header: bool = False
