"""One of each fake."""

from collections.abc import Mapping
from typing import Any

import msgspec

from sagewire.core.documents import Chunk, Document, EmbeddedChunk
from sagewire.fakes.models import FakeContextualizer, FakeEmbedder, FakeLLM, FakeReranker
from sagewire.fakes.parsing import FakeParser
from sagewire.fakes.stores import FakeCache, FakeDocumentStore, FakeLexicalStore, FakeVectorStore
from sagewire.fakes.tracing import FakeTracer
from sagewire.rag.chunking import OutlineChunker
from sagewire.rag.ingestion import ScanClassifier

_SAVED = {
    "vector_store": dict[str, dict[str, dict[str, EmbeddedChunk]]],
    "lexical_store": dict[str, dict[str, dict[str, Chunk]]],
    "document_store": dict[str, dict[str, dict[str, Document]]],
    "cache": dict[str, str],
}


class FakeEngineKit:
    """Everything that `IngestionPipeline` and `QueryEngine` take. Its tokens are words."""

    def __init__(self) -> None:
        self.parser = FakeParser()
        self.classifier = ScanClassifier()
        self.chunker = OutlineChunker(lambda text: len(text.split()))
        self.contextualizer = FakeContextualizer()
        self.embedder = FakeEmbedder()
        self.reranker = FakeReranker()
        self.llm = FakeLLM()
        self.vector_store = FakeVectorStore()
        self.lexical_store = FakeLexicalStore()
        self.document_store = FakeDocumentStore()
        self.cache = FakeCache()
        self.tracer = FakeTracer()

    def snapshot(self) -> dict[str, Any]:
        """What the stores and the cache hold, as JSON values."""
        return {
            name: msgspec.to_builtins(getattr(self, name).items, enc_hook=dict) for name in _SAVED
        }

    def restore(self, data: Mapping[str, Any]) -> None:
        for name, shape in _SAVED.items():
            getattr(self, name).items = msgspec.convert(data[name], shape)
