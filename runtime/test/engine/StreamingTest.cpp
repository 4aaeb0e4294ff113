// Instances and streams, on an engine that stands in for a device.

#include "../Support.h"
#include "weft/Runtime.h"
#include "weft/contract/NumberTheory.h"
#include "weft/detail/engine/BitPacking.h"
#include "weft/detail/engine/Instances.h"
#include "weft/detail/engine/LoadedProgram.h"

#include <chrono>
#include <thread>

namespace weft::detail::test::streaming {
namespace {

using namespace std::chrono_literals;

constexpr unsigned kLogN = 10;
constexpr size_t kDegree = size_t{1} << kLogN;
constexpr uint32_t kInstances = 3;

/// The stage that is made slow: 0 for reading, 1 for starting, 2 for finishing
/// and 3 for writing, or -1 for none.
int slowStage = -1;
bool isDevice = true;
/// The `capacity` of each call of `makeTransfers`.
std::vector<size_t> capacities;

void dawdle(int stage) {
  if (stage == slowStage)
    std::this_thread::sleep_for(3ms);
}

/// An engine whose only kernel stores the sum of operands 0 and 1 to operand 2.
class SumEngine final : public Engine {
public:
  explicit SumEngine(const Image &image)
      : image(image), memory(image.memoryWords) {}

  void write(uint64_t offset, uint32_t,
             std::span<const uint64_t> residues) override {
    std::ranges::copy(residues, &memory.at(offset));
  }
  void read(uint64_t offset, uint32_t, std::span<uint64_t> residues) override {
    std::copy_n(&memory.at(offset), residues.size(), residues.begin());
  }
  void run() override {
    const RowLaunch &launch = image.launches.at(0);
    for (size_t i = 0; i < launch.rows; ++i) {
      const Cell *row = &image.cells[launch.firstCell + i * launch.cellsPerRow];
      for (size_t k = 0; k < kDegree; ++k)
        memory[row[3].word + k] =
            (memory[row[1].word + k] + memory[row[2].word + k]) % row[0].extra;
    }
  }
  std::vector<double> timeLaunches() override { return {}; }

  std::unique_ptr<Transfers> makeTransfers(const Batch &batch,
                                           size_t capacity) override {
    capacities.push_back(capacity);
    return isDevice ? std::make_unique<Link>(*this, batch, capacity) : nullptr;
  }

private:
  /// These transfers read their inputs as late as they may, so a stage that
  /// does not wait for them gets or leaves the wrong batch.
  struct Link final : Transfers {
    Link(SumEngine &engine, const Batch &batch, size_t capacity)
        : engine(engine), batch(batch),
          hostIn(capacity * batch.inputs.wordsEach),
          hostOut(capacity * batch.outputs.wordsEach) {
      inputs = hostIn.data();
      outputs = hostOut.data();
    }

    void start(unsigned buffer, size_t sets) override {
      dawdle(1);
      started[buffer] = sets;
    }

    void finish(unsigned buffer) override {
      dawdle(2);
      size_t sets = std::exchange(started[buffer], 0);
      auto forEachLimb = [&](const PackedLimbs &packed, uint64_t *words,
                             auto copy) {
        words += packed.wordsEach * kInstances * buffer;
        for (auto [address, bits, start] :
             std::span(packed.limbs).first(sets * packed.limbsEach))
          copy(words + start, bits,
               std::span(engine.memory).subspan(address.offset, kDegree));
      };
      forEachLimb(batch.inputs, inputs, [](auto words, auto bits, auto limb) {
        unpackLimb(words, bits, limb);
      });
      engine.run();
      forEachLimb(batch.outputs, outputs, [](auto words, auto bits, auto limb) {
        packLimb(limb, bits, words);
      });
    }

    SumEngine &engine;
    const Batch &batch;
    std::array<size_t, kBuffers> started{};
    std::vector<uint64_t> hostIn, hostOut;
  };

  Image image;
  std::vector<uint64_t> memory;
};

constexpr std::array<Run, 6> kRuns = {{{Space::Arena, 0, {0, 2}},
                                       {Space::Arena, 2, {0, 2}},
                                       {Space::Arena, 4, {0, 2}},
                                       {Space::Arena, 6, {0, 2}},
                                       {Space::Arena, 8, {0, 2}},
                                       {Space::Arena, 10, {0, 2}}}};
constexpr std::array<Operand, 6> kOperands = {{{Access::Direct, {0, 1}},
                                               {Access::Direct, {2, 1}},
                                               {Access::Direct, {4, 1}},
                                               {Access::Direct, {1, 1}},
                                               {Access::Direct, {3, 1}},
                                               {Access::Direct, {5, 1}}}};
constexpr std::array kTasks = {Task{{0, 3}}, Task{{3, 3}}};
constexpr std::array kLaunches = {Launch{0, {0, 2}, {}}};
constexpr std::array<Slice, 4> kInputs = {{{0, 1}, {1, 1}, {2, 1}, {3, 1}}};
constexpr std::array<Slice, 2> kOutputs = {{{4, 1}, {5, 1}}};

CompiledProgram makeSum() {
  CompiledProgram program;
  ValueSpec spec = makeSpec(1, {0, 1}, 0x1p40);
  program.signature = {"sum", makeRing(kLogN, {35, 25}), 12, {}, {spec, spec},
                       {spec}};
  program.schedule.arenaLimbs = 12;
  program.schedule.launches = kLaunches;
  program.schedule.tasks = kTasks;
  program.schedule.operands = kOperands;
  program.schedule.runs = kRuns;
  program.schedule.inputs = kInputs;
  program.schedule.outputs = kOutputs;
  program.makeEngine = [](const Image &image) -> std::unique_ptr<Engine> {
    return std::make_unique<SumEngine>(image);
  };
  program.instances = kInstances;
  return program;
}

TEST(Instances, ShareLaunchesAndKeysButNoArena) {
  CompiledProgram program = makeSum();
  std::array runs = kRuns;
  runs[2] = {Space::Key, 0, {0, 2}};
  constexpr std::array<KeyPart, 1> kKeyParts = {};
  program.schedule.runs = runs;
  program.schedule.keyParts = kKeyParts;
  Image image =
      linkInstances(program.signature.ring, program.schedule, kInstances).image;

  EXPECT_EQ(image.memoryWords, (12 * kInstances + 2) * kDegree);
  ASSERT_EQ(image.launches.size(), 1U);
  const RowLaunch &launch = image.launches[0];
  ASSERT_EQ(launch.rows, 4 * kInstances);
  // The first task's rows come first, for every instance.
  for (uint32_t row = 0; row < 2 * kInstances; ++row) {
    const Cell *cells = &image.cells[launch.firstCell + 4 * row];
    EXPECT_EQ(cells[1].word, (12 * (row / 2) + row % 2) * kDegree);
    EXPECT_EQ(cells[2].word, (12 * kInstances + row % 2) * kDegree);
  }
}

/// The parameter is whether the engine has a memory of its own.
class Streaming : public testing::TestWithParam<bool> {
protected:
  void SetUp() override {
    slowStage = -1;
    isDevice = GetParam();
    capacities.clear();
  }

