"""Orders candidate passages by how well each answers the query, on this machine."""

import asyncio
import math
from collections.abc import Sequence
from functools import partial

from sagewire.core.documents import ScoredChunk
from sagewire.core.language import is_english
from sagewire.core.overlap import overlaps
from sagewire.inference.local_model import QUESTIONS, LocalModel, spread

# Candidates are read in rounds, and reading stops at a round's end once the best logit so far
# is above that round's bar: passages that search ranked lower then very rarely overtake it.
_ROUNDS = ((3, 4.0), (10, 0.0), (20, -math.inf))
# Search knows which words are rare in these documents, and the model does not. Nor does it think
# much of a bare keyword, even in the one passage that has it.
_SEARCH_WEIGHT = 3.0
_OVERLAP_WEIGHT = 3.0
# In another language the score is the share of words, of which search decides this much.
_SEARCH_SHARE = 0.2


class LocalReranker(LocalModel):
    """Scores run from 0 to 1. Candidates come best first, with search scores from 0 to 1."""

    task = "reranker"
    default = "cross-encoder/ms-marco-MiniLM-L6-v2"

    async def rerank(
        self, query: str, candidates: Sequence[ScoredChunk], *, top_k: int
    ) -> Sequence[ScoredChunk]:
        passages = [candidate.chunk.passage for candidate in candidates]
        scores = await asyncio.to_thread(overlaps, query, passages)
        if self.name == self.default and not is_english(query):
            # An English model would bury what keyword search found in another language.
            pairs = zip(scores, candidates, strict=True)
            scores = [share * (1 + _SEARCH_SHARE * (one.score - 1)) for share, one in pairs]
        else:
            logits = await self._logits(query, passages, top_k)
            scores = [
                _sigmoid(logit + _SEARCH_WEIGHT * (one.score - 1) + _OVERLAP_WEIGHT * share)
                for logit, one, share in zip(logits, candidates, scores, strict=False)
            ]
        scored = map(ScoredChunk, (candidate.chunk for candidate in candidates), scores)
        return sorted(scored, key=lambda one: -one.score)[:top_k]

    async def relevance(self, question: str, texts: Sequence[str]) -> Sequence[float]:
        await self.load()
        return await spread(QUESTIONS, partial(self._logit, question), texts)

    async def _logits(self, query: str, passages: Sequence[str], at_least: int) -> list[float]:
        logits: list[float] = []
        for depth, bar in _ROUNDS:
            logits += await self.relevance(query, passages[len(logits) : max(depth, at_least)])
            if max(logits, default=bar) >= bar:
                break
        return logits

    def _logit(self, query: str, passage: str) -> float:
        encoder = self._loaded()
        return float(encoder.run(encoder.encode((query, passage)))[0])


def _sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(-max(logit, -700)))
