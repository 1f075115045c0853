"""Write a fine-tuned BERT as an 8-bit ONNX graph.

The graph is built here from onnxruntime's fused operators, which PyTorch's exporter doesn't produce.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from assertion.learning.neural import GRAPH, TOKENIZER
from assertion.learning.neural.recipe.network import Network

_FUSED = "com.microsoft"
_LARGEST_WEIGHT = 63  # with the full 8 bits, sums overflow on processors that lack VNNI


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | torch.Tensor, name: str = "", **attributes: Any) -> str:
        """Add a node, whose inputs are constants or other nodes' names, and give its name."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        name = name or f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def _constant(self, tensor: torch.Tensor) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(tensor.detach().numpy()), name))
        return name

    def linear(self, states: str, layer: torch.nn.Linear) -> str:
        weights, scales = _quantized(layer.weight, _LARGEST_WEIGHT)
        return self.add("DynamicQuantizeMatMul", states, weights.T, scales, "", layer.bias, domain=_FUSED)

    def normalized_sum(self, first: str, second: str, norm: torch.nn.LayerNorm) -> str:
        return self.add("LayerNormalization", self.add("Add", first, second), norm.weight, norm.bias, epsilon=norm.eps)


def _quantized(weights: torch.Tensor, largest: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Whole numbers, and a scale for each row."""
    scales = weights.abs().amax(1).clamp(min=1e-8) / largest
    return (weights / scales[:, None]).round().to(torch.int8), scales


def _embed(graph: _Graph, embeddings: Any) -> str:
    table, scales = _quantized(embeddings.word_embeddings.weight, 127)
    whole = graph.add("Cast", graph.add("Gather", table, "ids"), to=TensorProto.FLOAT)
    words = graph.add("Mul", whole, graph.add("Gather", scales[:, None], "ids"))
    length = graph.add("Shape", "ids", start=1)
    places = graph.add("Slice", embeddings.position_embeddings.weight, torch.tensor([0]), length)
    parts = graph.add("Gather", embeddings.token_type_embeddings.weight, "parts")
    return graph.normalized_sum(words, graph.add("Add", parts, places), embeddings.LayerNorm)


def _transform(graph: _Graph, states: str, layer: Any) -> str:
    attention, output = layer.attention.self, layer.attention.output
    projections = [graph.linear(states, part) for part in (attention.query, attention.key, attention.value)]
    attended = graph.add("MultiHeadAttention", *projections, num_heads=attention.num_attention_heads, domain=_FUSED)
    states = graph.normalized_sum(graph.linear(attended, output.dense), states, output.LayerNorm)
    widened = graph.add("Gelu", graph.linear(states, layer.intermediate.dense), domain=_FUSED)
    return graph.normalized_sum(graph.linear(widened, layer.output.dense), states, layer.output.LayerNorm)


def export(network: Network, folder: Path) -> None:
    """The graph takes one passage, and gives each token's scores and vector."""
    graph = _Graph()
    states = _embed(graph, network.encoder.embeddings)
    for layer in network.encoder.encoder.layer:
        states = _transform(graph, states, layer)
    vectors = graph.add("Squeeze", states, torch.tensor([0]), name="vectors")
    graph.add("Gemm", vectors, network.head.weight, network.head.bias, transB=1, name="scores")

    inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]) for name in ("ids", "parts")]
    widths = {"scores": network.head.out_features, "vectors": network.head.in_features}
    outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["tokens", n]) for name, n in widths.items()]
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
    whole = helper.make_graph(graph.nodes, "encoder", inputs, outputs, graph.constants)
    onnx.save(helper.make_model(whole, opset_imports=versions, ir_version=8), folder / GRAPH)
    network.tokenizer.save(str(folder / TOKENIZER), pretty=False)
