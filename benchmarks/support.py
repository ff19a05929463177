"""How often the support check keeps true claims and flags false ones.

`python -m benchmarks.support [--part calibration] [--show]`
"""

import argparse
import asyncio
import json
import time
from collections import Counter
from functools import cache

from benchmarks.quality import EVERYDAY
from sagewire import Chunk, RawSource, ScoredChunk
from sagewire.core.overlap import best, overlaps
from sagewire.inference import LocalEntailment
from sagewire.parsing import FileParser
from sagewire.rag.citations import answer_from
from sagewire.rag.support import EntailmentChecker
from sagewire.sage.models import Models

CHUNKER = Models({}).chunker()


@cache
def chunks_of(file: str) -> list[Chunk]:
    parsed = FileParser().parse(RawSource(file, path=str(EVERYDAY / file)))
    return list(CHUNKER.chunk(parsed.document, parsed.pages, size=512, overlap=64))


async def measure(part: str, show: bool) -> None:
    checker, total, right = EntailmentChecker(LocalEntailment()), Counter(), Counter()
    await checker.model.load()
    lines = (EVERYDAY / part / "claims.jsonl").read_text(encoding="utf-8").splitlines()
    started = time.perf_counter()
    for label in map(json.loads, lines):
        chunks = chunks_of(label["file"])
        chunk = chunks[best(overlaps(label["evidence"], [one.text for one in chunks]))]
        answer = await answer_from(
            f"{label['claim']} [1]", [ScoredChunk(chunk, 1)], checker=checker
        )
        total[label["supported"]] += 1
        right[label["supported"]] += answer.grounded == label["supported"]
        if show and answer.grounded != label["supported"]:
            print(f"{label['kind']}: {label['claim']} <- {answer.citations[0].quote[:200]!r}")
    print(f"True claims kept: {right[True] / total[True]:.1%} of {total[True]}")
    print(f"False claims flagged: {right[False] / total[False]:.1%} of {total[False]}")
    print(f"Mean time: {1000 * (time.perf_counter() - started) / len(lines):.0f} ms a claim")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=["calibration", "held-out"], default="held-out")
    parser.add_argument("--show", action="store_true", help="print each miss")
    asyncio.run(measure(**vars(parser.parse_args())))
