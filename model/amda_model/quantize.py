"""Dense layers in int8.

Each token is scaled by its own largest value, so no calibration photos are needed and a photo's
result cannot depend on the rest of its batch. The graph is plain quantise-dequantise ONNX: on the
CPU, ONNX Runtime fuses it into integer products, and a GPU multiplies in float32.
"""

from typing import Any

import numpy as np

from amda_model.framework import onnx

OPSET = 17  # 13 or later, for a scale per column
# Without VNNI, x86 adds two products of uint8 and int8 in 16 bits. 2 x 255 x 64 still fits.
LARGEST_WEIGHT = 64
TOKEN_STEP, TOKEN_ZERO, TINY = "int8/step", "int8/zero", "int8/tiny"


def quantize_dense_layers(model: onnx.ModelProto) -> onnx.ModelProto:
    """Give the model with every Gemm, which is how MindSpore exports `nn.Dense`, in int8."""
    model = onnx.version_converter.convert_version(model, OPSET)
    model.ir_version = onnx.helper.find_min_ir_version_for(model.opset_import)
    tensors = {tensor.name: tensor for tensor in model.graph.initializer}
    added = {TOKEN_STEP: np.float32(1 / 127), TOKEN_ZERO: np.uint8(128), TINY: np.float32(1e-12)}
    nodes = []
    for node in model.graph.node:
        if node.op_type != "Gemm":
            nodes.append(node)
            continue
        weight = node.input[1]
        if weight in tensors:  # or else an earlier layer shares it
            added |= _quantized(weight, onnx.numpy_helper.to_array(tensors.pop(weight)))
        nodes += _int8_dense(*node.input, *node.output)
    graph = onnx.helper.make_graph(
        nodes,
        model.graph.name,
        model.graph.input,
        model.graph.output,
        [
            *tensors.values(),
            *(onnx.numpy_helper.from_array(np.asarray(v), k) for k, v in added.items()),
        ],
    )
    return onnx.helper.make_model(
        graph, opset_imports=model.opset_import, ir_version=model.ir_version
    )


def _quantized(name: str, weight: np.ndarray) -> dict[str, np.ndarray]:
    steps = np.abs(weight).max(axis=1) / LARGEST_WEIGHT + np.float32(1e-12)
    return {
        f"{name}/int8": np.round(weight.T / steps).astype(np.int8),
        f"{name}/steps": steps,
        f"{name}/zeros": np.zeros(len(steps), np.int8),
    }


def _int8_dense(tokens: str, weight: str, bias: str, output: str) -> list[onnx.NodeProto]:
    nodes: list[onnx.NodeProto] = []

    def apply(operator: str, *inputs: str, **attributes: Any) -> str:
        nodes.append(
            onnx.helper.make_node(operator, inputs, [f"{output}/{len(nodes)}"], **attributes)
        )
        return nodes[-1].output[0]

    largest = apply("Add", apply("ReduceMax", apply("Abs", tokens), axes=[1]), TINY)
    levels = apply("QuantizeLinear", apply("Div", tokens, largest), TOKEN_STEP, TOKEN_ZERO)
    product = apply(
        "MatMul",
        apply("DequantizeLinear", levels, TOKEN_STEP, TOKEN_ZERO),
        apply("DequantizeLinear", f"{weight}/int8", f"{weight}/steps", f"{weight}/zeros", axis=1),
    )
    rescaled = apply("Mul", product, largest)
    return [*nodes, onnx.helper.make_node("Add", [rescaled, bias], [output])]
