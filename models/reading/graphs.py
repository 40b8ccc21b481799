"""BERT and DeBERTa-v3 as ONNX graphs with 8-bit weights, built from the hub's tensors without torch.

A graph takes one text, so there is no padding and no mask, and no result depends on the other texts of a batch.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from claimstream.models.compiled import Array
from claimstream.models.reading.network import MOST_TOKENS

_BLOCK = 128  # inputs that share a scale


class _Graph:
    def __init__(self, tensors: Mapping[str, Array], config: Mapping[str, Any]) -> None:
        self.tensors, self.epsilon = tensors, config["layer_norm_eps"]
        self.heads, self.width = config["num_attention_heads"], config["hidden_size"]
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node, and return its output's name. An input is such a name, or else a constant."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._nodes.append(helper.make_node(kind, names, [f"n{len(self._nodes)}"], **attributes))
        return f"n{len(self._nodes) - 1}"

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype({"f": np.float32, "i": np.int64}.get(array.dtype.kind if array.itemsize > 1 else "", "u1"))
        self._constants.append(numpy_helper.from_array(array, f"c{len(self._constants)}"))
        return f"c{len(self._constants) - 1}"

    def words(self) -> str:
        codes, scales = _quantise(self.tensors["embeddings.word_embeddings.weight"])
        rows = self.op("Cast", self.op("Gather", codes, "input_ids"), to=TensorProto.FLOAT)
        return self.op("Mul", self.op("Sub", rows, 128.0), self.op("Gather", scales, "input_ids"))

    def linear(self, x: str, name: str) -> str:
        outputs, inputs = self.tensors[f"{name}.weight"].shape
        padded = np.pad(self.tensors[f"{name}.weight"], ((0, 0), (0, -inputs % _BLOCK)))
        codes, scales = _quantise(padded.reshape(outputs, -1, _BLOCK))
        layout = {"K": inputs, "N": outputs, "bits": 8, "block_size": _BLOCK, "accuracy_level": 4}
        product = self.op("MatMulNBits", x, codes, scales[..., 0], domain="com.microsoft", **layout)
        return self.op("Add", product, self.tensors[f"{name}.bias"])

    def norm(self, x: str, name: str) -> str:
        scale, shift = (self.tensors[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self.op("LayerNormalization", x, scale, shift, epsilon=self.epsilon)

    def by_head(self, x: str, name: str) -> str:
        split = self.op("Reshape", self.linear(x, name), [-1, self.heads, self.width // self.heads])
        return self.op("Transpose", split, perm=[1, 0, 2])

    def flip(self, x: str) -> str:
        return self.op("Transpose", x, perm=[0, 2, 1])

    def attend(self, x: str, scores: str, terms: int, values: str, layer: str) -> str:
        """The rest of a layer, from attention scores that are a sum of `terms` products."""
        weights = self.op("Softmax", self.op("Mul", scores, (terms * self.width / self.heads) ** -0.5))
        mixed = self.op("Transpose", self.op("MatMul", weights, values), perm=[1, 0, 2])
        mixed = self.linear(self.op("Reshape", mixed, [-1, self.width]), f"{layer}.attention.output.dense")
        x = self.norm(self.op("Add", x, mixed), f"{layer}.attention.output")
        wide = self.op("Gelu", self.linear(x, f"{layer}.intermediate.dense"))
        return self.norm(self.op("Add", x, self.linear(wide, f"{layer}.output.dense")), f"{layer}.output")

    def finish(self, output: str) -> bytes:
        ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["tokens"])
        result = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "claimstream", [ids], [result], self._constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString())


def _quantise(values: Array) -> tuple[Array, Array]:
    """Bytes centred on 128, and a scale for each run along the last axis."""
    codes, scales = np.empty(values.shape, np.uint8), np.empty((*values.shape[:-1], 1), np.float32)
    for rows in (slice(n, n + 256) for n in range(0, len(values), 256)):  # a whole vocabulary would take 200 MB a step
        scales[rows] = np.maximum(np.abs(values[rows]).max(-1, keepdims=True).astype(np.float32), 1e-12) / 127
        codes[rows] = values[rows] / scales[rows] + 128.5
    return codes, scales


def bert(tensors: Mapping[str, Array], config: Mapping[str, Any]) -> bytes:
    """Token ids to each token's last state."""
    g = _Graph(tensors, config)
    places = tensors["embeddings.position_embeddings.weight"] + tensors["embeddings.token_type_embeddings.weight"][0]
    x = g.norm(g.op("Add", g.words(), g.op("Slice", places, [0], g.op("Shape", "input_ids"))), "embeddings")
    for layer in (f"encoder.layer.{n}" for n in range(config["num_hidden_layers"])):
        query, key, value = (g.by_head(x, f"{layer}.attention.self.{part}") for part in ("query", "key", "value"))
        x = g.attend(x, g.op("MatMul", query, g.flip(key)), 1, value, layer)
    return g.finish(x)


def relative_positions(tensors: Mapping[str, Array], config: Mapping[str, Any]) -> Array:
    """DeBERTa's embeddings of the distances from -MOST_TOKENS to MOST_TOKENS - 1."""
    middle = config["position_buckets"]
    rows = tensors["encoder.rel_embeddings.weight"][middle - MOST_TOKENS : middle + MOST_TOKENS]
    rows = (rows - rows.mean(1, keepdims=True)) / np.sqrt(rows.var(1, keepdims=True) + config["layer_norm_eps"])
    return np.asarray(rows * tensors["encoder.LayerNorm.weight"] + tensors["encoder.LayerNorm.bias"])


def deberta(tensors: Mapping[str, Array], config: Mapping[str, Any], layers: int | None = None) -> bytes:
    """Token ids to the classifier's logits, or to each token's state after so many `layers`. He et al. 2021, eq. 4."""
    g = _Graph(tensors, config)
    positions, length = relative_positions(tensors, config), g.op("Shape", "input_ids")
    count = g.op("Squeeze", length)
    places = g.op("Range", 0, count, 1)
    distances = g.op("Add", g.op("Sub", g.op("Unsqueeze", places, [1]), places), count)
    distances = g.op("Expand", distances, [g.heads, 1, 1])
    reach = g.op("Sub", [MOST_TOKENS], length), g.op("Add", [MOST_TOKENS], length)

    def by_distance(content: str, projection: str, index: str) -> str:
        table = positions @ tensors[f"{projection}.weight"].T + tensors[f"{projection}.bias"]
        table = table.reshape(len(table), g.heads, -1).transpose(1, 2, 0)
        return g.op("GatherElements", g.op("MatMul", content, g.op("Slice", table, *reach, [2])), index, axis=2)

    x, backwards = g.norm(g.words(), "embeddings"), g.flip(distances)
    for layer in (f"encoder.layer.{n}" for n in range(layers or config["num_hidden_layers"])):
        names = [f"{layer}.attention.self.{part}_proj" for part in ("query", "key", "value")]
        query, key, value = (g.by_head(x, name) for name in names)
        scores = g.op("Add", g.op("MatMul", query, g.flip(key)), by_distance(query, names[1], distances))
        x = g.attend(x, g.op("Add", scores, g.flip(by_distance(key, names[0], backwards))), 3, value, layer)
    if layers:
        return g.finish(x)
    pooled = g.op("Gelu", g.linear(g.op("Gather", x, [0]), "pooler.dense"))
    return g.finish(g.op("Gemm", pooled, tensors["classifier.weight"], tensors["classifier.bias"], transB=1))
