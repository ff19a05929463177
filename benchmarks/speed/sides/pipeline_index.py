"""Saves the index that `pipeline` answers from: `INDEX FOLDER`. This is never timed."""

import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import bm25s
import numpy as np
import pysbd
from sentence_transformers import SentenceTransformer

from benchmarks.speed.sides import EMBEDDER, WINDOW
from benchmarks.speed.sides.pipeline import keywords


def split(article: str, tokenize: Callable[[str], list[str]]) -> Iterator[list[str]]:
    """Each paragraph as its title and sentences, cut where it outgrows the embedder's window."""
    title, *paragraphs = article.removeprefix("# ").split("\n\n")
    for paragraph in paragraphs:
        passage = [f"{title}\n"]
        for sentence in pysbd.Segmenter().segment(" ".join(paragraph.split())):
            if passage[1:] and len(tokenize("".join([*passage, sentence]))) > WINDOW:
                yield passage
                passage = passage[:1]
            passage.append(sentence)
        yield passage


def build(index: Path, folder: Path) -> None:
    embedder = SentenceTransformer(EMBEDDER, device="cpu")
    passages = [
        passage
        for file in sorted(folder.glob("*.md"))
        for passage in split(file.read_text(encoding="utf-8"), embedder.tokenizer.tokenize)
    ]
    texts = ["".join(passage) for passage in passages]
    bm25 = bm25s.BM25()
    bm25.index(keywords(texts), show_progress=False)
    bm25.save(index)
    np.save(index / "vectors.npy", embedder.encode(texts, batch_size=4))
    (index / "passages.json").write_text(json.dumps(passages), encoding="utf-8")


if __name__ == "__main__":
    build(*map(Path, sys.argv[1:]))
