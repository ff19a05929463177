"""Transactions off the event loop: one thread and connection to read, and one to write."""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from sagewire.core.errors import StoreError
from sagewire.stores.sqlite import home, schema

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_BUSY_SECONDS = 60


class Lane:
    """Runs one piece of work at a time, each in a transaction of its own."""

    def __init__(self, path: Path, *, writes: bool) -> None:
        self._path = path
        self._begin = "BEGIN IMMEDIATE" if writes else "BEGIN"
        self._thread = ThreadPoolExecutor(1, "sagewire-store")
        self._connection: sqlite3.Connection | None = None
        self._closed = False

    async def run(
        self,
        work: Callable[Concatenate[sqlite3.Connection, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        def transact() -> Result:
            self._connection = self._connection or _connect(self._path)
            with self._connection as connection:
                connection.execute(self._begin)
                return work(connection, *args, **kwargs)

        if self._closed:
            raise StoreError(f"The store {self._path} is closed.")
        try:
            return await asyncio.wrap_future(self._thread.submit(transact))
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
                raise schema.not_a_store(self._path) from error
            raise StoreError(
                f"Could not use the store {self._path}: {error}. "
                "It and its folder must be writable; --db chooses another."
            ) from error

    async def close(self) -> None:
        def disconnect() -> None:
            if self._connection:
                self._connection.close()

        if not self._closed:
            self._closed = True
            await asyncio.wrap_future(self._thread.submit(disconnect))
            self._thread.shutdown(wait=False)


def _connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.parent.name == home.FOLDER and not path.exists():
        (path.parent / ".gitignore").write_text("*\n")
    connection = sqlite3.connect(path.absolute(), timeout=_BUSY_SECONDS, isolation_level=None)
    try:
        if schema.is_blank(connection, path):
            _set_up(connection, path)
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA secure_delete = ON")
        home.follow_move(connection, path)
    except BaseException:
        connection.close()
        raise
    return connection


def _set_up(connection: sqlite3.Connection, path: Path) -> None:
    # When two processes switch to WAL at once, SQLite fails one of them without waiting.
    for _ in range(50):
        with suppress(sqlite3.OperationalError):
            connection.execute("PRAGMA journal_mode = WAL")
            break
        time.sleep(0.02)
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        if schema.is_blank(connection, path):
            schema.create(connection)
