// Runs the conformance suite on the one engine that WEFT_TEST_ARITHMETIC and
// WEFT_TEST_LOG_N name. The build compiles this file once for each.

#include "Conformance.h"
#include "GpuTest.h"
#include "Kernels.h"

#include "weft/detail/cuda/Engine.h"

namespace weft::detail::cuda {
namespace {

constexpr Arithmetic kArithmetic = Arithmetic::WEFT_TEST_ARITHMETIC;

template <class... Kernels>
EngineFactory factory(conformance::KernelList<Kernels...>) {
  return &makeEngine<kArithmetic, WEFT_TEST_LOG_N, Kernels...>;
}

conformance::Subject makeSubject() {
  conformance::Subject subject{factory(conformance::Kernels{}), WEFT_TEST_LOG_N,
                               maxPrimeBits(kArithmetic)};
  subject.isThorough = subject.isThorough || WEFT_TEST_THOROUGH;
  return subject;
}

TEST_F(GpuTest, Conforms) {
  EXPECT_EQ(conformance::findFaults(makeSubject()), "");
}

TEST_F(GpuTest, TimesEachLaunch) {
  EXPECT_EQ(conformance::findTimingFaults(makeSubject()), "");
}

} // namespace
} // namespace weft::detail::cuda
