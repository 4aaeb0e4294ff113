// Compiled once for each WEFT_TEST_ISA and WEFT_TEST_ARITHMETIC.

#include "Factories.h"
#include "Kernels.h"

#include "weft/detail/cpu/Engine.h"

namespace weft::detail::cpu {
namespace {

template <Isa Target, Arithmetic Kind, unsigned LogN, class... Kernels>
EngineFactory select(unsigned logN, conformance::KernelList<Kernels...> list) {
  if constexpr (LogN < kMaxLogN)
    if (logN > LogN)
      return select<Target, Kind, LogN + 1>(logN, list);
  return &makeEngine<Target, Kind, LogN, Kernels...>;
}

} // namespace

template <Isa Target, Arithmetic Kind> EngineFactory factoryFor(unsigned logN) {
  return select<Target, Kind, kMinLogN>(logN, conformance::Kernels{});
}

template EngineFactory
factoryFor<Isa::WEFT_TEST_ISA, Arithmetic::WEFT_TEST_ARITHMETIC>(unsigned);

} // namespace weft::detail::cpu
