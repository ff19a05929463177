"""Writes that come through one view at a time, as when only the vector store is this one."""

import json
from collections.abc import Sequence
from dataclasses import replace
from sqlite3 import Connection

from sagewire.core.documents import Document, DocumentRecord, EmbeddedChunk, Reference
from sagewire.core.scope import Scope
from sagewire.stores.sqlite import writes
from sagewire.stores.sqlite.embedders import EmbedderGuard
from sagewire.stores.sqlite.reads import embedded_chunks
from sagewire.stores.sqlite.rows import PackedDocument, unpack_page


def amend(
    db: Connection,
    scope: Scope,
    document: Document,
    chunks: Sequence[EmbeddedChunk],
    guard: EmbedderGuard,
) -> None:
    """Write the document again, with these chunks added to those that it has."""
    identity = (scope.namespace, document.id)
    reference = Reference(document.id, document.source, document.metadata)
    key, saved_hash, warnings, content = db.execute(
        "SELECT key, content_hash, warnings, content FROM documents"
        " JOIN originals ON document = key WHERE namespace = ? AND id = ?",
        identity,
    ).fetchone() or (0, "", "[]", b"")
    merged = {one.chunk.id: one for one in embedded_chunks(db, key, reference)}
    for given in chunks:
        vector = given.vector if len(given.vector) else merged.get(given.chunk.id, given).vector
        merged[given.chunk.id] = replace(given, vector=vector)
    pages = db.execute("SELECT number, text, location, boxes FROM pages WHERE document = ?", (key,))
    record = DocumentRecord(
        replace(document, content_hash=document.content_hash or saved_hash, metadata={}),
        content,
        [unpack_page(*page) for page in pages],
        list(merged.values()),
        json.loads(warnings),
    )
    writes.insert(db, scope, PackedDocument.of(record, reference), guard)
    if not saved_hash:
        # Until a document is saved, its chunks stand in for it with a reference of their own.
        db.execute("DELETE FROM refs WHERE namespace = ? AND document_id = ?", identity)
    if document.content_hash or not saved_hash:
        writes.link(db, scope, reference)
