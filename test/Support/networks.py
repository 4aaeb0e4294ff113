"""Writes small networks in linalg, as exporters do, and runs them in NumPy."""

import numpy as np


def tensor(shape):
    return f"tensor<{''.join(f'{size}x' for size in shape)}f64>"


def affine(rank, indices):
    return f"affine_map<({', '.join(f'd{d}' for d in range(rank))}) -> ({indices})>"


class Value:
    """An SSA value, and what it holds for each of some inputs, along axis 0."""

    def __init__(self, name, data):
        self.name, self.data = name, data
        self.shape = data.shape[1:]
        self.type = tensor(self.shape)


class Network:
    def __init__(self, random, inputs):
        self.random, self.lines = random, []
        self.input = Value("%x", inputs)

    def emit(self, text, data):
        value = Value(f"%v{len(self.lines)}", data)
        self.lines.append(f"  {value.name} = {text}")
        return value

    def constant(self, array):
        hexadecimal = np.ascontiguousarray(array, "<f8").tobytes().hex()
        text = f'arith.constant dense<"0x{hexadecimal}"> : {tensor(array.shape)}'
        return self.emit(text, array[None])

    def generic(self, operands, indices, loops, reductions, body, data, start=0.0):
        """`indices` has those of each operand, and then of the result."""
        init = self.constant(np.full(data.shape[1:], start))
        maps = ", ".join(affine(loops, each) for each in indices)
        kinds = ['"parallel"'] * (loops - reductions) + ['"reduction"'] * reductions
        arguments = ", ".join(f"%a{i}: f64" for i in range(len(operands)))
        return self.emit(
            f"linalg.generic {{indexing_maps = [{maps}], "
            f"iterator_types = [{', '.join(kinds)}]}} "
            f"ins({', '.join(each.name for each in operands)} : "
            f"{', '.join(each.type for each in operands)}) "
            f"outs({init.name} : {init.type}) {{\n  ^bb0({arguments}, %out: f64):\n"
            f"    {body}\n    linalg.yield %r : f64\n  }} -> {init.type}",
            data,
        )

    def contract(self, operands, indices, loops, reductions, data):
        body = "%p = arith.mulf %a0, %a1 : f64\n    %r = arith.addf %out, %p : f64"
        return self.generic(operands, indices, loops, reductions, body, data)

    def elementwise(self, operands, body, data):
        """An operand of rank 1 is broadcast along all but the channels."""
        rank = data.ndim - 1
        every = ", ".join(f"d{d}" for d in range(rank))
        indices = [every if len(each.shape) == rank else "d0" for each in operands]
        return self.generic(operands, [*indices, every], rank, 0, body, data)

    def number(self, value):
        bits = np.array(value, ">f8").tobytes().hex()
        return self.emit(f"arith.constant 0x{bits} : f64", np.array([value]))

    def pad(self, x, low, high, value=0.0):
        sizes = [(0, 0), *zip(low, high, strict=True)]
        data = np.pad(x.data, sizes, constant_values=value)
        padding = self.number(value)
        indices = ", ".join(f"%i{d}: index" for d in range(len(low)))
        return self.emit(
            f"tensor.pad {x.name} low{list(low)} high{list(high)} {{\n"
            f"  ^bb0({indices}):\n    tensor.yield {padding.name} : f64\n"
            f"  }} : {x.type} to {tensor(data.shape[1:])}",
            data,
        )

    def subsample(self, x, stride):
        data = x.data[:, :, ::stride, ::stride]
        return self.emit(
            f"tensor.extract_slice {x.name}[0, 0, 0] {list(data.shape[1:])} "
            f"[1, {stride}, {stride}] : {x.type} to {tensor(data.shape[1:])}",
            data,
        )

    def reshape(self, x, kind, groups, shape):
        sizes = f" output_shape {list(shape)}" if kind == "expand" else ""
        types = f"{x.type} into {tensor(shape)}"
        return self.emit(
            f"tensor.{kind}_shape {x.name} {groups}{sizes} : {types}",
            x.data.reshape(-1, *shape),
        )

    def convolve(
        self, x, channels, size=3, stride=1, dilation=1, groups=1, padding=None
    ):
        reach = (size - 1) * dilation
        if padding is None:
            padding = reach // 2
        if padding:
            x = self.pad(x, [0, padding, padding], [0, padding, padding])
        inner, outer = x.shape[0] // groups, channels // groups
        weights = self.random.normal(size=(groups, outer, inner, size, size))
        weights /= size * inner**0.5
        x = self.reshape(x, "expand", [[0, 1], [2], [3]], (groups, inner, *x.shape[1:]))
        windows = np.lib.stride_tricks.sliding_window_view(
            x.data, (reach + 1,) * 2, (3, 4)
        )
        windows = windows[:, :, :, ::stride, ::stride, ::dilation, ::dilation]
        data = np.einsum("ngipqkl,goikl->ngopq", windows, weights)
        read = (
            f"d0, d4, d2 * {stride} + d5 * {dilation}, d3 * {stride} + d6 * {dilation}"
        )
        indices = [read, "d0, d1, d4, d5, d6", "d0, d1, d2, d3"]
        y = self.contract([x, self.constant(weights)], indices, 7, 3, data)
        return self.reshape(y, "collapse", [[0, 1], [2], [3]], (channels, *y.shape[2:]))

    def normalize(self, x):
        mean, deviation = self.random.uniform(0.8, 1.25, (2, x.shape[0], 1, 1)) - [
            [[[1]]],
            [[[0]]],
        ]
        operands = [
            x,
            self.constant(mean.ravel()),
            self.constant(deviation.ravel() ** 2),
        ]
        body = """%s = math.sqrt %a2 : f64
    %d = arith.subf %a0, %a1 : f64
    %r = arith.divf %d, %s : f64"""
        return self.elementwise(operands, body, (x.data - mean) / deviation)

    def add(self, x, y):
        return self.elementwise(
            [x, y], "%r = arith.addf %a0, %a1 : f64", x.data + y.data
        )

    def square(self, x):
        return self.elementwise([x], "%r = arith.mulf %a0, %a0 : f64", x.data**2)

    def relu(self, x):
        body = """%c = arith.cmpf ugt, %a0, %zero : f64
    %r = arith.select %c, %a0, %zero : f64"""
        return self.elementwise([x], body, np.maximum(x.data, 0))

    def silu(self, x):
        body = """%n = arith.negf %a0 : f64
    %e = math.exp %n : f64
    %s = arith.addf %e, %one : f64
    %r = arith.divf %one, %s : f64"""
        sigmoid = self.elementwise([x], body, 1 / (1 + np.exp(-x.data)))
        return self.elementwise(
            [sigmoid, x], "%r = arith.mulf %a0, %a1 : f64", sigmoid.data * x.data
        )

    def prelu(self, x):
        slopes = self.constant(self.random.uniform(0.05, 0.5, x.shape[0]))
        body = """%c = arith.cmpf ogt, %a0, %zero : f64
    %p = arith.mulf %a1, %a0 : f64
    %r = arith.select %c, %a0, %p : f64"""
        scaled = x.data * slopes.data[:, :, None, None]
        return self.elementwise([x, slopes], body, np.where(x.data > 0, x.data, scaled))

    def maximum(self, x, y):
        body = "%r = arith.maximumf %a0, %a1 : f64"
        return self.elementwise([x, y], body, np.maximum(x.data, y.data))

    def pool_windows(self, x, kind, size, stride, dilation=1, padding=0):
        """`kind` is max, min or sum."""
        start = {"max": -np.inf, "min": np.inf, "sum": 0.0}[kind]
        if padding:
            x = self.pad(x, [0, padding, padding], [0, padding, padding], start)
        span = (size - 1) * dilation + 1
        windows = np.lib.stride_tricks.sliding_window_view(x.data, (span,) * 2, (2, 3))
        windows = windows[:, :, ::stride, ::stride, ::dilation, ::dilation]
        read = f"d0, d1 * {stride} + d3 * {dilation}, d2 * {stride} + d4 * {dilation}"
        combiner = "addf" if kind == "sum" else f"{kind}imumf"
        return self.generic(
            [x, self.constant(np.zeros((size, size)))],
            [read, "d3, d4", "d0, d1, d2"],
            5,
            2,
            f"%r = arith.{combiner} %out, %a0 : f64",
            getattr(windows, kind)((4, 5)),
            start,
        )

    def spread(self, x, stride, background=0.0):
        """Moves the pixels apart, as a transposed convolution begins."""
        shape = (x.shape[0], *((size - 1) * stride + 3 for size in x.shape[1:]))
        whole = self.constant(np.full(shape, background))
        data = np.repeat(whole.data, len(x.data), axis=0)
        data[:, :, 1:-1:stride, 1:-1:stride] = x.data
        return self.emit(
            f"tensor.insert_slice {x.name} into {whole.name}[0, 1, 1] {list(x.shape)} "
            f"[1, {stride}, {stride}] : {x.type} into {whole.type}",
            data,
        )

    def concatenate(self, *parts):
        data = np.concatenate([part.data for part in parts], axis=1)
        return self.emit(
            f"tensor.concat dim(0) {', '.join(part.name for part in parts)} : "
            f"({', '.join(part.type for part in parts)}) -> {tensor(data.shape[1:])}",
            data,
        )

    def gather(self, x, rows, columns):
        """The pixels at these indices, as in upsampling or padding by reflection."""
        body = f"""%channel = linalg.index 0 : index
    %i = arith.fptosi %a0 : f64 to i64
    %j = arith.fptosi %a1 : f64 to i64
    %row = arith.index_cast %i : i64 to index
    %column = arith.index_cast %j : i64 to index
    %r = tensor.extract {x.name}[%channel, %row, %column] : {x.type}"""
        operands = [self.constant(rows), self.constant(columns)]
        data = x.data[:, :, rows[:, None], columns]
        return self.generic(operands, ["d1", "d2", "d0, d1, d2"], 3, 0, body, data)

    def cumulate(self, x, dimension):
        last = self.constant(np.zeros(np.delete(x.shape, dimension)))
        types = f"{x.type}, {last.type}"
        name = f"%sums{len(self.lines)}"
        self.lines.append(
            f"""  {name}:2 = tm_tensor.scan dimension({dimension}) inclusive(true)
      ins({x.name} : {x.type}) outs({x.name}, {last.name} : {types}) {{
  ^bb0(%a: f64, %b: f64):
    %r = arith.addf %a, %b : f64
    tm_tensor.yield %r : f64
  }} -> {types}"""
        )
        return Value(f"{name}#0", x.data.cumsum(dimension + 1))

    def excite(self, x):
        """Scales each channel by a mix of the channels' means."""
        gate = self.dense(self.pool(x), x.shape[0])
        body = "%r = arith.mulf %a0, %a1 : f64"
        return self.elementwise([x, gate], body, x.data * gate.data[:, :, None, None])

    def pool(self, x):
        """The mean of each channel."""
        body = "%r = arith.addf %a0, %out : f64"
        total = self.generic([x], ["d0, d1, d2", "d0"], 3, 2, body, x.data.sum((2, 3)))
        count = self.constant(np.full(x.shape[0], float(x.shape[1] * x.shape[2])))
        return self.elementwise(
            [total, count], "%r = arith.divf %a0, %a1 : f64", total.data / count.data
        )

    def flatten(self, x):
        return self.reshape(x, "collapse", [[0, 1, 2]], (int(np.prod(x.shape)),))

    def dense(self, x, size):
        weights = self.random.normal(size=(size, x.shape[0])) / x.shape[0] ** 0.5
        operands = [x, self.constant(weights)]
        return self.contract(operands, ["d1", "d0, d1", "d0"], 2, 1, x.data @ weights.T)

    def residual_block(self, x, channels, stride, activation):
        """As in ResNet-20, whose shortcut drops pixels and pads channels."""
        y = activation(self.normalize(self.convolve(x, channels, stride=stride)))
        y = self.normalize(self.convolve(y, channels))
        if stride != 1 or channels != x.shape[0]:
            extra = channels - x.shape[0]
            x = self.pad(
                self.subsample(x, stride),
                [extra // 2, 0, 0],
                [extra - extra // 2, 0, 0],
            )
        return activation(self.add(x, y))

    def write(self, result):
        """The function, whose argument lies in [-1, 1] and is not yet marked secret."""
        body = "\n".join(self.lines)
        argument = f"%x: {self.input.type} {{he.range = [-1.0, 1.0]}}"
        return f"""func.func @network({argument}) -> {result.type} {{
  %zero = arith.constant 0.0 : f64
  %one = arith.constant 1.0 : f64
{body}
  return {result.name} : {result.type}
}}
"""
