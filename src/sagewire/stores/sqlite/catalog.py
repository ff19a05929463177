"""What one namespace holds, kept in memory and caught up with the file before each read."""

import json
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from sqlite3 import Connection

from sagewire.core.documents import Document, Reference, name_as_title
from sagewire.core.scope import Scope
from sagewire.core.terms import terms
from sagewire.stores.index import Entry, Index, Mask
from sagewire.stores.sqlite.rows import from_blob

_SCOPES_REMEMBERED = 64


@dataclass(frozen=True, slots=True)
class Listing:
    """A document as one reference shows it."""

    key: int
    content_hash: str
    pages: int
    chunks: int
    reference: Reference
    name_terms: frozenset[str]

    @property
    def document(self) -> Document:
        shown = self.reference
        return Document(
            shown.document_id,
            shown.name,
            self.content_hash,
            shown.metadata,
            self.pages,
            self.chunks,
        )


@dataclass
class Sight:
    """What one scope sees: by key, each document through the first reference that it admits."""

    listings: dict[int, Listing]
    mask: Mask | None = None

    @cached_property
    def named(self) -> dict[str, list[int]]:
        """The documents whose name has each term. Names differ by reader, so no index has them."""
        named = defaultdict(list)
        for key, listing in self.listings.items():
            for term in listing.name_terms:
                named[term].append(key)
        return dict(named)


class Catalog:
    def __init__(self, namespace: str) -> None:
        self.listings: list[Listing] = []
        self.index = Index()
        self._namespace = namespace
        self._version: int | None = None
        self._indexed_version: int | None = None
        self._by_row: dict[tuple[object, ...], Listing] = {}
        self._sights: dict[str, Sight] = {}

    def catch_up(self, db: Connection) -> None:
        query = "SELECT max(version) FROM namespaces WHERE name = ?"
        (version,) = db.execute(query, (self._namespace,)).fetchone()
        if version == self._version:
            return
        rows = db.execute(
            "SELECT d.key, content_hash, pages, chunks, id, name, d.metadata, r.metadata, groups,"
            " path, stamp, warnings FROM refs r JOIN documents d ON d.namespace = r.namespace"
            " AND id = document_id WHERE r.namespace = ? ORDER BY name, r.key",
            (self._namespace,),
        )
        self._by_row = {row: self._by_row.get(row) or _listing(*row) for row in rows}
        self.listings = list(self._by_row.values())
        self._sights.clear()
        self._version = version

    def sight(self, scope: Scope) -> Sight:
        name = repr(scope)
        if name not in self._sights:
            if len(self._sights) >= _SCOPES_REMEMBERED:
                del self._sights[next(iter(self._sights))]
            admitted: dict[int, Listing] = {}
            for listing in self.listings:
                if scope.admits(listing.reference):
                    admitted.setdefault(listing.key, listing)
            self._sights[name] = Sight(admitted)
        return self._sights[name]

    def mask(self, db: Connection, sight: Sight) -> Mask:
        """The rows of the index that a sight covers. Only a search pays for loading the index."""

        def load(key: int) -> Entry:
            query = "SELECT codes, scales, terms, lengths FROM entries WHERE document = ?"
            return Entry(*db.execute(query, (key,)).fetchone())

        if self._indexed_version != self._version:
            self.index.catch_up({one.key: one.chunks for one in self.listings}, load)
            self._indexed_version = self._version
        if sight.mask is None:
            sight.mask = self.index.mask(sight.listings)
        return sight.mask


def _listing(
    key: int,
    content_hash: str,
    pages: int,
    chunks: int,
    document_id: str,
    name: str,
    own_metadata: str,
    metadata: str,
    groups: str,
    path: bytes | None,
    stamp: str,
    warnings: str,
) -> Listing:
    reference = Reference(
        document_id,
        name,
        json.loads(own_metadata) | json.loads(metadata),
        tuple(json.loads(groups)),
        from_blob(path) if path else None,
        stamp,
        tuple(json.loads(warnings)),
    )
    return Listing(
        key, content_hash, pages, chunks, reference, frozenset(terms(name_as_title(name)))
    )
