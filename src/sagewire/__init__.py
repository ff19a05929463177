"""Cited, streamed answers from your documents."""

from sagewire import ports
from sagewire.core.answers import (
    NOT_FOUND_MESSAGE,
    Answer,
    AnswerComplete,
    AnswerEvent,
    AnswerToken,
    Citation,
    Excerpt,
    Outcome,
    QueryOptions,
    Support,
    Turn,
    Usage,
)
from sagewire.core.documents import (
    Chunk,
    Document,
    EmbeddedChunk,
    IngestionConfig,
    IngestionResult,
    Page,
    PageImage,
    PageLayout,
    PageRoute,
    ParsedDocument,
    RawSource,
    ScoredChunk,
    Vector,
)
from sagewire.core.errors import (
    EmbedderMismatch,
    InvalidInput,
    ModelError,
    ModelUnavailable,
    SagewireError,
    StoreError,
    TooLarge,
    UnreadableDocument,
    UnsupportedFormat,
)
from sagewire.core.scope import Scope
from sagewire.core.syncing import SyncReport
from sagewire.rag.engine import QueryEngine
from sagewire.rag.ingestion import IngestionPipeline
from sagewire.sage import RagSage

__all__ = [  # noqa: RUF022
    # Entry points
    "RagSage",
    "IngestionPipeline",
    "QueryEngine",
    "Scope",
    "ports",
    # Ingesting
    "Chunk",
    "Document",
    "EmbeddedChunk",
    "IngestionConfig",
    "IngestionResult",
    "Page",
    "PageImage",
    "PageLayout",
    "PageRoute",
    "ParsedDocument",
    "RawSource",
    "SyncReport",
    "Vector",
    # Asking
    "NOT_FOUND_MESSAGE",
    "Answer",
    "AnswerComplete",
    "AnswerEvent",
    "AnswerToken",
    "Citation",
    "Excerpt",
    "Outcome",
    "QueryOptions",
    "ScoredChunk",
    "Support",
    "Turn",
    "Usage",
    # Errors
    "EmbedderMismatch",
    "InvalidInput",
    "ModelError",
    "ModelUnavailable",
    "SagewireError",
    "StoreError",
    "TooLarge",
    "UnreadableDocument",
    "UnsupportedFormat",
]
