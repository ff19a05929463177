"""Every change to the store. Each function runs inside one transaction."""

import json
from collections.abc import Sequence
from dataclasses import replace
from sqlite3 import Connection

import numpy as np

from sagewire.core.documents import Document, DocumentRecord, EmbeddedChunk, Page, Reference
from sagewire.stores.index import Entry
from sagewire.stores.sqlite.embedders import EmbedderGuard
from sagewire.stores.sqlite.rows import pack_chunk, to_blob, to_json, unpack_chunk
from sagewire.stores.vectors import unit_vectors


def put(
    db: Connection,
    namespace: str,
    record: DocumentRecord,
    reference: Reference,
    guard: EmbedderGuard,
) -> None:
    _write_document(db, namespace, record, reference, guard)
    link(db, namespace, reference)


def link(db: Connection, namespace: str, reference: Reference) -> list[str] | None:
    stored = db.execute(
        "SELECT warnings FROM documents WHERE namespace = ? AND id = ?",
        (namespace, reference.document_id),
    ).fetchone()
    if stored is None:
        return None
    replaced = _remove_reference(db, namespace, reference.key)
    db.execute(
        "INSERT INTO refs VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (
            namespace,
            to_blob(reference.key),
            reference.document_id,
            reference.name,
            to_json(reference.metadata),
            to_json(reference.groups),
            reference.path and to_blob(reference.path),
            reference.stamp,
        ),
    )
    _settle(db, namespace, replaced)
    return list(json.loads(stored[0]))


def unlink(db: Connection, namespace: str, keys: Sequence[str]) -> None:
    _settle(db, namespace, [one for key in keys for one in _remove_reference(db, namespace, key)])


def amend(
    db: Connection,
    namespace: str,
    document: Document,
    chunks: Sequence[EmbeddedChunk],
    guard: EmbedderGuard,
) -> None:
    """Write the document again, with these chunks added to those that it has."""
    reference = Reference(document.id, document.source, document.metadata)
    key, content_hash, warnings, content = db.execute(
        "SELECT key, content_hash, warnings, content FROM documents"
        " JOIN originals ON document = key WHERE namespace = ? AND id = ?",
        (namespace, document.id),
    ).fetchone() or (None, "", "[]", b"")
    merged: dict[str, EmbeddedChunk] = {}
    stored = "SELECT fields, vector FROM chunks WHERE document = ? ORDER BY position"
    for fields, vector in db.execute(stored, (key,)):
        chunk = unpack_chunk(fields, reference)
        merged[chunk.id] = EmbeddedChunk(chunk, tuple(np.frombuffer(vector, "<f4")))
    for given in chunks:
        earlier = merged.get(given.chunk.id, given)
        merged[given.chunk.id] = (
            given if len(given.vector) else replace(given, vector=earlier.vector)
        )
    pages = db.execute("SELECT number, text FROM pages WHERE document = ?", (key,))
    record = DocumentRecord(
        replace(document, content_hash=document.content_hash or content_hash, metadata={}),
        content,
        [Page(*page) for page in pages],
        list(merged.values()),
        json.loads(warnings),
    )
    _write_document(db, namespace, record, reference, guard)
    if not content_hash:
        # Until a document is saved, its chunks stand in for it with a reference of their own.
        db.execute(
            "DELETE FROM refs WHERE namespace = ? AND document_id = ?", (namespace, document.id)
        )
    if document.content_hash or not content_hash:
        link(db, namespace, reference)
    _settle(db, namespace, [])


def _write_document(
    db: Connection,
    namespace: str,
    record: DocumentRecord,
    reference: Reference,
    guard: EmbedderGuard,
) -> None:
    document, chunks = record.document, [one.chunk for one in record.chunks]
    vectors = unit_vectors([one.vector for one in record.chunks])
    guard.claim(db, vectors.shape[1])
    db.execute("DELETE FROM documents WHERE namespace = ? AND id = ?", (namespace, document.id))
    counts = (len(record.pages), len(chunks))
    notes = (to_json(document.metadata), to_json(record.warnings))
    key = db.execute(
        "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        (namespace, document.id, document.content_hash, *counts, *notes),
    ).lastrowid
    db.execute("INSERT INTO originals VALUES (?, ?)", (key, record.content))
    db.executemany(
        "INSERT INTO pages VALUES (?, ?, ?)",
        ((key, page.number, page.text) for page in record.pages),
    )
    db.executemany(
        "INSERT INTO chunks VALUES (?, ?, ?, ?)",
        (
            (key, position, vectors[position].tobytes(), pack_chunk(chunk, reference))
            for position, chunk in enumerate(chunks)
        ),
    )
    entry = Entry.of([chunk.embed_text for chunk in chunks], vectors)
    db.execute("INSERT INTO entries VALUES (?, ?, ?, ?, ?)", (key, *entry))


def _remove_reference(db: Connection, namespace: str, key: str) -> list[str]:
    """Returns the id of the document that it pointed to, if it was there."""
    which = "FROM refs WHERE namespace = ? AND key = ?"
    found = db.execute(f"SELECT document_id {which}", (namespace, to_blob(key))).fetchall()
    db.execute(f"DELETE {which}", (namespace, to_blob(key)))
    return [document_id for (document_id,) in found]


def _settle(db: Connection, namespace: str, document_ids: Sequence[str]) -> None:
    """Drop those of the documents that have no reference left, and announce the change."""
    db.executemany(
        "DELETE FROM documents WHERE namespace = :namespace AND id = :id AND NOT EXISTS"
        " (SELECT 1 FROM refs WHERE namespace = :namespace AND document_id = :id)",
        ({"namespace": namespace, "id": document_id} for document_id in document_ids),
    )
    db.execute("DELETE FROM namespaces WHERE name = ?", (namespace,))
    db.execute(
        "INSERT INTO namespaces (name) SELECT namespace FROM refs WHERE namespace = ? LIMIT 1",
        (namespace,),
    )
