"""Gives each value of an ONNX graph a fixed shape.

Exporters write `x.view(len(x), -1)` as Shape, Gather, Concat and Reshape. ONNX's own
inference follows only some such chains, so this alternates it with ONNX's evaluator,
a node at a time, and replaces the arithmetic on shapes by its results.
"""

import math
from collections import ChainMap
from collections.abc import Collection, Iterable, Iterator

import numpy as np
import onnx
import onnx.inliner
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from weft.errors import Error
from weft.importers.linalg import summarize
from weft.importers.onnx_faults import find_fault
from weft.importers.problems import CONTROL_FLOW, DATA_DEPENDENT, UNSUPPORTED, Problem

#: A constant of up to this many elements may be a shape, and is computed at once.
_MAX_FOLDED = 1024


def infer_shapes(
    model: onnx.ModelProto, expanded: Collection[str]
) -> tuple[onnx.ModelProto, list[Problem]]:
    """The model with every shape fixed, and the nodes for which that is impossible.

    Those nodes are left out, with all that depends on them. What they read becomes an
    output, so that the rest can still be searched for other problems.

    The operators in `expanded` give way to the simpler ones that ONNX defines them by.
    """
    inference = _Inference(model, expanded)
    inference.visit(model.graph)
    wanted = [value.name for value in model.graph.output] + inference.cut
    outputs = [name for name in wanted if name in inference.types]
    nodes, used = _prune(inference.nodes, outputs)
    values = {n: helper.make_value_info(n, t) for n, t in inference.types.items()}
    fixed = onnx.ModelProto(
        ir_version=model.ir_version, opset_import=model.opset_import
    )
    graph = fixed.graph
    graph.name = "main"
    graph.node.extend(nodes)
    graph.input.extend(model.graph.input)
    graph.output.extend(values[name] for name in outputs)
    graph.value_info.extend(values.values())
    graph.initializer.extend(t for n, t in inference.constants.items() if n in used)
    return fixed, inference.problems


