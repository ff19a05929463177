"""Turns model settings into models. Only a setting, never a key in the environment, picks one."""

import asyncio
from typing import Any, TypeVar

from sagewire.core import ports
from sagewire.core.errors import InvalidInput
from sagewire.inference import (
    LocalEmbedder,
    LocalEntailment,
    LocalModel,
    LocalReader,
    LocalReranker,
)
from sagewire.rag.chunking import OutlineChunker
from sagewire.rag.extractive import ExtractiveAnswerer
from sagewire.rag.llm import LLMAnswerer
from sagewire.rag.support import EntailmentChecker
from sagewire.sage.settings import LOCAL, Settings
from sagewire.stream import Provider, ProviderLLM

Local = TypeVar("Local", bound=LocalModel)
Own = TypeVar("Own")


class Models:
    def __init__(self, settings: Settings) -> None:
        self._precision = settings.get("precision", "int8")
        if self._precision not in ("int8", "fp32"):
            raise InvalidInput(f"The precision must be 'int8' or 'fp32', not {self._precision!r}.")
        self._made: list[object] = []
        self.embedder: ports.Embedder = self._retrieval_model(
            LocalEmbedder, settings.get("embedder"), settings.get("embedder_url")
        )
        self.reranker: ports.Reranker = self._retrieval_model(
            LocalReranker, settings.get("reranker"), settings.get("reranker_url")
        )
        model = self._language_model(settings.get("model", LOCAL), settings.get("base_url"))
        self.provider = model if isinstance(model, Provider) else None
        self.llm = ProviderLLM(model) if isinstance(model, Provider) else model
        self.answerer: ports.Answerer
        # The keyless answer is its own quote, and needs no check.
        self.checker: ports.SupportChecker | None = None
        if self.llm:
            self.answerer = LLMAnswerer(self.llm)
            checker = self._local(LocalEntailment, settings.get("checker"))
            self.checker = (
                EntailmentChecker(checker) if isinstance(checker, LocalEntailment) else checker
            )
        else:
            judge = self.reranker if isinstance(self.reranker, ports.Judge) else None
            reader = self._local(LocalReader, settings.get("reader"))
            self.answerer = ExtractiveAnswerer(reader, self._local(LocalReranker, judge))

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

    def _language_model(
        self, setting: str | Provider | ports.LLMClient, url: str | None
    ) -> Provider | ports.LLMClient | None:
        if not isinstance(setting, str):
            return setting
        if setting != LOCAL:
            from sagewire.providers import provider_for

            return self._keep(provider_for(setting, base_url=url))
        if url:
            raise InvalidInput("A base URL needs a hosted model, such as openai:NAME.")
        return None

    def _retrieval_model(self, kind: type[LocalModel], setting: object, url: str | None) -> Any:
        if isinstance(setting, str) and _is_hosted(setting):
            from sagewire.providers import embedder_for, reranker_for

            hosted = embedder_for if kind is LocalEmbedder else reranker_for
            return self._keep(hosted(setting, base_url=url))
        if url:
            raise InvalidInput(f"A URL for the {kind.task} needs a hosted one, as SERVICE:NAME.")
        return self._local(kind, setting)

    def _local(self, kind: type[Local], setting: str | Own | None) -> Local | Own:
        if setting is None or isinstance(setting, str):
            return self._keep(kind(setting, precision=self._precision))
        return setting

    def _keep(self, model: Own) -> Own:
        self._made.append(model)
        return model


def _is_hosted(name: str) -> bool:
    """`voyage:NAME` is; a hub name has no colon, and a Windows path has one letter before it."""
    service, colon, _ = name.partition(":")
    return bool(colon) and service.isalpha() and len(service) > 1
