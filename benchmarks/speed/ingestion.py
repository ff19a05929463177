"""From a folder to a saved index that has answered its first search."""

from pathlib import Path, PurePath

from benchmarks.speed.peers import LLAMAINDEX
from benchmarks.speed.processes import Command, library
from benchmarks.speed.report import Comparison, Result
from benchmarks.speed.workload import Workload

WITH_OCR = "sagewire with the ocr extra"
TARGETS = {"sagewire": None, "LlamaIndex + fastembed": 2, WITH_OCR: None}


def ingest(work: Workload) -> list[Comparison]:
    def command(side: str, action: str, attempt: int, *folders: Path) -> Command:
        if side == "sagewire":
            return library(action, work.root / f"ingest-{attempt}.db", *folders)
        if side == WITH_OCR:
            action = action.replace("ingest", "ingest-ocr")
            return library(action, work.root / f"ingest-ocr-{attempt}.db", *folders)
        return LLAMAINDEX.command("llamaindex", action, work.root / f"ingest-{attempt}", *folders)

    whole: dict[str, list[float]] = {side: [] for side in TARGETS}
    loaded: dict[str, list[float]] = {side: [] for side in TARGETS}
    for side in TARGETS:
        # A first run builds the models and fills the disk cache.
        command(side, "ingest", 0, work.warm_up, work.warm_up).run()
    for attempt in range(1, work.size.ingestions + 1):
        for side in TARGETS:
            seconds, output = command(side, "ingest", attempt, work.warm_up, work.mixed).run()
            whole[side].append(seconds)
            loaded[side].append(float(output))
    quality = {side: _hit_rate(command(side, "search", 1), work) for side in TARGETS}
    files = len(list(work.mixed.iterdir()))
    return [
        Comparison(
            f"Folder of {files} files to searchable, {part}",
            "s",
            [Result(side, times[side], quality[side], target) for side, target in TARGETS.items()],
        )
        for part, times in (("whole process", whole), ("after imports and model loading", loaded))
    ]


def _hit_rate(search: Command, work: Workload) -> str:
    """How often one of five results is from the question's article and holds a gold answer."""
    sample = work.questions[: work.size.searches]
    with search.start() as process:
        hits = sum(
            any(
                PurePath(source).stem == asked.article and asked.is_answered_by(text)
                for source, text in process.ask(asked.question)
            )
            for asked in sample
        )
    return f"hit@5 {hits / len(sample):.0%} of {len(sample)}"
