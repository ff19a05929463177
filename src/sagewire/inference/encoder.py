"""A loaded model: its tokenizer and its onnxruntime session."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer, Truncation

from sagewire.inference.model_cache import BuiltModel

# onnxruntime reports usage to its maker unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime


class Encoder:
    """Safe to share between threads."""

    def __init__(self, model: BuiltModel, *, threads: int) -> None:
        self.window = model.window
        self.fingerprint = model.fingerprint
        self.labels = model.labels
        self._truncation = Truncation(model.window)
        tokenizer = Tokenizer.from_file(model.folder / "tokenizer.json")
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # It plans for one input length, and ours all differ.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        if _overflows(model.folder / "probe.onnx"):
            options.add_session_config_entry("session.x64quantprecision", "1")
        self._session = onnxruntime.InferenceSession(
            model.folder / "model.onnx",
            options,
            providers=["CPUExecutionProvider"],
            # The fused operator is several times slower than the two that it replaces.
            disabled_optimizers=["SkipLayerNormFusion"],
        )

    def count(self, text: str) -> int:
        """How many tokens `text` takes up, without the special ones around it."""
        encode = self._tokenizer.encode
        return len(encode(text, add_special_tokens=False, encode_special_tokens=True))

    def encode(self, text: str | tuple[str, str]) -> Encoding:
        """Tokenize a text or a pair, cut to the window. A `[SEP]` in the text is only text."""
        return self._tokenizer.encode(text, encode_special_tokens=True, truncation=self._truncation)

    def run(self, encoding: Encoding) -> NDArray[np.float32]:
        inputs = {
            "ids": np.from_dlpack(encoding.ids_dlpack)[None],
            "types": np.from_dlpack(encoding.type_ids_dlpack)[None],
        }
        output: NDArray[np.float32] = self._session.run(None, inputs)[0][0]
        return output


def _overflows(probe: Path) -> bool:
    """x86 without VNNI does, and needs onnxruntime's careful kernels. They halve others' speed."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(probe, options, providers=["CPUExecutionProvider"])
    ones = np.ones((1, 64), np.int64)
    return bool(session.run(None, {"ids": ones, "types": ones})[0].min() < 0.99)
