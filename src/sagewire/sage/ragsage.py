"""A store, models and both pipelines, wired together."""

import os
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from sagewire.core import ports
from sagewire.core.answers import Answer, AnswerEvent, QueryOptions, Turn, checked_question
from sagewire.core.documents import (
    Document,
    IngestionConfig,
    IngestionResult,
    Metadata,
    Page,
    RawSource,
    ScoredChunk,
)
from sagewire.core.errors import InvalidInput
from sagewire.core.limits import MAX_SEARCH_RESULTS
from sagewire.core.scope import Scope
from sagewire.inference import Precision
from sagewire.parsing import FileParser
from sagewire.rag.engine import QueryEngine, buffered
from sagewire.rag.folders import Paths, absolute
from sagewire.rag.ingestion import IngestionPipeline
from sagewire.rag.llm import LLMContextualizer, LLMRewriter
from sagewire.rag.sync import FolderSync, Progress, SyncReport
from sagewire.sage.chatting import SageDocuments
from sagewire.sage.models import LOCAL, Models
from sagewire.stream import Provider

if TYPE_CHECKING:
    from sagewire.chat import Chat
    from sagewire.stores.sqlite import SqliteStore

DEFAULT_STORE = Path(".sagewire", "store.db")


class RagSage:
    """Answers questions from stored documents. Make one with `RagSage.open`."""

    def __init__(
        self,
        store: "SqliteStore",
        models: Models,
        *,
        contextualize: bool = False,
        tracer: ports.Tracer | None = None,
    ) -> None:
        if contextualize and not models.llm:
            raise InvalidInput("Contextualizing needs a language model, such as 'openai:NAME'.")
        self.store = store
        self.models = models
        self.engine = QueryEngine(
            embedder=models.embedder,
            vector_store=store.vector_store,
            lexical_store=store.lexical_store,
            reranker=models.reranker,
            answerer=models.answerer,
            rewriter=LLMRewriter(models.llm) if models.llm else None,
            tracer=tracer,
        )
        self._parser = FileParser()
        self._pipeline = IngestionPipeline(
            parser=self._parser,
            chunker=models.chunker(),
            embedder=models.embedder,
            vector_store=store.vector_store,
            lexical_store=store.lexical_store,
            document_store=store.document_store,
            contextualizer=LLMContextualizer(models.llm) if contextualize and models.llm else None,
            tracer=tracer,
        )
        self._embedder_checked = False

    @classmethod
    def open(
        cls,
        db: str | os.PathLike[str] = DEFAULT_STORE,
        *,
        model: str | Provider | ports.LLMClient = LOCAL,
        base_url: str | None = None,
        embedder: str | ports.Embedder | None = None,
        reranker: str | ports.Reranker | None = None,
        reader: str | ports.Reader | None = None,
        embedder_url: str | None = None,
        reranker_url: str | None = None,
        precision: Precision = "int8",
        contextualize: bool = False,
        tracer: ports.Tracer | None = None,
    ) -> Self:
        """Open the store at `db`, creating it if need be. Models load when first needed."""
        from sagewire.stores.sqlite import SqliteStore

        if "://" in str(db):
            raise InvalidInput("The store must be the path of a file; URLs are not supported.")
        models = Models(
            model=model,
            base_url=base_url,
            embedder=embedder,
            reranker=reranker,
            reader=reader,
            embedder_url=embedder_url,
            reranker_url=reranker_url,
            precision=precision,
        )
        return cls(SqliteStore(db), models, contextualize=contextualize, tracer=tracer)

    async def __aenter__(self) -> Self:
        await self.store.__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self.store.aclose()
        await self.models.aclose()

    async def ingest(
        self, source: RawSource, scope: Scope, config: IngestionConfig | None = None
    ) -> IngestionResult:
        """Store an upload. It is searchable when this returns."""
        await self._check_embedder()
        return await self._pipeline.ingest(source, scope, config)

    async def sync(
        self,
        paths: Paths,
        scope: Scope,
        config: IngestionConfig | None = None,
        *,
        metadata: Metadata | None = None,
        groups: Sequence[str] | None = None,
        progress: Progress | None = None,
    ) -> SyncReport:
        """Make the store agree with these files and folders. A bad file is reported, not raised.

        `progress` is called with how many files have been read, and how many need to be.
        """
        await self._check_embedder()
        sync = FolderSync(
            pipeline=self._pipeline,
            backend=self.store,
            scope=scope,
            config=config or IngestionConfig(),
            check_name=self._parser.check,
            metadata=metadata,
            groups=groups,
            progress=progress,
        )
        return await sync.run(absolute(paths))

    async def stream(
        self,
        question: str,
        scope: Scope,
        options: QueryOptions | None = None,
        *,
        history: Sequence[Turn] = (),
    ) -> AsyncGenerator[AnswerEvent, None]:
        """Yield tokens, citations, one `Usage` and one `AnswerComplete`. A failure is raised."""
        checked_question(question)
        await self._check_embedder()
        async with aclosing(
            self.engine.stream(question, scope, options, history=history)
        ) as events:
            async for event in events:
                yield event

    async def query(
        self,
        question: str,
        scope: Scope,
        options: QueryOptions | None = None,
        *,
        history: Sequence[Turn] = (),
    ) -> Answer:
        """The same stream, buffered."""
        return await buffered(self.stream(question, scope, options, history=history))

    def chat(self, options: QueryOptions | None = None, **settings: Any) -> "Chat":
        """A chat that answers from the documents. `settings` are those of `Chat`."""
        from sagewire.chat import Chat

        documents = SageDocuments(self, self._check_embedder, options or QueryOptions())
        return Chat(self.models.provider, documents=documents, **settings)

    async def search(self, query: str, scope: Scope, *, k: int = 5) -> Sequence[ScoredChunk]:
        """The `k` passages that best match the query, best first."""
        query = checked_question(query)
        if not 1 <= k <= MAX_SEARCH_RESULTS:
            raise InvalidInput(f"k must be from 1 to {MAX_SEARCH_RESULTS}, not {k}.")
        await self._check_embedder()
        candidates = max(k, QueryOptions().retrieve_k)
        return await self.engine.retriever.search(query, scope, k=k, candidates=candidates)

    async def documents(self, scope: Scope) -> Sequence[Document]:
        """The documents that the scope admits, by name."""
        return await self.store.documents(scope)

    async def page(self, scope: Scope, document_id: str, number: int) -> Page | None:
        """The text that a citation's offsets point into."""
        return await self.store.page(scope, document_id, number)

    async def delete_document(self, scope: Scope, document_id: str) -> bool:
        """Return whether it was there. A file that is still in a synced folder will come back."""
        wanted = document_id in scope.filters.get("document_ids", [document_id])
        return wanted and await self.purge(scope.with_filters(document_ids=[document_id])) > 0

    async def purge(self, scope: Scope) -> int:
        """Delete every document that the scope admits, and return how many there were."""
        references = await self.store.references(scope)
        await self.store.unlink(scope, [reference.key for reference in references])
        return len({reference.document_id for reference in references})

    async def _check_embedder(self) -> None:
        if not self._embedder_checked:
            await self.store.use_embedder(*await self.models.embedder_identity())
            self._embedder_checked = True
