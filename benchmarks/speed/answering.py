"""Answering from a saved index: when warm, as a whole process, and the memory that it takes."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from benchmarks.speed.peers import PIPELINE
from benchmarks.speed.processes import Command, cli, library
from benchmarks.speed.report import Comparison, Result
from benchmarks.speed.server import serving
from benchmarks.speed.workload import Workload
from benchmarks.squad import Question

OURS = "sagewire"
NAMES = {
    OURS: "sagewire",
    "defaults": "sentence-transformers, defaults",
    "bf16": "sentence-transformers, bf16",
    "lean": "sentence-transformers, bf16, rerank 10, read 1",
}
# Sides take turns in blocks, so that few answers start on caches that another side has emptied.
BLOCK = 10
WARM_UP_QUESTIONS = 3
MEMORY_ROUNDS = 2


@dataclass
class Tally:
    samples: list[float] = field(default_factory=list)
    verdicts: dict[Question, str] = field(default_factory=dict)

    def judge(self, asked: Question, answer: Mapping[str, str]) -> None:
        # A marker such as [1] must not pass for the gold answer "1".
        right = asked.is_answered_by(re.sub(r"\[\d\]", "", answer["text"]))
        answered = answer["outcome"] == "answered"
        self.verdicts[asked] = ("right" if right else "wrong") if answered else "declined"

    @property
    def quality(self) -> str:
        verdicts = list(self.verdicts.values())
        right, wrong = (verdicts.count(kind) / len(verdicts) for kind in ("right", "wrong"))
        return f"{right:.0%} right, {wrong:.0%} wrong of {len(verdicts)}"


def answer(work: Workload) -> list[Comparison]:
    targets = {OURS: None, "defaults": 5, "bf16": 2.5, "lean": None}
    tallies = {side: Tally() for side in targets}
    sample = work.questions[: work.size.answers]
    with ExitStack() as stack:
        processes = {side: stack.enter_context(_answerer(work, side).start()) for side in targets}
        for process in processes.values():
            for asked in work.questions[-WARM_UP_QUESTIONS:]:
                process.ask(asked.question)
        for at in range(0, len(sample), BLOCK):
            for side, process in processes.items():
                for asked in sample[at : at + BLOCK]:
                    start = time.perf_counter()
                    reply = process.ask(asked.question)
                    tallies[side].samples.append((time.perf_counter() - start) * 1000)
                    tallies[side].judge(asked, reply)
    return _compared("Question to complete answer, warm", "ms", tallies, targets)


def ask(work: Workload) -> list[Comparison]:
    def run(side: str, question: str) -> tuple[float, str]:
        if side == OURS:
            return cli("ask", question, work.articles, "--db", _store(work), "--json").run()
        return _answerer(work, side).run(question)

    targets = {OURS: None, "defaults": 5}
    tallies = {side: Tally() for side in targets}
    for side in targets:
        run(side, work.questions[-1].question)
    for asked in work.questions[: work.size.processes]:
        for side, tally in tallies.items():
            seconds, output = run(side, asked.question)
            tally.samples.append(seconds)
            tally.judge(asked, json.loads(output))
    return _compared("One question, whole process", "s", tallies, targets)


def memory(work: Workload) -> list[Comparison]:
    targets = {OURS: None, "defaults": 2, "bf16": None}
    tallies = {side: Tally() for side in targets}
    count = work.size.served_answers
    for attempt in range(MEMORY_ROUNDS):
        for side, tally in tallies.items():
            with (
                serving(work.articles, _store(work))
                if side == OURS
                else _answerer(work, side).start()
            ) as process:
                for asked in work.questions[attempt * count : (attempt + 1) * count]:
                    tally.judge(asked, process.ask(asked.question))
                tally.samples.append(process.peak_megabytes())
    return _compared("Peak memory while serving", "MB", tallies, targets)


def _compared(
    measure: str, unit: str, tallies: Mapping[str, Tally], targets: Mapping[str, float | None]
) -> list[Comparison]:
    results = [
        Result(NAMES[side], tally.samples, tally.quality, targets[side])
        for side, tally in tallies.items()
    ]
    return [Comparison(measure, unit, results)]


def _answerer(work: Workload, side: str) -> Command:
    if side == OURS:
        return library("answer", _store(work))
    return PIPELINE.command("pipeline", _pipeline_index(work), side)


@cache
def _store(work: Workload) -> Path:
    store = work.root / "articles.db"
    cli("ingest", work.articles, "--db", store).run()
    # The reader is built on first use, which no measurement should include.
    library("answer", store).run(work.questions[-1].question)
    return store


@cache
def _pipeline_index(work: Workload) -> Path:
    index = work.root / "pipeline-index"
    PIPELINE.command("pipeline_index", index, work.articles).run()
    return index
