"""The programs that are measured. Each runs in its own process, and a peer in its own environment.

A side that takes questions reads one JSON string a line, and prints one JSON reply to each.
"""

import json
import sys
from collections.abc import Iterator

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
ONNX_EMBEDDER = "Xenova/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
READER = "deepset/tinyroberta-squad2"

# What the embedder reads of a text, less its two special tokens.
WINDOW = 254
FIRST_SEARCH = "Where does the Rhine flow?"


def questions() -> Iterator[str]:
    return map(json.loads, sys.stdin)


def reply(value: object) -> None:
    print(json.dumps(value), flush=True)
