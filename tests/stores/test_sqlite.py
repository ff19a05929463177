import asyncio
import random
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from sagewire import Chunk, Document, EmbeddedChunk, EmbedderMismatch, RawSource, Scope, StoreError
from sagewire.core.documents import DocumentRecord, Reference
from sagewire.fakes import FakeEmbedder
from sagewire.stores.sqlite import SqliteStore
from tests.wiring import quick_sage

SCOPE = Scope("acme")


@pytest.fixture
def db(tmp_path):
    return tmp_path / "store.db"


async def put(store, name, texts, vectors):
    chunks = [Chunk(f"{name}:{n}", name, text, 1, n) for n, text in enumerate(texts)]
    embedded = list(map(EmbeddedChunk, chunks, map(tuple, vectors)))
    record = DocumentRecord(Document(name, name, name), b"", [], embedded)
    await store.put(SCOPE, record, Reference(name, name))


async def test_an_index_kept_up_through_many_changes_equals_an_exact_search(db):
    chance, numbers = random.Random(1), np.random.default_rng(1)
    vocabulary = [f"w{n}" for n in range(40)]
    truth = {}
    async with SqliteStore(db) as writer, SqliteStore(db) as reader:
        for _ in range(120):
            name = f"d{chance.randrange(30)}"
            if name in truth and chance.random() < 0.5:
                await writer.document_store.delete(SCOPE, name)
                del truth[name]
            else:
                vectors = numbers.normal(size=(chance.randint(1, 20), 48))
                texts = [" ".join(chance.choices(vocabulary, k=6)) for _ in vectors]
                await put(writer, name, texts, vectors)
                truth[name] = list(zip(texts, vectors, strict=True))
            rows = {f"{d}:{n}": row for d, own in truth.items() for n, row in enumerate(own)}
            query, word = numbers.normal(size=48), chance.choice(vocabulary)

            exact = sorted(rows, key=lambda at: -rows[at][1] @ query / np.linalg.norm(rows[at][1]))
            assert [one.chunk.id for one in await reader.nearest(SCOPE, query, 5)] == exact[:5]
            holders = {at for at, (text, _) in rows.items() if word in text.split()}
            assert {one.chunk.id for one in await reader.matching(SCOPE, word, 999)} == holders


async def test_keyword_scores_are_bm25(db):
    async with SqliteStore(db) as store:
        await put(store, "d", ["fox fox hen", "hen", "owl owl"], np.eye(3))
        (hit,) = await store.matching(SCOPE, "fox", 5)
    assert hit.score == pytest.approx(np.log(1 + 2.5 / 1.5) * 4.4 / (2 + 1.2 * (0.25 + 0.75 * 1.5)))


async def test_a_write_that_fails_half_way_leaves_nothing(db):
    async with SqliteStore(db) as store:
        with pytest.raises(UnicodeError):
            await put(store, "d", ["fine", "\ud835"], np.eye(2))
    with closing(sqlite3.connect(db)) as raw:
        for table in ("documents", "originals", "chunks", "refs"):
            assert raw.execute(f"SELECT count(*) FROM {table}").fetchone() == (0,)


async def test_several_openers_can_create_the_file_at_once(db):
    async def open_and_write(name):
        async with SqliteStore(db) as store:
            await put(store, name, [name], [(1, 0)])

    await asyncio.gather(*(open_and_write(f"d{n}") for n in range(8)))
    async with SqliteStore(db) as store:
        assert len(await store.documents(SCOPE)) == 8


async def test_a_file_that_is_no_store_is_refused_and_left_alone(tmp_path):
    text, other = tmp_path / "notes.txt", tmp_path / "other.db"
    text.write_text("Dear diary, this is not a database at all.\n" * 9)
    with closing(sqlite3.connect(other)) as raw:
        raw.execute("CREATE TABLE orders (id)")
    for path in (text, other):
        before = path.read_bytes()
        with pytest.raises(StoreError, match="is not a sagewire store"):
            await SqliteStore(path).__aenter__()
        assert path.read_bytes() == before


async def test_a_newer_format_is_refused_with_the_remedy(db):
    async with SqliteStore(db):
        pass
    with closing(sqlite3.connect(db)) as raw:
        raw.execute("PRAGMA user_version = 99")
    with pytest.raises(StoreError, match=r"format 99.*Upgrade"):
        await SqliteStore(db).__aenter__()


async def test_another_embedder_is_refused_until_the_store_is_empty(db):
    class Other(FakeEmbedder):
        name = "other-model"

    source = RawSource("a.txt", b"The code is amber.")
    async with quick_sage(db) as sage:
        await sage.ingest(source, SCOPE)
    async with quick_sage(db, embedder=Other()) as sage:
        for attempt in (sage.search("amber", SCOPE), sage.ingest(source, Scope("new"))):
            with pytest.raises(EmbedderMismatch, match=r"FakeEmbedder.*other-model"):
                await attempt
        await sage.purge(SCOPE)
        await sage.ingest(source, SCOPE)
        assert await sage.search("amber", SCOPE)


async def test_deleted_text_does_not_stay_in_the_file(db):
    async with quick_sage(db) as sage:
        await sage.ingest(RawSource("keep.txt", b"Stays."), Scope("other"))
        await sage.ingest(RawSource("zorblat.txt", b"The zorblat clause. " * 500), SCOPE)
        await sage.purge(SCOPE)
    assert b"zorblat" not in b"".join(file.read_bytes() for file in db.parent.iterdir())
