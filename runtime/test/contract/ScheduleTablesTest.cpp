// A schedule as numbers.

#include "weft/contract/ScheduleTables.h"

#include "weft/Error.h"

#include <gtest/gtest.h>

#include <cmath>

namespace weft::detail {
namespace {

// Weights files of every release hold this form, so it must never change.
// clang-format off
const std::vector<double> kStored = {
    0.5,                      // A weight before the tables.
    7, 3,                     // The arena's limbs, and the formula's steps.
    1, 2, 0, 1, 4, 5,         // Launches.
    2, 8, 9,                  // Dependences.
    1, 10, 11,                // Tasks.
    1, 2, 12, 13, 25,         // Operands.
    1, 1, 14, 15, 16,         // Runs.
    1, 4294967295, 268435456, // Constants.
    1, 17, 18, 1,             // Parts of keys.
    1, 19, 0, 32, 1, 0x1p40, 0.25, 64, 1, 3, 1, 0, 20, 21, 0, 1, // Plaintexts.
    1, 22, 23,                // Inputs.
    1, 24, 25,                // Outputs.
    1, 26, 27, 28,            // Loops.
    1, 29, 30,                // Picks.
    1, 31, 32};               // Choices.
// clang-format on

TEST(ScheduleTables, KeepTheirStoredForm) {
  ScheduleTables tables{.arenaLimbs = 7,
                        .formulaSteps = 3,
                        .launches = {{2, {0, 1}, {4, 5}}},
                        .dependences = {8, 9},
                        .tasks = {{{10, 11}}},
                        .operands = {{Access::PermutedLoad, {12, 13}, 25}},
                        .runs = {{Space::Key, 14, {15, 16}}},
                        .constants = {0x10000000ffffffff},
                        .keyParts = {{17, 18, 1}},
                        .plaintexts = {{19,
                                        32,
                                        true,
                                        {0x1p40, 0.25},
                                        {64, 1, 3, true, false, 20, 21},
                                        false,
                                        true}},
                        .inputs = {{22, 23}},
                        .outputs = {{24, 25}},
                        .loops = {{{26, 27}, 28}},
                        .picks = {{29, 30}},
                        .choices = {{31, 32}}};
  for (const ScheduleTables &each :
       {tables, ScheduleTables::read(kStored, 1)}) {
    std::vector<double> numbers = {0.5};
    each.appendTo(numbers);
    EXPECT_EQ(numbers, kStored);
  }
}

TEST(ScheduleTables, MustBeWhole) {
  for (size_t size = 0; size < kStored.size(); ++size)
    EXPECT_THROW(ScheduleTables::read(std::span(kStored).first(size), 1),
                 Error);
  std::vector<double> numbers = kStored;
  numbers.push_back(0);
  EXPECT_THROW(ScheduleTables::read(numbers, 1), Error);
  for (double count : {-1.0, 0.5, 4e9, 1e30, double{NAN}}) {
    numbers = kStored;
    numbers[3] = count;
    EXPECT_THROW(ScheduleTables::read(numbers, 1), Error) << count;
  }
}

} // namespace
} // namespace weft::detail
