"""Imports a PyTorch module or function, through torch-mlir."""

# ruff: noqa: E402

from weft.errors import Error, require

require("torch", extra="torch")
require("torch_mlir", extra="torch")

import contextlib
import dataclasses
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import fx
from torch.export import ExportedProgram
from torch_mlir import ir
from torch_mlir.extras import fx_importer

from weft.importers import Example, Imported, linalg, rows
from weft.importers.problems import Problem, UnsupportedError
from weft.importers.torch_bytes import restore_narrow_types
from weft.importers.torch_constants import compare_constants_as_tensors
from weft.importers.torch_trace import Adapter, TraceError, call, name_layers, trace
from weft.importers.weights import Weights

_FRONTEND = "torchdynamo-export-to-torch-backend-pipeline"


def import_module(
    model: Callable[..., Any],
    samples: Sequence[NDArray[Any]],
    public: Collection[int],
    batch: int,
) -> Imported:
    """Imports `model`, for `batch` rows like those of `samples`.

    The first axis of each argument counts rows, unless its position is in `public`.
    """
    adapter = Adapter(model)
    attempts = [(samples, torch.get_default_dtype())]
    if adapter.weight is not None:
        attempts = [(samples, adapter.weight.dtype)]
    elif any(sample.dtype == np.float64 for sample in samples):
        # A function keeps all the digits of its constants in float64. But tensors
        # that it makes itself have the default type, and may not mix with that.
        attempts.insert(0, (samples, torch.float64))
    if any(sample.dtype.kind != "f" for sample in samples):
        # Integers may be tokens or a mask, or else pixels for a layer of floats.
        floats = [sample.astype(np.float64) for sample in samples]
        attempts.append((floats, attempts[-1][1]))
    errors = []
    for arrays, dtype in attempts:
        try:
            return _import(adapter, arrays, public, batch, dtype)
        except Error as error:
            errors.append(error)
    # An attempt that got past tracing had the right types, and has the real cause.
    traced = [error for error in errors if not isinstance(error, TraceError)]
    raise (traced or errors)[-1]


def _import(
    model: Adapter,
    samples: rows.Arrays,
    public: Collection[int],
    batch: int,
    dtype: torch.dtype,
) -> Imported:
    examples = rows.take(samples, public, range(batch))
    device = "cpu" if model.weight is None else model.weight.device

    def place(arrays: rows.Arrays) -> list[torch.Tensor]:
        return [tensor.to(device) for tensor in _make_tensors(arrays, dtype)]

    with linalg.open_context() as context:
        program = trace(model, place(examples))
        # This also finds integers where a layer needs floats, which tracing may miss.
        example = Example(examples, call(model, place(examples)))
        compare_constants_as_tensors(program)
        layers = name_layers(program)
        _refuse_side_effects(layers)
        if any(x.dtype.kind in "iu" and x.itemsize < 8 for x in examples):
            given = [
                tensor if x.dtype.kind == "f" else torch.tensor(x, device=device)
                for x, tensor in zip(examples, place(examples), strict=True)
            ]
            # A model that cannot take those types has no such values.
            with contextlib.suppress(TraceError):
                casts = restore_narrow_types(program.graph, trace(model, given).graph)
                layers |= {cast: layers.get(of, "input") for cast, of in casts.items()}
        weights = Weights()
        module = _convert(program, layers, weights, context)
        imported = linalg.make_program(module, _FRONTEND, weights, model.name, public)
        if batch > 1:
            rows.check_independent(_ClearRun(program, layers, dtype), examples, public)
        rows.check_alone(lambda inputs: call(model, place(inputs)), samples, public)
    return dataclasses.replace(imported, example=example)


def _make_tensors(arrays: rows.Arrays, dtype: torch.dtype) -> list[torch.Tensor]:
    """Floats take the type `dtype`, and integers that of PyTorch's indices."""
    kinds = {"f": dtype, "b": torch.bool}
    return [
        torch.from_numpy(array.copy()).to(kinds.get(array.dtype.kind, torch.int64))
        for array in arrays
    ]


