"""From a spec such as `anthropic:NAME` to the client that it names."""

import os
from collections.abc import Sequence
from urllib.parse import urlsplit

from sagewire.core.errors import ModelUnavailable
from sagewire.providers.anthropic import Anthropic
from sagewire.providers.embedders import OpenAIEmbedder, VoyageEmbedder
from sagewire.providers.endpoint import join
from sagewire.providers.gemini import Gemini
from sagewire.providers.hosted import HostedProvider
from sagewire.providers.openai_chat import OpenAIChat
from sagewire.providers.openai_responses import OpenAIResponses
from sagewire.providers.rerankers import CohereReranker, VoyageReranker


def provider_for(spec: str, *, base_url: str | None = None) -> HostedProvider:
    """`openai:NAME` speaks Responses, or chat completions when it is given a base URL."""
    match _split(spec, "model", ("openai", "anthropic", "gemini", "ollama")):
        case "openai", model:
            return OpenAIChat(model, base_url=base_url) if base_url else OpenAIResponses(model)
        case "anthropic", model:
            return Anthropic(model, base_url=base_url)
        case "gemini", model:
            return Gemini(model, base_url=base_url)
        case _, model:
            url, key = _ollama(base_url, "chat/completions")
            return OpenAIChat(model, base_url=url, api_key=key, name=spec)


def embedder_for(spec: str, *, base_url: str | None = None) -> OpenAIEmbedder | VoyageEmbedder:
    match _split(spec, "embedder", ("openai", "voyage", "ollama")):
        case "openai", model:
            return OpenAIEmbedder(model, base_url=base_url)
        case "voyage", model:
            return VoyageEmbedder(model, base_url=base_url)
        case _, model:
            url, key = _ollama(base_url, "embeddings")
            return OpenAIEmbedder(model, base_url=url, api_key=key, name=spec)


def reranker_for(spec: str, *, base_url: str | None = None) -> CohereReranker | VoyageReranker:
    service, model = _split(spec, "reranker", ("cohere", "voyage"))
    return (CohereReranker if service == "cohere" else VoyageReranker)(model, base_url=base_url)


def _split(spec: str, what: str, services: Sequence[str]) -> tuple[str, str]:
    service, _, model = spec.partition(":")
    if service not in services or not model.strip():
        *others, last = (f"{service}:NAME" for service in services)
        raise ModelUnavailable(f"Unknown {what} {spec!r:.80}. Use {', '.join(others)} or {last}.")
    return service, model


def _ollama(base_url: str | None, path: str) -> tuple[str, str]:
    """Ollama's URL and its own key, if any: OpenAI's is never sent there."""
    base_url = base_url or os.environ.get("OLLAMA_HOST") or "127.0.0.1"
    if "://" not in base_url:
        host = urlsplit(f"http://{base_url}")
        has_port = ":" in host.netloc.rpartition("]")[2]
        base_url = host._replace(netloc=host.netloc + ("" if has_port else ":11434")).geturl()
    return join(base_url, path, version="v1"), os.environ.get("OLLAMA_API_KEY", "")
