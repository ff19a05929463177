"""The peers' environments and models, fetched once. Each has its own, to import nothing extra."""

import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from huggingface_hub import snapshot_download

from benchmarks.speed.processes import Command
from benchmarks.speed.sides import EMBEDDER, ONNX_EMBEDDER, READER, RERANKER
from benchmarks.speed.workload import WORK

# Offline, a peer also saves the time that it would spend asking the hub for newer files.
OFFLINE = {
    "DO_NOT_TRACK": "1",
    "HF_ENDPOINT": "http://127.0.0.1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "ORT_DISABLE_TELEMETRY": "1",
}


@dataclass(frozen=True)
class Peer:
    name: str
    models: tuple[str, ...]
    weights: str
    headline_packages: tuple[str, ...]

    @property
    def requirements(self) -> str:
        return (Path(__file__).parent / "requirements" / f"{self.name}.txt").read_text()

    @property
    def versions(self) -> list[str]:
        pins = dict(line.split("==") for line in self.requirements.splitlines())
        return [f"{package} {pins[package]}" for package in self.headline_packages]

    def command(self, side: str, *arguments: object) -> Command:
        module = f"benchmarks.speed.sides.{side}"
        return Command((_prepared_python(self), "-m", module, *arguments), OFFLINE)


LLAMAINDEX = Peer(
    "llamaindex", (ONNX_EMBEDDER,), "onnx/model.onnx", ("llama-index-core", "fastembed", "pypdf")
)
PIPELINE = Peer(
    "pipeline",
    (EMBEDDER, RERANKER, READER),
    "model.safetensors",
    ("sentence-transformers", "transformers", "torch", "bm25s"),
)


@cache
def _prepared_python(peer: Peer) -> Path:
    home = WORK / "peers" / peer.name
    python, installed = home / "bin" / "python", home / "installed.txt"
    if not installed.exists() or installed.read_text() != peer.requirements:
        print(f"Installing the peer {peer.name} in {home}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", home], check=True)
        install = [python, "-m", "pip", "install", "--quiet", *peer.requirements.split()]
        subprocess.run(install, check=True, stdout=sys.stderr)
        installed.write_text(peer.requirements)
    for model in peer.models:
        snapshot_download(model, allow_patterns=["*.json", "*.txt", peer.weights])
    return python
