# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %S/Inputs/mixed.mlir
"""A reader that knows only docs/files.md accounts for every byte of the files."""

import itertools
import struct
import sys
from pathlib import Path

import numpy as np
import steps
from stored import open_file, read_server


def read_limbs(reader, program, basis, count=None):
    limbs = []
    for q in (program.primes[i] for i in basis):
        width = (q.bit_length() + 7) // 8
        words = (reader.take(width) for _ in range(count or 1 << program.log_n))
        limbs.append([int.from_bytes(word, "little") for word in words])
        assert (0 if count else q / 2) <= max(limbs[-1]) < q
    return limbs


def read_tensors(path, kind):
    """Each ciphertext's first polynomial, and its seed or its second."""
    program, reader = open_file(path, kind)
    ciphertexts = []
    for index, value in enumerate(program.inputs if kind == 7 else program.results):
        stored, is_seeded = reader.read(("I", "I"))
        assert stored == index
        for number, part in enumerate(value.parts):
            is_guard = number >= len(value.parts) - len(value.guards)
            first = read_limbs(reader, program, part.basis, 1 if is_guard else None)
            if is_seeded:
                ciphertexts.append((first, reader.take(32)))
            else:
                ciphertexts.append((first, read_limbs(reader, program, part.basis)))
    assert not reader.data
    return ciphertexts


def chacha20(key, index):
    """The stream's 32-bit words (RFC 8439)."""
    columns = [(i, 4 + i, 8 + i, 12 + i) for i in range(4)]
    slants = [(i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4) for i in range(4)]
    for block in itertools.count():
        start = [*struct.unpack("<12I", b"expand 32-byte k" + key), block, 0, 0, index]
        x = start[:]
        for a, b, c, d in 10 * (columns + slants):
            for i, j, k, n in (a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7):
                x[i] = (x[i] + x[j]) % 2**32
                x[k] ^= x[i]
                x[k] = (x[k] << n | x[k] >> 32 - n) % 2**32
        yield from ((u + v) % 2**32 for u, v in zip(x, start, strict=True))


def expand(seed, program, index):
    q, words, w = program.primes[index], chacha20(seed, index), 32
    if q >> 32:
        words, w = (
            (low | high << 32 for low, high in zip(words, words, strict=True)),
            64,
        )
    kept = (x * q >> w for x in words if x * q % 2**w >= 2**w % q)
    return list(itertools.islice(kept, 1 << program.log_n))


app = steps.App("app", Path(sys.argv[1]))
program, reader = open_file("app/client.weft", 1)
assert (bytes(program.name), program.precision, program.security) == (b"mixed", 16, 128)
assert [(v.shape, v.low, v.high) for v in program.publics] == [([3], 0, 2)]
assert not reader.data

target, _, text = read_server("app/server.weft")
assert target == b"reference" and "rns.kernel" in text and '"weights.slots"' in text
assert len(open_file(app.sk, 4)[1].data) == 32

_, reader = open_file(app.pk, 5)
bases = [set(part.basis) for value in program.inputs for part in value.parts]
every = set(range(len(program.primes)))
spares = {max(every - basis, key=lambda i: program.primes[i]) for basis in bases}
reader.take(32)
read_limbs(reader, program, sorted(spares.union(*bases)))
assert not reader.data

_, reader = open_file(app.ek, 6)
for key in program.keys:
    for _ in key.digits:
        reader.take(32)
        read_limbs(reader, program, itertools.chain(key.special, *key.digits))
assert program.keys and not reader.data

# A program that returns its input shows what a seed stands for.
IDENTITY = """func.func @f(%x: !ckks.ct<4> {he.range = [-1.0, 1.0]}) -> !ckks.ct<4> {
  return %x : !ckks.ct<4>
}"""
for word in (32, 64):
    options = f"--pipeline-options=word={word} precision=30"
    app = steps.App(f"same{word}", IDENTITY, options)
    app.encrypt([np.ones(4)])
    app.eval("--input=in.ct", "-o", "out.ct")
    program, _ = open_file("in.ct", 7)
    ((first, seed),) = read_tensors("in.ct", 7)
    second = [expand(seed, program, i) for i in program.inputs[0].parts[0].basis]
    assert read_tensors("out.ct", 8) == [(first, second)]
    assert (max(program.primes) >> 32 == 0) == (word == 32)

# A guard has one residue in each limb of its first polynomial.
GUARDED = """func.func @f(%x: f64 {secret.secret, he.range = [0.0, 100.0]}) -> f64 {
  %y = arith.mulf %x, %x {he.range = [0.0, 1.0]} : f64
  %z = arith.mulf %y, %y : f64
  return %z : f64
}"""
app = steps.App("guarded", GUARDED)
app.check([np.array(0.5)], [np.array(0.0625)])
_, (constants, _) = read_tensors("out.ct", 8)
assert {len(limb) for limb in constants} == {1}
