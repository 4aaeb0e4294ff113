"""What the PyTorch and ONNX importers share: from torch-mlir's IR to a program."""

import contextlib
import re
import warnings
from collections.abc import Collection, Iterator

from torch_mlir import ir
from torch_mlir.dialects import func
from torch_mlir.dialects import torch as torch_dialect

from weft.errors import Error
from weft.importers import Imported, lowering
from weft.importers.finishes import peel_finishes
from weft.importers.problems import Problem, UnsupportedError
from weft.importers.weights import Weights

_MAX_CAUSE_LENGTH = 400


@contextlib.contextmanager
def open_context() -> Iterator[ir.Context]:
    """Makes a new MLIR context the current one, and silences all warnings."""
    context = ir.Context()
    context.enable_multithreading(False)
    torch_dialect.register_dialect(context)
    with context, ir.Location.unknown(), warnings.catch_warnings(action="ignore"):
        yield context


def summarize(error: BaseException) -> str:
    """The first line of another library's error. IR and advice may follow it."""
    lines = str(error).strip().splitlines()
    return lines[0][:_MAX_CAUSE_LENGTH] if lines else type(error).__name__


def make_literal(value: ir.Attribute) -> ir.Value:
    """A constant tensor of the `torch` dialect."""
    return torch_dialect.ValueTensorLiteralOp(value).result


def make_program(
    module: ir.Module,
    frontend: str,
    weights: Weights,
    name: str,
    public: Collection[int],
) -> Imported:
    """Lowers a module of the `torch` dialect to a program for the compiler.

    Each operation's location must be the name of its layer. `frontend` is the
    pipeline that takes the module to torch-mlir's backend form.
    """
    finishes = peel_finishes(lowering.get_function(module))
    torch_types = [str(each) for each in lowering.get_function(module).type.results]
    lowered = lowering.lower(module, frontend)
    if lowered is None:
        problems = lowering.find_unsupported(module, frontend)
        whole = Problem(name, "the model", "lowers only a layer at a time")
        raise UnsupportedError(problems or [whole])
    function = lowering.get_function(lowered)
    for index, torch_type in enumerate(torch_types):
        if re.search(r",\s*ui\d+>", torch_type):
            _read_as_unsigned(function, index)
            finishes[index] = "round"
    function.attributes["sym_name"] = ir.StringAttr.get(_make_identifier(name))
    function.operation.location = ir.Location.name(name or "model")
    operations = lowering.list_operations(function)
    _restore_locations(operations)
    _annotate(function, public, finishes)
    blobs = weights.extract([op for op in operations if op.name == "arith.constant"])
    # With a local scope, the printer leaves out the resources.
    text = lowered.get_asm(enable_debug_info=True, use_local_scope=True)
    return Imported(text, blobs)


def _read_as_unsigned(function: func.FuncOp, index: int) -> None:
    """Converts a result to floats. Its integer type has lost its sign in lowering."""
    *_, terminator = function.entry_block
    result = terminator.operands[index]
    source = result if isinstance(result.owner, ir.Block) else result.owner
    reals = ir.RankedTensorType.get(result.type.shape, ir.F64Type.get())
    with ir.InsertionPoint(terminator), source.location:
        terminator.operands[index] = ir.Operation.create(
            "arith.uitofp", [reals], [result]
        ).result
    results = [operand.type for operand in terminator.operands]
    function.attributes["function_type"] = ir.TypeAttr.get(
        ir.FunctionType.get(function.type.inputs, results)
    )


def _make_identifier(name: str) -> str:
    identifier = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")
    return identifier if identifier[:1].isalpha() else f"model_{identifier}".strip("_")


def _find_layer(location: ir.Location) -> ir.Location | None:
    """A name in `location`. Passes fuse the locations of operations that they merge."""
    if isinstance(location, ir.FusedLoc):
        return next(filter(None, map(_find_layer, location.locations)), None)
    if isinstance(location, ir.CallSiteLoc):
        return _find_layer(location.caller)
    return location if isinstance(location, ir.NameLoc) else None


def _restore_locations(operations: list[ir.Operation]) -> None:
    """Makes each location a layer's name again.

    Passes drop the locations of constants, which take those of their users.
    """
    for op in reversed(operations):
        users = (use.owner for result in op.results for use in result.uses)
        candidates = [op, *users, op.parent]
        layers = (_find_layer(candidate.location) for candidate in candidates)
        op.location = next(filter(None, layers), op.location)


def _annotate(
    function: func.FuncOp, public: Collection[int], finishes: list[str | None]
) -> None:
    """Marks the secret arguments, and all tensors whose first axis counts rows."""
    unit = ir.UnitAttr.get()
    secret, rows = {"secret.secret": unit, "he.batch": unit}, {"he.batch": unit}
    arguments = function.type.inputs
    function.arg_attrs = [
        ir.DictAttr.get({} if index in public else secret)
        for index in range(len(arguments))
    ]
    batch = next(t.shape[0] for i, t in enumerate(arguments) if i not in public)

    attributes = []
    *_, terminator = function.entry_block
    for index, result in enumerate(terminator.operands):
        source = result if isinstance(result.owner, ir.Block) else result.owner
        what = f"result {index}, from '{source.location.name_str}',"
        has_rows = result.type.shape[:1] == [batch]
        if batch > 1 and not has_rows:
            raise Error(
                f"{what} has the shape {tuple(result.type.shape)}, whose first axis is "
                f"not the {batch} rows of the batch; use batch=1"
            )
        marks = dict(rows) if has_rows else {}
        if finish := finishes[index]:
            marks["he.finish"] = ir.StringAttr.get(finish)
        attributes.append(ir.DictAttr.get(marks))
    function.result_attrs = ir.ArrayAttr.get(attributes)
