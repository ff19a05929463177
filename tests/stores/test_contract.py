"""What every set of stores promises, the fakes included."""

from dataclasses import replace

import pytest

from sagewire import Chunk, Document, EmbeddedChunk, RawSource, Scope, ports
from sagewire.fakes import FakeEngineKit
from sagewire.stores.sqlite import SqliteStore
from tests.wiring import pipeline_of

ACME, GLOBEX = Scope("acme"), Scope("globex")


@pytest.fixture(params=["fakes", "sqlite"])
async def kit(request, tmp_path):
    kit = FakeEngineKit()
    if request.param == "fakes":
        yield kit
        return
    async with SqliteStore(tmp_path / "store.db") as store:
        kit.vector_store, kit.lexical_store = store.vector_store, store.lexical_store
        kit.document_store = store.document_store
        yield kit


async def add(kit, name, text, scope=ACME, **metadata):
    source = RawSource(name, text.encode(), metadata=metadata)
    return (await pipeline_of(kit).ingest(source, scope)).document


async def legs(kit, query, scope=ACME, k=10):
    """The sources that keyword search and vector search find."""
    (vector,) = await kit.embedder.embed([query])
    by_words = await kit.lexical_store.search(scope, query, k=k)
    by_meaning = await kit.vector_store.search(scope, vector, k=k)
    return [[one.chunk.source for one in found] for found in (by_words, by_meaning)]


async def test_the_stores_fit_their_ports(kit):
    assert isinstance(kit.vector_store, ports.VectorStore)
    assert isinstance(kit.lexical_store, ports.LexicalStore)
    assert isinstance(kit.document_store, ports.DocumentStore)


async def test_a_document_is_found_by_id_by_hash_and_in_the_list(kit):
    document = await add(kit, "a.txt", "The code is amber.", team="sales")
    documents = kit.document_store

    assert await documents.get(ACME, document.id) == document
    assert await documents.find_by_hash(ACME, document.content_hash) == document
    assert list(await documents.list(ACME)) == [document]
    assert document.metadata == {"team": "sales"}
    assert await documents.get(ACME, "0" * 16) is None


async def test_each_port_can_be_written_by_itself(kit):
    chunks = [Chunk(f"d:{n}", "d", text, 1, n) for n, text in enumerate(["red fox", "blue jay"])]
    await kit.vector_store.upsert(ACME, list(map(EmbeddedChunk, chunks, [(1, 0), (0, 2)])))
    await kit.lexical_store.index(ACME, chunks)
    assert list(await kit.document_store.list(ACME)) == []
    await kit.document_store.save(ACME, Document("d", "d.txt", "hash"), chunks)
    await kit.vector_store.upsert(ACME, [EmbeddedChunk(chunks[0], (3, 4))])

    nearest = await kit.vector_store.search(ACME, (0, 1), k=5)
    assert [(one.chunk.id, round(one.score, 4)) for one in nearest] == [("d:1", 1), ("d:0", 0.8)]
    assert [one.chunk.id for one in await kit.lexical_store.search(ACME, "fox", k=5)] == ["d:0"]
    assert [one.source for one in await kit.document_store.list(ACME)] == ["d.txt"]


async def test_nothing_crosses_a_namespace(kit):
    document = await add(kit, "legal.txt", "The zorblat clause applies.", GLOBEX)
    await add(kit, "sales.txt", "Quotas rise in May.")

    assert await legs(kit, "zorblat") == [[], ["sales.txt"]]
    assert await kit.document_store.get(ACME, document.id) is None
    assert await kit.document_store.find_by_hash(ACME, document.content_hash) is None
    for store in (kit.vector_store, kit.lexical_store, kit.document_store):
        await store.delete(ACME, document.id)
    assert await legs(kit, "zorblat", GLOBEX) == [["legal.txt"], ["legal.txt"]]


async def test_scores_tell_nothing_of_what_a_scope_cannot_see(kit):
    sales = ACME.with_filters(metadata={"team": "sales"})
    await add(kit, "a.txt", "Project amber starts in May.", team="sales")
    await add(kit, "b.txt", "Quotas rise in June.", team="sales")
    before = await kit.lexical_store.search(sales, "amber June", k=5)
    await add(kit, "c.txt", "Amber amber amber.", team="legal")
    await add(kit, "d.txt", "Amber again.", GLOBEX, team="sales")

    assert await kit.lexical_store.search(sales, "amber June", k=5) == before


async def test_r1_a_filter_applies_to_both_searches(kit):
    await add(kit, "legal.txt", "The zorblat clause applies.", team="legal")
    await add(kit, "sales.txt", "Quotas rise in May.", team="sales")

    sales = ACME.with_filters(metadata={"team": "sales"})
    assert await legs(kit, "zorblat", sales) == [[], ["sales.txt"]]


async def test_r2_excluded_chunks_never_fill_the_remaining_places(kit):
    documents = [await add(kit, f"{n}.txt", f"Policy number {n}.") for n in range(6)]

    two = ACME.with_filters(document_ids=[documents[1].id, documents[4].id])
    assert [sorted(found) for found in await legs(kit, "policy", two, k=5)] == [
        ["1.txt", "4.txt"]
    ] * 2


