"""A store in a `.sagewire` folder belongs to the project around it, and moves with it."""

import os
from pathlib import Path
from sqlite3 import Connection

from sagewire.stores.sqlite.rows import to_blob

FOLDER = ".sagewire"


def follow_move(db: Connection, store: Path) -> None:
    """If the project is somewhere new, so are its files, whose old paths would go stale."""
    here = to_blob(f"{store.resolve().parent.parent}{os.sep}")
    query = "SELECT coalesce(max(folder), x'') FROM home"
    if store.parent.name != FOLDER or db.execute(query).fetchone() == (here,):
        return
    with db:
        db.execute("BEGIN IMMEDIATE")
        (before,) = db.execute(query).fetchone()
        names = {"here": here, "before": before, "slash": to_blob(os.sep)}
        inside = "substr(CAST(path || :slash AS BLOB), 1, length(:before)) = :before"
        folder = "substr(:here, 1, length(:here) - 1)"
        moved = f"CAST({folder} || substr(path, length(:before)) AS BLOB)"
        if before:
            db.execute(
                f"UPDATE OR REPLACE refs SET key = {moved}, path = {moved} WHERE {inside}", names
            )
            db.execute(f"UPDATE OR REPLACE notes SET path = {moved} WHERE {inside}", names)
        db.execute("DELETE FROM home")
        db.execute("INSERT INTO home VALUES (:here)", names)
