"""Hosted embedders and rerankers. Each text begins with its number, which is also its result."""

import pytest

from sagewire.core.documents import Chunk, ScoredChunk
from sagewire.core.errors import ModelError
from sagewire.core.ports import QueryEmbedder, Reranker
from sagewire.providers import embedder_for, reranker_for
from tests.providers.talk import KEY
from tests.providers.upstream import Upstream, refuse, reply


@pytest.fixture(autouse=True)
def voyage_key(no_keys_or_proxies, monkeypatch):
    monkeypatch.setenv("VOYAGE_API_KEY", KEY)


def number(text):
    return float(text.partition(" ")[0] or -1)


def embeddings(request):
    texts = list(enumerate(request.json["input"]))
    return reply({"data": [{"index": n, "embedding": [number(t), 1]} for n, t in texts[::-1]]})


async def embed(texts, *responses, spec="openai:small"):
    async with Upstream(*responses) as upstream, embedder_for(spec, base_url=upstream.url) as model:
        assert model.name == spec
        vectors = await model.embed(texts)
    return vectors, [request.json["input"] for request in upstream.requests]


@pytest.mark.parametrize("token", [" word", "語"])
async def test_batches_are_bounded_by_tokens_and_vectors_keep_their_order(token):
    vectors, batches = await embed([f"{n} {token * 800}" for n in range(500)], embeddings)

    assert vectors == [(n, 1) for n in range(500)]
    assert max(map(len, batches)) * 800 <= 300_000


@pytest.mark.parametrize(
    ("spec", "sizes"), [("openai:m", [2048, 52]), ("voyage:m", [1000, 1000, 100])]
)
async def test_batches_are_bounded_by_count(spec, sizes):
    _, batches = await embed([str(n) for n in range(2100)], embeddings, spec=spec)

    assert list(map(len, batches)) == sizes


async def test_a_batch_refused_as_too_large_is_halved():
    def at_most_three(request):
        if len(request.json["input"]) > 3:
            return refuse(422, "batch size is over the maximum allowed")
        return embeddings(request)

    vectors, batches = await embed([str(n) for n in range(10)], at_most_three)

    assert vectors == [(n, 1) for n in range(10)]
    assert list(map(len, batches)) == [10, 5, 2, 2, 2, 2, 2]


async def test_an_empty_text_gets_a_vector_and_no_texts_need_no_request():
    assert await embed([""], embeddings) == ([(-1, 1)], [[" "]])
    assert await embed([], embeddings) == ([], [])


async def test_a_rate_limit_is_retried():
    vectors, _ = await embed(["1"], refuse(429, headers={"Retry-After": "0"}), embeddings)

    assert vectors == [(1, 1)]


@pytest.mark.parametrize(
    ("response", "code"),
    [
        (refuse(401), "unauthorized"),
        (refuse(400, "This model's maximum context length is 8192 tokens"), "context_length"),
        (reply({"data": [{"index": 0, "embedding": [1]}]}), "invalid_reply"),
        (reply({"data": [{"embedding": [1]}, {"index": 1, "embedding": [1, 2]}]}), "invalid_reply"),
        (reply({"vectors": []}), "invalid_reply"),
    ],
)
async def test_a_failure_is_raised_with_its_code(response, code):
    with pytest.raises(ModelError) as raised:
        await embed(["1", "2"], response)

    assert raised.value.code == code


async def test_voyage_is_told_queries_from_documents():
    async with (
        Upstream(embeddings) as upstream,
        embedder_for("voyage:m", base_url=upstream.url) as model,
    ):
        assert isinstance(model, QueryEmbedder)
        assert await model.embed_query("7") == (7, 1)
        await model.embed(["8"])

    assert [request.json["input_type"] for request in upstream.requests] == ["query", "document"]


@pytest.mark.parametrize(
    ("spec", "key", "target"),
    [("cohere:m", "results", "/v2/rerank"), ("voyage:m", "data", "/v1/rerank")],
)
async def test_reranking_merges_batches_and_maps_scores_back_by_index(spec, key, target):
    def scores(request):
        texts = list(enumerate(request.json["documents"]))
        return reply({key: [{"index": n, "relevance_score": number(t)} for n, t in texts[::-1]]})

    numbers = [n * 7 % 1200 for n in range(1200)]
    candidates = [ScoredChunk(Chunk(str(n), "d", f"{n / 1200} x", 1, 0), 0) for n in numbers]
    async with Upstream(scores) as upstream, reranker_for(spec, base_url=upstream.origin) as model:
        assert isinstance(model, Reranker)
        best = await model.rerank("Which?", candidates, top_k=2)

    assert [(hit.chunk.id, hit.score) for hit in best] == [(str(n), n / 1200) for n in (1199, 1198)]
    assert [len(request.json["documents"]) for request in upstream.requests] == [1000, 200]
    assert upstream.requests[0].target == target
