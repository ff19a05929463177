"""Every change to the store. Each function runs inside one transaction."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from sqlite3 import Connection

from sagewire.core.documents import Reference
from sagewire.core.scope import Scope
from sagewire.core.syncing import PathNote
from sagewire.stores.sqlite.embedders import EmbedderGuard
from sagewire.stores.sqlite.rows import PackedDocument, from_blob, to_blob, to_json


def put(
    db: Connection, scope: Scope, packed: PackedDocument, reference: Reference, guard: EmbedderGuard
) -> None:
    insert(db, scope, packed, guard)
    link(db, scope, reference)


def insert(db: Connection, scope: Scope, packed: PackedDocument, guard: EmbedderGuard) -> None:
    """Write a document under a new key, in place of any with its id. Its references stay."""
    document = packed.record.document
    guard.claim(db, packed.vectors.shape[1])
    identity = (scope.namespace, document.id)
    db.execute("DELETE FROM documents WHERE namespace = ? AND id = ?", identity)
    counts = (len(packed.pages), len(packed.chunks))
    notes = (to_json(document.metadata), to_json(packed.record.warnings))
    key = db.execute(
        "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        (*identity, document.content_hash, *counts, *notes),
    ).lastrowid
    db.execute("INSERT INTO originals VALUES (?, ?)", (key, packed.record.content))
    db.executemany("INSERT INTO pages VALUES (?, ?, ?, ?, ?)", ((key, *p) for p in packed.pages))
    db.executemany(
        "INSERT INTO chunks VALUES (?, ?, ?, ?)",
        ((key, at, packed.vectors[at].tobytes(), one) for at, one in enumerate(packed.chunks)),
    )
    db.execute("INSERT INTO entries VALUES (?, ?, ?, ?, ?)", (key, *packed.entry))
    _announce(db, scope)


def link(db: Connection, scope: Scope, reference: Reference) -> list[str] | None:
    stored = db.execute(
        "SELECT warnings FROM documents WHERE namespace = ? AND id = ?",
        (scope.namespace, reference.document_id),
    ).fetchone()
    if stored is None:
        return None
    keys = (reference.key, *_same_upload(db, scope, reference))
    replaced = [one for key in keys for one in _remove_reference(db, scope, key)]
    db.execute(
        "INSERT INTO refs VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (
            scope.namespace,
            to_blob(reference.key),
            reference.document_id,
            reference.name,
            to_json(reference.metadata),
            to_json(reference.groups),
            reference.path and to_blob(reference.path),
            reference.stamp,
        ),
    )
    _drop_orphans(db, scope, replaced)
    return list(json.loads(stored[0]))


def unlink(db: Connection, scope: Scope, keys: Sequence[str]) -> None:
    _drop_orphans(db, scope, [one for key in keys for one in _remove_reference(db, scope, key)])


def annotate(db: Connection, scope: Scope, notes: Mapping[str, PathNote]) -> None:
    for path, note in notes.items():
        which = (scope.namespace, to_blob(path))
        db.execute("DELETE FROM notes WHERE namespace = ? AND path = ?", which)
        if note != PathNote():
            db.execute("INSERT INTO notes VALUES (?, ?, ?)", (*which, json.dumps(asdict(note))))


def _same_upload(db: Connection, scope: Scope, reference: Reference) -> list[str]:
    """The keys of earlier uploads of this content and name, if their new sender may see them."""
    earlier = db.execute(
        "SELECT key, groups FROM refs"
        " WHERE namespace = ? AND document_id = ? AND name = ? AND path IS NULL",
        (scope.namespace, reference.document_id, reference.name),
    )
    sender = Scope(scope.namespace, groups=scope.groups)
    return [
        from_blob(key)
        for key, groups in earlier.fetchall()
        if not reference.path and sender.admits(replace(reference, groups=json.loads(groups)))
    ]


def _remove_reference(db: Connection, scope: Scope, key: str) -> list[str]:
    """Returns the id of the document that it pointed to, if it was there."""
    which, values = "FROM refs WHERE namespace = ? AND key = ?", (scope.namespace, to_blob(key))
    found = db.execute(f"SELECT document_id {which}", values).fetchall()
    db.execute(f"DELETE {which}", values)
    return [document_id for (document_id,) in found]


def _drop_orphans(db: Connection, scope: Scope, document_ids: Sequence[str]) -> None:
    db.executemany(
        "DELETE FROM documents WHERE namespace = :namespace AND id = :id AND NOT EXISTS"
        " (SELECT 1 FROM refs WHERE namespace = :namespace AND document_id = :id)",
        ({"namespace": scope.namespace, "id": document_id} for document_id in document_ids),
    )
    _announce(db, scope)


def _announce(db: Connection, scope: Scope) -> None:
    """Give the namespace a new version, or forget it if it is empty."""
    db.execute("DELETE FROM namespaces WHERE name = ?", (scope.namespace,))
    db.execute(
        "INSERT INTO namespaces (name) SELECT namespace FROM refs WHERE namespace = ? LIMIT 1",
        (scope.namespace,),
    )