@pytest.mark.parametrize(
    "filters",
    [
        {"document_ids": []},
        {"metadata": {"team": []}},
        {"metadata": {"team": "nobody"}},
        {"metadata": {"floor": 3}},
        {"metadata": {"team": "sales", "floor": 3}},
    ],
)
async def test_r3_a_filter_that_nothing_meets_matches_nothing(kit, filters):
    await add(kit, "a.txt", "The code is amber.", team="sales")

    assert await legs(kit, "amber", Scope("acme", filters)) == [[], []]
    assert list(await kit.document_store.list(Scope("acme", filters))) == []


async def test_metadata_matches_by_equality_or_membership(kit):
    await add(kit, "a.txt", "Plan one.", year=2024, tags=["x", "y"])
    await add(kit, "b.txt", "Plan two.", year="2025", tags=["y"])
    await add(kit, "c.txt", "Plan three.", year=2026, draft=True)

    async def names(**conditions):
        return sorted((await legs(kit, "plan", ACME.with_filters(metadata=conditions)))[0])

    assert await names(year=[2025, 2026]) == ["b.txt", "c.txt"]
    assert await names(tags="x") == ["a.txt"]
    assert await names(draft=True) == ["c.txt"]
    assert await names(draft=1) == []


@pytest.mark.parametrize(
    ("query", "hits"),
    [
        *((query, ["a.txt"]) for query in ("SKU-4471", "sku4471", "what's new", "v2.1", "NOT")),
        *((query, ["a.txt"]) for query in ("title:x", "unheard OR SKU*", '"new')),
        *((query, []) for query in ('"', "???", "*", "()", "")),
    ],
)
async def test_r4_a_query_is_only_ever_plain_words(kit, query, hits):
    await add(kit, "a.txt", "SKU-4471 is new in v2.1, and its title is not final.")
    assert (await legs(kit, query))[0] == hits


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("员工每年享有二十天带薪年假。", "年假有几天"),
        ("社員は毎年有給休暇を取得できます。", "休暇"),
        ("พนักงานได้รับวันลาพักร้อนยี่สิบวัน", "วันลา"),
        ("직원은 매년 휴가를 받습니다.", "휴가"),
        ("कर्मचारियों को बीस दिन की छुट्टी मिलती है।", "छुट्टी"),
        ("Сотрудники получают двадцать дней отпуска.", "отпуск"),
        ("يحصل الموظف على الإجازةَ السنوية", "إجازة"),
        ("Die Kündigung ist schriftlich.", "KUNDIGUNG"),
    ],
)
async def test_keywords_match_any_term_in_any_script(kit, text, query):
    await add(kit, "a.txt", text)
    await add(kit, "b.txt", "Something else.")
    assert (await legs(kit, f"unheard {query}"))[0] == ["a.txt"]


async def test_r8_deleted_text_is_gone_and_can_be_uploaded_again(kit):
    document = await add(kit, "a.txt", "The code is amber.")
    assert await legs(kit, "amber") == [["a.txt"], ["a.txt"]]
    for store in (kit.vector_store, kit.lexical_store, kit.document_store):
        await store.delete(ACME, document.id)
    assert await legs(kit, "amber") == [[], []]

    await add(kit, "a.txt", "The code is amber.")
    assert await legs(kit, "amber") == [["a.txt"], ["a.txt"]]


async def test_the_same_bytes_are_stored_once_and_the_same_name_twice(kit):
    first = await add(kit, "a.txt", "The code is amber.")
    again = await pipeline_of(kit).ingest(RawSource("a.txt", b"The code is amber."), ACME)
    other = await add(kit, "a.txt", "The code is teal.")

    assert (again.deduplicated, again.chunk_count, again.document.id) == (True, 0, first.id)
    assert {one.id for one in await kit.document_store.list(ACME)} == {first.id, other.id}


async def test_i2_i3_i4_nuls_and_lone_surrogates_are_cleaned_everywhere(kit):
    class Dirty:
        def parse(self, source):
            parsed = FakeEngineKit().parser.parse(source)
            metadata = {"title": "Rates\0", "info": {"producer": ["Writer\0"]}}
            page = replace(parsed.pages[0], text="The annual\0rate \ud835 per year 🙂")
            return replace(
                parsed, document=replace(parsed.document, metadata=metadata), pages=[page]
            )

    kit.parser = Dirty()
    document = await add(kit, "a\udcff.txt", "bytes", owner="hr\0")

    (found,) = await kit.lexical_store.search(ACME, "annual", k=5)
    assert found.chunk.text == "The annual rate \ufffd per year 🙂"
    assert found.chunk.source == "a\ufffd.txt"
    stored = await kit.document_store.get(ACME, document.id)
    assert stored.metadata == {"title": "Rates", "info": {"producer": ["Writer"]}, "owner": "hr"}
