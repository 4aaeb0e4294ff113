# RUN: %python %s 32 slim
# RUN: %python %s 32 standard
# RUN: %python %s 64 slim
# RUN: %python %s 64 standard
"""One bootstrap keeps real and complex slots, for every number of them."""

import sys

from circuit import Circuit, Input, bootstrap

word, order = sys.argv[1:]
for slots in (2**k for k in range(10)):
    for is_complex in (False, True):
        print(f"{slots=} {is_complex=}", file=sys.stderr)
        circuit = Circuit(bootstrap, Input(slots, is_complex=is_complex))
        report = circuit.check(word=word, bootstrap=order)
        assert report["counts"]["bootstraps"] == 1, report
        assert report["word"] == int(word), report
        assert report["bootstrapping"]["order"] == order, report
