// Renamed limbs and cut launches compute the same in any order that is allowed.

#include "cuda/Renamer.h"

#include "Carries.h"
#include "Scenarios.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace weft::detail::cuda {
namespace {

using Numbers = std::vector<size_t>;
using Memory = std::map<uint64_t, uint64_t>;

/// Launches of one kernel, which reads two polynomials and writes a third.
class CudaRenamer : public testing::Test {
protected:
  static constexpr unsigned kLogN = 16;
  static constexpr uint32_t kPrimes = 4;

  /// The limbs from `firstTemporary` on are temporary.
  void makeArena(uint64_t firstTemporary, uint64_t limbs) {
    image = {};
    image.logN = kLogN;
    image.memoryWords = limbs << kLogN;
    for (uint64_t limb = firstTemporary; limb < limbs; ++limb)
      image.temporaries.push_back(limb << kLogN);
  }

  void launch(uint64_t a, uint64_t b, uint64_t result, uint32_t primes = 1) {
    auto first = static_cast<uint32_t>(image.cells.size());
    image.launches.push_back({0, first, 4, primes, {{0, primes}}, {}});
    for (uint64_t prime = 0; prime < primes; ++prime) {
      image.cells.push_back({prime});
      for (uint64_t limb : {a, b, result})
        image.cells.push_back({(limb + prime) << kLogN});
    }
  }

  void endPhase() {
    uint32_t first = 0;
    for (Slice phase : image.phases)
      first += phase.count;
    image.phases.push_back(
        {first, static_cast<uint32_t>(image.launches.size()) - first});
  }

  std::vector<std::vector<Piece>> rename(uint64_t longLimbs = UINT64_MAX) {
    Renamer renamer(image, kernels);
    std::vector<std::vector<Piece>> pieces;
    for (Slice phase : image.phases)
      renamer.place(
          pieces.emplace_back(cutPhase(image, kernels, phase, longLimbs)));
    return pieces;
  }

  /// A limb's content is a hash of how it was made.
  void run(Memory &memory, uint32_t index, Slice rows) const {
    const RowLaunch &launch = image.launches[index];
    auto at = [&](uint32_t row, uint32_t k) -> uint64_t & {
      uint64_t offset = image.cells[firstCellOf(launch, row) + k].word;
      return memory.try_emplace(offset, offset).first->second;
    };
    for (uint32_t row = rows.first; row < rows.first + rows.count; ++row)
      at(row, 3) = std::mt19937_64(3 * at(row, 1) + at(row, 2) + index)();
  }

  /// Runs every phase twice, as a loop would.
  Memory runWhole() const {
    Memory memory;
    for (Slice phase : image.phases)
      for (uint32_t i = 0; i < 2 * phase.count; ++i) {
        uint32_t index = phase.first + i % phase.count;
        run(memory, index, {0, image.launches[index].rows});
      }
    return memory;
  }

  /// Runs the pieces in the most adverse order: always the last one that may
  /// run.
  void runBackwards(Memory &memory, std::span<const Piece> pieces) const {
    std::vector<bool> done(pieces.size());
    auto isDone = [&](size_t piece) -> bool { return done[piece]; };
    for (size_t i = pieces.size(); i-- > 0;)
      if (!done[i] && std::ranges::all_of(pieces[i].after, isDone)) {
        run(memory, pieces[i].launch, pieces[i].rows);
        done[i] = true;
        i = pieces.size();
      }
  }

