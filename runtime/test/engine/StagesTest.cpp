// The order and the overlap of a stream's stages.

#include "engine/Stages.h"
#include "../Support.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace weft::detail::test {
namespace {

using namespace std::chrono_literals;
using enum PipelineStage::Threads;

constexpr std::array kThreads = {Shared, Shared, Caller, Own, Shared, Own};

/// Stages that call `work` with the stage's index as its first argument. The
/// shared ones have `tasks` tasks.
template <class Work>
std::vector<PipelineStage>
makeStages(std::span<const PipelineStage::Threads> threads, size_t tasks,
           Work work) {
  std::vector<PipelineStage> stages;
  stages.reserve(threads.size());
  for (size_t i = 0; i < threads.size(); ++i)
    stages.push_back({threads[i], std::bind_front(work, i),
                      threads[i] == Shared ? tasks : 1});
  return stages;
}

TEST(Stages, AllWorkAtOnce) {
  constexpr std::array kApart = {Shared, Caller, Own, Own};
  constexpr size_t kStages = kApart.size();
  std::mutex mutex;
  std::condition_variable changed;
  size_t waiting = 0, met = 0;
  auto meet = [&](size_t stage, size_t batch, size_t) {
    if (batch + stage != kStages)
      return;
    std::unique_lock lock(mutex);
    ++waiting;
    changed.notify_all();
    // The time limit only keeps a failing test from hanging.
    met += changed.wait_for(lock, 60s, [&] { return waiting == kStages; });
  };
  runStages(makeStages(kApart, 1, meet), 2 * kStages, kStages);
  EXPECT_EQ(met, kStages);
}

TEST(Stages, TakeEachBatchThroughEachInOrderWithABufferToItself) {
  constexpr size_t kBuffers = 3;
  std::thread::id caller = std::this_thread::get_id();
  for (size_t tasks : {1, 2, 7})
    for (size_t batches : {0, 1, 3, 4, 200}) {
      // For each batch, the stages that each of `tasks` items has passed.
      std::vector<std::atomic<size_t>> passed(batches * tasks);
      auto hasPassed = [&](size_t batch, size_t stages) {
        return std::ranges::all_of(
            std::span(passed).subspan(batch * tasks, tasks),
            [&](size_t count) { return count >= stages; });
      };
      auto pass = [&](size_t stage, size_t batch, size_t task) {
        EXPECT_EQ(std::this_thread::get_id() == caller,
                  kThreads[stage] == Caller || batches == 1);
        EXPECT_TRUE(hasPassed(batch, stage));
        EXPECT_TRUE(batch < kBuffers ||
                    hasPassed(batch - kBuffers, kThreads.size()));
        for (size_t i = 0; i < (kThreads[stage] == Shared ? 1 : tasks); ++i)
          ++passed[batch * tasks + task + i];
      };
      runStages(makeStages(kThreads, tasks, pass), batches, kBuffers);
      for (const std::atomic<size_t> &stages : passed)
        EXPECT_EQ(stages, kThreads.size());
    }
}

TEST(Stages, StopAtTheEarliestFailureInAnyOfThem) {
  for (size_t failing = 0; failing < kThreads.size(); ++failing) {
    auto work = [&](size_t stage, size_t batch, size_t task) {
      EXPECT_LT(batch, 4U + 2);
      if (stage != failing || batch < 4)
        return;
      if (batch == 4 && task == 0)
        std::this_thread::sleep_for(5ms);
      throw Error("task " + std::to_string(task) + " of " +
                  std::to_string(batch));
    };
    EXPECT_TRUE(
        refuses([&] { runStages(makeStages(kThreads, 2, work), 100, 2); },
                {"task 0 of 4"}));
  }
}

} // namespace
} // namespace weft::detail::test
