"""The filled cells of a sheet, as a person sees them. Empty ones take no memory."""

from bisect import bisect_right
from dataclasses import dataclass, field

from sagewire.core.errors import TooLarge
from sagewire.core.limits import MAX_CELLS, MAX_FILE_BYTES
from sagewire.parsing.reading import one_line


@dataclass(slots=True)
class Row:
    """Everything is by column. `reach` gives the last column of a cell that is merged across."""

    number: int
    cells: dict[int, str] = field(default_factory=dict)
    bold: tuple[int, ...] = ()
    reach: dict[int, int] = field(default_factory=dict)

    @property
    def is_lone(self) -> bool:
        return len(self.cells) == 1

    @property
    def is_bold(self) -> bool:
        return bool(self.bold) and self.cells.keys() <= set(self.bold)

    def between(self, first: int, last: int) -> "Row":
        cells = {column: text for column, text in self.cells.items() if first <= column <= last}
        return Row(self.number, cells, self.bold, self.reach)

    def across(self, columns: list[int]) -> list[str]:
        """The text in each of the sorted `columns`, with a merged cell in all that it covers."""
        texts = [self.cells.get(column, "") for column in columns]
        for first, last in self.reach.items():
            for at in range(bisect_right(columns, first), bisect_right(columns, last)):
                texts[at] = texts[at] or self.cells.get(first, "")
        return texts


class Sheet:
    """Rows and columns count from 0. `notes` are comments and text boxes."""

    def __init__(self, name: str = "", *, hidden: bool = False) -> None:
        self.name, self.hidden = name, hidden
        self.notes: list[str] = []
        self.uncalculated: list[str] = []
        self._rows: dict[int, Row] = {}
        self._merges: list[tuple[int, int, int, int]] = []
        self._count = self._characters = 0

    @property
    def is_blank(self) -> bool:
        return not self._rows and not any(map(str.strip, self.notes))

    def put(self, row: int, cells: dict[int, str], bold: tuple[int, ...] = ()) -> None:
        """Give a row its cells, of which those in the `bold` columns stand out."""
        filled = {column: line for column, text in cells.items() if (line := one_line(text))}
        if filled:
            self._spend(len(filled), sum(map(len, filled.values())))
            self._rows[row] = Row(row, filled, bold)

    def merge(self, top: int, left: int, bottom: int, right: int) -> None:
        self._merges.append((top, left, bottom, right))

    def comment(self, row: int, column: int, text: str) -> None:
        if text.strip():
            self.notes.append(f"Comment on {cell_name(row, column)}: {text}")

    def check_room(self, cells: int) -> None:
        if self._count + cells > MAX_CELLS:
            raise TooLarge(
                f"A sheet may have at most {MAX_CELLS:,} filled cells. Split it into smaller files."
            )

    def _spend(self, cells: int, characters: int) -> None:
        """Text is counted too, since a small file can repeat one long text in every cell."""
        self.check_room(cells)
        self._count += cells
        self._characters += characters
        if self._characters > MAX_FILE_BYTES:
            raise TooLarge(
                f"A sheet may have at most {MAX_FILE_BYTES:,} characters. "
                "Split it into smaller files."
            )

    def rows(self) -> list[Row]:
        """The rows that hold anything, in order, each with the merged cells that cover it."""
        numbers = sorted(self._rows)
        width = max((len(row.cells) for row in self._rows.values()), default=0)
        while self._merges:
            top, left, bottom, right = self._merges.pop()
            if top not in self._rows or left not in self._rows[top].cells:
                continue
            first = self._rows[top]
            covered = numbers[bisect_right(numbers, top) - 1 : bisect_right(numbers, bottom)]
            places = len(covered) * min(right - left + 1, width)
            self._spend(len(covered) - 1, (places - 1) * len(first.cells[left]))
            for row in map(self._rows.__getitem__, covered):
                row.cells[left] = first.cells[left]
                if left in first.bold and row is not first:
                    row.bold += (left,)
                if right > left:
                    row.reach[left] = right
        return [self._rows[number] for number in numbers]


def cell_name(row: int, column: int) -> str:
    letters = ""
    while column >= 0:
        letters = chr(ord("A") + column % 26) + letters
        column = column // 26 - 1
    return f"{letters}{row + 1}"
