"""The embedded store: one SQLite file holds everything."""

from sagewire.stores.sqlite.store import SqliteStore

__all__ = ["SqliteStore"]
