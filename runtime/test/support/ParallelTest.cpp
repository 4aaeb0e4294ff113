// How many threads `parallelFor` uses, and how it passes on exceptions.

#include "weft/detail/support/Parallel.h"
#include "../Support.h"

#include <chrono>
#include <mutex>
#include <set>
#include <thread>

namespace weft::detail::test {
namespace {

constexpr size_t kHeavy = 1 << 20;

/// How many threads a loop of `outer` loops of `inner` calls runs on.
size_t threadsUsed(size_t outer, size_t inner, size_t wordsEach) {
  std::mutex mutex;
  std::set<std::thread::id> threads;
  std::vector<int> visits(outer * inner);
  parallelFor(outer, wordsEach, [&](size_t i) {
    parallelFor(inner, wordsEach, [&](size_t j) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      std::scoped_lock lock(mutex);
      threads.insert(std::this_thread::get_id());
      ++visits.at(i * inner + j);
    });
  });
  EXPECT_EQ(visits, std::vector(outer * inner, 1));
  return threads.size();
}

TEST(Parallel, HonoursTheThreadLimit) {
  ThreadLimit three("3,1");
  EXPECT_LE(threadsUsed(8, 8, kHeavy), 3U);
  EXPECT_GT(threadsUsed(1, 64, kHeavy), 1U);
  EXPECT_EQ(threadsUsed(4, 4, 1), 1U);
  EXPECT_EQ(threadsUsed(0, 4, kHeavy), 0U);
  ThreadLimit one("1");
  EXPECT_EQ(threadsUsed(4, 4, kHeavy), 1U);
}

TEST(Parallel, RethrowsTheEarliestFailure) {
  ThreadLimit limit("4");
  auto body = [](size_t i) {
    if (i == 5)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    if (i >= 5)
      throw Error("index " + std::to_string(i) + ".");
  };
  EXPECT_TRUE(refuses([&] { parallelFor(100, kHeavy, body); }, {"index 5."}));
}

} // namespace
} // namespace weft::detail::test
