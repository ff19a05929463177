"""Hybrid retrieve, rerank and read on sentence-transformers: `INDEX SETTING` answers questions."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bm25s
import numpy as np
import Stemmer
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from benchmarks.speed.sides import EMBEDDER, READER, RERANKER, questions, reply

MAX_SPAN_TOKENS = 30
STEMMER = Stemmer.Stemmer("english")


@dataclass(frozen=True)
class Setting:
    dtype: torch.dtype
    rerank: int
    read: int
    rerank_batch: int
    read_batch: int


# The bf16 batch sizes were the fastest of 1 to 32 on two cores.
SETTINGS = {
    "defaults": Setting(torch.float32, rerank=20, read=3, rerank_batch=32, read_batch=3),
    "bf16": Setting(torch.bfloat16, rerank=20, read=3, rerank_batch=4, read_batch=1),
    "lean": Setting(torch.bfloat16, rerank=10, read=1, rerank_batch=4, read_batch=1),
}


def keywords(texts: list[str]) -> list[list[str]]:
    return bm25s.tokenize(texts, stemmer=STEMMER, return_ids=False, show_progress=False)


class Pipeline:
    def __init__(self, index: Path, setting: Setting) -> None:
        precision = {"dtype": setting.dtype}
        self.setting = setting
        self.embedder = SentenceTransformer(EMBEDDER, device="cpu", model_kwargs=precision)
        self.reranker = CrossEncoder(RERANKER, device="cpu", model_kwargs=precision)
        self.reader = AutoModelForQuestionAnswering.from_pretrained(READER, **precision)
        self.tokenizer = AutoTokenizer.from_pretrained(READER)
        self.bm25 = bm25s.BM25.load(index)
        self.vectors = torch.from_numpy(np.load(index / "vectors.npy"))
        # A passage is a list of its title and its sentences.
        self.passages: list[list[str]] = json.loads((index / "passages.json").read_bytes())

    @torch.inference_mode()
    def answer(self, question: str) -> dict[str, str]:
        best = self.rerank(question, self.retrieve(question))
        size = self.setting.read_batch
        margin, sentence = max(
            reading
            for at in range(0, len(best), size)
            for reading in self.read(question, best[at : at + size])
        )
        if margin > 0:
            return {"text": sentence, "outcome": "answered"}
        return {"text": "", "outcome": "not_found"}

    def retrieve(self, question: str) -> list[list[str]]:
        """The best passages by the sum of min-max scaled vector and BM25 scores."""
        vector = self.embedder.encode(question, convert_to_tensor=True, show_progress_bar=False)
        scores = [(self.vectors @ vector.float()).numpy()]
        if terms := keywords([question])[0]:
            scores.append(self.bm25.get_scores(terms))
        fused = sum((score - score.min()) / (np.ptp(score) or 1) for score in scores)
        return [self.passages[at] for at in np.argsort(-fused)[: self.setting.rerank]]

    def rerank(self, question: str, passages: list[list[str]]) -> list[list[str]]:
        ranking = self.reranker.rank(
            question,
            ["".join(passage) for passage in passages],
            top_k=self.setting.read,
            batch_size=self.setting.rerank_batch,
            show_progress_bar=False,
        )
        return [passages[ranked["corpus_id"]] for ranked in ranking]

    def read(self, question: str, passages: list[list[str]]) -> list[tuple[float, str]]:
        """By how much each passage's best span beats "no answer", and that span's sentence."""
        texts = ["".join(passage) for passage in passages]
        batch = self.tokenizer(
            [question] * len(texts), texts, padding=True, truncation=True, return_tensors="pt"
        )
        output = self.reader(**batch)
        logits = output.start_logits.float(), output.end_logits.float()
        return list(map(best_sentence, passages, batch.encodings, *logits))


def best_sentence(
    passage: list[str], encoding: Any, starts: torch.Tensor, ends: torch.Tensor
) -> tuple[float, str]:
    inside = torch.tensor([sequence == 1 for sequence in encoding.sequence_ids])
    allowed = torch.outer(inside, inside).triu().tril(MAX_SPAN_TOKENS - 1)
    spans = (starts[:, None] + ends).masked_fill(~allowed, -torch.inf)
    first, last = divmod(int(spans.argmax()), len(ends))
    boundaries = np.cumsum([len(sentence) for sentence in passage])
    characters = encoding.offsets[first][0], encoding.offsets[last][1] - 1
    head, tail = np.searchsorted(boundaries, characters, side="right")
    return float(spans[first, last] - starts[0] - ends[0]), "".join(passage[head : tail + 1])


if __name__ == "__main__":
    pipeline = Pipeline(Path(sys.argv[1]), SETTINGS[sys.argv[2]])
    for question in questions():
        reply(pipeline.answer(question))