def _refuse_side_effects(layers: dict[fx.Node, str]) -> None:
    """torch-mlir imports no graph that has any, as the check in `linalg.inv` does."""
    problems = [
        Problem(layer, str(node.args[1]).split(".")[1])
        for node, layer in layers.items()
        if node.target is torch.ops.higher_order.with_effects
    ]
    if problems:
        raise UnsupportedError(problems)


def _convert(
    program: ExportedProgram,
    layers: dict[fx.Node, str],
    weights: Weights,
    context: ir.Context,
) -> ir.Module:
    """The graph in the `torch` dialect, with its layers as locations."""
    # torch-mlir takes a location from a stack trace. Its line numbers a layer here.
    # Line 0 is for weights, which later take the names of their users.
    lines = {node: line for line, node in enumerate(layers, 1)}
    locations = [ir.Location.unknown(), *map(ir.Location.name, layers.values())]
    for node in program.graph.nodes:
        node.meta["stack_trace"] = f'File "layers", line {lines.get(node, 0)},'
    importer = fx_importer.FxImporter(
        context=context, hooks=_Hooks(weights), graph_node_importer_cls=_NodeImporter
    )
    try:
        function = importer.import_program(program)
    except Exception as error:
        cause = linalg.summarize(error)
        raise Error(f"torch-mlir cannot import the model: {cause}") from None
    for op in function.entry_block:
        op.location = locations[op.location.start_line]
    for index, argument in enumerate(function.arguments):
        argument.set_location(ir.Location.name(f"argument {index}"))
    return importer.module


class _Hooks(fx_importer.FxImporterHooks):  # type: ignore[misc]
    """Imports tensors from their bytes. torch-mlir's own way is through a list."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights

    def resolve_literal(self, gni: Any, literal: Any, info: Any) -> ir.Value | None:
        if not isinstance(literal, torch.Tensor):
            return None
        tensor = literal.detach()
        element = fx_importer.TORCH_DTYPE_TO_MLIR_TYPE[tensor.dtype]()
        if tensor.dtype == torch.bfloat16:  # NumPy lacks it.
            tensor = tensor.view(torch.int16)
        value = self._weights.make_attribute(tensor.numpy(), element)
        return linalg.make_literal(value)


class _NodeImporter(fx_importer.GraphNodeImporter):  # type: ignore[misc]
    """Imports `torch.cond` and its like as unknown operators, to be listed as such."""

    def _import_hop(self, loc: ir.Location, node: fx.Node, hop: Any) -> None:
        op = ir.Operation.create(
            "torch.operator",
            results=[self._cc.value_info_to_type(value) for value in node.meta["val"]],
            attributes={"name": ir.StringAttr.get(f"torch.higher_order.{hop.name()}")},
            loc=loc,
        )
        self._multi_result_nodes.add(node)
        for index, result in enumerate(op.results):
            self.bind_node_value(node, result, index)


class _ClearRun(fx.Interpreter):
    """Runs the graph as a `rows.Run`."""

    def __init__(
        self, program: ExportedProgram, layers: dict[fx.Node, str], dtype: torch.dtype
    ) -> None:
        super().__init__(program.graph_module)
        self.extra_traceback = False
        self._layers, self._dtype = layers, dtype
        self._shares: list[tuple[str, float]] = []
        # The graph takes the weights as its first arguments.
        state = {**program.state_dict, **program.constants}
        specs = program.graph_signature.input_specs
        self._weights = [state[spec.target] for spec in specs if spec.target]

    def __call__(
        self, inputs: rows.Arrays
    ) -> tuple[rows.Arrays, list[tuple[str, float]]]:
        self._shares = []
        with torch.no_grad():
            results = self.run(*self._weights, *_make_tensors(inputs, self._dtype))
        return [result.detach().double().numpy() for result in results], self._shares

    def run_node(self, n: fx.Node) -> Any:
        try:
            value = super().run_node(n)
        except Exception as error:
            cause = linalg.summarize(error)
            raise Error(f"layer '{self._layers[n]}' fails: {cause}") from None
        if n in self._layers and isinstance(value, torch.Tensor) and value.numel():
            share = int(value.isnan().count_nonzero()) / value.numel()
            self._shares.append((self._layers[n], share))
        return value
