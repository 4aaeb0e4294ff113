"""Reads stored files, as docs/files.md has them."""

import hashlib
import struct
import zlib
from pathlib import Path
from types import SimpleNamespace as Record

import numpy as np
import steps


class Reader:
    def __init__(self, data):
        self.data = memoryview(data)

    def take(self, size):
        assert size <= len(self.data)
        taken, self.data = self.data[:size], self.data[size:]
        return bytes(taken)

    def read(self, kind):
        """Reads a number by its struct code, a list, a record or a tuple."""
        if isinstance(kind, str):
            return struct.unpack("<" + kind, self.take(struct.calcsize(kind)))[0]
        if isinstance(kind, list):
            return [self.read(kind[0]) for _ in range(self.read("I"))]
        if isinstance(kind, dict):
            return Record(**{name: self.read(field) for name, field in kind.items()})
        return tuple(map(self.read, kind))


def encode(kind, value, without=()):
    """The inverse of `Reader.read`, less the named fields of any record."""
    if isinstance(kind, str):
        return struct.pack("<" + kind, value)
    if isinstance(kind, list):
        return encode(("I", *kind * len(value)), (len(value), *value), without)
    if isinstance(kind, dict):
        pairs = [(kind[n], getattr(value, n)) for n in kind if n not in without]
    else:
        pairs = zip(kind, value, strict=True)
    return b"".join(encode(*pair, without) for pair in pairs)


BASIS = ["I"]
TENSOR = {"shape": ["q"], "complex": "?", "low": "d", "high": "d"}
TENSOR |= {"columns": [["B"]], "resolution": "d", "axis": "I", "features": [("d", "d")]}
TENSOR |= {"batched": "?", "finish": "B", "column_resolutions": ["d"], "one_hot": "?"}
PART = {"basis": BASIS, "bits": "I", "scale": ("d", "d")}
VALUE = dict(TENSOR, slots="I", packed="?", parts=[PART], layout=[("B", "q")])
VALUE |= {"error": "d", "grid": "d", "guards": [("B", "d")]}
SIGNATURE = {
    "name": ["B"],
    "digest": ["B"],
    "precision": "I",
    "log_n": "I",
    "security": "I",
    "log_q": "I",
    "primes": ["Q"],
    "keys": [{"galois": "I", "special": BASIS, "digits": [BASIS]}],
    "inputs": [VALUE],
    "publics": [TENSOR],
    "results": [VALUE],
    "asked": "I",
}


def open_file(path, kind):
    data = Path(path).read_bytes()
    fields, encoded, payload = steps.split(path)
    magic = bytes.fromhex("89 57 45 46 54 0d 0a 1a")
    assert fields[:5] == (magic, 5, kind, len(data), hashlib.sha256(encoded).digest())
    assert any(fields[5]) == (kind >= 4)
    assert data[-32:] == hashlib.sha256(data[:-32]).digest()
    reader = Reader(encoded)
    signature = reader.read(SIGNATURE)
    assert not reader.data
    return signature, Reader(payload)


def read_server(path):
    """The target, the weights and the module of a server's part."""
    _, reader = open_file(path, 2)
    target = bytes(reader.read(["B"]))
    blocks = []
    while reader.data:
        size, compressed = reader.read(("Q", "Q"))
        blocks.append(zlib.decompress(reader.take(compressed)))
        assert len(blocks[-1]) == size
    weights, text = blocks
    return target, np.frombuffer(weights, "<f8"), text.decode()
