// The allocator of limbs, under each of its policies.

#include "weft/contract/LimbPool.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>
#include <vector>

namespace weft::detail {
namespace {

using Pool = LimbPool<std::vector>;
using Limbs = std::vector<uint32_t>;
using Users = std::set<uint32_t>;

void ignore(uint32_t) {}

/// Frees the value at `first` after one use by `user`.
void useAndFree(Pool &pool, uint32_t first, uint32_t user) {
  pool.hold(first, 1);
  pool.release(first, user);
  pool.reclaim();
}

TEST(LimbPool, FreesAValueOnlyAfterItsLastReleaseAndAReclaim) {
  Pool pool;
  pool.hold(pool.takeLimb(), 2);
  pool.release(0);
  pool.reclaim();
  EXPECT_EQ(pool.takeLimb(), 1u);
  pool.release(0);
  EXPECT_EQ(pool.takeLimb(), 2u);
  pool.reclaim();
  EXPECT_EQ(pool.takeLimb(), 0u);
}

TEST(LimbPool, TakesTheLimbThatWasFreedLast) {
  Pool pool;
  for (int i = 0; i < 3; ++i)
    pool.takeLimb();
  for (uint32_t limb : {2, 0, 1})
    useAndFree(pool, limb, 0);
  for (uint32_t limb : {1, 0, 2, 3})
    EXPECT_EQ(pool.takeLimb(), limb);
}

TEST(LimbPool, GrowsUpToItsFreshLimbsBeforeItReusesARange) {
  Pool pool(4);
  for (uint32_t first : {0, 2, 0}) {
    EXPECT_EQ(pool.takeRange(2, ignore), first);
    useAndFree(pool, first, 0);
  }
}

TEST(LimbPool, PrefersALimbWithoutAWaitThenANewOneThenTheOldest) {
  Pool pool(5);
  for (int i = 0; i < 4; ++i)
    pool.takeLimb();
  for (uint32_t limb = 0; limb < 4; ++limb)
    useAndFree(pool, limb, 10 + limb);

  Limbs limbs;
  Users awaited;
  pool.takeLimbs(
      4, [](uint32_t user) { return user == 11 || user == 12; },
      [&](uint32_t user) { awaited.insert(user); },
      [&](uint32_t limb) { limbs.push_back(limb); });
  EXPECT_EQ(limbs, (Limbs{2, 1, 4, 0}));
  EXPECT_EQ(awaited, (Users{10, 11, 12}));
}

/// The ranges are long enough to cross the words of the pool's bit set.
TEST(LimbPool, FitsFirstAndNamesEveryLastUserInRandomPrograms) {
  struct Value {
    uint32_t first, count;
  };
  std::mt19937 random(1); // NOLINT: the test must be reproducible.
  Pool pool;
  std::vector<Value> live;
  std::vector<bool> isLive(1 << 16);
  std::vector<Users> lastUsers(isLive.size());
  for (uint32_t step = 0; step < 2000; ++step) {
    if (random() % 40 < live.size()) {
      auto value = live.begin() + static_cast<int>(random() % live.size());
      pool.hold(value->first, 2);
      pool.release(value->first, 2 * step);
      pool.release(value->first, 2 * step + 1);
      pool.reclaim();
      std::fill_n(isLive.begin() + value->first, value->count, false);
      std::fill_n(lastUsers.begin() + value->first, value->count,
                  Users{2 * step, 2 * step + 1});
      live.erase(value);
      continue;
    }
    auto count = static_cast<uint32_t>(1 + random() % 100);
    auto first = static_cast<uint32_t>(
        std::search_n(isLive.begin(), isLive.end(), count, false) -
        isLive.begin());
    Users wanted, awaited;
    for (uint32_t limb = first; limb < first + count; ++limb) {
      wanted.merge(lastUsers[limb]);
      isLive[limb] = true;
    }
    ASSERT_EQ(
        pool.takeRange(count, [&](uint32_t user) { awaited.insert(user); }),
        first);
    ASSERT_EQ(awaited, wanted);
    live.push_back({first, count});
  }
}

} // namespace
} // namespace weft::detail
