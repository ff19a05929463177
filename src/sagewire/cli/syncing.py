"""Syncing as a command does it: with a progress bar, and every problem named."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from sagewire.cli.options import Settings
from sagewire.cli.output import counted, note
from sagewire.core.errors import InvalidInput
from sagewire.core.syncing import SyncReport
from sagewire.rag.folders import absolute
from sagewire.rag.sync import Progress
from sagewire.sage import RagSage

_SKIPPED_SHOWN = 5


def existing(paths: Sequence[str]) -> list[str]:
    """The paths made absolute. Answering from a mistyped one would only ever find nothing."""
    roots = absolute(paths)
    for path, root in zip(paths, roots, strict=True):
        if not os.access(root, os.R_OK):
            raise InvalidInput(f"{path} does not exist or cannot be read.")
    return roots


async def sync(
    sage: RagSage,
    roots: Sequence[str],
    settings: Settings,
    observer: Progress | None = None,
    *,
    retry_failed: bool = False,
) -> SyncReport:
    with ExitStack() as cleanup:
        bars: list[Any] = []

        def progress(done: int, total: int) -> None:
            if not bars:
                from tqdm import tqdm

                bar = tqdm(desc="Indexing", total=total, unit="file", leave=False, disable=None)
                bars.append(cleanup.enter_context(bar))
            bars[0].update(done - bars[0].n)
            if observer:
                observer(done, total)

        return await sage.sync(
            roots,
            settings.scope(),
            metadata=settings.metadata,
            groups=settings.groups,
            retry_failed=retry_failed,
            progress=progress,
        )


def problems(report: SyncReport, *, most_skipped: int | None = None) -> list[str]:
    """A line for each file that was not read whole."""
    skipped = report.skipped[:most_skipped]
    kinds = (("failed", report.failed), ("warning", report.warnings), ("skipped", skipped))
    lines = [f"{kind}: {one.source}: {one.reason}" for kind, found in kinds for one in found]
    if more := len(report.skipped) - len(skipped):
        lines.append(f"skipped: {counted(more, 'other file')}, which `sagewire ingest` lists.")
    return lines


def summary(report: SyncReport) -> str:
    kinds = ("added", "changed", "removed", "unchanged", "skipped", "failed")
    counts = [f"{len(files):,} {kind}" for kind in kinds if (files := getattr(report, kind))]
    return f"Files: {', '.join(counts)}." if counts else "No files were found."


def tell(report: SyncReport, *, known: SyncReport | None = None) -> None:
    """Say what a sync on the way to something else found, less the problems already `known`."""
    told = problems(known, most_skipped=_SKIPPED_SHOWN) if known else []
    for line in problems(report, most_skipped=_SKIPPED_SHOWN):
        if line not in told:
            note(line)
    if report.has_changes:
        note(summary(report))
