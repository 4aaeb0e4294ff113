# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Programs beyond a stated limit are refused with little work and memory."""

import resource
import subprocess
from pathlib import Path

TYPE = "tensor<4xf64>"
VAST = "1000000x1000000xf64"
FAR = 100_000
RUN = ["he-run", "--input=x.csv", "--target=simulate"]
TOOLS = [RUN, ["he-opt"], ["he-translate", "--emit-portable"]]


def confine():
    """Turns a runaway into a failure. A refusal needs a small part of either."""
    resource.setrlimit(resource.RLIMIT_AS, (1 << 29, 1 << 29))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def call(text, tool, **options):
    Path("p.mlir").write_text(text)
    return subprocess.run([*tool, "p.mlir"], capture_output=True, text=True, **options)


def refused(words, text, tool=RUN):
    done = call(text, tool, preexec_fn=confine)
    context = f"{tool[0]}: {text[:200]}: {done.returncode}: {done.stderr[:500]}"
    assert done.returncode == 1 and done.stderr.count("error:") == 1, context
    assert words in done.stderr and done.stderr.startswith("p.mlir:"), context


def function(body="", result="%x", kind=TYPE, name="main"):
    secret = "" if kind.startswith("!") else "secret.secret, "
    return (
        f"func.func @{name}(%x: {kind} {{{secret}he.range = [0.0, 1.0]}}) -> {kind} {{"
        f"\n{body}\nreturn {result} : {kind}\n}}\n"
    )


def loops(trips, work=f"arith.addf %a, %x : {TYPE}", name="main"):
    depth = len(trips)
    lines = [
        f"%r{i} = affine.for %i{i} = 0 to {count} "
        f"iter_args(%a{i} = {f'%a{i - 1}' if i else '%x'}) -> {TYPE} {{"
        for i, count in enumerate(trips)
    ]
    lines.append(f"%r{depth} = " + work.replace("%a", f"%a{depth - 1}"))
    lines += [f"affine.yield %r{i} : {TYPE}\n}}" for i in range(depth, 0, -1)]
    return function("\n".join(lines), "%r0", name=name)


def attribute(value, aliases=""):
    return aliases + function(f"%y = arith.negf %x {{a = {value}}} : {TYPE}", "%y")


def chain(sigil, first, link, count):
    """An attribute that is deep only through its aliases."""
    links = (link.format(f"{sigil}a{i}") for i in range(count))
    lines = (f"{sigil}a{i} = {text}\n" for i, text in enumerate([first, *links]))
    return attribute(f"{sigil}a{count}", "".join(lines))


def nests(depth):
    yield loops([1] * min(depth, 5000))
    yield attribute("[" * depth + "]" * depth)
    yield attribute("{a = " * depth + "1" + "}" * depth)
    yield attribute("tuple<" * depth + ">" * depth)
    yield attribute("() -> (" * depth + ")" * depth)
    yield attribute("tensor<" + "1x" * depth + "f64>")
    yield attribute("loc(" + '"n"(' * depth + "unknown" + ")" * (depth + 1))
    for expression in (
        "(" * depth + "d" + ")" * depth,
        "-" * depth + "d",
        "d" + " floordiv 3 mod 7" * (depth // 2),
    ):
        yield attribute(f"affine_map<(d) -> ({expression})>")
    yield chain("#", "1", "[{}]", depth)
    yield chain("!", "f64", "tuple<{}>", depth)
    yield chain("#", "loc(unknown)", 'loc("n"({}))', depth // 2)


Path("x.csv").write_text("0,0.25,0.5,1")

for text in nests(FAR):
    for tool in TOOLS:
        refused("may nest 512 deep", text, tool)

# Just within the limit all is well, and breadth is not depth.
wide = [
    attribute(f'"{"[" * FAR}\\"{"(" * FAR}"') + "//" + "{" * FAR,
    attribute(f"dense<[{', '.join(['-1.0e-3'] * 1000)}]> : tensor<1000xf64>"),
    attribute(f"affine_set<(d) : ({', '.join(['d <= 5', 'd - 1 >= 0'] * 600)})>"),
]
for text in [*nests(500), *wide]:
    for tool in RUN, ["he-opt", "-o", "/dev/null"]:
        done = call(text, tool)
        assert done.returncode == 0, (text[:200], done.stderr[:500])

for kind in (f"tensor<{VAST}>", "tensor<4294967296x4294967296xf64>"):
    refused("from 1 to 2^26 elements", function(kind=kind))
for line in (
    f"arith.constant dense<1.0> : tensor<{VAST}>",
    f"arith.constant sparse<[[0, 0]], [1.0]> : tensor<{VAST}>",
    f"tensor.empty() : tensor<{VAST}>",
):
    refused("from 1 to 2^26 elements", function(f"%y = {line}"))
refused("up to 65536", function(kind=f"!ckks.ct<{1 << 30}>"))

for trips in [2**63 - 1], [5_000_000], [1000] * 4, [2] * 60:
    refused("more than 4194304 operations", loops(trips))


def calls(count, depth):
    """Each function calls the next from within `depth` loops."""
    works = (f"func.call @f{i + 1}(%a) : ({TYPE}) -> {TYPE}" for i in range(count))
    texts = (loops([1] * depth, work, f"f{i}") for i, work in enumerate(works))
    return "".join(texts) + function(name=f"f{count}")


refused("calls may nest 64 deep", calls(2000, 1))
refused("regions may nest 512 deep", calls(60, 300))
