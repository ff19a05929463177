"""How documents, chunks and pages are written into rows, and read back."""

import json
import struct
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sagewire.core.documents import Chunk, DocumentRecord, Page, Reference, TextBox, name_as_title
from sagewire.stores.index import Entry
from sagewire.stores.vectors import unit_vectors

_PLACE = ("page", "start", "title", "headings", "location")
_CHUNK_FIELDS = ("id", "ordinal", "text", "columns", "cut", *_PLACE)
_BOX = struct.Struct("<2I4e")


@dataclass(frozen=True)
class PackedDocument:
    """A record made ready to insert. This is the slow part, and needs no lock on the store."""

    record: DocumentRecord
    pages: list[tuple[int, str, str, bytes]]
    chunks: list[str]
    vectors: NDArray[np.float32]
    entry: Entry

    @classmethod
    def of(cls, record: DocumentRecord, reference: Reference) -> Self:
        chunks = [one.chunk for one in record.chunks]
        vectors = unit_vectors([one.vector for one in record.chunks])
        pages = [
            (page.number, page.text, page.location, b"".join(_BOX.pack(*box) for box in page.boxes))
            for page in record.pages
        ]
        entry = Entry.of([_without_name(chunk) for chunk in chunks], vectors)
        return cls(record, pages, [_pack_chunk(one, reference) for one in chunks], vectors, entry)


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=dict)


def to_blob(path: str) -> bytes:
    return path.encode(errors="surrogatepass")


def from_blob(path: bytes) -> str:
    return path.decode(errors="surrogatepass")


def unpack_page(number: int, text: str, location: str, boxes: bytes) -> Page:
    unpacked = [TextBox(*box) for box in _BOX.iter_unpack(boxes)]
    return Page(number, text, location=location, boxes=unpacked)


def unpack_chunk(packed: str, reference: Reference) -> Chunk:
    fields = json.loads(packed)
    fields["headings"] = tuple(fields["headings"])
    fields["metadata"] |= reference.metadata
    if fields.pop("named", False):
        fields["embed_text"] = name_as_title(reference.name) + fields["embed_text"]
    chunk = Chunk(document_id=reference.document_id, source=reference.name, **fields)
    return chunk if "embed_text" in fields else replace(chunk, embed_text=chunk.passage)


def _pack_chunk(chunk: Chunk, reference: Reference) -> str:
    """Leave out what comes from the reference, since each reader may see a different one."""
    fields = {name: getattr(chunk, name) for name in _CHUNK_FIELDS}
    fields["metadata"] = {k: v for k, v in chunk.metadata.items() if k not in reference.metadata}
    if chunk.embed_text != chunk.passage:
        own = _without_name(chunk)
        fields |= {"embed_text": own, "named": own != chunk.embed_text}
    return to_json(fields)


def _without_name(chunk: Chunk) -> str:
    """The embedded text, less the file's name where that stood in for a title."""
    is_named = not chunk.title and chunk.embed_text.startswith(f"{chunk.place}\n")
    return chunk.embed_text.removeprefix(name_as_title(chunk.source) if is_named else "")
