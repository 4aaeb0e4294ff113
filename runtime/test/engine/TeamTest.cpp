// The threads of an evaluation: barriers, interruptions and forks.

#include "weft/detail/engine/Team.h"
#include "weft/Interrupt.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>

namespace weft::detail {
namespace {

constexpr int kTeamRounds = 200;

/// In each round, every member must see what all wrote before the barrier.
/// `reached` gets the last round that each member began.
bool keepsInStep(std::vector<int> &reached) {
  std::atomic<bool> isInStep = true;
  Team::run(reached.size(), [&](Team &team, size_t member) {
    for (int round = 1; round <= kTeamRounds; ++round) {
      reached[member] = round;
      if (!team.meet(member))
        return;
      if (!std::ranges::all_of(reached, [&](int r) { return r == round; }))
        isInStep = false;
      if (!team.meet(member))
        return;
    }
  });
  return isInStep;
}

bool teamWorks(size_t size) {
  std::vector<int> reached(size);
  return keepsInStep(reached) && reached == std::vector(size, kTeamRounds);
}

TEST(Team, KeepsItsMembersInStepAtAnySize) {
  for (size_t size : {1, 2, 2, 7, 3, 1})
    EXPECT_TRUE(teamWorks(size)) << size;
}

TEST(Team, IsSeparateForEachCaller) {
  std::jthread other([] { EXPECT_TRUE(teamWorks(5)); });
  EXPECT_TRUE(teamWorks(5));
}

TEST(Team, StopsAllMembersAtOneBarrierAndThenWorksAgain) {
  for (size_t size : {1, 2, 5}) {
    std::vector<int> reached(size);
    {
      int calls = 0;
      InterruptScope scope([&, caller = std::this_thread::get_id()] {
        EXPECT_EQ(std::this_thread::get_id(), caller);
        return ++calls == 7;
      });
      EXPECT_THROW(keepsInStep(reached), Interrupted);
    }
    EXPECT_EQ(reached, std::vector(size, 4));
    EXPECT_TRUE(teamWorks(size));
  }
}

/// A signal handler of Python's may run any code from within `shouldStop`.
TEST(Team, LetsAnInterruptScopeRunAnotherTeam) {
  bool hasRun = false;
  InterruptScope scope([&] {
    if (!std::exchange(hasRun, true)) {
      EXPECT_TRUE(teamWorks(3));
    }
    return false;
  });
  EXPECT_TRUE(teamWorks(3));
}

TEST(Team, HasNewThreadsInAForkedChild) {
  ASSERT_TRUE(teamWorks(3));
  // `exit` destroys the thread's team, which the child may never have used.
  for (bool usesTeam : {false, true}) {
    std::fflush(nullptr);
    pid_t child = fork();
    if (child == 0) {
      alarm(60);
      if (usesTeam && !teamWorks(3))
        _exit(1);
      // This skips a sanitizer's check for leaks: the parent's team is one.
      std::atexit([] { _exit(0); });
      std::exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  EXPECT_TRUE(teamWorks(3));
}

} // namespace
} // namespace weft::detail