  const std::vector<DeviceKernel> kernels = {
      {Shape::Pointwise, {Role::Read, Role::Read, Role::Write}}};
  Image image;
};

TEST(CudaCarries, StayWholeAndKeepTheirSources) {
  using namespace conformance;
  using enum Role;
  Program program = makeCarries(10, primesBelow(1 << 30, 10, 5), nullptr);
  Image image = program.link().image;
  std::vector<DeviceKernel> kernels(indexOf<Carry>(Kernels{}) + 1);
  kernels[indexOf<Lift>(Kernels{})] = {Shape::Pointwise, {Read, None, Write}};
  kernels[indexOf<Carry>(Kernels{})] = {Shape::Carry, {Sources, None, Write}};
  kernels[indexOf<FusedConvert>(Kernels{})] = {Shape::Pointwise,
                                               {Sources, Write, Write}};
  kernels[indexOf<Convert<Approximate>>(Kernels{})] = {
      Shape::Convert, {Sources, Read, None, Write, Write}};
  // For each read, the cell that wrote its limb last.
  auto findWriters = [&] {
    Numbers found;
    Memory writers;
    for (const RowLaunch &launch : image.launches)
      for (uint32_t row = 0; row < launch.rows; ++row)
        forEachTouch(image, kernels, launch, row,
                     [&](uint32_t cell, bool writes) {
                       uint64_t &writer = writers[image.cells[cell].word];
                       found.push_back(writes ? writer = cell : writer);
                     });
    return found;
  };
  Numbers before = findWriters();

  Renamer renamer(image, kernels);
  std::vector<Piece> pieces = cutPhase(image, kernels, image.phases[0], 1);
  renamer.place(pieces);
  EXPECT_EQ(findWriters(), before);
  ASSERT_EQ(std::ranges::count(pieces, 1, &Piece::launch), 1);
  EXPECT_EQ(std::ranges::find(pieces, 1, &Piece::launch)->after,
            (Numbers{0, 1, 2, 3}));
}

TEST(CudaRenaming, LeavesTooLargeAnImageForTheEngineToRefuse) {
  constexpr uint64_t kWords = uint64_t{1} << 61;
  Image image;
  image.logN = 10;
  image.memoryWords = kWords;
  Renamer(image, {}).place({});
  EXPECT_EQ(image.memoryWords, kWords);
}

TEST_F(CudaRenamer, FreesChainsThatShareALimbFromEachOther) {
  makeArena(3, 5);
  for (uint64_t result : {1, 2}) {
    launch(0, 0, 3);
    launch(3, 0, result);
  }
  endPhase();
  std::vector<Piece> pieces = rename().front();
  EXPECT_EQ(pieces[1].after, Numbers{0});
  EXPECT_EQ(pieces[2].after, Numbers{});
  EXPECT_EQ(pieces[3].after, Numbers{2});
  EXPECT_EQ(image.memoryWords, 5U << kLogN);
}

TEST_F(CudaRenamer, WaitsOnceTheSpareLimbsAreTaken) {
  makeArena(9, 13);
  for (uint64_t result = 1; result <= 8; ++result) {
    launch(0, 0, 9);
    launch(9, 0, result);
  }
  endPhase();
  std::vector<Piece> pieces = rename().front();
  EXPECT_EQ(image.memoryWords, 14U << kLogN);
  EXPECT_EQ(pieces[8].after, Numbers{});
  EXPECT_EQ(pieces[10].after, (Numbers{0, 1}));
}

TEST_F(CudaRenamer, LetsEachPieceOfALongLaunchWaitOnlyForItsPrimes) {
  makeArena(2 * kPrimes, 3 * kPrimes);
  launch(0, 0, 2 * kPrimes, kPrimes);
  launch(2 * kPrimes, 0, kPrimes, kPrimes);
  endPhase();
  std::vector<Piece> pieces = rename(/*longLimbs=*/3 * kPrimes).front();
  size_t half = pieces.size() / 2;
  ASSERT_GT(half, 1U);
  EXPECT_EQ(pieces[0].rows.first + pieces[0].rows.count, kPrimes);
  for (size_t i = 0; i < half; ++i)
    EXPECT_EQ(pieces[half + i].after, Numbers{i});
}

TEST_F(CudaRenamer, KeepsTheResultsOfRandomPrograms) {
  constexpr uint64_t kKept = 8, kLimbs = 32;
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    makeArena(kKept, kLimbs);
    for (unsigned phase = 0; phase <= seed % 3; ++phase) {
      // Limbs are mostly written before they are read, so that the renamer may
      // move their values.
      std::vector<uint64_t> readable = {0, random() % (kLimbs - kPrimes)};
      while (readable.size() < 30) {
        uint64_t a = readable[random() % readable.size()], b = readable.back();
        uint64_t result = random() % (kLimbs - kPrimes);
        auto overlaps = [&](uint64_t first) {
          return first < result + kPrimes && result < first + kPrimes;
        };
        if (!overlaps(a) && !overlaps(b))
          launch(a, b, readable.emplace_back(result), kPrimes);
      }
      launch(kKept, kLimbs - kPrimes, 0, kPrimes);
      endPhase();
    }

    Memory expected = runWhole(), actual;
    for (const std::vector<Piece> &pieces : rename(seed % 2 ? 1 : UINT64_MAX))
      for (int round = 0; round < 2; ++round)
        runBackwards(actual, pieces);
    Memory whole = runWhole();
    for (uint64_t limb = 0; limb < kKept; ++limb) {
      ASSERT_EQ(actual[limb << kLogN], expected[limb << kLogN]) << seed;
      ASSERT_EQ(whole[limb << kLogN], expected[limb << kLogN]) << seed;
    }
  }
}

} // namespace
} // namespace weft::detail::cuda
