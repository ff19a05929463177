import pytest

from sagewire.core.errors import InvalidInput, ModelUnavailable
from sagewire.providers import OpenAIResponses, embedder_for, provider_for, reranker_for
from sagewire.stream import Provider
from tests.providers.talk import KEY, collect
from tests.providers.upstream import Upstream, refuse


async def request_of(spec, path):
    async with (
        Upstream(refuse(400)) as upstream,
        provider_for(spec, base_url=upstream.origin + path) as provider,
    ):
        assert isinstance(provider, Provider)
        assert provider.name == spec
        await collect(provider)
    return upstream.requests[0]


@pytest.mark.parametrize(
    ("spec", "path", "target"),
    [
        ("openai:m", "/v1/", "/v1/chat/completions"),
        ("openai:m", "/v1/chat/completions", "/v1/chat/completions"),
        ("ollama:m", "", "/v1/chat/completions"),
        ("ollama:m", "/v1", "/v1/chat/completions"),
        ("anthropic:m", "/gateway", "/gateway/v1/messages"),
        ("gemini:models/m", "", "/v1beta/models/m:streamGenerateContent?alt=sse"),
    ],
)
async def test_a_base_url_is_completed(spec, path, target, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setenv("GOOGLE_API_KEY", KEY)

    assert (await request_of(spec, path)).target == target


async def test_a_name_may_hold_punctuation_and_a_local_server_needs_no_key():
    request = await request_of("openai:org/m:8b,tokens=5", "/v1")

    assert request.json["model"] == "org/m:8b,tokens=5"
    assert "authorization" not in request.headers


async def test_azure_gets_its_header_and_keeps_its_query(monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", f"{KEY}\n")

    request = await request_of("openai:m", "/openai/deployments/d?api-version=2024-10-21")

    assert request.target == "/openai/deployments/d/chat/completions?api-version=2024-10-21"
    assert request.headers["api-key"] == KEY
    assert "authorization" not in request.headers


async def test_ollama_is_found_by_its_variable_and_never_gets_openais_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    async with Upstream(refuse(400)) as upstream:
        monkeypatch.setenv("OLLAMA_HOST", upstream.origin.removeprefix("http://"))
        async with provider_for("ollama:qwen3:8b") as provider:
            await collect(provider)

    assert "authorization" not in upstream.requests[0].headers


def test_openai_itself_speaks_responses(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)

    assert isinstance(provider_for("openai:m"), OpenAIResponses)


@pytest.mark.parametrize(
    ("make", "spec", "words"),
    [
        (provider_for, "openai:m", "OPENAI_API_KEY"),
        (provider_for, "anthropic:m", "ANTHROPIC_API_KEY"),
        (provider_for, "gemini:m", "GEMINI_API_KEY"),
        (embedder_for, "openai:m", "OPENAI_API_KEY"),
        (embedder_for, "voyage:m", "VOYAGE_API_KEY"),
        (reranker_for, "cohere:m", "CO_API_KEY"),
        (provider_for, "gpt-5", "openai:NAME, anthropic:NAME, gemini:NAME or ollama:NAME"),
        (provider_for, "openai:", "openai:NAME"),
        (reranker_for, "openai:m", "cohere:NAME or voyage:NAME"),
    ],
)
def test_a_missing_key_or_unknown_spec_names_the_remedy(make, spec, words):
    with pytest.raises(ModelUnavailable, match=words):
        make(spec)


def test_a_known_host_asks_for_its_own_variable():
    with pytest.raises(ModelUnavailable, match="GROQ_API_KEY"):
        provider_for("openai:m", base_url="https://api.groq.com/openai/v1")


@pytest.mark.parametrize("url", ["localhost:8080", "ftp://host", "http://", "http://host:port"])
def test_a_base_url_that_is_none_is_refused(url):
    with pytest.raises(InvalidInput, match="base URL"):
        provider_for("openai:m", base_url=url)
