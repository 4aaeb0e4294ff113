"""Keeps torch-mlir from folding a comparison of a constant tensor with a number.

Its folder crashes, hangs or gives a wrong mask. It has none for two tensors.
"""

import torch
from torch import fx
from torch.export import ExportedProgram

aten = torch.ops.aten

_COMPARISONS = {
    op.Scalar: op.Tensor
    for op in (aten.eq, aten.ge, aten.gt, aten.le, aten.lt, aten.ne)
}


def compare_constants_as_tensors(program: ExportedProgram) -> None:
    varying = set(program.graph_signature.user_inputs)
    node: fx.Node
    for node in list(program.graph.nodes):
        if any(source.name in varying for source in node.all_input_nodes):
            varying.add(node.name)
        elif node.target in _COMPARISONS:
            tensor, number = node.all_input_nodes[0], node.args[1]
            assert isinstance(number, int | float)
            like = tensor.meta["val"]
            dtype = torch.result_type(like, number)
            with program.graph.inserting_before(node):
                bound = program.graph.call_function(
                    aten.scalar_tensor.default, (number,), {"dtype": dtype}
                )
            bound.meta = node.meta | {"val": like.new_empty((), dtype=dtype)}
            bound.meta.pop("tensor_meta", None)
            node.target, node.args = _COMPARISONS[node.target], (tensor, bound)
