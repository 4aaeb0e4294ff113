"""The peers' parameter sets, and what it takes for a run of Weft to match one."""

import math
from dataclasses import dataclass
from typing import Any

from harness import Failure

# The largest log PQ with 128-bit security at N = 2^16.
SECURE_LOG_PQ = 1747


@dataclass(frozen=True)
class ParameterSet:
    """The primes and dnum are Weft's to choose, unless a row gives them."""

    log_n: int
    log_q: int
    levels: int
    max_log_pq: int = SECURE_LOG_PQ
    # If so, `levels` are those left after a bootstrap.
    bootstraps: bool = False


# Cheddar's: 13 levels, and 15 for a bootstrap.
G = ParameterSet(log_n=16, log_q=1373, levels=28)
G_BOOTSTRAP = ParameterSet(log_n=16, log_q=1373, levels=13, bootstraps=True)
# The published time of training states no chain.
TRAINING = ParameterSet(log_n=16, log_q=0, levels=0, bootstraps=True)
# The 2018 standard's limit, which is 8 bits over today's.
C = ParameterSet(log_n=14, log_q=388, levels=7, max_log_pq=438)
S = ParameterSet(log_n=16, log_q=1210, levels=23)
# That of the papers on big integers, which has no security at this degree.
BIGINT = ParameterSet(log_n=16, log_q=1200, levels=29, max_log_pq=2400)


def get_parameters(report: dict[str, Any]) -> dict[str, Any]:
    """A bootstrap works at the top of the chain, and all else at its inputs' level."""
    log_q = math.log2(math.prod(report["q"]))
    bootstrapping = report.get("bootstrapping")
    # A set's primes lie just beside powers of two, so its sizes are rounded too.
    return {
        "log_n": report["log_n"],
        "log_q": round(log_q if bootstrapping else min(report["input_log_q"]), 2),
        "log_pq": round(log_q + math.log2(math.prod(report["p"])), 2),
        "levels": bootstrapping["levels_left"]
        if bootstrapping
        else report.get("levels"),
        "dnum": report["dnum"],
    }


def check_match(report: dict[str, Any], wanted: ParameterSet) -> None:
    """Fails unless he-run's report shows parameters that match the set."""
    own = get_parameters(report)
    requirements = {
        f"N is 2^{own['log_n']}, not 2^{wanted.log_n}": own["log_n"] == wanted.log_n,
        f"log Q is {own['log_q']}, below {wanted.log_q}": own["log_q"] >= wanted.log_q,
        f"log PQ is {own['log_pq']}, above {wanted.max_log_pq}": (
            own["log_pq"] <= wanted.max_log_pq
        ),
        f"there are {own['levels']} levels, fewer than {wanted.levels}": (
            own["levels"] >= wanted.levels
        ),
        f"there are {report['counts']['bootstraps']} bootstraps": (
            ("bootstrapping" in report) == wanted.bootstraps
        ),
    }
    if problems := [problem for problem, holds in requirements.items() if not holds]:
        raise Failure(f"the set is not matched: {'; '.join(problems)}")
