"""Leaves a model's last softmax or sigmoid to the client, which has it in the clear."""

from torch_mlir import ir
from torch_mlir.dialects import func

#: For each operation of the `torch` dialect, or of ONNX, its `he.finish`.
_FINISHES = {
    "torch.aten.sigmoid": "sigmoid",
    "torch.aten._softmax": "softmax",
    "torch.aten.softmax.int": "softmax",
    "torch.aten._log_softmax": "log_softmax",
    "torch.aten.log_softmax.int": "log_softmax",
    "onnx.Sigmoid": "sigmoid",
    "onnx.Softmax": "softmax",
    "onnx.LogSoftmax": "log_softmax",
}


def _is_along_last_axis(op: ir.Operation) -> bool:
    if op.name == "torch.operator":
        is_given = "torch.onnx.axis" in op.attributes
        axis = op.attributes["torch.onnx.axis"].value if is_given else -1
    else:
        axis = op.operands[1].owner.attributes["value"].value
    # The type is as in `!torch.vtensor<[1,10],f32>`.
    shape = str(op.result.type).partition("[")[2].partition("]")[0]
    return bool(shape) and axis in (-1, shape.count(","))


def peel_finishes(function: func.FuncOp) -> list[str | None]:
    """Makes the function return what such operations take.

    Gives the `he.finish` of each result.
    """
    *_, terminator = function.entry_block
    finishes = []
    for index, result in enumerate(terminator.operands):
        finish = None
        if not isinstance(result.owner, ir.Block):
            op = result.owner.operation
            is_onnx = op.name == "torch.operator"
            finish = _FINISHES.get(op.attributes["name"].value if is_onnx else op.name)
        if (
            finish
            and op.operands[0].type == result.type
            and (finish == "sigmoid" or _is_along_last_axis(op))
        ):
            terminator.operands[index] = op.operands[0]
            finishes.append(finish)
        else:
            finishes.append(None)
    return finishes
