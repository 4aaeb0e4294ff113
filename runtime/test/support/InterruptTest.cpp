// Which scope is asked, and what an interruption stops.

#include "weft/Interrupt.h"
#include "../ThreadLimit.h"
#include "weft/detail/support/Parallel.h"

#include <gtest/gtest.h>

#include <thread>

namespace weft::detail {
namespace {

TEST(InterruptScope, StaysStoppedUntilItEnds) {
  {
    int calls = 0;
    InterruptScope scope([&] { return ++calls == 2; });
    EXPECT_NO_THROW(InterruptScope::check());
    EXPECT_THROW(InterruptScope::check(), Interrupted);
    EXPECT_TRUE(InterruptScope::isInterrupted());
    EXPECT_EQ(calls, 2);
  }
  EXPECT_FALSE(InterruptScope::isInterrupted());
}

TEST(InterruptScope, AsksOnlyTheInnermostOfItsThread) {
  InterruptScope outer([] { return true; });
  {
    InterruptScope inner([] { return false; });
    EXPECT_FALSE(InterruptScope::isInterrupted());
  }
  std::thread([] { EXPECT_FALSE(InterruptScope::isInterrupted()); }).join();
  EXPECT_TRUE(InterruptScope::isInterrupted());
}

TEST(InterruptScope, StopsAParallelLoop) {
  ThreadLimit one("1");
  size_t done = 0;
  InterruptScope scope([&] { return done == 3; });
  EXPECT_THROW(parallelFor(10, kWordsPerThread, [&](size_t) { ++done; }),
               Interrupted);
  EXPECT_EQ(done, 3U);
}

} // namespace
} // namespace weft::detail
