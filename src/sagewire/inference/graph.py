"""Builds an ONNX graph for a BERT or RoBERTa encoder straight from its published weights.

The graph takes one unpadded text, so it needs no attention mask, and a text's result never
depends on the others that were quantized beside it.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import TensorProto, helper, numpy_helper

_CONTRIB = "com.microsoft"
_CONTRIB_OPERATORS = {"DynamicQuantizeMatMul", "Gelu", "MultiHeadAttention"}


def build_graph(
    config: Mapping[str, Any], weights: Mapping[str, NDArray[Any]], *, head: str, int8: bool
) -> onnx.ModelProto:
    """`head` is `mean` or `first` to embed, `score` to classify, and `span` to read."""
    graph = _Graph(config, weights, int8=int8)
    hidden = graph.embeddings()
    last = config["num_hidden_layers"] - 1
    for number in range(last + 1):
        only_first = number == last and head in ("first", "score")
        hidden = graph.layer(hidden, f"encoder.layer.{number}", only_first=only_first)
    return graph.finish(graph.head(hidden, head))


def first_position(config: Mapping[str, Any]) -> int:
    """RoBERTa numbers its positions from just past the padding token; BERT from 0."""
    return 0 if config["model_type"] == "bert" else int(config["pad_token_id"]) + 1


def build_probe() -> onnx.ModelProto:
    """A graph whose output is 1 if this CPU sums the largest 8-bit products without overflow."""
    graph = _Graph({}, {"probe.weight": np.full((16, 64), 1 / 64)}, int8=True)
    return graph.finish(graph.probe())


class _Graph:
    def __init__(
        self, config: Mapping[str, Any], weights: Mapping[str, NDArray[Any]], *, int8: bool
    ) -> None:
        self._config = config
        self._int8 = int8
        self._weights = {
            name.removeprefix("bert.").removeprefix("roberta."): tensor.astype("f4", copy=False)
            for name, tensor in weights.items()
        }
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def embeddings(self) -> str:
        def table(name: str) -> NDArray[np.float32]:
            return self._weights[f"embeddings.{name}_embeddings.weight"]

        # The vocabulary is half of the model's size, and half precision costs it nothing.
        vocabulary = table("word").astype("f2" if self._int8 else "f4")
        words = self._op("Cast", self._op("Gather", vocabulary, "ids"), to=TensorProto.FLOAT)
        length = self._op("Shape", "ids", start=1)
        positions = self._op(
            "Slice", table("position")[first_position(self._config) :], [0], length
        )
        types = self._op("Gather", table("token_type"), "types")
        return self._add_and_norm(self._op("Add", words, positions), types, "embeddings")

    def layer(self, hidden: str, name: str, *, only_first: bool) -> str:
        """One transformer layer. A head that reads only the first token needs only that row."""
        kept = self._op("Slice", hidden, [0], [1], [1]) if only_first else hidden
        attended = self._op(
            "MultiHeadAttention",
            self._dense(kept, f"{name}.attention.self.query"),
            self._dense(hidden, f"{name}.attention.self.key"),
            self._dense(hidden, f"{name}.attention.self.value"),
            num_heads=self._config["num_attention_heads"],
        )
        projected = self._dense(attended, f"{name}.attention.output.dense")
        hidden = self._add_and_norm(projected, kept, f"{name}.attention.output")
        wide = self._op("Gelu", self._dense(hidden, f"{name}.intermediate.dense"))
        narrow = self._dense_by_token(wide, f"{name}.output.dense")
        return self._add_and_norm(narrow, hidden, f"{name}.output")

    def head(self, hidden: str, head: str) -> str:
        if head == "span":
            return self._exact_dense(hidden, "qa_outputs")
        pooled = self._op("ReduceMean", hidden, axes=[1], keepdims=0)
        if head != "score":
            return self._op("LpNormalization", pooled)
        inner, outer = (
            ("pooler.dense", "classifier")
            if self._config["model_type"] == "bert"
            else ("classifier.dense", "classifier.out_proj")
        )
        return self._exact_dense(self._op("Tanh", self._exact_dense(pooled, inner)), outer)

    def probe(self) -> str:
        return self._int8_product(self._op("Cast", "ids", to=TensorProto.FLOAT), "probe")

    def finish(self, output: str) -> onnx.ModelProto:
        inputs = [
            helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"])
            for name in ("ids", "types")
        ]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        return helper.make_model(
            helper.make_graph(self._nodes, "encoder", inputs, outputs, self._constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)],
            ir_version=9,
        )

    def _exact_dense(self, values: str, name: str) -> str:
        product = self._op("MatMul", values, self._weights[f"{name}.weight"].T)
        return self._op("Add", product, self._weights[f"{name}.bias"])

    def _dense(self, values: str, name: str) -> str:
        if not self._int8:
            return self._exact_dense(values, name)
        return self._int8_product(values, name, "", self._weights[f"{name}.bias"])

    def _dense_by_token(self, values: str, name: str) -> str:
        """A few tokens have huge activations here, and would take all 8 bits from the rest."""
        if not self._int8:
            return self._exact_dense(values, name)
        # GELU never goes below -0.17, so the maximum, kept off zero, is the token's magnitude.
        peak = self._op("Max", self._op("ReduceMax", values, axes=[-1]), np.float32(0.17))
        product = self._int8_product(self._op("Mul", values, self._op("Reciprocal", peak)), name)
        return self._op("Add", self._op("Mul", product, peak), self._weights[f"{name}.bias"])

    def _int8_product(self, values: str, name: str, *extra: str | ArrayLike) -> str:
        matrix = self._weights[f"{name}.weight"].T
        scales = np.maximum(np.abs(matrix).max(axis=0), 1e-8) / np.float32(127)
        codes = np.rint(matrix / scales).astype("i1")
        return self._op("DynamicQuantizeMatMul", values, codes, scales, *extra)

    def _add_and_norm(self, values: str, residual: str, name: str) -> str:
        return self._op(
            "LayerNormalization",
            self._op("Add", values, residual),
            self._weights[f"{name}.LayerNorm.weight"],
            self._weights[f"{name}.LayerNorm.bias"],
            epsilon=self._config["layer_norm_eps"],
        )

    def _op(self, operator: str, *inputs: str | ArrayLike, **attributes: Any) -> str:
        """Add a node, whose inputs are earlier nodes' names or constants, and return its name."""
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        output = f"{operator}_{len(self._nodes)}"
        domain = _CONTRIB if operator in _CONTRIB_OPERATORS else ""
        self._nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def _constant(self, value: ArrayLike) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
