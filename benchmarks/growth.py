"""How the store's costs grow at ten times the size: `python -m benchmarks.growth`.

Vectors are random and words follow a Zipf law, so no model is timed.
"""

import asyncio
import os
import tempfile
import time
from collections.abc import Awaitable
from pathlib import Path
from statistics import median

import numpy as np

from sagewire import Chunk, Document, EmbeddedChunk, RagSage, Scope
from sagewire.core.documents import DocumentRecord, Reference
from sagewire.fakes import FakeEmbedder
from sagewire.stores.sqlite import SqliteStore

SCOPE = Scope("growth")
RANDOM = np.random.default_rng(0)
CHUNKS_EACH, WORDS_EACH, DIMENSIONS = 100, 80, 384


def words(count: int) -> str:
    return " ".join(f"w{rank}" for rank in RANDOM.zipf(1.2, count) % 50_000)


async def milliseconds(work: Awaitable[object]) -> float:
    started = time.perf_counter()
    await work
    return 1000 * (time.perf_counter() - started)


async def searches(db: Path, chunks: int) -> list[float]:
    async with SqliteStore(db) as store:
        for name in map(str, range(chunks // CHUNKS_EACH)):
            embedded = [
                EmbeddedChunk(Chunk(f"{name}:{n}", name, words(WORDS_EACH), 1, n), vector)
                for n, vector in enumerate(RANDOM.normal(size=(CHUNKS_EACH, DIMENSIONS)))
            ]
            record = DocumentRecord(Document(name, name, name), b"", [], embedded)
            await store.put(SCOPE, record, Reference(name, name))

    async def both(query: str, vector: tuple[float, ...]) -> None:
        await store.matching(SCOPE, query, 20)
        await store.nearest(SCOPE, vector, 20)

    async with SqliteStore(db) as store:
        queries = [(words(6), tuple(RANDOM.normal(size=DIMENSIONS))) for _ in range(101)]
        first, *later = [await milliseconds(both(*query)) for query in queries]
    return [first, median(later)]


async def resync(folder: Path, files: int) -> float:
    folder.mkdir()
    for number in range(files):
        (path := folder / f"{number}.txt").write_text(f"{number} {words(20)}")
        os.utime(path, (1e9, 1e9))
    async with RagSage.open(folder.with_suffix(".db"), embedder=FakeEmbedder()) as sage:
        await sage.sync(folder, SCOPE)
        return median([await milliseconds(sage.sync(folder, SCOPE)) for _ in range(5)])


async def main() -> None:
    print(
        "| Chunks | First search | Later searches | Files | Unchanged sync |\n" + "|---" * 5 + "|"
    )
    with tempfile.TemporaryDirectory() as work:
        for chunks, files in ((10_000, 500), (100_000, 5_000)):
            first, later = await searches(Path(work, f"{chunks}.db"), chunks)
            again = await resync(Path(work, f"files-{files}"), files)
            print(f"| {chunks:,} | {first:.0f} ms | {later:.1f} ms | {files:,} | {again:.0f} ms |")


if __name__ == "__main__":
    asyncio.run(main())
