"""How often the keyless answer is right, wrong or declined: `python -m benchmarks.quality`.

Thresholds are tuned on the `calibration` part alone, and figures are reported on `held-out`.
"""

import argparse
import asyncio
import json
import random
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks import squad
from sagewire import Answer, Outcome, RagSage, Scope, Turn

EVERYDAY = Path(__file__).parent / "everyday"
UNANSWERABLE_SAMPLE = 400


@dataclass(frozen=True)
class Case:
    """`is_right` is None if the folder holds no answer."""

    group: str
    folder: Path
    question: str
    is_right: Callable[[Answer], bool] | None = None
    history: tuple[str, ...] = ()


def unmarked(answer: Answer) -> str:
    """A marker must not pass for the gold answer "1"."""
    return re.sub(r"\[\d+\]", "", answer.text)


def squad_cases(part: str, work: Path) -> Iterator[Case]:
    whole, partial, left_out = work / "squad", work / "squad-partial", squad.articles()[::4]
    squad.write_corpus(whole)
    squad.write_corpus(partial, left_out)
    asked = squad.questions(part)
    for one in asked:
        if one.answers:
            yield Case("SQuAD", whole, one.question, lambda a, q=one: q.is_answered_by(unmarked(a)))
    near = [one for one in asked if not one.answers]
    off = [one for one in asked if one.answers and one.article in left_out]
    for group, folder, pool in (("no answer", whole, near), ("article left out", partial, off)):
        for one in random.Random(0).sample(pool, min(len(pool), UNANSWERABLE_SAMPLE)):
            yield Case(f"SQuAD, {group}", folder, one.question)


def everyday_cases(part: str, work: Path) -> Iterator[Case]:
    labels = (
        (file.parent / "docs", json.loads(line))
        for file in sorted(EVERYDAY.glob(f"{part}*/questions.jsonl"))
        for line in file.read_text(encoding="utf-8").splitlines()
    )
    for folder, label in labels:

        def is_right(answer: Answer, label=label) -> bool:
            shown = " ".join(" ".join([answer.text, answer.citations[0].quote]).split())
            in_file = answer.citations[0].source == label["file"]
            return in_file and all(" ".join(words.split()) in shown for words in label["answers"])

        yield Case(
            "Everyday" if label["answers"] else "Everyday, no answer",
            folder,
            label["question"],
            is_right if label["answers"] else None,
            tuple(label["history"]),
        )


def xquad_cases(part: str, work: Path) -> Iterator[Case]:
    for language in ("de", "es", "zh"):
        folder = work / language
        folder.mkdir(exist_ok=True)
        articles = json.loads((squad.DATA / "qa" / f"xquad.{language}.json").read_bytes())["data"]
        for number, article in enumerate(articles):
            text = "\n\n".join(paragraph["context"] for paragraph in article["paragraphs"])
            left_out = number % 5 == 4
            if not left_out:
                (folder / f"{number}.txt").write_text(text, encoding="utf-8")
            for asked in (qa for paragraph in article["paragraphs"] for qa in paragraph["qas"]):
                gold = squad.Question(asked["question"], (asked["answers"][0]["text"],), "")
                if (number < 16) != (part == "calibration"):
                    continue
                if left_out:
                    yield Case(f"XQuAD {language}, article left out", folder, gold.question)
                else:
                    is_right = lambda a, q=gold: q.is_answered_by(unmarked(a))  # noqa: E731
                    yield Case(f"XQuAD {language}", folder, gold.question, is_right)


SETS = {"squad": squad_cases, "everyday": everyday_cases, "xquad": xquad_cases}


@asynccontextmanager
async def opened(cases: Sequence[Case], work: Path) -> AsyncIterator[RagSage]:
    """A new store, with each case's folder in a namespace of the same name."""
    async with RagSage.open(work / "store.db") as sage:
        for folder in {case.folder for case in cases}:
            await sage.sync(folder, Scope(str(folder)))
        yield sage


async def verdict(sage: RagSage, case: Case) -> tuple[str, Answer]:
    history = [Turn(question, "") for question in case.history]
    answer = await sage.query(case.question, Scope(str(case.folder)), history=history)
    if answer.outcome is not Outcome.ANSWERED:
        return "declined", answer
    return "right" if case.is_right and case.is_right(answer) else "wrong", answer


async def measure(names: list[str], part: str, show: bool) -> None:
    tally: defaultdict[str, Counter[str]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as work:
        cases = [case for name in names for case in SETS[name](part, Path(work))]
        async with opened(cases, Path(work)) as sage:
            for case in cases:
                result, answer = await verdict(sage, case)
                tally[case.group][result] += 1
                if show and result != ("right" if case.is_right else "declined"):
                    print(f"{result}: {case.history} {case.question} -> {answer.text[:200]!r}")
    print("| Questions | Count | Right | Wrong | Declined |\n|---|---|---|---|---|")
    for group, results in sorted(tally.items()):
        shares = (f"{results[r] / results.total():.1%}" for r in ("right", "wrong", "declined"))
        print(f"| {group} | {results.total():,} | {' | '.join(shares)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", metavar="SET", help=f"of {', '.join(SETS)}")
    parser.add_argument("--part", choices=["calibration", "held-out"], default="held-out")
    parser.add_argument("--show", action="store_true", help="print each miss")
    given = parser.parse_args()
    asyncio.run(measure(given.sets or list(SETS), given.part, given.show))
