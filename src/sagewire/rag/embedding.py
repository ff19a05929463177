"""Gives chunks their vectors, doing as little model work as it can."""

import hashlib
from array import array
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import cast

from sagewire.core.documents import Chunk, Document, EmbeddedChunk, Vector
from sagewire.core.errors import InvalidInput
from sagewire.core.ports import Cache, Contextualizer, Embedder
from sagewire.core.text import clean_text

_TEXTS_AT_ONCE = 2048


async def embed_chunks(
    embedder: Embedder, chunks: Sequence[Chunk], known: Mapping[str, Vector]
) -> list[EmbeddedChunk]:
    """`known` has the vectors of texts that need not be embedded again."""
    vectors = dict(known)
    texts = list(dict.fromkeys(one.embed_text for one in chunks if one.embed_text not in known))
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        batch = texts[start : start + _TEXTS_AT_ONCE]
        given = await embedder.embed(batch)
        if len(given) != len(batch):
            raise InvalidInput(f"The embedder gave {len(given)} vectors for {len(batch)} texts.")
        # Packed, a long document's vectors take an eighth of the memory that tuples would.
        vectors.update(zip(batch, (cast(Vector, array("f", one)) for one in given), strict=True))
    return [EmbeddedChunk(chunk, vectors[chunk.embed_text]) for chunk in chunks]


@dataclass(frozen=True)
class CachedContext:
    contextualizer: Contextualizer
    cache: Cache | None
    namespace: str

    async def add_to(self, chunk: Chunk, document: Document, full_text: str) -> Chunk:
        inputs = f"{self.namespace}\n{document.content_hash}\n{chunk.page}\n{chunk.embed_text}"
        key, text = f"context:{hashlib.sha256(inputs.encode()).hexdigest()}", None
        with suppress(Exception):
            text = await self.cache.get(key) if self.cache is not None else None
        if text is None:
            text = await self.contextualizer.contextualize(document, chunk, full_text=full_text)
            with suppress(Exception):
                if self.cache is not None:
                    await self.cache.set(key, text)
        return replace(chunk, embed_text=clean_text(text))
