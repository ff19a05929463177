"""What the local models share: loading on first use, and threads to run on."""

import asyncio
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, ClassVar, TypeVar

from sagewire.core.errors import ModelUnavailable
from sagewire.inference.model_cache import Precision, Task, built_model

if TYPE_CHECKING:
    from sagewire.inference.encoder import Encoder

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

# Questions have threads of their own, so that they never queue behind a long ingestion.
QUESTIONS = ThreadPoolExecutor(CORES, "sagewire-question")
INGESTION = ThreadPoolExecutor(CORES, "sagewire-ingest")


class LocalModel:
    """A model named as on huggingface.co, or by a folder that holds the same files."""

    task: ClassVar[Task]
    default: ClassVar[str]
    threads_per_call: ClassVar[int] = 1

    def __init__(self, name: str | None = None, *, precision: Precision = "int8") -> None:
        self.name = name or self.default
        self._precision = precision
        self._encoder: Encoder | None = None
        self._loading = threading.Lock()

    async def load(self) -> "Encoder":
        """Load the model now rather than on first use."""
        return self._encoder or await asyncio.to_thread(self._loaded)

    def _loaded(self) -> "Encoder":
        with self._loading:
            if self._encoder is None:
                from sagewire.inference.encoder import Encoder

                model = built_model(self.name, self.task, self._precision)
                try:
                    self._encoder = Encoder(model, threads=self.threads_per_call)
                except Exception as error:  # onnxruntime's errors share no base class.
                    raise ModelUnavailable(
                        f"Could not load the {self.task} from {model.folder} "
                        f"({type(error).__name__}). Delete that folder, and it will be built again."
                    ) from error
            return self._encoder


async def spread(
    threads: ThreadPoolExecutor, work: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
    """Run `work` on each item. One single-threaded call per core beats any batch."""
    loop, queue = asyncio.get_running_loop(), enumerate(items)
    results: dict[int, Result] = {}

    async def work_through() -> None:
        for position, item in queue:
            results[position] = await loop.run_in_executor(threads, work, item)

    # With only a few items handed over at a time, a long job takes turns with a short one.
    await asyncio.gather(*(work_through() for _ in range(min(len(items), 2 * CORES))))
    return [results[position] for position in range(len(items))]
