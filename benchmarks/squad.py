"""SQuAD 2.0 as one corpus: its articles as a folder of Markdown, and the questions about them."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SQUAD = DATA / "qa" / "squad-dev-v2.0.json"


@dataclass(frozen=True, slots=True)
class Question:
    question: str
    answers: tuple[str, ...]
    """Alternatives, any of which is right. Empty if the article holds no answer."""
    article: str
    """The title, which is also the stem of the article's file."""

    def is_answered_by(self, text: str) -> bool:
        folded = _fold(text)
        return any(_fold(answer) in folded for answer in self.answers)


def articles() -> list[str]:
    """The titles, in the data set's order."""
    return list(_paragraphs())


def write_corpus(folder: Path, leave_out: Collection[str] = ()) -> None:
    """Write `Title.md` into `folder` for each article whose title is not in `leave_out`."""
    folder.mkdir(parents=True, exist_ok=True)
    for title, paragraphs in _paragraphs().items():
        if title not in leave_out:
            blocks = [f"# {title}", *(paragraph["context"].strip() for paragraph in paragraphs)]
            (folder / f"{title}.md").write_text("\n\n".join(blocks) + "\n", encoding="utf-8")


def questions(part: Literal["calibration", "held-out"]) -> list[Question]:
    """The questions of the first nine articles, for calibration, or of the other ten."""
    calibration = {"calibration": True, "held-out": False}[part]
    return [
        Question(
            asked["question"].strip(),
            tuple(dict.fromkeys(answer["text"] for answer in asked["answers"])),
            title,
        )
        for index, (title, paragraphs) in enumerate(_paragraphs().items())
        if (index < 9) == calibration
        for paragraph in paragraphs
        for asked in paragraph["qas"]
    ]


@cache
def _paragraphs() -> dict[str, list[dict[str, Any]]]:
    data = json.loads(SQUAD.read_bytes())["data"]
    return {article["title"].replace("_", " "): article["paragraphs"] for article in data}


def _fold(text: str) -> str:
    return " ".join(text.casefold().split())
