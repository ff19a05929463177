"""What a sync reports, and what it remembers about a path besides its document."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True, order=True)
class Problem:
    source: str
    reason: str


@dataclass
class SyncReport:
    """`skipped` files are of kinds that are not read; `warnings` are for files read in part."""

    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    skipped: list[Problem] = field(default_factory=list)
    failed: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    @property
    def has_changes(self) -> bool:
        return bool(self.added or self.changed or self.removed)


@dataclass(frozen=True, slots=True)
class PathNote:
    """The labels given for everything under a path, and why the file there could not be read.

    The `problem` holds for as long as the file's `stamp` does.
    """

    metadata: dict[str, Any] | None = None
    groups: list[str] | None = None
    problem: str = ""
    skipped: bool = False
    stamp: str = ""
