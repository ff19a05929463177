"""Makes the store agree with the files under some paths."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from sagewire.core.documents import IngestionConfig, RawSource, Reference
from sagewire.core.errors import InaccessibleFile, TooLarge, UnreadableDocument, UnsupportedFormat
from sagewire.core.ports import Backend, FolderParser
from sagewire.core.scope import Scope, is_under
from sagewire.core.syncing import Problem, SyncReport
from sagewire.core.text import clean_text
from sagewire.rag.folders import File, survey
from sagewire.rag.ingestion import IngestionPipeline, Synced
from sagewire.rag.path_notes import PathNotes

# Enough that the next files are parsed while one is embedded, and few enough to bound memory.
FILES_AT_ONCE = 4

Progress = Callable[[int, int], object]


@dataclass(frozen=True, kw_only=True)
class FolderSync:
    """One sync of absolute `roots`, in a scope that narrows nothing."""

    pipeline: IngestionPipeline
    parser: FolderParser
    backend: Backend
    scope: Scope
    roots: frozenset[str]
    notes: PathNotes
    config: IngestionConfig | None
    retry_failed: bool
    progress: Progress | None
    report: SyncReport

    async def run(self) -> None:
        known, files, gone = await self._compare()
        due = await asyncio.to_thread(
            lambda: [f for f in files if self._is_due(f, known.get(f.path))]
        )
        if due:
            await self._ingest_all(due, known)
            # Time has passed, in which a file may have come back, or a new one gone again.
            _, files, gone = await self._compare(report=False)
        # Removing comes last, so that a renamed file finds its content still stored.
        await self.backend.unlink(self.scope, [reference.key for reference in gone])
        await self.notes.forget_problems(self.roots, keep={file.path for file in files})
        self.report.removed.extend(reference.name for reference in gone)
        for names in vars(self.report).values():
            names.sort()

    async def _compare(
        self, *, report: bool = True
    ) -> tuple[dict[str, Reference], list[File], list[Reference]]:
        """What is stored, what is on disk, and what has gone. An unreadable path loses nothing."""
        # The store is read first, so that a file which another process adds is not "gone".
        stored = await self.backend.references(Scope(self.scope.namespace, paths=list(self.roots)))
        known = {reference.path: reference for reference in stored if reference.path}
        found = await asyncio.to_thread(survey, sorted(self.roots))
        if report:
            self.report.failed.extend(
                Problem(clean_text(path), why) for path, why in found.unreadable.items()
            )
        missing = known.keys() - found.files.keys()
        gone = [known[path] for path in missing if not is_under(path, found.unreadable)]
        return known, list(found.files.values()), gone

    def _is_due(self, file: File, known: Reference | None) -> bool:
        """Report a file that need not be opened, or else return True."""
        try:
            self.parser.check(file.name)
        except UnsupportedFormat as error:
            self._tell(file, str(error), skipped=True)
            return False
        wanted, note = self._reference(file), self.notes.of(file.path)
        if not file.stamp:
            return True
        if known and known == replace(wanted, document_id=known.document_id):
            self.report.unchanged.append(known.name)
            self.report.warnings.extend(Problem(known.name, one) for one in known.warnings)
        elif note.stamp == wanted.stamp and (note.skipped or not self.retry_failed):
            self._tell(file, note.problem, skipped=note.skipped)
        else:
            return True
        return False

    def _reference(self, file: File) -> Reference:
        """The reference that the file should have, but for its document."""
        metadata, groups = self.notes.labels_of(file.path)
        # Gaining a way to read scans changes every stamp, so that each file is looked at again.
        stamp = f"{self.parser.reads_scans}|{file.stamp}"
        return Reference("", clean_text(file.name), metadata, groups, file.path, stamp)

    async def _ingest_all(self, files: Sequence[File], known: dict[str, Reference]) -> None:
        done, progress = 0, self.progress or (lambda *_: None)

        async def work_through(queue: Iterator[File]) -> None:
            nonlocal done
            for file in queue:
                await self._ingest(file, known.get(file.path))
                done += 1
                progress(done, len(files))

        progress(0, len(files))
        shared = iter(files)
        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(FILES_AT_ONCE):
                    workers.create_task(work_through(shared))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    async def _ingest(self, file: File, known: Reference | None) -> None:
        wanted, scans = self._reference(file), self.parser.reads_scans
        source = RawSource(wanted.name, None, file.path, None, wanted.metadata, wanted.groups)
        is_abler = bool(scans) and not (known and known.stamp.startswith(f"{scans}|"))
        synced = Synced(wanted.stamp, known.document_id if known else None, reread=is_abler)
        try:
            result = await self.pipeline.ingest(source, self.scope, self.config, synced=synced)
        except InaccessibleFile as error:
            # It may well be unchanged, so what is stored for it stays.
            self._tell(file, str(error), skipped=False)
            return
        except (UnreadableDocument, TooLarge) as error:
            skipped = isinstance(error, UnsupportedFormat) and not known
            self._tell(file, str(error), skipped=skipped)
            # The old text must not pass for a new version that cannot be read.
            await self.backend.unlink(self.scope, [file.path] if known else [])
            await self.notes.set_problem(file.path, str(error), skipped, wanted.stamp)
            return
        await self.notes.set_problem(file.path, "", False, "")
        stored = replace(wanted, document_id=result.document.id)
        if known is None:
            self.report.added.append(stored.name)
        elif result.deduplicated and known == replace(stored, stamp=known.stamp):
            self.report.unchanged.append(stored.name)
        else:
            self.report.changed.append(stored.name)
        self.report.warnings.extend(Problem(stored.name, one) for one in result.warnings)

    def _tell(self, file: File, reason: str, *, skipped: bool) -> None:
        """A file that was asked for by name is never merely skipped."""
        problems = self.report.skipped if skipped and not file.named else self.report.failed
        problems.append(Problem(clean_text(file.name), reason))
