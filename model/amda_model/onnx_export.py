"""From a MindSpore cell to the graph that ONNX Runtime runs."""

import contextlib
import tempfile
from collections.abc import Mapping, Sequence

import numpy as np

from amda_core.files import StrPath, replacing
from amda_model.framework import ms, nn, onnx, ops


class Erf(nn.Cell):
    """The error function. MindSpore cannot export it, so it leaves as a cosine and is renamed."""

    def __init__(self) -> None:
        super().__init__()
        self.exporting = False

    def construct(self, x: ms.Tensor) -> ms.Tensor:
        return ops.cos(x) if self.exporting else ops.erf(x)


def export_graph(
    cell: nn.Cell,
    example_inputs: Mapping[str, np.ndarray],
    path: StrPath,
    *,
    outputs: Sequence[str] = ("vectors",),
) -> None:
    """Write the cell in evaluation mode, with these names for its inputs and outputs.

    The graph takes batches of any size, provided that the cell reshapes with -1 for the batch.
    """
    erfs = [part for _, part in cell.cells_and_names() if isinstance(part, Erf)]
    for erf in erfs:
        erf.exporting = True
    model = _exported(cell, example_inputs)
    for erf in erfs:
        erf.exporting = False
    for node in model.graph.node:
        if erfs and node.op_type == "Cos":
            node.op_type = "Erf"
        if node.op_type == "Conv":
            _reorder_padding(node)
    _number_values(model.graph)
    _name_outputs(model.graph, outputs)
    del model.graph.value_info[:]  # These hold the example's batch size.
    for value in (*model.graph.input, *model.graph.output):
        value.type.tensor_type.shape.dim[0].dim_param = "batch"
    with replacing(path) as draft:
        onnx.save(model, draft)


def _exported(cell: nn.Cell, example_inputs: Mapping[str, np.ndarray]) -> onnx.ModelProto:
    examples = [ms.Tensor(example) for example in example_inputs.values()]
    # MindSpore refuses a path with a space or an accent in it, so it is given a bare name.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        ms.onnx.export(cell, *examples, file_name="graph.onnx", input_names=list(example_inputs))
        return onnx.load("graph.onnx")


def _reorder_padding(convolution: onnx.NodeProto) -> None:
    """The exporter leaves it in MindSpore's order, which ONNX reads as another padding."""
    for attribute in convolution.attribute:
        if attribute.name == "pads":
            top, bottom, left, right = attribute.ints
            attribute.ints[:] = top, left, bottom, right


def _number_values(graph: onnx.GraphProto) -> None:
    """Replace MindSpore's names, which vary with what it compiled before: same cell, same bytes."""
    names = {value.name: value.name for value in graph.input} | {"": ""}

    def numbered(name: str) -> str:
        return names.setdefault(name, f"v{len(names)}")

    graph.name = "amda"
    for number, node in enumerate(graph.node):
        node.name = f"n{number}"
        node.input[:] = map(numbered, list(node.input))
        node.output[:] = map(numbered, list(node.output))
        for attribute in node.attribute:
            if attribute.HasField("t"):
                attribute.t.ClearField("name")
    for value in (*graph.initializer, *graph.output):
        value.name = numbered(value.name)


def _name_outputs(graph: onnx.GraphProto, names: Sequence[str]) -> None:
    # The exporter's own `output_names` leaves some nodes writing to the old name.
    for output, name in zip(graph.output, names, strict=True):
        graph.node.append(onnx.helper.make_node("Identity", [output.name], [name]))
        output.name = name
