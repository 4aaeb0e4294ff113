// A small builder of schedules over the kernels of Kernels.h.

#ifndef WEFT_TEST_ENGINE_PROGRAM_H
#define WEFT_TEST_ENGINE_PROGRAM_H

#include "Kernels.h"

#include "weft/detail/engine/Linker.h"

#include <functional>
#include <type_traits>
#include <vector>

namespace weft::detail::conformance {

using Words = std::vector<uint64_t>;

/// Gives the `count` words of an input's limb, anew for each run.
using Fill = std::function<Words(uint64_t q, size_t count)>;

/// One operand of a task. Unlike an `Operand`, it holds its run and its terms
/// rather than their indices.
struct Argument {
  Access access = Access::Direct;
  Run run = {};
  uint32_t galois = 0;
  std::vector<Argument> terms = {};

  Argument as(Access other, uint32_t element = 0) const {
    return {other, run, element};
  }
};
using Arguments = std::vector<Argument>;

struct LaunchSpec {
  uint32_t kernel = 0;
  std::vector<Arguments> tasks;
  std::vector<uint32_t> after;
};

struct Input {
  Run run;
  /// Position i is in word `i >> shift`.
  unsigned shift = 0;
  Fill fill;
};

template <class Kernel, class First, class... Rest>
constexpr uint32_t indexOf(KernelList<First, Rest...>) {
  if constexpr (std::is_same_v<Kernel, First>)
    return 0;
  else
    return 1 + indexOf<Kernel>(KernelList<Rest...>{});
}

struct Program {
  Ring ring;
  uint32_t arenaLimbs = 0;
  Words constants;
  std::vector<PlaintextSpec> plaintexts;
  /// The outputs. The rest of the arena is temporary.
  std::vector<Run> buffers;
  std::vector<Input> inputs;
  std::vector<LaunchSpec> launches;
  std::vector<Loop> loops;
  /// The choices of each pick.
  std::vector<std::vector<Run>> picks;
  /// Whether even a brief trial runs the program twice, to expose state that
  /// the first run leaves behind.
  bool runsTwice = false;

  Program(unsigned logN, Words primes);

  /// An output polynomial in the arena, which starts as zeros.
  Argument buffer(Slice primes);
  /// A polynomial in the arena that starts as zeros, and is not an output.
  Argument temporary(Slice primes);
  Argument input(Slice primes, Fill fill);
  /// Tiles are real, so the second half of their words mirrors the first.
  Argument plaintext(Slice primes, unsigned shift, Fill fill,
                     bool isTiled = false);
  Argument constant(Slice primes, Access access, const Fill &fill);
  Argument pick(const Arguments &choices);

  /// Adds a launch and returns its index, for the `after` of later ones.
  template <class Kernel>
  uint32_t launch(std::vector<Arguments> tasks,
                  std::vector<uint32_t> after = {}) {
    launches.push_back(
        {indexOf<Kernel>(Kernels{}), std::move(tasks), std::move(after)});
    return static_cast<uint32_t>(launches.size() - 1);
  }

  LinkedProgram link() const;
};

} // namespace weft::detail::conformance

#endif // WEFT_TEST_ENGINE_PROGRAM_H
