"""The file's format, and the checks that a file is in it."""

import sqlite3
from pathlib import Path

from sagewire.core.errors import StoreError

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"SAGE")

_TABLES = """
CREATE TABLE embedder (name TEXT NOT NULL, fingerprint TEXT NOT NULL, dimensions INTEGER NOT NULL);

-- Each write gives its namespace a version that was never used before, which is how other
-- processes know to catch up.
CREATE TABLE namespaces (version INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE);

-- A key is never used again and its rows never change, so indexes can hold on to them.
CREATE TABLE documents (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    namespace TEXT NOT NULL,
    id TEXT NOT NULL,
    content_hash TEXT NOT NULL,
    pages INTEGER NOT NULL,
    chunks INTEGER NOT NULL,
    metadata TEXT NOT NULL,
    warnings TEXT NOT NULL,
    UNIQUE (namespace, id)
);

-- Paths are blobs, since a file's name need not be valid text.
CREATE TABLE refs (
    namespace TEXT NOT NULL,
    key BLOB NOT NULL,
    document_id TEXT NOT NULL,
    name TEXT NOT NULL,
    metadata TEXT NOT NULL,
    groups TEXT NOT NULL,
    path BLOB,
    stamp TEXT NOT NULL,
    PRIMARY KEY (namespace, key)
);
CREATE INDEX refs_by_document ON refs (namespace, document_id);

CREATE TABLE notes (
    namespace TEXT NOT NULL,
    path BLOB NOT NULL,
    fields TEXT NOT NULL,
    PRIMARY KEY (namespace, path)
);

CREATE TABLE home (folder BLOB NOT NULL);

CREATE TABLE originals (
    document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    content BLOB NOT NULL
);

CREATE TABLE pages (
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    number INTEGER NOT NULL,
    text TEXT NOT NULL,
    location TEXT NOT NULL,
    boxes BLOB NOT NULL,
    PRIMARY KEY (document, number)
);

CREATE TABLE chunks (
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    position INTEGER NOT NULL,
    vector BLOB NOT NULL,
    fields TEXT NOT NULL,
    PRIMARY KEY (document, position)
);

-- Derived from chunks, and packed so that an index loads without reading them.
CREATE TABLE entries (
    document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    codes BLOB NOT NULL,
    scales BLOB NOT NULL,
    terms BLOB NOT NULL,
    lengths BLOB NOT NULL
)
"""


def is_blank(connection: sqlite3.Connection, path: Path) -> bool:
    """True for an empty file and False for a store. Anything else raises, and is left untouched."""
    application, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if (application, version, tables) == (0, 0, 0):
        return True
    if application != _APPLICATION_ID:
        raise not_a_store(path)
    if version > FORMAT:
        raise StoreError(
            f"{path} is in store format {version}, and this sagewire reads up to {FORMAT}. "
            "Upgrade sagewire to open it."
        )
    return False


def create(connection: sqlite3.Connection) -> None:
    # executescript() would commit the caller's transaction first.
    for statement in _TABLES.split(";"):
        connection.execute(statement)
    connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {FORMAT}")


def not_a_store(path: Path) -> StoreError:
    return StoreError(f"{path} is not a sagewire store. Give the path of a store or of a new file.")
