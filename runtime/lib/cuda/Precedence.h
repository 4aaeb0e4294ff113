// Leaves out the edges of a graph that other edges imply: a transitive
// reduction.

#ifndef WEFT_RUNTIME_LIB_CUDA_PRECEDENCE_H
#define WEFT_RUNTIME_LIB_CUDA_PRECEDENCE_H

#include <algorithm>
#include <bitset>
#include <functional>
#include <vector>

namespace weft::detail::cuda {

/// CUDA pays for every edge at every replay, implied or not. Nodes are numbered
/// from zero as they are added.
class Precedence {
public:
  /// A node knows its ancestors this far back, which keeps the cost linear.
  /// Longer edges are always kept.
  static constexpr size_t kWindow = 4096;

  /// Adds a node that must follow the nodes in `after`. Returns those of them
  /// that need an edge, latest first.
  std::vector<size_t> add(std::vector<size_t> after) {
    std::sort(after.begin(), after.end(), std::greater<>());
    after.erase(std::unique(after.begin(), after.end()), after.end());
    std::bitset<kWindow> own(1);
    std::vector<size_t> needed;
    for (size_t node : after) {
      size_t distance = ancestors.size() - node;
      if (distance < kWindow && own[distance])
        continue;
      needed.push_back(node);
      own |= ancestors[node] << distance;
    }
    ancestors.push_back(own);
    return needed;
  }

  /// Whether `node` is known to precede the node that was added last.
  bool precedesLast(size_t node) const {
    size_t distance = ancestors.size() - 1 - node;
    return distance < kWindow && ancestors.back()[distance];
  }

private:
  /// Bit d of entry i says that node i - d is node i or precedes it.
  std::vector<std::bitset<kWindow>> ancestors;
};

} // namespace weft::detail::cuda

#endif // WEFT_RUNTIME_LIB_CUDA_PRECEDENCE_H
