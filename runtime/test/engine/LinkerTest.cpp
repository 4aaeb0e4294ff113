// The addresses and constants that the linker gives each kind of operand.

#include "weft/detail/engine/Linker.h"
#include "../Support.h"
#include "weft/contract/NumberTheory.h"

namespace weft::detail::test {
namespace {

constexpr uint64_t kLimbWords = 128;
constexpr uint64_t kArenaWords = 8 * kLimbWords;
using Words = std::pair<uint64_t, uint64_t>;

/// Links one launch whose task has the operands added, and then a store to
/// primes 2 and 3.
class Linker : public testing::Test {
protected:
  void add(Access access, const std::vector<detail::Run> &entries,
           uint32_t galois = 0) {
    operands.push_back({access,
                        {static_cast<uint32_t>(runs.size()),
                         static_cast<uint32_t>(entries.size())},
                        galois});
    runs.insert(runs.end(), entries.begin(), entries.end());
  }

  void linkTask(uint32_t firstOperand = 0, uint32_t copies = 1) {
    add(Access::Direct, {{Space::Arena, 6, {2, 2}}});
    auto count = static_cast<uint32_t>(operands.size()) - firstOperand;
    std::vector<Task> tasks(copies, {{firstOperand, count}});
    std::vector<Launch> launches = {{4, {0, copies}, {}}, {9, {0, 1}, {0, 1}}};
    std::vector<uint32_t> dependences = {0};
    std::vector<uint64_t> constants = {10, 11, 12, 13};
    std::vector<KeyPart> keyParts(2);
    std::vector<PlaintextSpec> plaintexts = {{0, 2, false, {}},
                                             {0, 32, false, {}}};
    linked = link(ring, {8,
                         launches,
                         dependences,
                         tasks,
                         operands,
                         runs,
                         constants,
                         keyParts,
                         plaintexts,
                         {},
                         {},
                         loops,
                         picks,
                         choices});
  }

  Words cell(uint64_t index) const {
    return {image.cells.at(index).word, image.cells.at(index).extra};
  }

  Words operand(uint32_t row, int index) const {
    const RowLaunch &launch = image.launches[0];
    return cell(launch.firstCell + row * launch.cellsPerRow + index + 1);
  }

