import json
from dataclasses import replace

import pytest

from sagewire import (
    Chunk,
    Document,
    IngestionConfig,
    Page,
    PageImage,
    PageRoute,
    ParsedDocument,
    RawSource,
    Scope,
    TooLarge,
    UnreadableDocument,
)
from sagewire.core.limits import MAX_FILE_BYTES
from sagewire.fakes import FakeEngineKit
from tests.wiring import engine_of, pipeline_of

SCOPE = Scope("local")
SOURCE = RawSource("a.txt", b"The code is amber.", metadata={"team": "sales"})


@pytest.fixture
def kit():
    return FakeEngineKit()


async def fail(*_):
    raise OSError("down")


async def test_a_failure_in_one_of_three_separate_stores_is_undone(kit):
    kit.document_store.save = fail
    with pytest.raises(OSError, match="down"):
        await pipeline_of(kit).ingest(SOURCE, SCOPE)

    assert not await kit.lexical_store.search(SCOPE, "amber", k=5)
    assert not await kit.vector_store.search(SCOPE, (await kit.embedder.embed(["amber"]))[0], k=5)


async def test_a_page_that_needs_vision_is_transcribed(kit):
    class Scanner:
        def parse(self, source):
            pages = [Page(1, "Typed."), Page(2, image=PageImage("scan", b"Handwritten."))]
            return ParsedDocument(Document.of(source.name, source.read()), pages)

    kit.parser = Scanner()
    result = await pipeline_of(kit).ingest(SOURCE, SCOPE)

    assert result.route_counts == {PageRoute.TEXT: 1, PageRoute.VISION: 1}
    assert (await kit.lexical_store.search(SCOPE, "handwritten", k=1))[0].chunk.page == 2


async def test_context_is_embedded_cached_and_optional(kit):
    pipeline = replace(pipeline_of(kit), contextualizer=kit.contextualizer)

    async def embedded(scope, config=None):
        document = (await pipeline.ingest(SOURCE, scope, config)).document
        await kit.document_store.delete(scope, document.id)
        return (await kit.lexical_store.search(scope, "amber", k=1))[0].chunk.embed_text

    assert await embedded(SCOPE) == "From a.txt: The code is amber."
    assert "From" not in await embedded(Scope("plain"), IngestionConfig(contextualize=False))
    kit.contextualizer.contextualize, working = None, kit.contextualizer.contextualize
    assert (await embedded(SCOPE)).startswith("From a.txt")
    kit.contextualizer.contextualize, kit.cache.get, kit.cache.set = working, fail, fail
    assert (await embedded(SCOPE)).startswith("From a.txt")


async def test_a_source_without_text_or_past_the_limit_is_refused(kit, tmp_path):
    with (huge := tmp_path / "huge.txt").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(TooLarge, match="256 MiB"):
        await pipeline_of(kit).ingest(RawSource("huge.txt", path=str(huge)), SCOPE)
    with pytest.raises(UnreadableDocument, match="No text"):
        await pipeline_of(kit).ingest(RawSource("blank.txt", b" \n"), SCOPE)
    assert not await kit.document_store.list(SCOPE)


async def test_a_kit_is_restored_from_its_snapshot_as_json(kit):
    await pipeline_of(kit).ingest(SOURCE, SCOPE)
    restored = FakeEngineKit()
    restored.restore(json.loads(json.dumps(kit.snapshot())))

    sales = SCOPE.with_filters(metadata={"team": "sales"})
    answer = await engine_of(restored).query("Which code?", sales)
    assert answer.grounded
    assert answer == await engine_of(kit).query("Which code?", sales)


async def test_a_chunker_that_gives_no_offsets_still_gets_exact_citations(kit):
    class ByLine:
        def chunk(self, document, pages, *, size, overlap):
            lines = enumerate(pages[0].text.splitlines())
            return [Chunk(f"c{n}", document.id, line, 1, n) for n, line in lines]

    kit.chunker, text = ByLine(), "Dogs are welcome.\nLeave is 20 days."
    await pipeline_of(kit).ingest(RawSource("a.txt", text.encode()), SCOPE)
    (citation,) = (await engine_of(kit).query("leave", SCOPE)).citations
    assert citation.quote == text[citation.start : citation.end] == "Leave is 20 days."


async def test_a_store_that_ignores_a_filter_does_not_leak_past_it(kit):
    await pipeline_of(kit).ingest(SOURCE, SCOPE)
    search = kit.lexical_store.search
    kit.lexical_store.search = lambda scope, query, k: search(SCOPE, query, k=k)

    legal = SCOPE.with_filters(metadata={"team": "legal"})
    assert not (await engine_of(kit).query("Which code?", legal)).citations
