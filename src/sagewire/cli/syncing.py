"""Syncing as a command does it: with a progress bar, and every problem named."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from sagewire.cli.options import Settings
from sagewire.cli.output import note
from sagewire.core.errors import InvalidInput
from sagewire.rag.folders import absolute
from sagewire.rag.sync import SyncReport
from sagewire.sage import RagSage

_SKIPPED_SHOWN = 10


def existing(paths: Sequence[str]) -> list[str]:
    """The paths made absolute. Answering from a mistyped one would only ever find nothing."""
    roots = absolute(paths)
    for path, root in zip(paths, roots, strict=True):
        if not os.access(root, os.R_OK):
            raise InvalidInput(f"{path} does not exist or cannot be read.")
    return roots


async def sync(sage: RagSage, roots: Sequence[str], settings: Settings) -> SyncReport:
    with ExitStack() as cleanup:
        bars: list[Any] = []

        def progress(done: int, total: int) -> None:
            if not bars:
                from tqdm import tqdm

                bar = tqdm(desc="Indexing", total=total, unit="file", leave=False, disable=None)
                bars.append(cleanup.enter_context(bar))
            bars[0].update(done - bars[0].n)

        return await sage.sync(
            roots,
            settings.scope(),
            metadata=settings.metadata,
            groups=settings.groups,
            progress=progress,
        )


def problems(report: SyncReport, *, every_skip: bool) -> list[str]:
    """A line for each file that was not read whole."""
    skipped = report.skipped if every_skip else report.skipped[:_SKIPPED_SHOWN]
    kinds = (("failed", report.failed), ("warning", report.warnings), ("skipped", skipped))
    lines = [f"{kind}: {one.source}: {one.reason}" for kind, found in kinds for one in found]
    if more := len(report.skipped) - len(skipped):
        lines.append(f"skipped: {more:,} more files, which `sagewire ingest` lists.")
    return lines


def summary(report: SyncReport) -> str:
    kinds = ("added", "changed", "removed", "unchanged", "skipped", "failed")
    counts = [f"{len(files):,} {kind}" for kind in kinds if (files := getattr(report, kind))]
    return f"Files: {', '.join(counts)}." if counts else "No files were found."


async def sync_and_tell(
    sage: RagSage, roots: Sequence[str], settings: Settings, told: Sequence[str] = ()
) -> list[str]:
    """Sync on the way to something else. Returns the problems; those in `told` are not repeated."""
    report = await sync(sage, roots, settings)
    lines = problems(report, every_skip=False)
    for line in lines:
        if line not in told:
            note(line)
    if report.added or report.changed or report.removed:
        note(summary(report))
    return lines
