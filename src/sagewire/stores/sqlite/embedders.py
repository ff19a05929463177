"""Keeps the vectors of two embedders from ever being mixed or compared."""

from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection

from sagewire.core.errors import EmbedderMismatch


@dataclass(frozen=True)
class EmbedderGuard:
    """The embedder in use. Of one that has no fingerprint, only the vectors' length is checked."""

    path: Path
    name: str = "an unnamed embedder"
    fingerprint: str = ""

    def check(self, db: Connection, dimensions: int = 0) -> bool:
        """Raise if the store has another embedder's vectors. Return whether it has any."""
        stored = db.execute(
            "SELECT * FROM embedder WHERE EXISTS (SELECT 1 FROM documents)"
        ).fetchone()
        if stored is None:
            return False
        name, fingerprint, length = stored
        if self.fingerprint not in ("", fingerprint) or dimensions not in (0, length):
            current = self.name if self.name != name else "a different version of it"
            raise EmbedderMismatch(
                f"{self.path} was indexed with {name}, but the embedder in use is {current}. "
                "Switch back, or ingest the documents into a new store."
            )
        return True

    def claim(self, db: Connection, dimensions: int) -> None:
        """Check before a write. A store with no documents takes on this embedder."""
        if not self.check(db, dimensions):
            db.execute("DELETE FROM embedder")
            if dimensions:
                row = (self.name, self.fingerprint, dimensions)
                db.execute("INSERT INTO embedder VALUES (?, ?, ?)", row)
