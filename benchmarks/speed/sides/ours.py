"""sagewire on its defaults: `ingest STORE WARM_UP FOLDER`, `search STORE` or `answer STORE`.

OCR is off, as in a plain install, except for `ingest-ocr`.
"""

import asyncio
import sys
import time
from pathlib import Path

from benchmarks.speed.sides import FIRST_SEARCH, questions, reply
from sagewire import RagSage, Scope

SCOPE = Scope("default")


async def ingest(sage: RagSage, warm_up: str, folder: str) -> None:
    for path, scope in (warm_up, Scope("warm-up")), (folder, SCOPE):
        start = time.perf_counter()
        await sage.sync(path, scope)
        await sage.search(FIRST_SEARCH, scope, k=5)
    seconds = time.perf_counter() - start
    stored = {Path(document.source).name for document in await sage.documents(SCOPE)}
    if skipped := {file.name for file in Path(folder).iterdir()} - stored:
        sys.exit(f"The time would not count, as these were not stored: {sorted(skipped)}")
    reply(seconds)


async def search(sage: RagSage) -> None:
    for question in questions():
        found = await sage.search(question, SCOPE, k=5)
        reply([(hit.chunk.source, hit.chunk.text) for hit in found])


async def answer(sage: RagSage) -> None:
    for question in questions():
        result = await sage.query(question, SCOPE)
        reply({"text": result.text, "outcome": result.outcome})


async def main(command: str, store: str, *arguments: str) -> None:
    async with RagSage.open(store, ocr=command == "ingest-ocr") as sage:
        await {"search": search, "answer": answer}.get(command, ingest)(sage, *arguments)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
