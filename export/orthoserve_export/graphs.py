"""A network -> ONNX graphs that read their parameters, by name, from its safetensors file."""

import json
import warnings
from io import BytesIO
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import NodeProto, TensorProto, helper
from onnx.external_data_helper import set_external_data

from orthoserve.runtime.pack import NetworkSpec
from orthoserve_export.net import Net

ONNX_TYPES = {"F16": TensorProto.FLOAT16, "F32": TensorProto.FLOAT}
"""By safetensors' name."""
HEADER_LENGTH_BYTES = 8


def write_graphs(network: Net, image: np.ndarray, spec: NetworkSpec, directory: Path) -> None:
    """Write each of `spec.graphs` into `directory`, which already holds `spec.weights`."""
    model = _trace_network(network, torch.from_numpy(image[None]))
    _link_parameters(model.graph, directory / spec.weights)
    _fold_batch_norms(model.graph)
    # The last convolution writes the heat maps, and keeps full precision.
    trunk = [node.name for node in model.graph.node if node.op_type == "Conv"][:-1]
    for precision, name in spec.graphs.items():
        variant = onnx.ModelProto()
        variant.CopyFrom(model)
        _insert_casts(variant.graph, set(trunk) if precision == "half" else set())
        (directory / name).write_bytes(variant.SerializeToString())


def _trace_network(network: Net, images: torch.Tensor) -> onnx.ModelProto:
    with torch.no_grad():
        outputs = list(network(images))
    traced = BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but it needs no further package.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network,
            (images,),
            traced,  # type: ignore[arg-type]
            input_names=["image"],
            output_names=outputs,
            dynamic_axes={name: {0: "batch"} for name in ("image", *outputs)},
            opset_version=17,
            # Folding would replace the parameters with unnamed products of them.
            do_constant_folding=False,
            dynamo=False,
        )
    return onnx.load_from_string(traced.getvalue())


def _link_parameters(graph: onnx.GraphProto, weights: Path) -> None:
    """Point each initialiser of `graph` at the bytes of the tensor of its name in `weights`."""
    with weights.open("rb") as file:
        header_length = int.from_bytes(file.read(HEADER_LENGTH_BYTES), "little")
        header = json.loads(file.read(header_length))
    for tensor in graph.initializer:
        if entry := header.get(tensor.name):
            start, end = entry["data_offsets"]
            offset = HEADER_LENGTH_BYTES + header_length + start
            set_external_data(tensor, weights.name, offset, end - start)
            tensor.ClearField("raw_data")
            tensor.data_type = ONNX_TYPES[entry["dtype"]]


def _fold_batch_norms(graph: onnx.GraphProto) -> None:
    """Rewrite each Conv and BatchNormalization as one Conv of constants that the runtime folds.

    They are folded in full precision, in which a small variance does not underflow.
    """
    norms = {node.input[0]: node for node in graph.node if node.op_type == "BatchNormalization"}
    nodes: list[onnx.NodeProto] = []
    folded = set()

    def add_node(op_type: str, *inputs: str, **attributes: object) -> str:
        output = f"folded.{len(nodes)}"
        nodes.append(helper.make_node(op_type, inputs, [output], **attributes))  # type: ignore[arg-type]
        return output

    kernel_axes = add_node("Constant", value_ints=[1, 2, 3])
    for node in graph.node:
        if node.op_type == "Conv" and len(node.input) == 2 and (norm := norms.get(node.output[0])):
            _, weight, bias, mean, variance = norm.input
            epsilon = add_node("Constant", value_float=helper.get_node_attr_value(norm, "epsilon"))
            scale = add_node("Div", weight, add_node("Sqrt", add_node("Add", variance, epsilon)))
            node.input[1] = add_node(
                "Mul", node.input[1], add_node("Unsqueeze", scale, kernel_axes)
            )
            node.input.append(add_node("Sub", bias, add_node("Mul", mean, scale)))
            node.output[0] = norm.output[0]
            folded.add(norm.name)
        if node.name not in folded:
            nodes.append(node)
    _replace_nodes(graph, nodes)


def _insert_casts(graph: onnx.GraphProto, half_nodes: set[str]) -> None:
    """Give every node inputs of one type: half for `half_nodes` and the nodes that join them."""
    half_values = {t.name for t in graph.initializer if t.data_type == TensorProto.FLOAT16}
    nodes: list[NodeProto] = []
    cast_values: set[str] = set()
    for node in graph.node:
        is_join = node.op_type in ("Relu", "Add", "MaxPool", "Resize")
        is_half = node.name in half_nodes or (is_join and node.input[0] in half_values)
        for i, name in enumerate(node.input[:1] if node.op_type == "Resize" else node.input):
            if (name in half_values) != is_half:
                node.input[i] = f"{name}.cast"
                if name not in cast_values:
                    to = TensorProto.FLOAT16 if is_half else TensorProto.FLOAT
                    nodes.append(helper.make_node("Cast", [name], [node.input[i]], to=to))
                    cast_values.add(name)
        half_values.update(node.output if is_half else ())
        nodes.append(node)
    _replace_nodes(graph, nodes)


def _replace_nodes(graph: onnx.GraphProto, nodes: list[NodeProto]) -> None:
    graph.ClearField("node")
    graph.node.extend(nodes)
