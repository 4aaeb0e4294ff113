"""Leaves a model's last softmax or sigmoid to the client, which has it in the clear."""

from torch_mlir import ir
from torch_mlir.dialects import func

from weft.importers.lowering import get_name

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
#: A mask may make scores infinite, which no ciphertext holds. The compiler folds it
#: only together with its softmax.
_MASKS = ("torch.aten.masked_fill", "torch.aten.where", "onnx.Where")


def _get_producer(value: ir.Value) -> str:
    """The name of the operation that gives `value`."""
    return "" if isinstance(value.owner, ir.Block) else get_name(value.owner.operation)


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
    finishes: list[str | None] = []
    for index, result in enumerate(terminator.operands):
        finish, op = _FINISHES.get(_get_producer(result)), result.owner
        if (
            finish
            and op.operands[0].type == result.type
            and not _get_producer(op.operands[0]).startswith(_MASKS)
            and (finish == "sigmoid" or _is_along_last_axis(op.operation))
        ):
            terminator.operands[index] = op.operands[0]
            finishes.append(finish)
        else:
            finishes.append(None)
    return finishes
