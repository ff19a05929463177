"""What a namespace remembers about synced paths: their labels, and which files are unreadable.

Labels belong to the path that they were given for. So a file that is added under it later, renamed
or briefly unreadable is never left without its groups.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from sagewire.core.documents import Metadata, as_names
from sagewire.core.ports import Backend
from sagewire.core.scope import Scope, is_under, lineage
from sagewire.core.syncing import PathNote
from sagewire.core.text import clean_metadata

_BLANK = PathNote()


@dataclass(frozen=True)
class PathNotes:
    backend: Backend
    scope: Scope
    notes: dict[str, PathNote]

    @classmethod
    async def load(cls, backend: Backend, scope: Scope) -> Self:
        return cls(backend, scope, dict(await backend.notes(scope)))

    def of(self, path: str) -> PathNote:
        return self.notes.get(path, _BLANK)

    def labels_of(self, path: str) -> tuple[Metadata, tuple[str, ...]]:
        """The metadata and the groups that were given for the nearest path above this one."""
        above = (
            [self.notes[one] for one in lineage(path) if one in self.notes] if self.notes else []
        )
        metadata = next((note.metadata for note in above if note.metadata is not None), {})
        return metadata, tuple(next((note.groups for note in above if note.groups is not None), ()))

    async def label(
        self, roots: Collection[str], metadata: Metadata | None, groups: Sequence[str] | None
    ) -> None:
        """Replace the labels of everything under the roots. None leaves that kind as it is."""
        given: dict[str, Any] = {}
        if metadata is not None:
            given["metadata"] = clean_metadata(metadata)
        if groups is not None:
            given["groups"] = list(as_names(groups, "groups"))
        inner = {path: dict.fromkeys(given) for path in self.notes if is_under(path, roots)}
        await self._change(inner | dict.fromkeys(roots, given))

    async def set_problem(self, path: str, problem: str, skipped: bool, stamp: str) -> None:
        await self._change({path: {"problem": problem, "skipped": skipped, "stamp": stamp}})

    async def forget_problems(self, roots: Collection[str], *, keep: Collection[str]) -> None:
        gone = (path for path in self.notes if path not in keep and is_under(path, roots))
        await self._change({path: {"problem": "", "skipped": False, "stamp": ""} for path in gone})

    async def _change(self, fields: Mapping[str, Mapping[str, Any]]) -> None:
        notes = {path: replace(self.of(path), **own) for path, own in fields.items()}
        if changed := {path: note for path, note in notes.items() if note != self.of(path)}:
            self.notes.update(changed)
            await self.backend.annotate(self.scope, changed)
