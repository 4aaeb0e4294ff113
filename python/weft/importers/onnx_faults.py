"""Finds the ONNX nodes that torch-mlir would lower wrongly, or not survive."""

from collections.abc import Mapping

import onnx
from onnx import TensorProto, helper, numpy_helper

#: torch-mlir ends the process when it meets one of these types.
_PACKED = {TensorProto.INT4, TensorProto.UINT4}
#: It does so too when it has to convert a tensor to one of these.
_UNSIGNED = {TensorProto.UINT16, TensorProto.UINT32, TensorProto.UINT64}
#: A secret is a real number, which a conversion to these would not round.
_COARSE = {
    TensorProto.FLOAT8E4M3FN,
    TensorProto.FLOAT8E4M3FNUZ,
    TensorProto.FLOAT8E5M2,
    TensorProto.FLOAT8E5M2FNUZ,
}
_CONVERSIONS = ("Cast", "CastLike", "QuantizeLinear")
#: In these modes torch-mlir gives another result or, for Pad, never returns.
_MODES = {("GridSample", b"nearest"), ("Pad", b"wrap"), ("SpaceToDepth", b"CRD")}


def find_fault(
    node: onnx.NodeProto,
    types: Mapping[str, onnx.TypeProto],
    constants: Mapping[str, TensorProto],
) -> str | None:
    """What sets such a node apart, as in "with peepholes". None for any other."""
    inputs = [types[name].tensor_type for name in node.input if name]
    outputs = [types[name].tensor_type for name in node.output if name]
    attributes = {a.name: helper.get_attribute_value(a) for a in node.attribute}
    if any(tensor.elem_type in _PACKED for tensor in inputs + outputs):
        return "on 4-bit integers"
    if node.op_type in _CONVERSIONS and outputs[0].elem_type in _UNSIGNED:
        return "to unsigned integers of over 8 bits"
    if node.op_type in _CONVERSIONS and outputs[0].elem_type in _COARSE:
        return "to 8-bit floats"
    if (node.op_type, attributes.get("mode")) in _MODES:
        return f"in the mode {attributes['mode'].decode()}"
    if node.op_type == "Einsum" and not all(tensor.shape.dim for tensor in inputs):
        return "of a scalar"
    if node.op_type == "Reshape" and not all(d.dim_value for d in inputs[0].shape.dim):
        return "of an empty tensor"
    if node.op_type in ("RNN", "GRU", "LSTM"):
        # torch-mlir ignores these optional inputs.
        lengths, _, _, peepholes = [*node.input, *[""] * 8][4:8]
        steps = inputs[0].shape.dim[attributes.get("layout", 0)].dim_value
        if lengths and not _is_all(constants.get(lengths), steps):
            return "with sequences of several lengths"
        if peepholes and not _is_all(constants.get(peepholes), 0):
            return "with peepholes"
    return None


def _is_all(constant: TensorProto | None, value: int) -> bool:
    return constant is not None and bool(
        (numpy_helper.to_array(constant) == value).all()
    )
