// Times each launch of an evaluation on the GPU's own clock.

#ifndef WEFT_RUNTIME_LIB_CUDA_TIMELINE_H
#define WEFT_RUNTIME_LIB_CUDA_TIMELINE_H

#include "Graph.h"

#include <vector>

namespace weft::detail::cuda {

struct LoadedLaunch {
  std::vector<Grid> grids;
  Arguments arguments;
};

/// A graph that runs the launches of a phase in a chain, with a `clockKernel`
/// on both sides of each. A kernel reads the clock, rather than a CUDA event,
/// because it can already be running when it is due. On an H100 a launch takes
/// about a microsecond more here than in a plain chain.
class Timeline {
public:
  Timeline(std::span<const LoadedLaunch> launches, const DeviceCode &code,
           const Stream &stream)
      : count(launches.size()), readings(allocate<uint64_t>(count + 1)) {
    GraphBuilder builder(code.geometry.isEarly);
    size_t added = 0;
    auto append = [&](std::span<const Grid> grids, const Arguments &arguments) {
      size_t last = added - 1;
      builder.addLaunch(grids, arguments, {&last, added == 0 ? 0U : 1U});
      ++added;
    };
    const Grid clock{code.clock, {.blocks = 1, .threads = 1}, /*count=*/1};
    append({&clock, 1}, {readings.get()});
    for (size_t i = 0; i < count; ++i) {
      append(launches[i].grids, launches[i].arguments);
      append({&clock, 1}, {readings.get() + i + 1});
    }
    graph = builder.finish(stream);
  }

  /// Runs the phase, and returns the microseconds of each launch.
  std::vector<double> measure(const Stream &stream) const {
    enqueue(graph, stream);
    stream.wait("finish the evaluation");
    std::vector<uint64_t> nanoseconds(count + 1);
    stream.download<uint64_t>(nanoseconds, readings.get());
    std::vector<double> times(count);
    for (size_t i = 0; i < count; ++i)
      times[i] = static_cast<double>(nanoseconds[i + 1] - nanoseconds[i]) / 1e3;
    return times;
  }

private:
  size_t count;
  DeviceArray<uint64_t> readings;
  ExecutableGraph graph;
};

} // namespace weft::detail::cuda

#endif // WEFT_RUNTIME_LIB_CUDA_TIMELINE_H
