"""Every read of the store. Each runs inside one transaction, and so sees one moment."""

import json
from collections.abc import Iterator
from sqlite3 import Connection
from typing import cast

import numpy as np

from sagewire.core.documents import Document, EmbeddedChunk, Page, Reference, ScoredChunk, Vector
from sagewire.core.scope import Scope
from sagewire.core.syncing import PathNote
from sagewire.stores.index import Hit
from sagewire.stores.sqlite.catalog import Catalog, Listing, Sight
from sagewire.stores.sqlite.embedders import EmbedderGuard
from sagewire.stores.sqlite.rows import from_blob, unpack_chunk, unpack_page
from sagewire.stores.vectors import unit_vectors

_CHUNK = "FROM chunks WHERE document = ? AND position = ?"


class Reads:
    """Belongs to the reading thread."""

    def __init__(self) -> None:
        self._catalogs: dict[str, Catalog] = {}

    def references(self, db: Connection, scope: Scope) -> list[Reference]:
        listings = self._catalog(db, scope).listings
        return [one.reference for one in listings if scope.admits(one.reference)]

    def documents(self, db: Connection, scope: Scope, document_id: str | None) -> list[Document]:
        return [listing.document for listing in self._saved(db, scope, document_id)]

    def page(self, db: Connection, scope: Scope, document_id: str, number: int) -> Page | None:
        query = "SELECT number, text, location, boxes FROM pages WHERE document = ? AND number = ?"
        for listing in self._saved(db, scope, document_id):
            # As text, a number too large for SQLite simply matches nothing.
            for row in db.execute(query, (listing.key, str(number))):
                return unpack_page(*row)
        return None

    def vectors(self, db: Connection, scope: Scope, document_id: str) -> dict[str, Vector]:
        return {
            one.chunk.embed_text: one.vector
            for listing in self._saved(db, scope, document_id)
            for one in embedded_chunks(db, listing.key, listing.reference)
        }

    def notes(self, db: Connection, scope: Scope) -> dict[str, PathNote]:
        rows = db.execute("SELECT path, fields FROM notes WHERE namespace = ?", (scope.namespace,))
        return {from_blob(path): PathNote(**json.loads(fields)) for path, fields in rows}

    def nearest(
        self, db: Connection, scope: Scope, vector: Vector, k: int, guard: EmbedderGuard
    ) -> list[ScoredChunk]:
        guard.check(db, len(vector))
        catalog, query = self._catalog(db, scope), unit_vectors([vector])[0]
        sight = catalog.sight(scope)

        def rescored(hit: Hit) -> Hit:
            (stored,) = db.execute(f"SELECT vector {_CHUNK}", hit[:2]).fetchone()
            return hit._replace(score=float(np.frombuffer(stored, "<f4") @ query))

        # The index only estimates, so take more than k and let the true vectors decide.
        hits = map(rescored, catalog.index.nearest(query, catalog.mask(db, sight), k + k // 4 + 8))
        return _chunks(db, sight, sorted(hits, key=lambda hit: -hit.score)[:k])

    def matching(self, db: Connection, scope: Scope, query: str, k: int) -> list[ScoredChunk]:
        catalog = self._catalog(db, scope)
        sight = catalog.sight(scope)
        return _chunks(
            db, sight, catalog.index.matching(query, catalog.mask(db, sight), sight.named, k)
        )

    def _saved(self, db: Connection, scope: Scope, document_id: str | None) -> list[Listing]:
        return [
            listing
            for listing in self._catalog(db, scope).sight(scope).listings.values()
            if listing.content_hash and document_id in (None, listing.reference.document_id)
        ]

    def _catalog(self, db: Connection, scope: Scope) -> Catalog:
        catalog = self._catalogs.pop(scope.namespace, None) or Catalog(scope.namespace)
        catalog.catch_up(db)
        if catalog.listings:
            self._catalogs[scope.namespace] = catalog
        return catalog


def embedded_chunks(db: Connection, key: int, reference: Reference) -> Iterator[EmbeddedChunk]:
    query = "SELECT fields, vector FROM chunks WHERE document = ? ORDER BY position"
    for fields, vector in db.execute(query, (key,)):
        yield EmbeddedChunk(
            unpack_chunk(fields, reference), cast(Vector, np.frombuffer(vector, "<f4"))
        )


def _chunks(db: Connection, sight: Sight, hits: list[Hit]) -> list[ScoredChunk]:
    def chunk(hit: Hit) -> ScoredChunk:
        (fields,) = db.execute(f"SELECT fields {_CHUNK}", hit[:2]).fetchone()
        return ScoredChunk(unpack_chunk(fields, sight.listings[hit.document].reference), hit.score)

    return [chunk(hit) for hit in hits]
