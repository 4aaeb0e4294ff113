"""Traces a PyTorch model into a graph of operators, and names its layers."""

import contextlib
import dataclasses
import functools
import inspect
import io
import logging
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from typing import Any

import torch
from numpy.typing import NDArray
from torch import fx, nn
from torch.export import ExportedProgram
from torch.export.passes import move_to_device_pass
from torch.fx.experimental.symbolic_shapes import GuardOnDataDependentSymNode
from torch.nn.modules.batchnorm import _NormBase
from torch.nn.modules.module import register_module_forward_pre_hook

from weft.errors import Error
from weft.importers import torch_decompositions
from weft.importers.linalg import summarize

#: The attribute of `Adapter` under which the user's modules are registered.
_ROOT = "model"


class TraceError(Error):
    """The model fails on its arguments, perhaps only because of their types."""


class Adapter(nn.Module):
    """Gives a module or a function what `torch.export` needs: tensors in and out."""

    def __init__(self, model: Callable[..., Any]) -> None:
        super().__init__()
        if isinstance(model, torch.jit.ScriptModule):
            raise Error("TorchScript cannot be imported; pass the original module")
        model = getattr(model, "_orig_mod", model)  # From `torch.compile`.
        # In a tuple, a module is not registered a second time.
        self._callee = (model,)
        self.name: str = getattr(model, "__name__", type(model).__name__)
        owner = getattr(model, "__self__", model)
        captured = {} if isinstance(owner, nn.Module) else _find_captured(model)
        if not isinstance(owner, nn.Module):
            owner = nn.Module().eval()
            owner._modules.update(
                (name, value)
                for name, value in captured.items()
                if isinstance(value, nn.Module)
            )
        self.add_module(_ROOT, owner)
        self.paths = {module: path for path, module in owner.named_modules()}
        tensors = chain(owner.parameters(), owner.buffers(), captured.values())
        #: A weight, whose type and device the arguments must have.
        self.weight = next(
            (t for t in tensors if torch.is_tensor(t) and t.is_floating_point()), None
        )

    def get_path(self, layer: nn.Module | None) -> str:
        """The name of a layer, or else of the model."""
        return (layer is not None and self.paths.get(layer)) or self.name

    def forward(self, *arguments: torch.Tensor) -> tuple[torch.Tensor, ...]:
        # The model may write to its arguments.
        results = tuple(_flatten(self._callee[0](*(a.clone() for a in arguments))))
        if not results:
            raise Error("the model returns no tensor")
        return results


def trace(model: Adapter, arguments: Sequence[torch.Tensor]) -> ExportedProgram:
    """The model's graph, on the CPU and in the operators that torch-mlir knows."""
    training = [module for module in model.paths if module.training]
    program = _export(model, arguments)
    if training:
        # Any layer may read the flag, so only a second trace shows if it matters.
        with _evaluation_mode(training):
            evaluating = _export(model, arguments)
        _check_same(program, evaluating, model.name)
    for buffer in program.graph_signature.buffers_to_mutate.values():
        raise Error(
            f"the model changes its buffer '{_strip_root(buffer)}', but a compiled "
            "model keeps no state between runs"
        )
    return program


def call(model: Adapter, arguments: Sequence[torch.Tensor]) -> list[NDArray[Any]]:
    """The results of the model itself, with no tracing."""
    try:
        with torch.no_grad():
            return [result.double().cpu().numpy() for result in model(*arguments)]
    except Exception as error:
        raise _explain(error, model, arguments) from None


def name_layers(program: ExportedProgram) -> dict[fx.Node, str]:
    """The layer of each operator.

    That is `block.conv` for one of PyTorch's own layers, and `block: relu` for a
    function that `block` calls. A second such call is `block: relu (2)`.
    """
    layers = {}
    calls: dict[tuple[str, str], str] = {}
    counts: Counter[str] = Counter()
    for node in program.graph.nodes:
        if node.op != "call_function":
            continue
        # The key of a module and the first name of a function differ for each call.
        stack = node.meta.get("nn_module_stack") or {"": ("", "")}
        call, (path, kind) = list(stack.items())[-1]
        path = _strip_root(path)
        if path and kind.startswith("torch.nn.") and "Transformer" not in kind:
            name = path
        else:
            target = getattr(node.target, "overloadpacket", node.target).__name__
            call, function = node.meta.get("torch_fn", (node.name, target))
            function = function.rpartition(".")[2].strip("_")
            name = f"{path}: {function}" if path else function
        if (name, call) not in calls:
            counts[name] += 1
            calls[name, call] = f"{name} ({counts[name]})" if counts[name] > 1 else name
        layers[node] = calls[name, call]
    return layers


