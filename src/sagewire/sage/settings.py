"""What `RagSage.open` can be told."""

from collections.abc import Mapping, Sequence
from typing import TypedDict

from sagewire.core import ports
from sagewire.inference import Precision
from sagewire.stream import Provider

LOCAL = "local"


class Settings(TypedDict, total=False):
    """A model is an object of your own or a name. Left out, it is the default local one."""

    model: str | Provider | ports.LLMClient
    base_url: str | None
    embedder: str | ports.Embedder | None
    embedder_url: str | None
    reranker: str | ports.Reranker | None
    reranker_url: str | None
    reader: str | ports.Reader | None
    checker: str | ports.SupportChecker | None
    precision: Precision
    contextualize: bool
    ocr: bool
    vision: bool
    passwords: Sequence[str]
    parsers: Mapping[str, ports.DocumentParser]
    tracer: ports.Tracer | None
