"""Judges whether one text follows from another, on this machine."""

import math
from collections.abc import Sequence
from functools import partial

from sagewire.inference.local_model import QUESTIONS, LocalModel, spread


class LocalEntailment(LocalModel):
    task = "checker"
    default = "cross-encoder/nli-MiniLM2-L6-H768"

    async def entailment(self, premises: Sequence[str], claim: str) -> Sequence[float]:
        await self.load()
        return await spread(QUESTIONS, partial(self._chance, claim), premises)

    def _chance(self, claim: str, premise: str) -> float:
        encoder = self._loaded()
        odds = [math.exp(logit) for logit in encoder.run(encoder.encode((premise, claim)))]
        return odds[encoder.labels.index("entailment")] / sum(odds)
