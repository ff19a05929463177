"""Pipelines and engines over a kit, and models that say what a test tells them to."""

from sagewire import IngestionPipeline, QueryEngine, RagSage
from sagewire.fakes import FakeEngineKit

_STORES = ("embedder", "vector_store", "lexical_store", "llm", "tracer")


def pipeline_of(kit):
    parts = ("parser", "classifier", "chunker", "document_store", "cache", *_STORES)
    return IngestionPipeline(**{name: getattr(kit, name) for name in parts})


def engine_of(kit, **overrides):
    return QueryEngine(**{name: getattr(kit, name) for name in ("reranker", *_STORES)} | overrides)


def quick_sage(db, **settings):
    """The real store and parsers, with fakes for the models."""
    kit = FakeEngineKit()
    fakes = {"embedder": kit.embedder, "reranker": kit.reranker, "model": kit.llm}
    return RagSage.open(db, **fakes | settings)


class Scripted:
    """An `LLMClient` that yields its fragments, raising any that is an exception."""

    def __init__(self, *fragments):
        self.fragments, self.prompts, self.closed = fragments, [], False

    async def generate(self, prompt):
        self.prompts.append(prompt)
        try:
            for fragment in self.fragments:
                if isinstance(fragment, Exception):
                    raise fragment
                yield fragment
        finally:
            self.closed = True
