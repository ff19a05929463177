"""Fits `sagewire.rag.evidence.WEIGHTS` on the calibration questions, and prints them.

The model is a softmax over a question's candidates and one more outcome, "none of these".
"""

import asyncio
import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.quality import Case, everyday_cases, opened, squad_cases
from sagewire import Answer, Citation, QueryEngine, Scope, Turn
from sagewire.rag.evidence import Candidate

# SQuAD's unanswerable questions were written to fool a reader, so they are rarer in real use.
GROUP_WEIGHTS = {"SQuAD, no answer": 0.5, "Everyday": 1.5, "Everyday, no answer": 1.5}
STEPS, RATE, MOMENTUM, DECAY = 1500, 0.3, 0.9, 0.001


@dataclass(frozen=True)
class Example:
    case: Case
    question: str
    candidates: Sequence[Candidate]

    def is_right(self, candidate: Candidate) -> bool:
        passage, chunk = candidate.passage, candidate.passage.chunk
        parts = passage.quoted(candidate.part, self.question)
        start, end = passage.span(parts)
        citation = Citation(1, "", "", chunk.page, chunk.text[start:end], chunk.source)
        answer = Answer(passage.wording(parts), [citation])
        return bool(self.case.is_right and self.case.is_right(answer))


async def collect(cases: Sequence[Case], work: Path) -> list[Example]:
    """The questions that come as far as being weighed."""
    examples: list[Example] = []
    async with opened(cases, work) as sage:
        for case in cases:

            def record(question: str, candidates: Sequence[Candidate], case: Case = case) -> None:
                examples.append(Example(case, question, candidates))

            answerer = replace(sage.models.answerer, decide=record)
            engine = QueryEngine(**vars(sage.engine.retriever), answerer=answerer)
            history = [Turn(question, "") for question in case.history]
            await engine.query(case.question, Scope(str(case.folder)), history=history)
    return examples


def fit(examples: Sequence[Example]) -> dict[str, float]:
    names = list(examples[0].candidates[0].signs(""))
    outcomes = max(len(example.candidates) for example in examples) + 1
    signs = np.zeros((len(examples), outcomes, len(names)))
    offered, right = np.zeros((2, len(examples), outcomes), bool)
    for row, example in enumerate(examples):
        for column, candidate in enumerate(example.candidates):
            signs[row, column] = list(candidate.signs(example.question).values())
            offered[row, column], right[row, column] = True, example.is_right(candidate)
    offered[:, -1], right[:, -1] = True, ~right.any(axis=1)
    shares = np.array([GROUP_WEIGHTS.get(example.case.group, 1) for example in examples])
    spread = signs[offered].std(axis=0)

    weights, velocity = np.zeros((2, len(names)))
    for _ in range(STEPS):
        odds = np.exp(signs @ (weights / spread)) * offered
        believed = odds / odds.sum(axis=1, keepdims=True)
        wanted = odds * right / (odds * right).sum(axis=1, keepdims=True)
        slope = np.einsum("i,ij,ijk->k", shares / shares.sum(), believed - wanted, signs) / spread
        velocity = MOMENTUM * velocity + slope + DECAY * weights
        weights -= RATE * velocity
    return dict(zip(names, (weights / spread).round(2).tolist(), strict=True))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        cases = [*squad_cases("calibration", work), *everyday_cases("calibration", work)]
        print("WEIGHTS =", json.dumps(fit(asyncio.run(collect(cases, work))), indent=4))
