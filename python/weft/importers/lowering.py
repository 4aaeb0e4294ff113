"""Runs torch-mlir's passes, and finds all the operations that they cannot lower."""

from torch_mlir import ir
from torch_mlir.dialects import func
from torch_mlir.passmanager import PassManager

from weft.importers.problems import DATA_DEPENDENT, Problem

#: The dialects that the compiler reads, and the other operations that it reads.
_DIALECTS = {
    "affine",
    "arith",
    "cf",
    "complex",
    "func",
    "linalg",
    "math",
    "scf",
    "tensor",
}
_OPERATIONS = {
    "builtin.module",
    "tm_tensor.attention",
    "tm_tensor.scan",
    "tm_tensor.scatter",
    "tm_tensor.sort",
    "tm_tensor.topk",
    "tm_tensor.yield",
}


def list_operations(root: ir.Operation) -> list[ir.Operation]:
    """`root` and everything in it, each operation before those in its regions."""
    found = [root.operation]
    for region in root.regions:
        for block in region:
            for op in block:
                found += list_operations(op)
    return found


def get_function(module: ir.Module) -> func.FuncOp:
    """The model's own function."""
    return next(
        op
        for op in module.body
        if isinstance(op, func.FuncOp) and "sym_visibility" not in op.attributes
    )


def get_name(op: ir.Operation) -> str:
    """Such as `torch.aten.sigmoid`, or `onnx.Sigmoid` for an operator of ONNX."""
    return str(op.attributes["name"].value if op.name == "torch.operator" else op.name)


def lower(module: ir.Module, frontend: str) -> ir.Operation | None:
    """A copy of `module` in `linalg`, or None if the compiler could not read it.

    `frontend` is the pipeline that takes the module to torch-mlir's backend form.
    """
    # On some shapes that depend on the data, the passes never stop.
    for op in _list_live_operations(get_function(module)):
        if any(map(_is_dynamic, op.results)):
            return None
    lowered = module.operation.clone(ip=False)
    pipeline = f"{frontend},torch-backend-to-linalg-on-tensors-backend-pipeline"
    try:
        PassManager.parse(f"builtin.module({pipeline})").run(lowered.operation)
    except ir.MLIRError:
        return None
    return lowered if all(map(_is_readable, list_operations(lowered))) else None


def find_unsupported(module: ir.Module, frontend: str) -> list[Problem]:
    """The operations that do not lower.

    A pass stops at its first failure, so each operation is lowered on its own.
    """
    problems = []
    verdicts: dict[str, bool] = {}
    for op in _list_live_operations(get_function(module)):
        # The operation that first made a shape unknown is the one to blame.
        if not any(map(_is_tensor, op.results)) or any(map(_is_dynamic, op.operands)):
            continue
        name, layer = _get_source_name(op), getattr(op.location, "name_str", "weights")
        if any(map(_is_dynamic, op.results)):
            problems.append(Problem(layer, name, DATA_DEPENDENT))
        elif op.name != "torch.vtensor.literal":
            alone = _isolate(op)
            text = alone.operation.get_asm(
                large_elements_limit=16, use_local_scope=True
            )
            if text not in verdicts:
                verdicts[text] = lower(alone, frontend) is not None
            if not verdicts[text]:
                problems.append(Problem(layer, name))
    return problems


def _is_readable(op: ir.Operation) -> bool:
    return (op.name.partition(".")[0] in _DIALECTS or op.name in _OPERATIONS) and all(
        result.type.has_static_shape
        for result in op.results
        if isinstance(result.type, ir.ShapedType)
    )


def _is_tensor(value: ir.Value) -> bool:
    return str(value.type).startswith("!torch.vtensor")


def _is_dynamic(value: ir.Value) -> bool:
    return "?" in str(value.type)


def _get_source_name(op: ir.Operation) -> str:
    """`sort` for `torch.aten.sort.stable`, and `TopK` for `onnx.TopK`."""
    name = get_name(op)
    if name.startswith("onnx."):
        return name.removeprefix("onnx.")
    return name.split(".")[2]


def _list_live_operations(function: func.FuncOp) -> list[ir.Operation]:
    """The operations of the function's body that its results depend on."""
    *body, terminator = function.entry_block
    needed = set(terminator.operands)
    live = []
    for op in reversed(body):
        if needed.intersection(op.results):
            live.append(op.operation)
            for nested in list_operations(op):
                needed.update(nested.operands)
    return live[::-1]


def _isolate(op: ir.Operation) -> ir.Module:
    """A module with `op` and its constants. Its other tensors are arguments."""
    module = ir.Module.create()
    function = func.FuncOp("alone", ([], []), ip=ir.InsertionPoint(module.body))
    # These hold the version of ONNX's operators.
    for name in op.parent.attributes:
        if name.startswith("torch."):
            function.attributes[name] = op.parent.attributes[name]
    block = function.add_entry_block()
    copies: dict[ir.Value, ir.Value] = {}

    def copy_value(value: ir.Value) -> ir.Value:
        if value not in copies:
            if isinstance(value.owner, ir.Block) or (
                _is_tensor(value)
                and value.owner.operation.name != "torch.vtensor.literal"
            ):
                copies[value] = block.add_argument(value.type, ir.Location.unknown())
            else:
                copy_operation(value.owner.operation)
        return copies[value]

    def copy_operation(original: ir.Operation) -> None:
        clone = original.clone(ip=False)
        for before, after in zip(
            list_operations(original), list_operations(clone), strict=True
        ):
            for index, value in enumerate(before.operands):
                # A value from inside a region has been cloned with it.
                if after.operands[index] == value:
                    after.operands[index] = copy_value(value)
        block.append(clone)
        copies.update(zip(original.results, clone.results, strict=True))

    copy_operation(op)
    results = [copies[result] for result in op.results if list(result.uses)]
    func.ReturnOp(results, ip=ir.InsertionPoint(block))
    function.attributes["function_type"] = ir.TypeAttr.get(
        ir.FunctionType.get(
            [v.type for v in block.arguments], [v.type for v in results]
        )
    )
    return module
