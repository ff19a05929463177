"""The program that a `ParserPool` runs. It reads pickled jobs, and pickles its replies.

After `READY`, a job is answered by any number of `None`, each a sign of progress, and then by the
pages and warnings, or by the error.
"""

import ctypes
import gc
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from sagewire.core.documents import RawSource
from sagewire.core.errors import SagewireError
from sagewire.parsing.formats import parse
from sagewire.parsing.reading import Options

READY = b"sagewire worker ready\n"

_PR_SET_PDEATHSIG = 1


def collect_less_often() -> None:
    """A full collection walks all that has been read so far, which slows a long file most.

    The setting holds for the whole process, so it is made only in one of our own.
    """
    young, middle, _ = gc.get_threshold()
    gc.set_threshold(young, middle, 200)


def main() -> None:
    collect_less_often()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        # The end of the input says the same, but goes unseen while a library holds the GIL.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    channel = os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    channel.write(READY)
    channel.flush()

    def reply(value: object) -> None:
        pickle.dump(value, channel)
        channel.flush()

    jobs: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_receive, args=[jobs], daemon=True).start()
    while True:
        reply(_outcome(*jobs.get(), progress=lambda: reply(None)))


def _receive(jobs: SimpleQueue[Any]) -> None:
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _outcome(
    name: str,
    content: bytes,
    media_type: str | None,
    passwords: tuple[str, ...],
    scans: str,
    *,
    progress: Callable[[], None],
) -> object:
    try:
        source = RawSource(name, content, media_type=media_type)
        parsed = parse(source, Options(passwords, scans, progress))
    except (SagewireError, MemoryError) as error:
        return error
    return parsed.pages, parsed.warnings
