// What the CUDA engine does besides running kernels: transfers and refusals.

#include "GpuTest.h"
#include "Scenarios.h"

#include "weft/detail/cuda/Engine.h"
#include "weft/detail/engine/BitPacking.h"

#include <sys/wait.h>

#include <numeric>
#include <thread>

namespace weft::detail::cuda {
namespace {

constexpr unsigned kLogN = 10;
constexpr uint64_t kDegree = uint64_t{1} << kLogN;
constexpr uint64_t kPrime = 12289;
constexpr EngineFactory kInt32 = &makeEngine<Arithmetic::Int32, kLogN>;

Image imageFor(uint64_t prime, uint64_t memoryWords = kDegree) {
  Image image;
  image.logN = kLogN;
  image.primes = {prime};
  image.roots = {minimalRoot(prime, kLogN)};
  image.memoryWords = memoryWords;
  return image;
}

template <class Action>
testing::AssertionResult refuses(Action action, std::string_view cause) {
  try {
    action();
  } catch (const Error &error) {
    return testing::AssertionResult(
               std::string_view(error.what()).find(cause) !=
               std::string_view::npos)
           << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

template <Arithmetic Kind> void expectPrimeLimit() {
  unsigned bits = maxPrimeBits(Kind);
  uint64_t prime = conformance::primesAbove(uint64_t{1} << bits, kLogN, 1)[0];
  EXPECT_TRUE(refuses([&] { makeEngine<Kind, kLogN>(imageFor(prime)); },
                      "below 2^" + std::to_string(bits)));
}

TEST(CudaEngine, RefusesPrimesTooLargeForItsArithmetic) {
  expectPrimeLimit<Arithmetic::Int32>();
  expectPrimeLimit<Arithmetic::Fp64>();
  expectPrimeLimit<Arithmetic::Int64>();
}

TEST(CudaEngine, RefusesAnImageForOtherKernels) {
  Image image = imageFor(kPrime);
  image.launches.emplace_back();
  EXPECT_TRUE(refuses([&] { kInt32(image); }, "kernel 0"));
  image.logN = kLogN + 1;
  EXPECT_TRUE(refuses([&] { kInt32(image); }, "not 2^11"));
}

TEST(CudaEngine, SaysWhenThereIsNoGpu) {
  if (hasGpu())
    GTEST_SKIP() << "there is a GPU";
  EXPECT_TRUE(refuses([] { kInt32(imageFor(kPrime)); }, "find a GPU"));
}

TEST_F(GpuTest, NamesTheBytesThatItCouldNotGetAndRecovers) {
  EXPECT_TRUE(refuses([] { kInt32(imageFor(kPrime, 250'000'000'000'000)); },
                      "1000000000000000 bytes"));
  EXPECT_NO_THROW(kInt32(imageFor(kPrime))->run());
}

TEST_F(GpuTest, TransfersAnyRangeOfItsMemoryAndNoOther) {
  std::vector<uint64_t> expected(4 * kDegree), actual(expected.size(), 1);
  auto engine = kInt32(imageFor(kPrime, expected.size()));
  auto range = std::span(expected).subspan(Image::kAlignment, 2 * kDegree + 7);
  std::iota(range.begin(), range.end(), kPrime - range.size());
  engine->write(Image::kAlignment, 0, range);
  engine->read(0, 0, actual);
  EXPECT_EQ(actual, expected);

  EXPECT_TRUE(refuses([&] { engine->write(1, 0, expected); }, "outside"));
  EXPECT_TRUE(refuses([&] { engine->read(UINT64_MAX, 0, actual); }, "outside"));
  EXPECT_TRUE(refuses([&] { engine->read(0, 1, actual); }, "no prime 1"));
}

/// Two instances, of one input and two outputs: that input, and the first 32
/// words of the other instance's, each repeated.
template <Arithmetic Kind> void expectRoundTrip(unsigned bits) {
  uint64_t q = conformance::primesBelow(uint64_t{1} << bits, kLogN, 1)[0];
  auto engine = makeEngine<Kind, kLogN>(imageFor(q, 2 * kDegree));
  constexpr uint32_t kShift = kLogN - 5;
  auto layOut = [&](const std::vector<LimbAddress> &limbs) {
    return layOutPacked(limbs, 2, {&q, 1}, kDegree);
  };
  Batch batch{
      2, layOut({{kDegree, 0}, {0, 0}}),
      layOut({{kDegree, 0}, {0, 0, kShift}, {0, 0}, {kDegree, 0, kShift}})};
  std::unique_ptr<Transfers> transfers =
      engine->makeTransfers(batch, 2 * Transfers::kBuffers);

  std::array<std::vector<uint64_t>, Transfers::kBuffers> inputs;
  for (unsigned buffer = 0; buffer < Transfers::kBuffers; ++buffer) {
    for (size_t i = 0; i < 2 * kDegree; ++i)
      inputs[buffer].push_back(i % 2 ? q - i - buffer : q / 2 + i + buffer);
    packLimb(inputs[buffer], bits,
             transfers->inputs + 2 * buffer * batch.inputs.wordsEach);
    transfers->start(buffer, 2);
  }
  for (unsigned buffer = 0; buffer < Transfers::kBuffers; ++buffer) {
    std::thread([&] { transfers->finish(buffer); }).join();
    const std::vector<uint64_t> &in = inputs[buffer];
    std::vector<uint64_t> out(4 * kDegree);
    unpackLimb(transfers->outputs + 2 * buffer * batch.outputs.wordsEach, bits,
               out);
    for (size_t i = 0; i < kDegree; ++i) {
      ASSERT_EQ(out[i], in[i]);
      ASSERT_EQ(out[kDegree + i], in[kDegree + (i >> kShift)]);
      ASSERT_EQ(out[2 * kDegree + i], in[kDegree + i]);
      ASSERT_EQ(out[3 * kDegree + i], in[i >> kShift]);
    }
  }
  std::vector<uint64_t> held(kDegree);
  engine->read(kDegree, 0, held);
  EXPECT_TRUE(std::equal(held.begin(), held.end(), inputs.back().begin()));
}

TEST_F(GpuTest, TransfersSeveralPackedBatchesAtOnce) {
  expectRoundTrip<Arithmetic::Int32>(17);
  expectRoundTrip<Arithmetic::Int32>(maxPrimeBits(Arithmetic::Int32));
  expectRoundTrip<Arithmetic::Fp64>(maxPrimeBits(Arithmetic::Fp64));
  expectRoundTrip<Arithmetic::Int64>(maxPrimeBits(Arithmetic::Int64));
}

struct Increment {
  static constexpr Shape shape = Shape::Pointwise;
  WEFT_INLINE static void run(const auto &limb) {
    limb.store(2, limb.add(limb.load(0), limb.constant(1)));
  }
};

TEST_F(GpuTest, KeepsALongChainInOrderThroughLaunchesWithoutRows) {
  constexpr uint32_t kSteps = 1000;
  Image image = imageFor(kPrime, 2 * kDegree);
  for (uint32_t step = 0; step < kSteps; ++step) {
    uint64_t from = step % 2 * kDegree;
    image.constants.push_back({4 * step + 2, 0, Access::Addend});
    image.cells.insert(image.cells.end(),
                       {{0, kPrime}, {from, 0}, {1, 0}, {kDegree - from, 0}});
    RowLaunch launch{0, 4 * step, 4, 1, {{0, 1}}, {}};
    if (step != 0)
      launch.after = {2 * step - 1};
    image.launches.push_back(launch);
    image.launches.push_back({0, 0, 4, 0, {}, {2 * step}});
  }
  image.phases = {{0, 2 * kSteps}};
  image.sequence = {0};

  auto engine = makeEngine<Arithmetic::Int32, kLogN, Increment>(image);
  engine->run();
  EXPECT_EQ(engine->timeLaunches().size(), image.launches.size());
  engine->run();
  std::vector<uint64_t> result(kDegree);
  engine->read(0, 0, result);
  EXPECT_EQ(result, std::vector<uint64_t>(kDegree, 3 * kSteps));
}

/// Adds 1 to limb 0, into limb 1.
std::unique_ptr<Engine> makeIncrementer() {
  Image image = imageFor(kPrime, 2 * kDegree);
  image.constants = {{2, 0, Access::Addend}};
  image.cells = {{0, kPrime}, {0, 0}, {1, 0}, {kDegree, 0}};
  image.launches = {{0, 0, 4, 1, {{0, 1}}, {}}};
  image.phases = {{0, 1}};
  image.sequence = {0};
  return makeEngine<Arithmetic::Int32, kLogN, Increment>(image);
}

void expectIncrement(Engine &engine) {
  std::vector<uint64_t> limb(kDegree, 5);
  engine.write(0, 0, limb);
  engine.run();
  engine.read(kDegree, 0, limb);
  EXPECT_EQ(limb, std::vector<uint64_t>(kDegree, 6));
}

TEST_F(GpuTest, ServesAThreadThatHasAnotherGpu) {
  // With one GPU, the other thread just has not used CUDA yet.
  int gpus = 0;
  ASSERT_EQ(cudaGetDeviceCount(&gpus), cudaSuccess);
  ASSERT_EQ(cudaSetDevice(gpus - 1), cudaSuccess);
  std::unique_ptr<Engine> engine = makeIncrementer();
  ASSERT_EQ(cudaSetDevice(0), cudaSuccess);
  std::thread([&] {
    expectIncrement(*engine);
    engine.reset();
    int current = -1;
    EXPECT_EQ(cudaGetDevice(&current), cudaSuccess);
    EXPECT_EQ(current, 0);
  }).join();
}

TEST_F(GpuTest, RefusesAForkedChild) {
  std::unique_ptr<Engine> engine = makeIncrementer();
  expectIncrement(*engine);
  pid_t child = fork();
  if (child == 0) {
    bool isRefused = refuses([&] { engine->run(); }, "forked child");
    engine.reset();
    _exit(isRefused ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  expectIncrement(*engine);
}

struct Raise {
  static constexpr Shape shape = Shape::Forward;
  WEFT_INLINE static auto before(const auto &limb) {
    return limb.convert(1, Exact{});
  }
  WEFT_INLINE static void after(const auto &limb, const auto &v) {
    limb.storePermuted(3, limb.mul(v, limb.dot(2, Sums<1>{})[0]));
  }
};

TEST_F(GpuTest, FindsTheRolesOfOperands) {
  using enum Role;
  EXPECT_EQ((findRoles<Increment, Raise>(5)),
            (std::vector{Read, None, Write, None, None, // Increment
                         None, Sources, Terms, Write, None}));
}

TEST_F(GpuTest, RunsEachRowOfALongLaunchOnce) {
  constexpr uint32_t kRows = 11'000, kPrimes = 5;
  Image image = imageFor(kPrime, 2 * kRows * kDegree);
  image.primes = conformance::primesAbove(1, kLogN, kPrimes);
  image.roots.clear();
  for (uint64_t q : image.primes)
    image.roots.push_back(minimalRoot(q, kLogN));
  // The second launch takes its primes in the other direction.
  for (uint32_t step = 0; step < 2; ++step) {
    image.launches.push_back({0,
                              4 * step * kRows,
                              4,
                              kRows,
                              {{0, kRows}},
                              std::vector<uint32_t>(step)});
    for (uint32_t row = 0; row < kRows; ++row) {
      uint32_t prime = row % kPrimes;
      image.constants.push_back(
          {4 * (step * kRows + row) + 2, prime, Access::Addend});
      image.cells.insert(image.cells.end(),
                         {{prime, image.primes[prime]},
                          {(2 * row + step) * kDegree, 0},
                          {1, 0},
                          {(2 * row + 1 - step) * kDegree, 0}});
    }
  }
  image.phases = {{0, 2}};
  image.sequence = {0};

  auto engine = makeEngine<Arithmetic::Int32, kLogN, Increment>(image);
  engine->run();
  std::vector<uint64_t> result(kDegree);
  for (uint32_t row = 0; row < kRows; ++row) {
    engine->read(2 * row * kDegree, row % kPrimes, result);
    ASSERT_EQ(result, std::vector<uint64_t>(kDegree, 2)) << row;
  }
}

} // namespace
} // namespace weft::detail::cuda
