"""Carries weights through torch-mlir without printing them."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch_mlir import ir

#: A constant of up to this many elements stays in the text, where torch-mlir can
#: read it. It may be a shape, a padding or a scale.
MAX_INLINE = 16


class Weights:
    """The arrays behind a module's `dense_resource` attributes.

    MLIR's Python bindings can make a resource, but cannot read one back. So every
    resource is made here, and its array is remembered.
    """

    def __init__(self) -> None:
        self._arrays: dict[str, NDArray[Any]] = {}

    def make_attribute(self, array: NDArray[Any], element: ir.Type) -> ir.Attribute:
        """A constant of `element`s, whose raw bytes are those of `array`."""
        array = np.asarray(array, order="C")
        # Integers may be indices or masks, which torch-mlir must be able to read.
        if array.size <= MAX_INLINE or not isinstance(element, ir.FloatType):
            return ir.DenseElementsAttr.get(array, type=element, shape=array.shape)
        return self._make_resource(array, ir.RankedTensorType.get(array.shape, element))

    def extract(self, constants: list[ir.Operation]) -> dict[str, NDArray[Any]]:
        """Makes each large `arith.constant` a resource, and gives all their arrays."""
        blobs = {}
        for constant in constants:
            value = constant.attributes["value"]
            if (
                isinstance(value, ir.DenseElementsAttr)
                and len(value) > MAX_INLINE
                and not value.is_splat
            ):
                value = self._make_resource(np.array(value), value.type)
                constant.attributes["value"] = value
            if resource := re.match(r"dense_resource<(\w+)>", str(value)):
                blobs[resource[1]] = self._arrays[resource[1]]
        return blobs

    def _make_resource(self, array: NDArray[Any], tensor: ir.Type) -> ir.Attribute:
        name = f"weights_{len(self._arrays)}"
        self._arrays[name] = array
        return ir.DenseResourceElementsAttr.get_from_buffer(array, name, tensor)
