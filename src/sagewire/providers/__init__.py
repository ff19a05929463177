"""Hosted models: a module for each wire format, on one HTTP, SSE and retry layer."""

from sagewire.providers.anthropic import Anthropic
from sagewire.providers.embedders import OpenAIEmbedder, VoyageEmbedder
from sagewire.providers.gemini import Gemini
from sagewire.providers.hosted import HostedProvider
from sagewire.providers.openai_chat import OpenAIChat
from sagewire.providers.openai_responses import OpenAIResponses
from sagewire.providers.rerankers import CohereReranker, VoyageReranker
from sagewire.providers.specs import embedder_for, provider_for, reranker_for

__all__ = [
    "Anthropic",
    "CohereReranker",
    "Gemini",
    "HostedProvider",
    "OpenAIChat",
    "OpenAIEmbedder",
    "OpenAIResponses",
    "VoyageEmbedder",
    "VoyageReranker",
    "embedder_for",
    "provider_for",
    "reranker_for",
]
