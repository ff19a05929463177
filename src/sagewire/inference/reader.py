"""Finds the words of a passage that answer a question, on this machine."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate, pairwise

from sagewire.inference.local_model import CORES, QUESTIONS, LocalModel, spread

_LONGEST_ANSWER = 30
_QUESTION_WORDS = 60


class LocalReader(LocalModel):
    task = "reader"
    default = "deepset/tinyroberta-squad2"
    # Most questions need one passage read, so that one call has to use several cores.
    threads_per_call = min(CORES, 4)

    async def read(self, question: str, parts: Sequence[str], *, context: str) -> Sequence[float]:
        await self.load()
        return (await spread(QUESTIONS, partial(self._read, question, context), [parts]))[0]

    def _read(self, question: str, context: str, parts: Sequence[str]) -> list[float]:
        import numpy as np

        encoder = self._loaded()
        question = " ".join(question.split()[-_QUESTION_WORDS:])
        # Tokens never span a space, so the pieces' token counts add up to the passage's.
        pieces = [" ".join(context.split()), *(" " + " ".join(part.split()) for part in parts)]
        logits = encoder.run(encoder.encode((question, "".join(pieces))))
        first = len(encoder.encode((question, pieces[0]))) - 1
        starts, ends = logits[first:-1].T
        length = np.arange(len(ends)) - np.arange(len(starts))[:, None]
        spans = np.where(
            (length >= 0) & (length < _LONGEST_ANSWER), starts[:, None] + ends, -np.inf
        )
        margins = spans.max(axis=1, initial=-np.inf) - logits[0].sum()
        bounds = accumulate(map(encoder.count, pieces[1:]), initial=0)
        return [float(margins[start:end].max(initial=-np.inf)) for start, end in pairwise(bounds)]
