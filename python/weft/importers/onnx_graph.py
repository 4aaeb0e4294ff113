"""Reads an ONNX model, fixes the shapes of its inputs, and updates its opset."""

import os
from collections.abc import Collection, Sequence
from typing import Any

import onnx
import onnx.inliner
from numpy.typing import NDArray
from onnx import helper

from weft.errors import Error
from weft.importers.linalg import summarize

#: torch-mlir lacks some operators of older versions.
_OLDEST_OPSET = 17


def load(source: onnx.ModelProto | str | os.PathLike[str]) -> onnx.ModelProto:
    """A copy of the model without local functions, and with a name for each node."""
    model, what = onnx.ModelProto(), "the model"
    try:
        if isinstance(source, onnx.ModelProto):
            model.CopyFrom(source)
        else:
            what = f"'{os.fspath(source)}'"
            model = onnx.load(source, format="protobuf")
        if model.functions:
            model = onnx.inliner.inline_local_functions(model)
    except Exception as error:
        raise Error(f"cannot read {what} as ONNX: {summarize(error)}") from None
    graph = model.graph
    if not graph.output or not model.opset_import:
        raise Error(f"cannot read {what} as ONNX: it has no outputs or no opset")
    for tensor in graph.initializer:
        if onnx.external_data_helper.uses_external_data(tensor):
            raise Error(
                f"the weights '{tensor.name}' are in a file that was not loaded; "
                "pass the model's path"
            )
    for index, node in enumerate(graph.node):
        node.name = node.name or f"{node.op_type} {index}"
        if node.op_type in ("AveragePool", "LpPool"):
            _settle_overhang(node)
    # Old exporters list the weights as inputs too.
    weights = {tensor.name for tensor in graph.initializer}
    arguments = [value for value in graph.input if value.name not in weights]
    graph.ClearField("input")
    graph.input.extend(arguments)
    return model


def _settle_overhang(pool: onnx.NodeProto) -> None:
    """With `ceil_mode`, a last window may hang over the input and its padding.

    PyTorch and ONNX Runtime ignore that part. torch-mlir takes it for padding, and
    shares it between both ends if it is more than one element.
    """
    attributes = {attribute.name: attribute for attribute in pool.attribute}
    values = {name: helper.get_attribute_value(a) for name, a in attributes.items()}
    if not values.get("ceil_mode"):
        return
    pads = any(values.get("pads", ())) or b"SAME" in values.get("auto_pad", b"")
    counts_padding = values.get("count_include_pad")
    if max(values.get("strides", [1])) > 2 or (pads and counts_padding):
        raise Error(
            f"in layer '{pool.name}': runtimes disagree on this {pool.op_type}; "
            "pad in a layer of its own, and leave out ceil_mode"
        )
    if counts_padding:
        attributes["count_include_pad"].i = 0


def fix_arguments(
    graph: onnx.GraphProto, examples: Sequence[NDArray[Any]], public: Collection[int]
) -> None:
    """Gives the inputs the shapes of the examples, and forgets all other shapes."""
    if len(graph.input) != len(examples):
        names = ", ".join(f"'{value.name}'" for value in graph.input)
        raise Error(
            f"the model has {len(graph.input)} inputs ({names}), but there are "
            f"samples for {len(examples)}"
        )
    for index, (value, example) in enumerate(zip(graph.input, examples, strict=True)):
        _check_argument(value, example.shape, has_rows=index not in public)
        element = value.type.tensor_type.elem_type
        value.type.CopyFrom(helper.make_tensor_type_proto(element, example.shape))
    graph.ClearField("value_info")
    for value in graph.output:
        if value.type.HasField("tensor_type"):
            value.type.tensor_type.ClearField("shape")


def _check_argument(
    value: onnx.ValueInfoProto, shape: tuple[int, ...], has_rows: bool
) -> None:
    tensor = value.type.tensor_type
    if tensor.elem_type in (onnx.TensorProto.UNDEFINED, onnx.TensorProto.STRING):
        raise Error(f"the input '{value.name}' must be a tensor of numbers")
    if not tensor.HasField("shape"):
        return
    # Some exporters write a free dimension as -1.
    declared = [
        dim.dim_value if dim.dim_value > 0 else None for dim in tensor.shape.dim
    ]
    if len(declared) != len(shape) or any(
        size not in (None, given)
        for size, given in zip(declared[has_rows:], shape[has_rows:], strict=True)
    ):
        sizes = ", ".join(str(size or "any") for size in declared)
        raise Error(
            f"the input '{value.name}' has the shape ({sizes}), but the samples "
            f"give it {shape}"
        )
    if has_rows and declared[0] not in (None, shape[0]):
        raise Error(
            f"the input '{value.name}' has a fixed batch of {declared[0]}; use "
            f"batch={declared[0]}, or export the model with a free first dimension"
        )


def upgrade(model: onnx.ModelProto) -> onnx.ModelProto:
    """The model in an opset that torch-mlir knows."""
    version = next(
        (o.version for o in model.opset_import if not o.domain), _OLDEST_OPSET
    )
    if version >= _OLDEST_OPSET:
        return model
    # Before this version of the format, weights had to be inputs.
    model.ir_version = max(model.ir_version, 4)
    try:
        model = onnx.version_converter.convert_version(model, _OLDEST_OPSET)
    except Exception as error:
        raise Error(
            f"cannot convert the model from opset {version} to {_OLDEST_OPSET}: "
            f"{summarize(error)}"
        ) from None
    # A node that the converter added belongs to the layer that uses it.
    users: dict[str, str] = {}
    for node in reversed(model.graph.node):
        node.name = node.name or users.get(node.output[0], node.op_type)
        users.update(dict.fromkeys(node.input, node.name))
    return model
