#include "Stages.h"

#include "weft/Error.h"
#include "weft/detail/support/Parallel.h"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

namespace weft::detail {
namespace {

/// The threads that work on one stage, or on all of the shared stages.
struct ThreadGroup {
  /// The latest stage comes first, since finishing a batch frees its buffer.
  std::vector<size_t> stages;
  std::condition_variable hasWork;
};

struct Task {
  size_t batch = 0, index = 0;
  auto operator<=>(const Task &) const = default;
};

/// Spins for a while before it sleeps, since waking takes longer than a task.
void relock(std::unique_lock<std::mutex> &lock) {
  for (int tries = 0; tries < 100; ++tries) {
    if (lock.try_lock())
      return;
    std::this_thread::yield();
  }
  lock.lock();
}

/// Tracks how far each stage is, and hands out the tasks that may start.
class Scheduler {
public:
  Scheduler(std::span<const PipelineStage> stages, size_t batches,
            size_t buffers)
      : stages(stages), batches(batches), buffers(buffers),
        progress(stages.size(), {{}, 0, std::vector<size_t>(buffers)}),
        groups(stages.size() + 1) {
    for (size_t stage = stages.size(); stage-- != 0;)
      groupOf(stage).stages.push_back(stage);
  }

  ThreadGroup &sharedGroup() { return groups.back(); }
  ThreadGroup &groupOf(size_t stage) {
    return stages[stage].threads == PipelineStage::Threads::Shared
               ? sharedGroup()
               : groups[stage];
  }

  /// Runs tasks of the group's stages, until none is left to start.
  void workIn(ThreadGroup &group) {
    std::unique_lock lock(mutex);
    while (std::optional<size_t> stage = await(group, lock)) {
      Task task = start(*stage);
      lock.unlock();
      try {
        stages[*stage].work(task.batch, task.index);
      } catch (...) {
        fail(task, std::current_exception());
        return;
      }
      relock(lock);
      finish(*stage, task);
    }
  }

  void fail(Task task, const std::exception_ptr &cause) {
    std::scoped_lock lock(mutex);
    if (!failure || task < failedTask) {
      failure = cause;
      failedTask = task;
    }
    for (ThreadGroup &group : groups)
      group.hasWork.notify_all();
  }

  /// Rethrows the earliest failure, if any. All threads must have ended.
  void rethrow() const {
    if (failure)
      std::rethrow_exception(failure);
  }

private:
  struct Progress {
    Task next;
    size_t finishedBatches;
    /// For each buffer, how many of its batch's tasks this stage has finished.
    std::vector<size_t> finishedTasks;
  };

  std::optional<size_t> await(ThreadGroup &group,
                              std::unique_lock<std::mutex> &lock) {
    auto hasTasks = [&](size_t stage) {
      return progress[stage].next.batch < batches;
    };
    for (; !failure && std::ranges::any_of(group.stages, hasTasks);
         group.hasWork.wait(lock))
      for (size_t stage : group.stages) {
        size_t ready = stage == 0 ? progress.back().finishedBatches + buffers
                                  : progress[stage - 1].finishedBatches;
        if (progress[stage].next.batch < std::min(ready, batches))
          return stage;
      }
    return std::nullopt;
  }

  Task start(size_t stage) {
    Task &next = progress[stage].next;
    Task task = next;
    if (++next.index == stages[stage].tasks)
      next = {next.batch + 1, 0};
    // Threads that wait for this stage must learn that it has no tasks left.
    if (next.batch == batches)
      groupOf(stage).hasWork.notify_all();
    return task;
  }

  void finish(size_t stage, Task task) {
    auto &[next, batch, finishedTasks] = progress[stage];
    ++finishedTasks[task.batch % buffers];
    while (finishedTasks[batch % buffers] == stages[stage].tasks) {
      finishedTasks[batch++ % buffers] = 0;
      groupOf((stage + 1) % stages.size()).hasWork.notify_all();
    }
  }

  std::span<const PipelineStage> stages;
  size_t batches, buffers;
  std::mutex mutex;
  std::vector<Progress> progress;
  std::vector<ThreadGroup> groups;
  std::exception_ptr failure;
  Task failedTask;
};

} // namespace

void runStages(std::span<const PipelineStage> stages, size_t batches,
               size_t buffers) {
  if (batches == 1) {
    for (const PipelineStage &stage : stages)
      parallelFor(stage.tasks, stage.wordsEach,
                  [&](size_t task) { stage.work(0, task); });
    return;
  }

  Scheduler scheduler(stages, batches, buffers);
  auto workOn = [&](size_t stage) {
    scheduler.workIn(scheduler.groupOf(stage));
  };
  ThreadGroup &group = scheduler.sharedGroup();
  size_t tasks = 0;
  for (size_t stage : group.stages)
    tasks += stages[stage].tasks;
  // The shared stages leave some cores free: the whole pipeline would stall
  // while a stage with a thread of its own waited for a core.
  size_t cores = availableThreads();
  size_t spared = std::min(stages.size() - group.stages.size(), cores / 4);
  auto share = [&] {
    parallelFor(std::min(tasks, cores - spared), kWordsPerThread,
                [&](size_t) { scheduler.workIn(group); });
  };

  {
    std::vector<std::jthread> threads;
    threads.reserve(stages.size() + 1);
    try {
      threads.emplace_back(share);
      for (size_t stage = 0; stage < stages.size(); ++stage)
        if (stages[stage].threads == PipelineStage::Threads::Own)
          threads.emplace_back(workOn, stage);
    } catch (const std::system_error &error) {
      scheduler.fail(
          {}, std::make_exception_ptr(Error(
                  std::string("cannot start a thread: ") + error.what())));
    }
    for (size_t stage = 0; stage < stages.size(); ++stage)
      if (stages[stage].threads == PipelineStage::Threads::Caller)
        workOn(stage);
  }
  scheduler.rethrow();
}

} // namespace weft::detail
