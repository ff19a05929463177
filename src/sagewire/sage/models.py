"""Turns model settings into models. Only a setting, never a key in the environment, picks one."""

import asyncio
from typing import Any

from sagewire.core import ports
from sagewire.core.errors import InvalidInput
from sagewire.inference import LocalEmbedder, LocalModel, LocalReader, LocalReranker, Precision
from sagewire.rag.chunking import OutlineChunker
from sagewire.rag.extractive import ExtractiveAnswerer
from sagewire.rag.llm import LLMAnswerer
from sagewire.stream import Provider, ProviderLLM

LOCAL = "local"


class Models:
    """Each setting is an object of your own, a name, or None for the default local model."""

    def __init__(
        self,
        *,
        model: str | Provider | ports.LLMClient = LOCAL,
        base_url: str | None = None,
        embedder: str | ports.Embedder | None = None,
        reranker: str | ports.Reranker | None = None,
        reader: str | ports.Reader | None = None,
        embedder_url: str | None = None,
        reranker_url: str | None = None,
        precision: Precision = "int8",
    ) -> None:
        if precision not in ("int8", "fp32"):
            raise InvalidInput(f"The precision must be 'int8' or 'fp32', not {precision!r}.")
        self._made: list[object] = []
        self.embedder: ports.Embedder = self._make(embedder, LocalEmbedder, precision, embedder_url)
        self.reranker: ports.Reranker = self._make(reranker, LocalReranker, precision, reranker_url)
        self.provider: Provider | None = None
        self.llm: ports.LLMClient | None = None
        self.answerer: ports.Answerer
        if model == LOCAL:
            if base_url:
                raise InvalidInput("A base URL needs a hosted model, such as openai:NAME.")
            own = self.reranker if isinstance(self.reranker, ports.Judge) else None
            judge = self._make(own, LocalReranker, precision)
            self.answerer = ExtractiveAnswerer(self._make(reader, LocalReader, precision), judge)
            return
        if isinstance(model, str):
            from sagewire.providers import provider_for

            model = provider_for(model, base_url=base_url)
            self._made.append(model)
        if isinstance(model, Provider):
            self.provider, model = model, ProviderLLM(model)
        self.llm, self.answerer = model, LLMAnswerer(model)

    def chunker(self) -> ports.Chunker:
        if isinstance(self.embedder, LocalEmbedder):
            return OutlineChunker(self.embedder.count_tokens, self.embedder.token_limit)
        # Another embedder's tokenizer is unknown. Three bytes a token errs on the safe side.
        return OutlineChunker(lambda text: len(text.encode()) // 3 + 1)

    async def embedder_identity(self) -> tuple[str, str]:
        """A name to show, and a fingerprint that is the same wherever the model was loaded from."""
        if isinstance(self.embedder, LocalEmbedder):
            return self.embedder.name, (await self.embedder.load()).fingerprint
        name = str(getattr(self.embedder, "name", type(self.embedder).__qualname__))
        return name, name

    async def load(self) -> None:
        await asyncio.gather(*(one.load() for one in self._made if isinstance(one, LocalModel)))

    async def aclose(self) -> None:
        """Close the connections of the models that were made here from names."""
        for one in self._made:
            if close := getattr(one, "aclose", None):
                await close()

    def _make(
        self, setting: object, local: type[LocalModel], precision: Precision, url: str | None = None
    ) -> Any:
        if setting is not None and not isinstance(setting, str):
            return setting
        if setting and _is_hosted(setting) and local is not LocalReader:
            from sagewire.providers import embedder_for, reranker_for

            hosted = embedder_for if local is LocalEmbedder else reranker_for
            self._made.append(hosted(setting, base_url=url))
        elif url:
            raise InvalidInput(f"A URL for the {local.task} needs a hosted one, as SERVICE:NAME.")
        else:
            self._made.append(local(setting, precision=precision))
        return self._made[-1]


def _is_hosted(name: str) -> bool:
    """`voyage:NAME` is; a hub name has no colon, and a Windows path has one letter before it."""
    service, colon, _ = name.partition(":")
    return bool(colon) and service.isalpha() and len(service) > 1
