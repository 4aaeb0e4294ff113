// Builds the CUDA graphs that an evaluation replays.

#ifndef WEFT_RUNTIME_LIB_CUDA_GRAPH_H
#define WEFT_RUNTIME_LIB_CUDA_GRAPH_H

#include "Device.h"
#include "Precedence.h"

#include <vector>

namespace weft::detail::cuda {

/// One kernel node of a graph, for `count` rows or tasks.
struct Grid {
  Function function = nullptr;
  GridShape shape;
  size_t count = 0;
  /// The shared memory of a block beyond `shape.fixedBytes`.
  size_t sharedBytes = 0;
};

using ExecutableGraph =
    Owner<driver::ExecutableGraph, driver::destroyExecutableGraph>;

/// Starts the graph, which runs once all earlier work in the stream is over.
inline void enqueue(const ExecutableGraph &graph, const Stream &stream) {
  driver::launchGraph(graph.get(), stream.get(), "start the evaluation");
}

class GraphBuilder {
public:
  /// With `early`, a kernel may start once those before it are past
  /// `awaitInputs`.
  explicit GraphBuilder(bool early) : early(early) {
    driver::Graph created = nullptr;
    driver::createGraph(&created, 0, "create a graph");
    graph.reset(created);
  }

  /// Adds the next launch, whose grids run one after another.
  void addLaunch(std::span<const Grid> grids, const Arguments &arguments,
                 std::span<const size_t> after) {
    std::vector<size_t> previous;
    for (size_t launch : after)
      previous.insert(previous.end(), lastNodes.at(launch).begin(),
                      lastNodes[launch].end());
    for (const Grid &grid : grids) {
      if (grid.count * grid.shape.blocks == 0)
        continue;
      nodes.push_back(addKernel(grid, arguments));
      for (size_t from : precedence.add(previous))
        addEdge(nodes[from], nodes.back());
      previous = {nodes.size() - 1};
    }
    lastNodes.push_back(std::move(previous));
  }

  ExecutableGraph finish(const Stream &stream) const {
    driver::ExecutableGraph created = nullptr;
    driver::instantiateGraph(&created, graph.get(), driver::kUseNodePriority,
                             "instantiate the graph");
    ExecutableGraph executable(created);
    driver::uploadGraph(created, stream.get(), "upload the graph");
    return executable;
  }

private:
  /// Raises a kernel's limit on shared memory to `bytes`. It never lowers the
  /// limit, since other graphs may use the same function with more.
  static void allowSharedMemory(Function function, unsigned bytes) {
    int limit = 0;
    driver::getFunctionAttribute(&limit, driver::kMaxDynamicSharedBytes,
                                 function, "load a kernel for this GPU");
    if (bytes > static_cast<unsigned>(limit))
      driver::setFunctionAttribute(
          function, driver::kMaxDynamicSharedBytes, static_cast<int>(bytes),
          "give a kernel " + std::to_string(bytes) + " bytes of shared memory");
  }

  driver::Node addKernel(const Grid &grid, Arguments arguments) {
    void *pointers[] = {&arguments};
    driver::KernelNode kernel{
        .function = grid.function,
        .grid = {static_cast<unsigned>(grid.count * grid.shape.blocks), 1, 1},
        .block = {grid.shape.threads, 1, 1},
        .sharedBytes =
            static_cast<unsigned>(grid.shape.fixedBytes + grid.sharedBytes),
        .parameters = pointers};
    allowSharedMemory(kernel.function, kernel.sharedBytes);

    driver::Node node = nullptr;
    driver::addKernelNode(&node, graph.get(), nullptr, 0, &kernel,
                          "add a kernel to the graph");
    if (grid.shape.clusterBlocks > 1) {
      driver::NodeAttribute cluster{
          {static_cast<int>(grid.shape.clusterBlocks), 1, 1}};
      driver::setNodeAttribute(node, driver::kClusterDimension, &cluster,
                               "run a kernel in clusters");
      // A cluster needs room for all of its blocks at once. Without priority,
      // the blocks of other kernels would keep taking that room.
      driver::NodeAttribute priority{{-1}};
      driver::setNodeAttribute(node, driver::kPriority, &priority,
                               "give a kernel priority");
    }
    return node;
  }

  void addEdge(driver::Node from, driver::Node to) {
    driver::Edge edge;
    if (early) {
      edge.fromPort = driver::kProgrammaticPort;
      edge.type = driver::kProgrammaticDependency;
    }
    driver::addEdges(graph.get(), &from, &to, &edge, 1, "order two kernels");
  }

  bool early;
  Owner<driver::Graph, driver::destroyGraph> graph;
  std::vector<driver::Node> nodes;
  Precedence precedence;
  /// For each launch, the graph nodes whose end means that it is over. For a
  /// launch without rows, those are the nodes of the launches that it follows.
  std::vector<std::vector<size_t>> lastNodes;
};

} // namespace weft::detail::cuda

#endif // WEFT_RUNTIME_LIB_CUDA_GRAPH_H
