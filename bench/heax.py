"""Relinearized products a second at the three sets of HEAX (Riazi et al., 2020)."""

import argparse
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import programs
import sets
from harness import Failure, Measurement, measure
from probe import Probe

# A GPU's stream has batches small enough for the host's cache, and so runs more.
STREAM_DIVISOR, STREAM_FACTOR = 8, 10
# A CPU has few launches to share, and many instances overflow its caches.
CPU_INSTANCES = 2


@dataclass(frozen=True)
class HeaxSet:
    preset: str
    parameters: sets.ParameterSet
    scale_bits: int
    least_bits: float
    # On a GPU. Their inputs take 128 MB.
    instances: int
    # Table 8, on a Stratix 10.
    stated_rate: int

    def run(
        self, flags: argparse.Namespace, repeat: int, stream: bool = False
    ) -> Measurement:
        """The time is that of one product. Each instance has inputs of its own."""
        instances = self.instances if flags.target == "cuda" else CPU_INSTANCES
        if stream and flags.target == "cuda":
            instances, repeat = instances // STREAM_DIVISOR, repeat * STREAM_FACTOR
        instances = flags.instances or instances
        run = measure(
            flags,
            programs.products(self.preset, self.parameters.log_n, instances),
            f"preset={self.preset} security=none scale-bits={self.scale_bits} "
            f"instances={instances}",
            repeat,
            stream=stream,
        )
        sets.check_match(run.report, self.parameters)
        if (count := run.report["counts"]["key_switches"]) != instances:
            raise Failure(f"there are {count} key_switches, not {instances}")
        if run.bits < self.least_bits:
            raise Failure(f"it kept {run.bits:.1f} bits, fewer than {self.least_bits}")
        milliseconds = run.report["stream_ms" if stream else "eval_ms"]
        return replace(run, milliseconds=milliseconds / instances)


SETS = [
    HeaxSet("heax-a", sets.ParameterSet(12, 72, 1, 109), 35, 23, 512, 97_656),
    HeaxSet("heax-b", sets.ParameterSet(13, 174, 3, 218), 43, 31, 128, 22_536),
    HeaxSet("heax-c", sets.ParameterSet(14, 389, 7, 438), 48, 35, 32, 2_616),
]


@cache
def get_link_probe() -> Probe:
    return Probe("Link", "cuda")


def measure_link(report: dict[str, Any]) -> dict[str, float]:
    """The link's rates, and the time of a product if nothing else took any.

    `ms` is for whole words, with each direction as fast as it is alone. `packed_ms`
    is for the bits that Weft sends, with both directions at once.
    """
    rates: dict[str, float] = get_link_probe().run(threads=1)
    words = 2 * len(report["q"]) * report["word"] // 8 << report["log_n"]
    packed = 2 * sum(q.bit_length() for q in report["q"]) << report["log_n"] >> 3
    seconds = max(2 * words / rates["to_device"], words / rates["to_host"])
    packed_seconds = 2 * packed / rates["to_device_with_half_back"]
    return rates | {"ms": 1000 * seconds, "packed_ms": 1000 * packed_seconds}


def format_rate(ms: float) -> str:
    return f"{1000 / ms:,.0f} a second"


def compare(record: dict[str, Any]) -> tuple[str, str]:
    """The cells for a row's peer or ceiling, and for its ratio to that."""
    if link := record["link"]:
        rates = f"{link['to_device'] / 1e9:.1f} and {link['to_host'] / 1e9:.1f} GB/s"
        share = (
            f"{link['ms'] / record['ms']:.0%} of that; "
            f"the link is {link['packed_ms'] / record['ms']:.0%} busy"
        )
        return f"PCIe at {rates} allows {format_rate(link['ms'])}", share
    if peer := record["peer"]:
        stated = f"{peer['name']} {format_rate(peer['ms'])}, stated"
        return stated, f"{peer['ms'] / record['ms']:.2f}x"
    return "", ""
