// Which edges of a graph `Precedence` keeps.

#include "cuda/Precedence.h"

#include <gtest/gtest.h>

namespace weft::detail::cuda {
namespace {

using Nodes = std::vector<size_t>;

TEST(Precedence, KeepsOnlyTheEdgesThatNoOthersImply) {
  Precedence graph;
  EXPECT_EQ(graph.add({}), Nodes{});
  EXPECT_EQ(graph.add({0, 0}), Nodes{0});
  EXPECT_EQ(graph.add({0}), Nodes{0});
  EXPECT_EQ(graph.add({}), Nodes{});
  EXPECT_EQ(graph.add({1, 0, 2}), (Nodes{2, 1}));
  EXPECT_EQ(graph.add({0, 3, 4}), (Nodes{4, 3}));
}

TEST(Precedence, KeepsEdgesFromBeyondItsWindow) {
  constexpr size_t kLast = Precedence::kWindow;
  Precedence graph;
  graph.add({});
  for (size_t node = 0; node < kLast; ++node)
    graph.add({node});
  EXPECT_EQ(graph.add({0, 1, 2, kLast}), (Nodes{kLast, 1, 0}));
}

} // namespace
} // namespace weft::detail::cuda
