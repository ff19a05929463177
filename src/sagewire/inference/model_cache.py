"""Where built models are kept, so that only the first use needs the network."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from platformdirs import user_cache_path

from sagewire.core.errors import ModelUnavailable

Precision = Literal["int8", "fp32"]
Task = Literal["embedder", "reranker", "reader", "checker"]

# Raise this when the graph changes, so that every cached model is built again.
_RECIPE = 2


@dataclass(frozen=True)
class BuiltModel:
    """A folder with the graphs and the tokenizer. The fingerprint is of the published weights."""

    folder: Path
    window: int
    fingerprint: str
    labels: list[str]


def built_model(name: str, task: Task, precision: Precision) -> BuiltModel:
    """Return the model of this hub name or folder, downloading and building it if need be."""
    folder = _cache_folder(name, task, precision)
    # The card is written last, so a build that was killed half way is never used.
    card = folder / "card.json"
    try:
        if not card.exists():
            from sagewire.inference.model_builder import build_once

            build_once(name, task, precision, card)
        return BuiltModel(folder, **json.loads(card.read_bytes()))
    except OSError as error:
        raise ModelUnavailable(
            f"Could not keep the {task} {name!r} in {folder.parent}: {error.strerror or error}. "
            "Set SAGEWIRE_CACHE to a writable folder with 1 GB free."
        ) from error


def _cache_folder(name: str, task: Task, precision: Precision) -> Path:
    root = Path(os.environ.get("SAGEWIRE_CACHE") or user_cache_path("sagewire"))
    origin, weights = name, Path(name, "model.safetensors")
    if weights.is_file():
        origin = f"{weights.resolve()} {weights.stat().st_size} {weights.stat().st_mtime_ns}"
    digest = hashlib.sha256(f"{origin} {task} {_RECIPE}".encode()).hexdigest()[:12]
    return root / "models" / f"{Path(name).name}-{precision}-{digest}"
