"""Running the sides in turn on the same files."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.speed.peers import OFFLINE, Peer
from benchmarks.speed.processes import Command


class _Converters(Peer):
    @property
    def requirements(self) -> str:
        return (Path(__file__).parent / "requirements.txt").read_text()


PEERS = _Converters("converters", (), "", ("pypdf", "markitdown"))


@dataclass
class Runs:
    """The CPU seconds of each run, and the pages that were read, by file name."""

    seconds: list[float] = field(default_factory=list)
    pages: dict[str, list[str]] = field(default_factory=dict)


def command(side: str, *passwords: str) -> Command:
    python = PEERS.command(side).arguments[0] if side in PEERS.headline_packages else sys.executable
    return Command((python, "-m", "benchmarks.parsing.side", side, *passwords), OFFLINE)


def in_turn(jobs: Sequence[tuple[str, Sequence[Path]]], runs: int) -> list[Runs]:
    """Time each side on its files, after one run that imports its libraries."""
    results = [Runs() for _ in jobs]
    with ExitStack() as stack:
        processes = [stack.enter_context(command(side).start()) for side, _ in jobs]
        for run in range(runs + 1):
            for process, (_, files), result in zip(processes, jobs, results, strict=True):
                answer = process.ask(list(map(str, files)))
                result.seconds += [answer["seconds"]] if run else []
                result.pages = answer["pages"]
    return results
