// Runs the conformance suite on each CPU engine that this processor supports.

#include "Conformance.h"
#include "Factories.h"
#include "Kernels.h"
#include "Tracer.h"

#include "weft/detail/cpu/Prebuilt.h"

#include <gtest/gtest.h>

namespace weft::detail::cpu {
namespace {

struct Case {
  std::string name;
  bool canRun;
  std::function<EngineMaker(unsigned logN)> factoryFor;
  Arithmetic arithmetic;
  unsigned logN;
};

std::ostream &operator<<(std::ostream &stream, const Case &testCase) {
  return stream << testCase.name << "LogN" << testCase.logN;
}

/// Three consecutive sizes cover every way to cut the stages into passes.
/// Larger ones add levels of blocking, and take the oracle much longer.
template <Isa Target, Arithmetic Kind>
void addCases(std::vector<Case> &cases, const std::string &name, bool canRun,
              std::vector<unsigned> sizes = {}) {
  sizes.insert(sizes.begin(), {10, 11, 12});
  for (unsigned logN : sizes)
    cases.push_back({name, canRun, factoryFor<Target, Kind>, Kind, logN});
}

template <class... Kernels>
std::vector<KernelCode> traceAll(conformance::KernelList<Kernels...>) {
  return {conformance::trace<Kernels>()...};
}

/// A prebuilt engine differs only in its kernels' loops, so it takes the
/// smallest ring, and for some a ring of several blocks.
void addPrebuilt(std::vector<Case> &cases, const std::string &name, Isa isa,
                 Arithmetic arithmetic, std::vector<unsigned> sizes = {}) {
  EngineMaker make = [=](const Image &image) {
    return makePrebuiltEngine(image, isa, arithmetic,
                              traceAll(conformance::Kernels{}));
  };
  sizes.insert(sizes.begin(), 10);
  for (unsigned logN : sizes)
    cases.push_back({"Prebuilt" + name, isAvailable(isa),
                     [=](unsigned) { return make; }, arithmetic, logN});
}

std::vector<Case> allCases() {
  using enum Arithmetic;
  std::vector<Case> cases;
  addCases<Isa::Portable, Int32>(cases, "PortableInt32", true, {14});
  addCases<Isa::Portable, Fp64>(cases, "PortableFp64", true);
  addCases<Isa::Portable, Ifma>(cases, "PortableIfma", true, {15});
  addCases<Isa::Portable, Int64>(cases, "PortableInt64", true, {13, 17});
#ifdef WEFT_TEST_X86
  __builtin_cpu_init();
  bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  addCases<Isa::Avx2, Int32>(cases, "Avx2Int32", avx2);
  addCases<Isa::Avx2, Fp64>(cases, "Avx2Fp64", avx2, {13, 16});
  addCases<Isa::Avx2, Ifma>(cases, "Avx2Ifma", avx2);
  addCases<Isa::Avx2, Int64>(cases, "Avx2Int64", avx2);

  bool avx512 =
      __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
  bool ifma = avx512 && __builtin_cpu_supports("avx512vl") &&
              __builtin_cpu_supports("avx512bw") &&
              __builtin_cpu_supports("avx512ifma");
  addCases<Isa::Avx512, Int32>(cases, "Avx512Int32", avx512, {15});
  addCases<Isa::Avx512, Fp64>(cases, "Avx512Fp64", avx512, {14});
  addCases<Isa::Avx512, Ifma>(cases, "Avx512Ifma", ifma, {13, 16});
  addCases<Isa::Avx512, Int64>(cases, "Avx512Int64", avx512);
#endif

  addPrebuilt(cases, "PortableInt32", Isa::Portable, Int32);
  addPrebuilt(cases, "PortableFp64", Isa::Portable, Fp64);
  addPrebuilt(cases, "PortableIfma", Isa::Portable, Ifma);
  addPrebuilt(cases, "PortableInt64", Isa::Portable, Int64);
  addPrebuilt(cases, "Avx2Int32", Isa::Avx2, Int32);
  addPrebuilt(cases, "Avx2Fp64", Isa::Avx2, Fp64, {13});
  addPrebuilt(cases, "Avx2Int64", Isa::Avx2, Int64);
  addPrebuilt(cases, "Avx512Int32", Isa::Avx512, Int32, {14});
  addPrebuilt(cases, "Avx512Fp64", Isa::Avx512, Fp64);
  addPrebuilt(cases, "Avx512Ifma", Isa::Avx512, Ifma, {13});
  return cases;
}

class CpuConformance : public testing::TestWithParam<Case> {};

TEST_P(CpuConformance, MatchesTheOracle) {
  const Case &testCase = GetParam();
  if (!testCase.canRun)
    GTEST_SKIP() << "this processor lacks the instructions";
  EXPECT_EQ(conformance::findFaults({testCase.factoryFor(testCase.logN),
                                     testCase.logN,
                                     maxPrimeBits(testCase.arithmetic)}),
            "");
}

INSTANTIATE_TEST_SUITE_P(, CpuConformance, testing::ValuesIn(allCases()),
                         testing::PrintToStringParamName());

} // namespace
} // namespace weft::detail::cpu
