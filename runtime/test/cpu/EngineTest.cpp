// What the CPU engine does besides running kernels: refusals, threads and
// timing.

#include "../ThreadLimit.h"
#include "Factories.h"
#include "Scenarios.h"

#include "weft/detail/cpu/Engine.h"

#include <gtest/gtest.h>

namespace weft::detail::cpu {
namespace {

using namespace conformance;

constexpr unsigned kLogN = 10;
constexpr size_t kDegree = size_t{1} << kLogN;
constexpr EngineFactory kNoKernels =
    &makeEngine<Isa::Portable, Arithmetic::Int64, kLogN>;

Program oneLimb(unsigned logN = kLogN) {
  Program program(logN, primesAbove(1, logN, 1));
  program.buffer({0, 1});
  return program;
}

void expectRefusal(const std::function<void()> &action, const char *cause) {
  try {
    action();
    ADD_FAILURE() << "not refused: " << cause;
  } catch (const Error &error) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, cause, error.what());
  }
}

TEST(CpuEngine, RunsAProgramWithoutKernels) {
  std::unique_ptr<Engine> engine = kNoKernels(oneLimb().link().image);
  engine->write(1, 0, Words{12288, 7});
  engine->run();
  Words words(4);
  engine->read(0, 0, words);
  EXPECT_EQ(words, (Words{0, 12288, 7, 0}));
}

TEST(CpuEngine, RefusesAnotherDegree) {
  expectRefusal([] { kNoKernels(oneLimb(11).link().image); },
                "N = 2^10, not 2^11");
}

template <Arithmetic Kind> void expectLargePrimeRefused(const char *cause) {
  uint64_t limit = uint64_t{1} << maxPrimeBits(Kind);
  Program program(kLogN, primesAbove(limit, kLogN, 1));
  expectRefusal(
      [&] { factoryFor<Isa::Portable, Kind>(kLogN)(program.link().image); },
      cause);
}

TEST(CpuEngine, RefusesPrimesTooLargeForTheArithmetic) {
  expectLargePrimeRefused<Arithmetic::Int32>("primes below 2^30");
  expectLargePrimeRefused<Arithmetic::Fp64>("primes below 2^50");
  expectLargePrimeRefused<Arithmetic::Ifma>("primes below 2^50");
  expectLargePrimeRefused<Arithmetic::Int64>("primes below 2^61");
}

TEST(CpuEngine, RefusesAKernelThatItLacks) {
  Program program = oneLimb();
  Argument limb = program.buffer({0, 1});
  program.launch<Forward>({{limb, program.buffer({0, 1}), limb}});
  expectRefusal([&] { kNoKernels(program.link().image); },
                "of a program that has 0");
}

TEST(CpuEngine, RefusesAConversionTooLongForItsQuotient) {
  Program program(kLogN, primesAbove(1, kLogN, 1001));
  Argument source = program.buffer({0, 1001}).as(Access::Conversion);
  program.launch<FusedConvert>(
      {{source, program.buffer({0, 1}), program.buffer({0, 1})}});
  EngineFactory factory = factoryFor<Isa::Portable, Arithmetic::Int32>(kLogN);
  expectRefusal([&] { factory(program.link().image); }, "1001 source primes");
}

TEST(CpuEngine, RefusesMoreMemoryThanCanExist) {
  Image image = oneLimb().link().image;
  image.memoryWords = uint64_t{1} << 61;
  expectRefusal([&] { kNoKernels(image); }, "out of memory");
}

TEST(CpuEngine, RefusesBadTransfers) {
  std::unique_ptr<Engine> engine = kNoKernels(oneLimb().link().image);
  Words words(kDegree);
  expectRefusal([&] { engine->write(1, 0, words); }, "outside");
  expectRefusal([&] { engine->read(~uint64_t{0}, 0, words); }, "outside");
  expectRefusal([&] { engine->read(0, 1, words); }, "no prime 1");
  expectRefusal([&] { engine->write(0, 0, Words{12289}); }, "not below");
}

TEST(CpuEngine, TimesEachLaunch) {
  EngineFactory factory = factoryFor<Isa::Portable, Arithmetic::Int32>(kLogN);
  EXPECT_EQ(findTimingFaults({factory, kLogN, 30}), "");
}

/// Gives each engine more threads than it was made for.
std::unique_ptr<Engine> makeThenAddThreads(const Image &image) {
  ThreadLimit one("1");
  return factoryFor<Isa::Portable, Arithmetic::Int32>(image.logN)(image);
}

TEST(CpuEngine, FollowsAChangeInTheNumberOfThreads) {
  ThreadLimit seven("7");
  EXPECT_EQ(findFaults({makeThenAddThreads, 12, 30}), "");
}

} // namespace
} // namespace weft::detail::cpu