  static double valueOf(size_t set) { return static_cast<double>(set) / 64; }

  CompiledProgram compiled = makeSum();
};

TEST_P(Streaming, KeepsEachSetApartWhicheverStageIsSlow) {
  constexpr size_t kSets = 10 * kInstances + 2;
  std::unique_ptr<Secret> secret = Secret::generate(compiled.signature);
  LoadedProgram loaded(compiled, *secret->makeEvaluationKeys(), {});
  std::vector<EncryptedTensor> terms;
  for (size_t set = 0; set <= kSets; ++set)
    terms.push_back(secret->encrypt(0, std::array{Complex(valueOf(set))}));

  for (slowStage = 0; slowStage < 4; ++slowStage) {
    size_t written = 0;
    loaded.stream(
        kSets,
        [&](size_t set, std::vector<EncryptedTensor> &storage) {
          dawdle(0);
          storage.push_back(terms[set + 1]);
          return std::vector<const EncryptedTensor *>{&terms[set],
                                                      storage.data()};
        },
        [&](size_t set, std::vector<EncryptedTensor> &outputs) {
          dawdle(3);
          EXPECT_EQ(set, written++);
          EXPECT_NEAR(decryptUnrounded(*secret, 0, outputs.at(0))[0].real(),
                      valueOf(2 * set + 1), 1e-6)
              << "with a slow stage " << slowStage;
        });
    EXPECT_EQ(written, kSets);
  }
  EXPECT_TRUE(refuses([&] { loaded.run(); }, {"inputs are set"}));
  EXPECT_TRUE(refuses([&] { loaded.setInputs({&terms[0], 2}, kInstances); },
                      {"no instance 3"}));
}

TEST_P(Streaming, EvaluatesManyAndOutlivesARefusal) {
  Program program(compiled);
  SecretKey secret = SecretKey::generate(program);
  Evaluator evaluator(program, secret.makeEvaluationKeys());
  auto encrypt = [](const SecretKey &key, size_t set) {
    return std::vector{key.encrypt(0, std::array{valueOf(set)}),
                       key.encrypt(1, std::array{0.5})};
  };
  std::vector<std::vector<Ciphertext>> sets;
  EXPECT_TRUE(evaluator.evaluateMany(sets).empty());
  for (size_t set = 0; set < 10; ++set)
    sets.push_back(encrypt(secret, set));

  auto others = sets;
  others[7] = encrypt(SecretKey::generate(program), 7);
  EXPECT_TRUE(refuses([&] { evaluator.evaluateMany(others); },
                      {"input 0 of set 7", "under key"}));
  others[4].pop_back();
  EXPECT_TRUE(refuses([&] { evaluator.evaluateMany(others); }, {"set 4: "}));

  std::vector<std::vector<Ciphertext>> outputs = evaluator.evaluateMany(sets);
  ASSERT_EQ(outputs.size(), sets.size());
  for (size_t set = 0; set < sets.size(); ++set) {
    EXPECT_EQ(secret.decrypt(0, outputs[set].at(0))[0], valueOf(set) + 0.5);
    EXPECT_EQ(serializeCiphertexts(outputs[set]),
              serializeCiphertexts(evaluator.evaluate(sets[set])));
  }
}

TEST_P(Streaming, TakesBuffersForTheSetsThatItHas) {
  Program program(compiled);
  SecretKey secret = SecretKey::generate(program);
  Evaluator evaluator(program, secret.makeEvaluationKeys());
  std::vector set = {secret.encrypt(0, std::array{0.25}),
                     secret.encrypt(1, std::array{0.5})};
  for (size_t count : {2, 1, 7, 40, 13}) {
    auto outputs = evaluator.evaluateMany(std::vector(count, set));
    EXPECT_EQ(secret.decrypt(0, outputs.back().at(0))[0], 0.75);
  }
  EXPECT_EQ(capacities, (std::vector<size_t>{2, 7, 4 * size_t{kInstances}}));
}

INSTANTIATE_TEST_SUITE_P(Engines, Streaming, testing::Bool());

} // namespace
} // namespace weft::detail::test::streaming
