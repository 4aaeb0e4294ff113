// Overlaps the stages that batches of work pass through.

#ifndef WEFT_RUNTIME_LIB_ENGINE_STAGES_H
#define WEFT_RUNTIME_LIB_ENGINE_STAGES_H

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

namespace weft::detail {

struct PipelineStage {
  enum class Threads : uint8_t {
    /// The stage runs on the calling thread. At most one stage may.
    Caller,
    /// The stage has one thread to itself.
    Own,
    /// All such stages share one pool, which has most of the available threads.
    Shared,
  };

  Threads threads;
  std::function<void(size_t batch, size_t task)> work;
  /// How many tasks each batch has in this stage, at least one. They start in
  /// order.
  size_t tasks = 1;
  /// The work of a task, as `parallelFor` counts it.
  size_t wordsEach = 0;
};

/// Runs a software pipeline. With three stages and two buffers:
///
///   stage 0:  b0  b1      b2  b3
///   stage 1:      b0  b1      b2  b3
///   stage 2:          b0  b1      b2  b3
///
/// A stage starts on a batch once the stage before has finished it. Batch b has
/// buffer `b % buffers` to itself, so the first stage waits until the last has
/// finished batch `b - buffers`.
///
/// A single batch has nothing to overlap with, so its stages run on the calling
/// thread, with more threads only where the work pays for starting them.
///
/// Once a task throws, no other starts, and the exception of the earliest batch
/// and task is rethrown. No thread outlives the call.
void runStages(std::span<const PipelineStage> stages, size_t batches,
               size_t buffers);

} // namespace weft::detail

#endif // WEFT_RUNTIME_LIB_ENGINE_STAGES_H
