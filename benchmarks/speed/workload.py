"""The folders and questions that every side gets."""

import random
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from benchmarks import squad

WORK = Path(__file__).resolve().parents[1] / ".work"
DOCUMENTS = squad.DATA / "documents"
SMALL_FILES = (DOCUMENTS / "md-table-lists.md", DOCUMENTS / "pdf-form-filled.pdf")


@dataclass(frozen=True)
class Size:
    articles: int | None
    documents: int | None
    ingestions: int
    processes: int
    searches: int
    answers: int
    served_answers: int


FULL = Size(None, None, ingestions=3, processes=7, searches=200, answers=100, served_answers=20)
QUICK = Size(2, 4, ingestions=2, processes=2, searches=10, answers=6, served_answers=2)


class Workload:
    """Three folders under `root`, and a seeded sample of questions that they answer.

    `articles` holds SQuAD as Markdown, and `mixed` adds real PDFs and Markdown to that. A side
    ingests `warm_up` to load its models and whatever it imports lazily.
    """

    def __init__(self, root: Path, size: Size) -> None:
        self.root, self.size = root, size
        self.articles, self.mixed, self.warm_up = root / "articles", root / "mixed", root / "small"
        # The held-out articles come last.
        titles = squad.articles()[::-1][: size.articles]
        for folder in self.articles, self.mixed:
            squad.write_corpus(folder, leave_out=set(squad.articles()) - set(titles))
        readable = [
            file
            for file in sorted(DOCUMENTS.iterdir())
            if file.suffix in (".md", ".pdf")
            and not file.name.startswith(("pdf-scan", "pdf-password"))
        ]
        _copy(readable[: size.documents], self.mixed)
        _copy(SMALL_FILES, self.warm_up)
        # Declining can be quicker than answering, so only questions with an answer are timed.
        self.questions = [
            asked
            for asked in squad.questions("held-out")
            if asked.answers and asked.article in titles
        ]
        random.Random(0).shuffle(self.questions)


def _copy(files: Iterable[Path], folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for file in files:
        shutil.copyfile(file, folder / file.name)
