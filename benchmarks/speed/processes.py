"""Starting a side, talking to it, and reading its time and memory from outside."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

REPOSITORY = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Process:
    popen: subprocess.Popen[str]
    log: IO[str]

    def ask(self, question: str) -> Any:
        print(json.dumps(question), file=self.popen.stdin, flush=True)
        if line := self.popen.stdout.readline():
            return json.loads(line)
        raise self.failure()

    def peak_megabytes(self) -> float:
        """The most resident memory that the process has had, plus that of its living children."""
        return _peak_kibibytes(str(self.popen.pid)) * 1024 / 1e6

    def failure(self) -> SystemExit:
        self.log.seek(0)
        command = " ".join(self.popen.args)
        return SystemExit(f"{self.log.read()[-3000:]}\nThis side failed: {command}")


@dataclass(frozen=True)
class Command:
    arguments: tuple[object, ...]
    environment: Mapping[str, str] = field(default_factory=dict)

    @contextmanager
    def start(self) -> Iterator[Process]:
        # The caller's own settings could swap a model or the store.
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("SAGEWIRE_") or name == "SAGEWIRE_CACHE"
        }
        with (
            tempfile.TemporaryFile("w+") as log,
            subprocess.Popen(
                [str(argument) for argument in self.arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                cwd=REPOSITORY,
                env={**inherited, **self.environment},
            ) as popen,
        ):
            try:
                yield Process(popen, log)
            finally:
                popen.terminate()

    def run(self, question: str | None = None) -> tuple[float, str]:
        """Run to the end, and return the seconds that it took and what it printed."""
        start = time.perf_counter()
        with self.start() as process:
            output, _ = process.popen.communicate(question and json.dumps(question))
            if process.popen.returncode:
                raise process.failure()
            return time.perf_counter() - start, output


def library(*arguments: object) -> Command:
    return Command((sys.executable, "-m", "benchmarks.speed.sides.ours", *arguments))


def cli(*arguments: object) -> Command:
    return Command((Path(sys.executable).with_name("sagewire"), *arguments))


def _peak_kibibytes(pid: str) -> int:
    folder = Path("/proc", pid)
    own = re.search(r"VmHWM:\s*(\d+)", (folder / "status").read_text())
    children = [pid for file in folder.glob("task/*/children") for pid in file.read_text().split()]
    return (int(own[1]) if own else 0) + sum(map(_peak_kibibytes, children))
