# RUN: %python %s
"""Real slots take one EvalMod, and complex ones two."""

import re

from circuit import Circuit, Input, bootstrap, pipe

for order in ("slim", "standard"):
    for slots in (1, 16, 512):
        # One plan serves both, so that nothing else differs.
        real = Circuit(bootstrap, Input(slots)).manage(bootstrap=order)
        products, switches = [], []
        for managed in (real, real.replace(", real}", "}")):
            expanded = pipe(managed, "he-opt", "--ckks-expand-bootstrap")
            products.append(expanded.count("ckks.mul %"))
            switches.append(len(re.findall("relinearize|rotate|conjugate", expanded)))
        assert products[1] == 2 * products[0] > 0, (order, slots, products)
        assert switches[0] < switches[1], (order, slots, switches)