class _Inference:
    def __init__(self, model: onnx.ModelProto, expanded: Collection[str]) -> None:
        self._opsets, self._expanded = model.opset_import, expanded
        self.types = {value.name: value.type for value in model.graph.input}
        self.constants: dict[str, onnx.TensorProto] = {}
        self.nodes: list[onnx.NodeProto] = []
        self.problems: list[Problem] = []
        #: The values that are read by nodes which were left out.
        self.cut: list[str] = []

    def visit(self, graph: onnx.GraphProto) -> None:
        for tensor in graph.initializer:
            self._define(tensor.name, tensor)
        nodes, _ = _prune(graph.node, [value.name for value in graph.output])
        for node in nodes:
            self._visit_node(node)
        for value in graph.output:
            self._is_known(value.name)

    def _visit_node(self, node: onnx.NodeProto) -> None:
        reads = list(dict.fromkeys(_list_reads(node)))
        if node.domain or not onnx.defs.has(node.op_type):
            self._leave_out(node)
        elif not all(map(self._is_known, reads)):
            self.cut += reads
        elif node.op_type == "If" and node.input[0] in self.constants:
            self._inline_branch(node)
        elif any(_list_subgraphs(node)):
            self._leave_out(node, CONTROL_FLOW)
        elif node.op_type == "Constant" and node.attribute[0].name == "value":
            self._define(node.output[0], node.attribute[0].t)
        elif node.op_type in self._expanded and (body := self._expand(node, reads)):
            try:
                self._inline(node, body)
            except Error:  # The fault is in ONNX's definition, and not in the model.
                self._leave_out(node)
        else:
            try:
                self._infer(node, reads)
            except Exception as error:
                cause = summarize(error).rpartition("Error] ")[2]
                raise Error(f"layer '{node.name}' is not valid: {cause}") from None

    def _is_known(self, name: str) -> bool:
        if name not in self.types and not self.problems:
            raise Error(f"the model reads '{name}' before any node computes it")
        return name in self.types

    def _leave_out(self, node: onnx.NodeProto, fault: str = UNSUPPORTED) -> None:
        operator = f"{node.domain}.{node.op_type}".removeprefix(".")
        self.problems.append(Problem(node.name, operator, fault))
        self.cut += _list_reads(node)

    def _define(self, name: str, tensor: onnx.TensorProto) -> None:
        tensor.name = name
        self.constants[name] = tensor
        self.types[name] = helper.make_tensor_type_proto(tensor.data_type, tensor.dims)

    def _isolate(self, node: onnx.NodeProto, reads: list[str]) -> onnx.ModelProto:
        """A model of the node and its small constants. It takes all else as inputs."""
        small = [
            self.constants[name]
            for name in reads
            if name in self.constants and _is_small(self.types[name])
        ]
        unknown = [name for name in reads if all(name != t.name for t in small)]
        graph = helper.make_graph(
            [node],
            "node",
            [helper.make_value_info(name, self.types[name]) for name in unknown],
            [helper.make_empty_tensor_value_info(name) for name in node.output if name],
            small,
        )
        return helper.make_model(graph, opset_imports=self._opsets)

    def _infer(self, node: onnx.NodeProto, reads: list[str]) -> None:
        """Types the node's outputs, and computes them if they are small constants."""
        alone = self._isolate(node, reads)
        unknown = [value.name for value in alone.graph.input]
        outputs = [value.name for value in alone.graph.output]
        onnx.checker.check_node(node, self._make_checker_context())
        alone = onnx.shape_inference.infer_shapes(alone, strict_mode=True)
        types = {value.name: value.type for value in alone.graph.output}

        is_random = node.op_type.startswith(
            ("Random", "Bernoulli", "Multinomial", "Dropout")
        )
        is_constant = node.op_type in ("Shape", "Size") or not (unknown or is_random)
        if is_constant and all(map(_is_small, types.values())):
            # Shape and Size read no element of their input.
            feeds = {
                n: np.broadcast_to(0, _get_shape(self.types[n]) or ()) for n in unknown
            }
            values = ReferenceEvaluator(alone).run(None, feeds)
            for name, value in zip(outputs, values, strict=True):
                dtype = helper.tensor_dtype_to_np_dtype(
                    types[name].tensor_type.elem_type
                )
                self._define(name, numpy_helper.from_array(np.asarray(value, dtype)))
        elif any(
            t.HasField("tensor_type") and _get_shape(t) is None for t in types.values()
        ):
            self._leave_out(node, DATA_DEPENDENT)
        elif fault := find_fault(node, ChainMap(types, self.types), self.constants):
            self._leave_out(node, f"{fault} {UNSUPPORTED}")
        else:
            self.types.update(types)
            self.nodes.append(node)

    def _make_checker_context(self) -> onnx.checker.C.CheckerContext:
        context = onnx.checker.C.CheckerContext()
        context.ir_version = onnx.IR_VERSION
        context.opset_imports = {opset.domain: opset.version for opset in self._opsets}
        return context

    def _inline_branch(self, node: onnx.NodeProto) -> None:
        """Replaces an If by the branch that it takes. Exporters test shapes so."""
        taken = numpy_helper.to_array(self.constants[node.input[0]]).item()
        branch = helper.get_node_attr_value(
            node, "then_branch" if taken else "else_branch"
        )
        self._inline(node, branch)

    def _expand(self, node: onnx.NodeProto, reads: list[str]) -> onnx.GraphProto | None:
        """The graph that defines the node's operator, if ONNX has one."""
        alone = self._isolate(node, reads)
        # A definition may depend on the types of the inputs, constant ones too.
        alone.graph.value_info.extend(
            helper.make_value_info(name, self.types[name]) for name in reads
        )
        try:
            body = onnx.inliner.inline_selected_functions(
                alone, [("", node.op_type)], inline_schema_functions=True
            ).graph
        except RuntimeError:
            return None
        if any(inner.op_type == node.op_type for inner in body.node):
            return None
        body.ClearField("input")
        body.ClearField("initializer")
        for inner in body.node:
            inner.ClearField("name")
        return body

    def _inline(self, node: onnx.NodeProto, body: onnx.GraphProto) -> None:
        """Visits a graph that gives the node's outputs, in place of the node."""
        outputs = list(filter(None, node.output))
        # The bodies of two nodes may use the same names.
        _rename(body, {name: f"{outputs[0]}/{name}" for name in _list_defined(body)})
        for inner, outer in zip(body.output, outputs, strict=True):
            body.node.append(helper.make_node("Identity", [inner.name], [outer]))
            inner.name = outer
        for inner in body.node:
            inner.name = inner.name or node.name
        self.visit(body)


def _get_shape(value: onnx.TypeProto) -> list[int] | None:
    """The shape of a tensor, if all of it is known."""
    dims = value.tensor_type.shape.dim
    if value.tensor_type.HasField("shape") and all(
        d.HasField("dim_value") for d in dims
    ):
        return [dim.dim_value for dim in dims]
    return None


def _is_small(value: onnx.TypeProto) -> bool:
    shape = _get_shape(value)
    return shape is not None and math.prod(shape) <= _MAX_FOLDED


def _list_subgraphs(node: onnx.NodeProto) -> list[onnx.GraphProto]:
    return [attribute.g for attribute in node.attribute if attribute.HasField("g")]


def _list_defined(graph: onnx.GraphProto) -> set[str]:
    names = {name for node in graph.node for name in node.output if name}
    return names | {t.name for t in graph.initializer} | {v.name for v in graph.input}


def _list_reads(node: onnx.NodeProto) -> Iterator[str]:
    """The node's inputs, and the outer values that its subgraphs use."""
    yield from filter(None, node.input)
    for graph in _list_subgraphs(node):
        defined = _list_defined(graph)
        for inner in graph.node:
            yield from (name for name in _list_reads(inner) if name not in defined)


def _rename(graph: onnx.GraphProto, names: dict[str, str]) -> None:
    for value in [*graph.initializer, *graph.output]:
        value.name = names.get(value.name, value.name)
    for node in graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
        node.output[:] = [names.get(name, name) for name in node.output]
        for subgraph in _list_subgraphs(node):
            _rename(subgraph, names)


def _prune(
    nodes: Iterable[onnx.NodeProto], outputs: Iterable[str]
) -> tuple[list[onnx.NodeProto], set[str]]:
    """The nodes and the values that `outputs` depend on."""
    used, live = set(outputs), []
    for node in reversed(list(nodes)):
        if used.intersection(node.output):
            live.append(node)
            used.update(_list_reads(node))
    return live[::-1], used
