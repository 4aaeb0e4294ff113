// The programs of the conformance suite.

#ifndef WEFT_TEST_ENGINE_SCENARIOS_H
#define WEFT_TEST_ENGINE_SCENARIOS_H

#include "Conformance.h"
#include "Program.h"

namespace weft::detail::conformance {

/// The `count` primes that suit the degree, upwards or downwards from `start`.
Words primesAbove(uint64_t start, unsigned logN, size_t count);
Words primesBelow(uint64_t start, unsigned logN, size_t count);

/// Calls `check` with each program's name and the program.
void forEachScenario(
    const Subject &subject,
    const std::function<void(const char *, const Program &)> &check);

/// Three launches. The second has far more rows than the others, and the last
/// two are a loop.
Program unevenLaunches(const Subject &subject);

} // namespace weft::detail::conformance

#endif // WEFT_TEST_ENGINE_SCENARIOS_H
