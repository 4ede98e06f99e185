"""An ONNX graph of a BERT-like encoder, with 8-bit weights.

Its input is a batch of texts of one length, so there is no padding. Each token is rounded to 8 bits on a scale of its
own and the products are whole numbers, so a text's vector does not depend on the rest of its batch.
"""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from embedgrid.features.encoders.families import Weights

_RUNTIME_DOMAIN = "com.microsoft"  # The fused operators that are built into ONNX Runtime.
_RUNTIME_OPERATORS = ("BiasGelu", "MatMulIntegerToFloat", "MultiHeadAttention")
# Processors without VNNI add pairs of products in 16 bits, which larger weights could overflow.
_LARGEST_WEIGHT = 64
_LARGEST_INPUT, _INPUT_ZERO = 127, 128


def build_graph(weights: Weights) -> bytes:
    """From `input_ids` to the tokens' vectors in every layer, the last layer last."""
    graph = _Graph(weights)
    tokens, bias, outputs = graph.embeddings(), graph.attention_bias(), []
    for layer in range(weights.layers):
        tokens = graph.feed_forward(graph.attention(tokens, layer, bias), layer)
        outputs.append(helper.make_tensor_value_info(tokens, TensorProto.FLOAT, None))
    inputs = [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "length"])]
    whole = helper.make_graph(graph.nodes, "encoder", inputs, outputs, graph.constants)
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
    return helper.make_model(whole, opset_imports=versions, ir_version=8).SerializeToString()


def with_float_products(serialised: bytes) -> bytes:
    """The same arithmetic for CUDA, which has no kernel for the 8-bit product."""
    model, nodes = onnx.load_from_string(serialised), []
    for node in model.graph.node:
        if node.op_type != "MatMulIntegerToFloat":
            nodes.append(node)
            continue
        (rounded, matrix, one, column_scales, zero, *_), name = node.input, node.output[0]
        nodes += [
            helper.make_node("DequantizeLinear", [rounded, one, zero], [f"{name}.input"]),
            helper.make_node("Cast", [matrix], [f"{name}.matrix"], to=TensorProto.FLOAT),
            helper.make_node("MatMul", [f"{name}.input", f"{name}.matrix"], [f"{name}.product"]),
            helper.make_node("Mul", [f"{name}.product", column_scales], [name]),
        ]
    graph = model.graph
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, graph.initializer))
    return model.SerializeToString()


def _rounded_rows(matrix: np.ndarray, largest: int) -> tuple[np.ndarray, np.ndarray]:
    """Whole numbers up to `largest`, and each row's scale."""
    scales = np.abs(matrix).max(axis=1).clip(1e-12) / largest
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales


class _Graph:
    """Methods take and return the names of values."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        length = self.add("Gather", self.add("Shape", "input_ids"), np.int64(1))
        self.positions = self.add("Range", np.int64(0), length, np.int64(1))

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Inputs that are not names become constants."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output, domain = f"value{len(self.nodes)}", _RUNTIME_DOMAIN if operator in _RUNTIME_OPERATORS else ""
        self.nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def embeddings(self) -> str:
        table, scales = _rounded_rows(self.weights.words(), 127)
        rounded = self.add("Cast", self.add("Gather", table, "input_ids"), to=TensorProto.FLOAT)
        words = self.add("Mul", rounded, self.add("Gather", scales[:, None], "input_ids"))
        positions = self.add("Gather", self.weights.positions(), self.positions)
        return self._norm(words, positions, *self.weights.embedding_norm())

    def attention_bias(self) -> str:
        """An empty name leaves an optional input out."""
        if (table := self.weights.distance_bias()) is None:
            return ""
        distances = self.add("Sub", self.positions, self.add("Unsqueeze", self.positions, np.array([1], np.int64)))
        return self.add("Gather", table[None], self.add("Add", distances, np.int64(table.shape[1] // 2)), axis=2)

    def attention(self, tokens: str, layer: int, attention_bias: str) -> str:
        parts, rounded = [self.weights.part(layer, name) for name in ("query", "key", "value")], self._rounded(tokens)
        projections = [self.add("Add", self._product(rounded, matrix), bias) for matrix, bias in parts]
        attended = self.add("MultiHeadAttention", *projections, "", "", attention_bias, num_heads=self.weights.heads)
        matrix, bias = self.weights.part(layer, "attention_output")
        output = self.add("Add", self._product(self._rounded(attended), matrix), bias)
        return self._norm(output, tokens, *self.weights.part(layer, "attention_norm"))

    def feed_forward(self, tokens: str, layer: int) -> str:
        matrix, bias = self.weights.part(layer, "hidden")
        hidden = self.add("BiasGelu", self._product(self._rounded(tokens), matrix), bias)
        matrix, bias = self.weights.part(layer, "output")
        output = self.add("Add", self._product(self._rounded(hidden), matrix), bias)
        return self._norm(output, tokens, *self.weights.part(layer, "output_norm"))

    def _rounded(self, tokens: str) -> tuple[str, str]:
        """The tokens in 8 bits, and each one's scale."""
        largest = self.add("Max", self.add("ReduceMax", self.add("Abs", tokens), axes=[-1]), np.float32(1e-12))
        scales = self.add("Div", largest, np.float32(_LARGEST_INPUT))
        scaled = self.add("Div", tokens, scales)
        return self.add("QuantizeLinear", scaled, np.float32(1), np.uint8(_INPUT_ZERO)), scales

    def _product(self, rounded: tuple[str, str], matrix: np.ndarray) -> str:
        tokens, token_scales = rounded
        whole, scales = _rounded_rows(matrix, _LARGEST_WEIGHT)
        product = self.add("MatMulIntegerToFloat", tokens, whole.T, np.float32(1), scales, np.uint8(_INPUT_ZERO))
        return self.add("Mul", product, token_scales)

    def _norm(self, first: str, second: str, weight: np.ndarray, bias: np.ndarray) -> str:
        total = self.add("Add", first, second)
        return self.add("LayerNormalization", total, weight, bias, epsilon=self.weights.epsilon)

    def _constant(self, value: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self.constants)}"))
        return self.constants[-1].name
