// Tiles in a program's weights.

#include "weft/contract/Tiles.h"

#include "weft/Error.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace weft::detail {
namespace {

const Tiles kExample{8, {4, 1}, {1, 7}, {2, 2, 1, 3}, {5, 7}};

TEST(Tiles, ComeBackFromTheWeightsAndWrapAndAddUp) {
  std::vector<double> weights = {0.5};
  kExample.appendTo(weights);
  std::vector<double> slots(8);
  Tiles::read(weights, 1, 8).forEachSlot([&](uint32_t slot, double value) {
    slots[slot] += value;
  });
  EXPECT_EQ(slots, (std::vector<double>{7, 12, 5, 0, 0, 5, 5, 7}));
}

std::vector<double> expand(const Tiles &tiles, uint32_t count) {
  std::vector<double> slots(count);
  tiles.forEachSlot([&](uint32_t slot, double value) {
    for (; slot < count; slot += tiles.slots)
      slots[slot] += value;
  });
  return slots;
}

TEST(Tiles, LoseTheirRepeatsAndNothingElse) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    // Tiles of 8 slots, repeated to fill 32: by a dimension, or by twins.
    bool hasTwins = trial % 2 != 0;
    Tiles tiles{32, {8, 1 + static_cast<uint32_t>(random() % 4)}};
    for (int tile = 0; tile < 2; ++tile) {
      uint32_t start = random() % 32;
      uint32_t count = 1 + random() % 4;
      for (uint32_t copy = 0; copy < (hasTwins ? 4 : 1); ++copy) {
        tiles.starts.push_back((start + 8 * copy) % 32);
        tiles.counts.insert(tiles.counts.end(), {hasTwins ? 1U : 4U, count});
        tiles.values.push_back(1 + tile);
      }
    }
    bool isSpoiled = trial % 3 == 0;
    if (isSpoiled)
      tiles.counts[random() % tiles.counts.size()] = 1 + random() % 4;

    Tiles shortened = tiles;
    shortened.dropRepeats();
    ASSERT_EQ(shortened.findFault(), "");
    ASSERT_EQ(expand(shortened, 32), expand(tiles, 32)) << trial;
    ASSERT_TRUE(isSpoiled || shortened.slots <= 8) << trial;
  }
}

TEST(Tiles, DamagedWeightsAreRefused) {
  std::vector<double> weights;
  kExample.appendTo(weights);
  EXPECT_THROW(Tiles::read(std::span(weights).first(weights.size() - 1), 0, 8),
               Error);
  EXPECT_THROW(Tiles::read(weights, weights.size() + 1, 8), Error);
  EXPECT_THROW(Tiles::read(weights, 0, 4), Error);
  for (size_t i = 0; i < weights.size(); ++i) {
    std::vector<double> damaged = weights;
    damaged[i] = NAN;
    EXPECT_THROW(Tiles::read(damaged, 0, 8), Error) << i;
  }
}

} // namespace
} // namespace weft::detail
