"""Parsing in worker processes, so that files are read side by side and a bad one fails alone."""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any, cast

from sagewire.core.documents import Document, ParsedDocument, RawSource
from sagewire.core.errors import InvalidInput, SagewireError, UnreadableDocument
from sagewire.core.limits import MIB
from sagewire.parsing.formats import FileParser
from sagewire.parsing.worker import READY

_SECONDS_PER_MIB = 2
_SECONDS_BETWEEN_CHECKS = 0.1
# The caller's own import path comes first, so that the worker runs the same code as it does.
_PROGRAM = "import sys; sys.path[:0] = sys.argv[1:]; import sagewire.parsing.worker as w; w.main()"


class ParserPool:
    """Does what `parser` does, in up to `workers` processes. One pool may serve many threads.

    A file fails if its worker holds more than `memory` bytes, or finishes no page in `patience`
    seconds plus two for each MiB of the file. A worker ends after `idle` seconds with no work.
    """

    def __init__(
        self,
        parser: FileParser,
        workers: int,
        *,
        memory: int = 4096 * MIB,
        patience: float = 120,
        idle: float = 10,
    ) -> None:
        if workers < 1:
            raise InvalidInput(f"A pool needs at least one worker, not {workers}.")
        self._parser, self._memory, self._patience, self._idle = parser, memory, patience, idle
        self._turns = threading.Semaphore(workers)
        self._lock = threading.Lock()
        self._resting: list[_Worker] = []
        self._closed = False

    @property
    def reads_scans(self) -> str:
        return self._parser.reads_scans

    def check(self, name: str) -> None:
        self._parser.check(name)

    def parse(self, source: RawSource) -> ParsedDocument:
        """Wait while a worker reads the source. A parser of the user's own runs in this thread."""
        if self._parser.registered(source.name):
            return self._parser.parse(source)
        options = self._parser.options
        with self._turns:
            content = source.read()
            job = source.name, content, source.media_type, options.passwords, options.scans
            outcome = self._run(job, self._patience + _SECONDS_PER_MIB * len(content) / MIB)
        if isinstance(outcome, SagewireError):
            raise outcome
        return ParsedDocument(Document.of(source.name, content), *outcome)

    def close(self) -> None:
        """End the workers. A `parse` that is under way, or that comes later, raises."""
        with self._lock:
            self._closed = True
            resting, self._resting = self._resting, []
        for worker in resting:
            worker.end()

    def _run(self, job: object, patience: float) -> Any:
        worker, reusable = self._hire(), False
        try:
            worker.give(job)
            outcome = self._await(worker, patience)
            # Memory that one file left behind must not be held against the next.
            reusable = worker.memory() < self._memory / 2
            return outcome
        finally:
            if not (reusable and self._rest(worker)):
                worker.end()

    def _await(self, worker: "_Worker", patience: float) -> Any:
        while True:
            outcome = None
            with suppress(Empty):
                outcome = worker.outcomes.get(timeout=_SECONDS_BETWEEN_CHECKS)
            self._require_open()
            if isinstance(outcome, MemoryError) or (not outcome and worker.memory() > self._memory):
                raise UnreadableDocument(
                    f"Reading it took more than {self._memory // MIB:,} MiB of memory. Split it."
                )
            if outcome:
                return outcome
            if time.monotonic() - worker.heard > patience:
                raise UnreadableDocument(
                    f"The parser hung on it, and was stopped after {patience:.0f} seconds "
                    "without progress. Save it again, or split it."
                )

    def _hire(self) -> "_Worker":
        with self._lock:
            self._require_open()
            while self._resting:
                worker = self._resting.pop()
                if worker.alive():
                    return worker
                worker.end()
        return _Worker(self._idle, self._release)

    def _rest(self, worker: "_Worker") -> bool:
        with self._lock:
            if not self._closed:
                self._resting.append(worker)
            return not self._closed

    def _release(self, worker: "_Worker") -> bool:
        """Let an idle worker go, unless it has just been hired."""
        with self._lock:
            if resting := worker in self._resting:
                self._resting.remove(worker)
            return resting

    def _require_open(self) -> None:
        if self._closed:
            raise SagewireError("The parser pool is closed.")


class _Worker:
    """A process, and the thread that talks to it, so that a caller never blocks on a pipe."""

    def __init__(self, idle: float, release: Callable[["_Worker"], bool]) -> None:
        self.outcomes: SimpleQueue[Any] = SimpleQueue()
        self.heard = time.monotonic()
        self._jobs: SimpleQueue[object] = SimpleQueue()
        started: SimpleQueue[subprocess.Popen[bytes] | OSError] = SimpleQueue()
        threading.Thread(target=self._attend, args=[started, idle, release], daemon=True).start()
        process = started.get()
        if isinstance(process, OSError):
            raise SagewireError(f"A process for parsing cannot be started: {process}.")
        self._process = process

    def give(self, job: object) -> None:
        self.heard = time.monotonic()
        self._jobs.put(job)

    def alive(self) -> bool:
        return self._process.poll() is None

    def memory(self) -> int:
        import psutil

        with suppress(psutil.Error):
            return psutil.Process(self._process.pid).memory_info().rss
        return 0

    def end(self) -> None:
        self._jobs.put(None)
        self._process.kill()
        self._process.wait()

    def _attend(
        self, started: SimpleQueue[Any], idle: float, release: Callable[["_Worker"], bool]
    ) -> None:
        # Linux kills the worker when the thread that started it ends, so it is started here.
        try:
            process = _start()
        except OSError as error:
            started.put(error)
            return
        started.put(process)
        requests, replies = cast("tuple[IO[bytes], IO[bytes]]", (process.stdin, process.stdout))
        with suppress(OSError, EOFError, pickle.UnpicklingError), process:
            # Python's start-up files may have printed something.
            any(line.endswith(READY) for line in replies)
            while job := self._next(idle, release):
                pickle.dump(job, requests)
                requests.flush()
                del job
                self.outcomes.put(self._outcome(replies))
        self.outcomes.put(
            UnreadableDocument(f"The parser crashed on it ({_ending(process.wait())}).")
        )

    def _next(self, idle: float, release: Callable[["_Worker"], bool]) -> object:
        while True:
            with suppress(Empty):
                return self._jobs.get(timeout=idle)
            if release(self):
                return None

    def _outcome(self, replies: IO[bytes]) -> object:
        while (reply := pickle.load(replies)) is None:
            self.heard = time.monotonic()
        return reply


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _PROGRAM, *map(str, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # NumPy would start a thread for each core, which parsing has no use for.
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,
    )


def _ending(code: int) -> str:
    return (code < 0 and signal.strsignal(-code)) or f"exit code {code}"