  Ring ring = makeRing(7, {30, 40, 50, 60});
  std::vector<detail::Run> runs;
  std::vector<Operand> operands;
  std::vector<Loop> loops;
  std::vector<Slice> picks;
  std::vector<Slice> choices;
  LinkedProgram linked;
  const Image &image = linked.image;
};

TEST_F(Linker, MakesARowForEachStoredLimb) {
  add(Access::Direct, {{Space::Arena, 3, {1, 2}}, {Space::Arena, 0, {3, 1}}});
  linkTask(0, 2);
  EXPECT_EQ(image.memoryWords, kArenaWords);
  EXPECT_EQ(image.roots.at(3), minimalRoot(ring.primes[3], 7));
  ASSERT_EQ(image.launches.size(), 2U);
  EXPECT_EQ(image.launches[0].rows, 4U);
  EXPECT_EQ(image.launches[0].tasks.at(1).first, 2U);
  EXPECT_EQ(image.launches[1].kernel, 9U);
  EXPECT_EQ(image.launches[1].after, std::vector<uint32_t>{0});
  EXPECT_EQ(image.sequence, std::vector<uint32_t>{0});
  EXPECT_EQ(operand(1, -1), Words(3, ring.primes[3]));
  EXPECT_EQ(operand(0, 0), Words(4 * kLimbWords, 0));
  EXPECT_EQ(operand(1, 0), Words(0, 0));
  EXPECT_EQ(operand(3, 1), Words(7 * kLimbWords, 0));
}

TEST_F(Linker, GivesMemoryOnlyToLimbsThatAreRead) {
  add(Access::Direct, {{Space::Key, 1, {0, 4}}});
  add(Access::Periodic, {{Space::Plaintext, 0, {0, 4}}});
  add(Access::Periodic, {{Space::Plaintext, 1, {0, 4}}});
  add(Access::Direct, {{Space::Zero, 0, {0, 4}}});
  linkTask();
  EXPECT_EQ(image.memoryWords, kArenaWords + 5 * kLimbWords);
  EXPECT_TRUE(linked.keyParts[0].empty());
  ASSERT_EQ(linked.keyParts[1].size(), 2U);
  EXPECT_EQ(linked.keyParts[1][1].prime, 3U);
  EXPECT_EQ(operand(1, 0), Words(linked.keyParts[1][1].offset, 0));
  EXPECT_EQ(operand(0, 1), Words(linked.plaintexts[0].at(0).offset, 2));
  EXPECT_EQ(operand(1, 2), Words(linked.plaintexts[1].at(1).offset, 1));
  EXPECT_EQ(operand(0, 3), operand(1, 3));
  EXPECT_GE(operand(0, 3).first, kArenaWords);
}

TEST_F(Linker, InvertsTheElementOfAPermutedStore) {
  add(Access::PermutedLoad, {{Space::Arena, 0, {2, 2}}}, 5);
  add(Access::PermutedStore, {{Space::Arena, 2, {2, 2}}}, 5);
  linkTask();
  EXPECT_EQ(operand(1, 0), Words(kLimbWords, 5));
  EXPECT_EQ(operand(1, 1), Words(3 * kLimbWords, 205));
}

TEST_F(Linker, ListsConstantsForTheEngine) {
  add(Access::Factor, {{Space::Constant, 1, {1, 3}}});
  linkTask();
  EXPECT_EQ(operand(0, 0), Words(12, 0));
  ASSERT_EQ(image.constants.size(), 4U);
  EXPECT_EQ(cell(image.constants[1].cell), Words(13, 0));
  EXPECT_EQ(image.constants[1].prime, 3U);
  EXPECT_EQ(image.constants[1].access, Access::Factor);
}

TEST_F(Linker, MirrorsTilesUnlessTheyAreAnOutput) {
  std::vector<PlaintextSpec> plaintexts(2);
  for (PlaintextSpec &spec : plaintexts) {
    spec.slots = 32;
    spec.isTiled = true;
  }
  std::vector<detail::Run> both = {{Space::Plaintext, 0, {0, 1}},
                                   {Space::Plaintext, 1, {0, 1}}};
  // The linker gives a limb its memory wherever it first meets it.
  std::vector<Slice> read = {{0, 1}};
  std::vector<Slice> returned = {{1, 1}};
  Schedule schedule;
  schedule.runs = both;
  schedule.plaintexts = plaintexts;
  schedule.inputs = read;
  schedule.outputs = returned;
  LinkedProgram result = link(ring, schedule);
  EXPECT_TRUE(result.plaintexts[0][0].isMirrored);
  EXPECT_FALSE(result.plaintexts[1][0].isMirrored);
  EXPECT_EQ(result.plaintexts[0][0].shift, result.plaintexts[1][0].shift);
}

TEST_F(Linker, ComputesConversionWeights) {
  add(Access::Conversion, {{Space::Arena, 4, {0, 2}}});
  linkTask();
  const std::vector<uint64_t> &q = ring.primes;
  auto [first, count] = operand(1, 0);
  QuotientEstimate estimate(q[1]);
  EXPECT_EQ(count, 2U);
  EXPECT_EQ(cell(first + 1).first, q[1]);
  EXPECT_EQ(cell(first + 2),
            Words(5 * kLimbWords,
                  uint64_t{estimate.shift} << 32 | estimate.reciprocal));
  EXPECT_EQ(cell(first + 3).first, q[0]);
  EXPECT_EQ(cell(first + 4).first, q[3] - mulMod(q[0], q[1], q[3]));
}

TEST_F(Linker, NestsTheTermsOfADot) {
  add(Access::Direct, {{Space::Arena, 0, {2, 2}}});
  add(Access::Direct, {{Space::Arena, 2, {2, 2}}});
  operands.push_back({Access::Terms, {0, 2}});
  linkTask(2);
  auto [first, count] = operand(1, 0);
  EXPECT_EQ(count, 2U);
  EXPECT_EQ(cell(first), Words(kLimbWords, 0));
  EXPECT_EQ(cell(first + 1), Words(3 * kLimbWords, 0));
}

TEST_F(Linker, LinksALoopWithoutPicksOnce) {
  loops = {{{1, 1}, 3}};
  linkTask();
  EXPECT_EQ(linked.origins, (std::vector<uint32_t>{0, 1}));
  EXPECT_EQ(image.sequence, (std::vector<uint32_t>{0, 1, 1, 1}));
  EXPECT_TRUE(image.launches.at(1).after.empty());
}

TEST_F(Linker, LinksAPickOnceForEachChoice) {
  runs = {{Space::Arena, 0, {2, 2}}, {Space::Arena, 3, {1, 3}}};
  choices = {{0, 1}, {1, 1}};
  picks = {{0, 2}};
  loops = {{{0, 2}, 5}};
  add(Access::Direct, {{Space::Pick, 0, {2, 2}}});
  linkTask();
  EXPECT_EQ(linked.origins, (std::vector<uint32_t>{0, 1, 0, 1}));
  EXPECT_EQ(image.sequence, (std::vector<uint32_t>{0, 1, 0, 1, 0}));
  EXPECT_EQ(image.launches.at(3).after, std::vector<uint32_t>{2});
  EXPECT_EQ(operand(0, 0), Words(0, 0));
  EXPECT_EQ(cell(image.launches[2].firstCell + 1), Words(4 * kLimbWords, 0));
}

TEST_F(Linker, RefusesAMissingLimb) {
  add(Access::Direct, {{Space::Arena, 0, {0, 3}}});
  EXPECT_TRUE(refuses([&] { linkTask(); }, {"lacks"}));
}

TEST_F(Linker, RefusesAConstantAsAPolynomial) {
  add(Access::Direct, {{Space::Constant, 0, {0, 4}}});
  EXPECT_TRUE(refuses([&] { linkTask(); }, {"constant"}));
}

} // namespace
} // namespace weft::detail::test
