"""Makes the store agree with the files under some paths."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sagewire.core.documents import (
    Document,
    IngestionConfig,
    Metadata,
    RawSource,
    Reference,
    as_names,
)
from sagewire.core.errors import TooLarge, UnreadableDocument, UnsupportedFormat
from sagewire.core.ports import Backend
from sagewire.core.scope import Scope, is_under
from sagewire.core.text import clean_metadata, clean_text
from sagewire.rag.folders import File, survey
from sagewire.rag.ingestion import IngestionPipeline

# Enough that the next files are parsed while one is embedded, and few enough to bound memory.
_FILES_AT_ONCE = 4

Progress = Callable[[int, int], object]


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


@dataclass(kw_only=True)
class FolderSync:
    """One sync. `metadata` and `groups` replace each file's own, which None leaves as they are.

    `check_name` raises for a file that the pipeline would refuse, so that it is never opened.
    """

    pipeline: IngestionPipeline
    backend: Backend
    scope: Scope
    config: IngestionConfig
    check_name: Callable[[str], None]
    metadata: Metadata | None = None
    groups: Sequence[str] | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        self.scope = Scope(self.scope.namespace)
        self._given: dict[str, Any] = {}
        if self.metadata is not None:
            self._given["metadata"] = clean_metadata(self.metadata)
        if self.groups is not None:
            self._given["groups"] = as_names(self.groups, "groups")
        self._report = SyncReport()
        self._known: dict[str, Reference] = {}
        self._labelled_and_gone: dict[str, Reference] = {}
        self._done = 0

    async def run(self, roots: Sequence[str]) -> SyncReport:
        """`roots` are absolute paths. What is stored for an unreadable path is left alone."""
        # The store is read first, so that a file which another process adds is not "gone".
        for reference in await self.backend.references(self.scope):
            if reference.path and is_under(reference.path, roots):
                self._known[reference.path] = reference
        found = await asyncio.to_thread(survey, roots)
        unreadable = list(found.unreadable)
        self._report.failed += (Problem(clean_text(p), why) for p, why in found.unreadable.items())
        gone = [
            reference
            for path, reference in self._known.items()
            if path not in found.files and not is_under(path, unreadable)
        ]
        self._labelled_and_gone = {
            one.document_id: one for one in gone if one.metadata or one.groups
        }
        due = await asyncio.to_thread(lambda: list(filter(self._is_due, found.files.values())))
        await self._ingest_all(due)
        # Removing comes last, so that a renamed file finds its content still stored.
        await self.backend.unlink(self.scope, [reference.key for reference in gone])
        self._report.removed += (reference.name for reference in gone)
        for names in vars(self._report).values():
            names.sort()
        return self._report

    def _is_due(self, file: File) -> bool:
        try:
            self.check_name(file.name)
        except UnsupportedFormat as error:
            self._note(file, error, skipped=True)
            return False
        known = self._known.get(file.path)
        if known and file.stamp and known == self._wanted(file, known):
            self._report.unchanged.append(known.name)
            return False
        return True

    def _wanted(self, file: File, earlier: Reference) -> Reference:
        name = clean_text(file.name)
        return replace(earlier, name=name, path=file.path, stamp=file.stamp, **self._given)

    async def _ingest_all(self, files: Sequence[File]) -> None:
        async def work_through(queue: Iterator[File]) -> None:
            for file in queue:
                await self._ingest(file)
                self._done += 1
                if self.progress:
                    self.progress(self._done, len(files))

        if files and self.progress:
            self.progress(0, len(files))
        shared = iter(files)
        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(_FILES_AT_ONCE):
                    workers.create_task(work_through(shared))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    async def _ingest(self, file: File) -> None:
        known = self._known.get(file.path)
        wanted = self._wanted(file, known or await self._renamed_from(file) or Reference("", ""))
        source = RawSource(
            wanted.name, path=file.path, metadata=wanted.metadata, groups=wanted.groups
        )
        try:
            result = await self.pipeline.ingest(source, self.scope, self.config, stamp=file.stamp)
        except (UnreadableDocument, TooLarge) as error:
            # A binary file with no suffix never claimed to be a document.
            is_other = isinstance(error, UnsupportedFormat) and not Path(file.name).suffix
            self._note(file, error, skipped=is_other)
            # The old text must not pass for a new version that cannot be read. A file that
            # cannot even be opened may well be unchanged.
            if known and not isinstance(error.__cause__, OSError):
                await self.backend.unlink(self.scope, [known.key])
            return
        if known is None:
            self._report.added.append(wanted.name)
        elif known == replace(wanted, document_id=result.document.id, stamp=known.stamp):
            self._report.unchanged.append(wanted.name)
            return
        else:
            self._report.changed.append(wanted.name)
        self._report.warnings += (Problem(wanted.name, warning) for warning in result.warnings)

    async def _renamed_from(self, file: File) -> Reference | None:
        """The vanished file that had this content, whose metadata and groups move with it."""
        if self._labelled_and_gone:
            with suppress(OSError):
                content = await asyncio.to_thread(Path(file.path).read_bytes)
                return self._labelled_and_gone.get(Document.of(file.name, content).id)
        return None

    def _note(self, file: File, error: Exception, *, skipped: bool) -> None:
        """A file that was asked for by name is never merely skipped."""
        problems = self._report.skipped if skipped and not file.named else self._report.failed
        problems.append(Problem(clean_text(file.name), str(error)))
