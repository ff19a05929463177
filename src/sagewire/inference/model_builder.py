"""Turns a published model into a cached one: download, check, build the graph, write."""

import hashlib
import json
import logging
import os
import shutil
from pathlib import Path
from typing import Any

import onnx
from filelock import FileLock
from safetensors import SafetensorError
from safetensors.numpy import load_file

from sagewire.core.errors import ModelUnavailable
from sagewire.inference.graph import build_graph, build_probe, first_position
from sagewire.inference.model_cache import Precision, Task

_WEIGHTS = "model.safetensors"
_NEEDED = ("config.json", "tokenizer.json", _WEIGHTS)
_OPTIONAL = ("sentence_bert_config.json", "1_Pooling/config.json")
_ARCHITECTURES = ("bert", "roberta", "xlm-roberta")

logger = logging.getLogger(__name__)


def build_once(name: str, task: Task, precision: Precision, card: Path) -> None:
    """Build the model into the card's folder, unless another process gets there first."""
    folder = card.parent
    folder.parent.mkdir(parents=True, exist_ok=True)
    # One lock for all models keeps progress bars apart, and one model's weights in memory.
    with FileLock(folder.parent / "building.lock"):
        if card.exists():
            return
        source = Path(name) if Path(name).is_dir() else _download(name, task)
        if missing := [file for file in _NEEDED if not (source / file).is_file()]:
            raise ModelUnavailable(f"The {task} {name!r} has no {' or '.join(missing)}.")
        try:
            graph, facts = _convert(source, task, precision)
        except (KeyError, TypeError, ValueError, SafetensorError) as error:
            raise ModelUnavailable(
                f"{name!r} cannot be the {task}, which must be a BERT or RoBERTa model "
                f"trained for that job ({type(error).__name__}: {error})."
            ) from error
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        # Weights in a file of their own are mapped, not read, when the model loads.
        onnx.save_model(
            graph, folder / "model.onnx", save_as_external_data=True, location="weights"
        )
        # onnx leaves them readable by their owner alone.
        shutil.copymode(folder / "model.onnx", folder / "weights")
        onnx.save_model(build_probe(), folder / "probe.onnx")
        shutil.copyfile(source / "tokenizer.json", folder / "tokenizer.json")
        with (source / _WEIGHTS).open("rb") as weights:
            fingerprint = hashlib.file_digest(weights, "sha256").hexdigest()[:16]
        draft = card.with_suffix(".draft")
        draft.write_text(json.dumps({**facts, "fingerprint": fingerprint}))
        draft.replace(card)


def _download(name: str, task: Task) -> Path:
    if Path(name).is_absolute() or name.startswith((".", "~")):
        raise ModelUnavailable(f"There is no folder {name!r} to load the {task} from.")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    try:
        small = [file for file in (*_NEEDED, *_OPTIONAL) if file != _WEIGHTS]
        with disable_progress_bars():  # Only the weights are worth one.
            folder = Path(snapshot_download(name, allow_patterns=small))
        if not (folder / _WEIGHTS).exists():
            logger.info("Downloading the %s %s (only this once)", task, name)
            hf_hub_download(name, _WEIGHTS, revision=folder.name)
    except Exception as error:  # The hub's client, its transport and the disk each have their own.
        raise ModelUnavailable(
            f"Could not download the {task} {name!r} from huggingface.co ({type(error).__name__}). "
            "Check the name, the connection and the free disk space, and try again; "
            f"or give a folder that holds the model: --{task} PATH."
        ) from error
    return folder


def _convert(
    source: Path, task: Task, precision: Precision
) -> tuple[onnx.ModelProto, dict[str, Any]]:
    config = _settings(source / "config.json")
    if config["model_type"] not in _ARCHITECTURES or config["hidden_act"] != "gelu":
        raise ValueError(f"it is {config['model_type']} with {config['hidden_act']}")
    labels = [label.lower() for _, label in sorted(config.get("id2label", {}).items())]
    if task == "reranker" and len(labels) != 1:
        raise ValueError("it gives no single score")
    if task == "checker" and "entailment" not in labels:
        raise ValueError("it has no label for entailment")
    first_token = _settings(source / "1_Pooling/config.json").get("pooling_mode_cls_token")
    head = {"embedder": "first" if first_token else "mean", "reader": "span"}.get(task, "score")
    weights = load_file(source / _WEIGHTS)
    graph = build_graph(config, weights, head=head, int8=precision == "int8")
    positions = config["max_position_embeddings"] - first_position(config)
    trained = _settings(source / "sentence_bert_config.json").get("max_seq_length")
    return graph, {"window": min(trained or positions, positions), "labels": labels}


def _settings(file: Path) -> Any:
    return json.loads(file.read_bytes()) if file.is_file() else {}
