"""The JSON shapes that the command line and the server share."""

from typing import Any

from sagewire.core.documents import Document, Page, ScoredChunk


def document_json(document: Document) -> dict[str, Any]:
    return {
        "id": document.id,
        "source": document.source,
        "pages": document.pages,
        "chunks": document.chunks,
        "metadata": dict(document.metadata),
    }


def page_json(page: Page) -> dict[str, Any]:
    return {"number": page.number, "text": page.text, "location": page.location}


def result_json(result: ScoredChunk) -> dict[str, Any]:
    chunk = result.chunk
    return {
        "document_id": chunk.document_id,
        "source": chunk.source,
        "page": chunk.page,
        "text": chunk.text,
        "score": result.score,
        "start": chunk.start,
        "end": chunk.end,
        "location": chunk.location,
    }
