"""How chunks and references are written into rows, and read back."""

import json
from dataclasses import replace

from sagewire.core.documents import Chunk, Reference

_CHUNK_FIELDS = (
    "id",
    "text",
    "page",
    "ordinal",
    "start",
    "title",
    "headings",
    "columns",
    "cut",
    "location",
)


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=dict)


def to_blob(path: str) -> bytes:
    return path.encode(errors="surrogatepass")


def from_blob(path: bytes) -> str:
    return path.decode(errors="surrogatepass")


def pack_chunk(chunk: Chunk, reference: Reference) -> str:
    """Leave out what comes from the reference, since each reader may see a different one."""
    fields = {name: getattr(chunk, name) for name in _CHUNK_FIELDS}
    fields["metadata"] = {k: v for k, v in chunk.metadata.items() if k not in reference.metadata}
    if chunk.embed_text != chunk.passage:
        fields["embed_text"] = chunk.embed_text
    return to_json(fields)


def unpack_chunk(packed: str, reference: Reference) -> Chunk:
    fields = json.loads(packed)
    fields["headings"] = tuple(fields["headings"])
    fields["metadata"] |= reference.metadata
    chunk = Chunk(document_id=reference.document_id, source=reference.name, **fields)
    return chunk if "embed_text" in fields else replace(chunk, embed_text=chunk.passage)
