"""The local models. Each is downloaded, built and loaded on first use, and no sooner."""

from sagewire.inference.embedder import LocalEmbedder
from sagewire.inference.entailment import LocalEntailment
from sagewire.inference.local_model import LocalModel
from sagewire.inference.model_cache import Precision
from sagewire.inference.reader import LocalReader
from sagewire.inference.reranker import LocalReranker

__all__ = [
    "LocalEmbedder",
    "LocalEntailment",
    "LocalModel",
    "LocalReader",
    "LocalReranker",
    "Precision",
]