def _strip_root(path: str) -> str:
    return path.removeprefix(_ROOT).removeprefix(".")


def _find_captured(function: Callable[..., Any]) -> dict[str, Any]:
    """The variables from outside that a function uses, by name."""
    if isinstance(function, functools.partial):
        positional = {str(index): value for index, value in enumerate(function.args)}
        return {"func": function.func, **positional, **function.keywords}
    function = inspect.unwrap(function)
    if inspect.isfunction(function):
        variables = inspect.getclosurevars(function)
        return {**variables.globals, **variables.nonlocals}
    return dict(getattr(getattr(function, "__self__", function), "__dict__", {}))


def _flatten(result: object) -> Iterator[torch.Tensor]:
    """The tensors in tuples, lists, dicts and dataclasses, in order."""
    if isinstance(result, torch.Tensor):
        yield result
    elif isinstance(result, Mapping):
        yield from _flatten(list(result.values()))
    elif isinstance(result, tuple | list):
        for item in result:
            yield from _flatten(item)
    elif dataclasses.is_dataclass(result):
        for field in dataclasses.fields(result):
            yield from _flatten(getattr(result, field.name))
    elif result is not None:
        raise Error(f"the model must return tensors, not {type(result).__name__}")


@contextlib.contextmanager
def _silence() -> Iterator[None]:
    """When tracing fails, PyTorch logs stack traces and prints the graph so far."""
    level = logging.root.manager.disable
    logging.disable()
    try:
        with contextlib.redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(level)


@contextlib.contextmanager
def _evaluation_mode(modules: Sequence[nn.Module]) -> Iterator[None]:
    for module in modules:
        module.training = False
    try:
        yield
    finally:
        for module in modules:
            module.training = True


def _export(model: Adapter, arguments: Sequence[torch.Tensor]) -> ExportedProgram:
    def check_norm(layer: nn.Module, _: object) -> None:
        # Tracing this would fail on a single row, and could update its statistics.
        if (
            isinstance(layer, _NormBase)
            and layer.training
            and layer.track_running_stats
        ):
            raise _refuse_training(model.get_path(layer))

    try:
        with _silence(), torch.no_grad(), register_module_forward_pre_hook(check_norm):
            program: ExportedProgram = torch.export.export(
                model, tuple(arguments), strict=False
            )
            program = move_to_device_pass(program, "cpu")
            program = program.run_decompositions(torch_decompositions.make_table())
    except Error:
        raise
    except Exception as error:
        raise _explain(error, model, arguments) from None
    return program


def _explain(
    error: Exception, model: Adapter, arguments: Sequence[torch.Tensor]
) -> Error:
    """Names the innermost layer that was running when tracing failed."""
    layer, source = None, ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        code = frame.f_code
        if code.co_name != "forward" or not code.co_argcount:
            continue
        owner = frame.f_locals.get(code.co_varnames[0])
        if isinstance(owner, nn.Module) and owner in model.paths:
            layer = owner
            if not type(owner).__module__.startswith("torch."):
                source = f" ({code.co_filename}:{line})"
    where = f"layer '{model.get_path(layer)}'{source}"
    if isinstance(layer, nn.Embedding):
        return TraceError(
            f"{where} needs indices; give its samples as an array of integers"
        )
    if isinstance(error, GuardOnDataDependentSymNode):
        return Error(
            f"{where} has control flow or a shape that depends on the data; compute "
            "both sides, and choose with torch.where"
        )
    shapes = ", ".join(str(tuple(argument.shape)) for argument in arguments)
    return TraceError(
        f"{where} cannot be traced with arguments of shape {shapes}: {summarize(error)}"
    )


def _check_same(
    training: ExportedProgram, evaluating: ExportedProgram, model: str
) -> None:
    """Refuses a model whose two graphs differ, at the first layer that does."""

    def describe(program: ExportedProgram) -> Iterator[tuple[str, str]]:
        layers = name_layers(program)
        for node in program.graph.nodes:
            if node.op != "placeholder":
                yield str((node.target, node.args, node.kwargs)), layers.get(node, "")

    pairs = zip_longest(describe(training), describe(evaluating), fillvalue=("", ""))
    for (first, first_layer), (second, second_layer) in pairs:
        if first != second:
            raise _refuse_training(first_layer or second_layer or model)


def _refuse_training(layer: str) -> Error:
    return Error(
        f"the model is in training mode, which changes layer '{layer}'; "
        "call model.eval() first"
    )
