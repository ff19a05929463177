"""Deterministic, in-memory stand-ins for every port: no model, file or network."""

from sagewire.fakes.kit import FakeEngineKit
from sagewire.fakes.models import (
    FakeContextualizer,
    FakeEmbedder,
    FakeLLM,
    FakeQueryRewriter,
    FakeReranker,
)
from sagewire.fakes.parsing import FakeParser
from sagewire.fakes.stores import FakeCache, FakeDocumentStore, FakeLexicalStore, FakeVectorStore
from sagewire.fakes.tracing import FakeTracer

__all__ = [
    "FakeCache",
    "FakeContextualizer",
    "FakeDocumentStore",
    "FakeEmbedder",
    "FakeEngineKit",
    "FakeLLM",
    "FakeLexicalStore",
    "FakeParser",
    "FakeQueryRewriter",
    "FakeReranker",
    "FakeTracer",
    "FakeVectorStore",
]
