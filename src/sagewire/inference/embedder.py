"""Text to unit vectors, on this machine."""

from collections.abc import Sequence

from sagewire.core.documents import Vector
from sagewire.inference.local_model import INGESTION, QUESTIONS, LocalModel, spread


class LocalEmbedder(LocalModel):
    task = "embedder"
    default = "sentence-transformers/all-MiniLM-L6-v2"

    async def embed(self, texts: Sequence[str]) -> Sequence[Vector]:
        await self.load()
        return await spread(INGESTION, self._vector, texts)

    async def embed_query(self, text: str) -> Vector:
        await self.load()
        return (await spread(QUESTIONS, self._vector, [text]))[0]

    def count_tokens(self, text: str) -> int:
        return self._loaded().count(text)

    def token_limit(self) -> int:
        """The most tokens of text that the model sees."""
        encoder = self._loaded()
        return encoder.window - len(encoder.encode(""))

    def _vector(self, text: str) -> Vector:
        encoder = self._loaded()
        return tuple(encoder.run(encoder.encode(text)).tolist())
