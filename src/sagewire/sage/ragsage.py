"""A store, models and both pipelines, wired together."""

import asyncio
import os
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack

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
from sagewire.core.syncing import PathNote, SyncReport
from sagewire.inference.local_model import CORES
from sagewire.parsing import FileParser, ParserPool
from sagewire.rag.engine import QueryEngine, buffered
from sagewire.rag.folders import Paths, absolute
from sagewire.rag.ingestion import IngestionPipeline
from sagewire.rag.llm import LLMContextualizer, LLMRewriter
from sagewire.rag.path_notes import PathNotes
from sagewire.rag.sync import FILES_AT_ONCE, FolderSync, Progress
from sagewire.sage.chatting import SageDocuments
from sagewire.sage.models import Models
from sagewire.sage.settings import Settings

if TYPE_CHECKING:
    from sagewire.chat import Chat
    from sagewire.stores.sqlite import SqliteStore

DEFAULT_STORE = Path(".sagewire", "store.db")


class RagSage:
    """Answers questions from stored documents. Make one with `RagSage.open`."""

    def __init__(self, store: "SqliteStore", settings: Settings) -> None:
        self.store = store
        self.models = models = Models(settings)
        for name in ("contextualize", "vision"):
            if settings.get(name) and not models.llm:
                raise InvalidInput(
                    f"The {name} option needs a language model, such as openai:NAME."
                )
        tracer, describer = settings.get("tracer"), settings.get("contextualize") and models.llm
        self.engine = QueryEngine(
            embedder=models.embedder,
            vector_store=store.vector_store,
            lexical_store=store.lexical_store,
            reranker=models.reranker,
            answerer=models.answerer,
            checker=models.checker,
            rewriter=LLMRewriter(models.llm) if models.llm else None,
            tracer=tracer,
        )
        parser = FileParser(
            passwords=settings.get("passwords", ()),
            scans=_scans(settings),
            parsers=settings.get("parsers", {}),
        )
        self._parser = ParserPool(parser, workers=min(CORES, FILES_AT_ONCE))
        self._has_untried_passwords = bool(settings.get("passwords"))
        self._pipeline = IngestionPipeline(
            parser=self._parser,
            chunker=models.chunker(),
            embedder=models.embedder,
            vector_store=store.vector_store,
            lexical_store=store.lexical_store,
            document_store=store.document_store,
            contextualizer=LLMContextualizer(describer) if describer else None,
            llm=models.llm,
            tracer=tracer,
        )
        self._embedder_checked = False

    @classmethod
    def open(cls, db: str | os.PathLike[str] = DEFAULT_STORE, **settings: Unpack[Settings]) -> Self:
        """Open the store at `db`, creating it if need be. Models load when first needed."""
        from sagewire.stores.sqlite import SqliteStore

        if "://" in str(db):
            raise InvalidInput("The store must be the path of a file; URLs are not supported.")
        if unknown := settings.keys() - Settings.__optional_keys__:
            raise TypeError(f"RagSage.open() has no setting {unknown.pop()!r}.")
        return cls(SqliteStore(db), settings)

    async def __aenter__(self) -> Self:
        await self.store.__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await asyncio.to_thread(self._parser.close)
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
        retry_failed: bool = False,
        progress: Progress | None = None,
    ) -> SyncReport:
        """Make the store agree with these files and folders. A bad file is reported, not raised.

        `metadata` and `groups` stay with the paths until they are given again. A file that failed
        is only tried again when it changes, or with `retry_failed`. `progress` is called with how
        many files have been read, and how many need to be.
        """
        roots, scope, report = frozenset(absolute(paths)), Scope(scope.namespace), SyncReport()
        await self._check_embedder()
        notes = await PathNotes.load(self.store, scope)
        await notes.label(roots, metadata, groups)
        await FolderSync(
            pipeline=self._pipeline,
            parser=self._parser,
            backend=self.store,
            scope=scope,
            roots=roots,
            notes=notes,
            config=config,
            retry_failed=retry_failed or self._has_untried_passwords,
            progress=progress,
            report=report,
        ).run()
        self._has_untried_passwords = False
        return report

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
        return await self.purge(scope.narrowed({"document_ids": [document_id]})) > 0

    async def purge(self, scope: Scope) -> int:
        """Delete every document that the scope admits, and return how many there were."""
        references = await self.store.references(scope)
        await self.store.unlink(scope, [reference.key for reference in references])
        if scope == Scope(scope.namespace):
            await self.store.annotate(
                scope, dict.fromkeys(await self.store.notes(scope), PathNote())
            )
        return len({reference.document_id for reference in references})

    async def _check_embedder(self) -> None:
        if not self._embedder_checked:
            await self.store.use_embedder(*await self.models.embedder_identity())
            self._embedder_checked = True


def _scans(settings: Settings) -> Literal["image", "ocr", "none"]:
    if settings.get("vision"):
        return "image"
    return "ocr" if settings.get("ocr", True) else "none"
