"""How many of the labelled phrases a side has read."""

import json
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from benchmarks.speed.workload import DOCUMENTS

INDEX = DOCUMENTS.with_suffix(".jsonl")

Label = Mapping[str, Any]
Pages = Mapping[str, Sequence[str]]


def labels() -> list[Label]:
    return [json.loads(line) for line in INDEX.read_text("utf-8").splitlines()]


def missed(asked: Sequence[Label], read: Pages, *, on_page: bool) -> list[Label]:
    def found(label: Label) -> bool:
        pages, number = read[label["file"]], label["page"]
        text = "".join(pages[number - 1 : number] if on_page and number else pages)
        return _letters(label["phrase"]) in _letters(text)

    return [label for label in asked if not found(label)]


def score(read: Pages, *, on_page: bool) -> str:
    asked = [label for label in labels() if label["file"] in read]
    found = len(asked) - len(missed(asked, read, on_page=on_page))
    where = "on their page" if on_page else "anywhere in the file"
    return f"{found} of {len(asked)} phrases ({found / len(asked):.1%}) {where}"


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))
