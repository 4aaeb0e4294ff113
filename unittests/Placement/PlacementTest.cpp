// Tests of where bootstraps are placed, how high they go, and which are merged.

#include "Dialect/CKKS/Transforms/BootstrapPlacement/Placement.h"
#include "Graph.h"

#include <gtest/gtest.h>

#include <random>

namespace weft::ckks {
namespace {

using Id = Trace::Id;
using Kind = Placement::Kind;

/// A bootstrap of a placement.
struct Placed {
  /// The step of the graph whose value it takes, or that it is.
  Id origin;
  unsigned levels;
  Kind kind = Kind::Bootstrap;

  bool operator==(const Placed &) const = default;
};
using Bootstraps = std::vector<Placed>;

/// Runs a placement with a count of the levels that each value has left, and
/// checks that it computes what the trace does.
void checkPlacement(const Placement &placement, const Trace &trace,
                    ArrayRef<uint8_t> consumption, int levels) {
  std::vector<int> levelsLeft;
  std::vector<unsigned> copies(trace.steps.size());
  for (const auto &step : placement.steps) {
    int left = levels;
    SmallVector<Id, 2> origins;
    for (Id operand : step.operands) {
      ASSERT_LT(operand, levelsLeft.size());
      left = std::min(left, levelsLeft[operand]);
      origins.push_back(placement.steps[operand].origin);
    }
    if (bool isInserted = origins == ArrayRef(step.origin); !isInserted) {
      EXPECT_EQ(origins, trace.steps[step.origin].operands);
      ++copies[step.origin];
    }
    left = step.kind == Kind::Original ? left - consumption[step.origin]
                                       : int(step.levels);
    EXPECT_GE(left, 0) << "at step " << step.origin;
    EXPECT_LE(left, levels) << "at step " << step.origin;
    levelsLeft.push_back(left);
  }
  EXPECT_GE(*llvm::min_element(copies), 1U);
  EXPECT_EQ(*llvm::max_element(copies), 1U);
  ASSERT_EQ(placement.results.size(), 1U);
  EXPECT_EQ(placement.steps[placement.results[0]].origin, trace.results[0]);
}

/// Places and checks the bootstraps of a graph. None are merged unless
/// `mergedSlots` allows it.
Bootstraps place(Graph &graph, unsigned levels, uint32_t mergedSlots = 0) {
  Trace trace = graph.finish();
  Ranges ranges = *Ranges::compute(graph.getFunction(), trace);
  Placement placement = placeBootstraps(
      trace, ScalePolicy(trace, ranges, ranges), graph.consumption,
      {.levels = levels, .logN = 16, .slots = mergedSlots});
  checkPlacement(placement, trace, graph.consumption, levels);

  Bootstraps bootstraps;
  for (const auto &step : placement.steps)
    if (step.kind != Kind::Original)
      bootstraps.push_back({step.origin, step.levels, step.kind});
  return bootstraps;
}

TEST(Placement, AChainTakesTheLeastNumberOfBootstraps) {
  for (unsigned depth = 1; depth <= 20; ++depth)
    for (unsigned levels = 1; levels <= 6; ++levels) {
      Graph graph;
      graph.square(Graph::kInput, depth);
      EXPECT_EQ(place(graph, levels).size(), (depth - 1) / levels)
          << "depth " << depth << ", levels " << levels;
    }
}

TEST(Placement, ABootstrapLeavesOnlyTheLevelsThatItsUsersNeed) {
  Graph graph;
  graph.square(Graph::kInput, 9);
  EXPECT_EQ(place(graph, /*levels=*/4), (Bootstraps{{3, 3}, {6, 3}}));
}

/// Two chains of `depth` products from `x`, and their sum.
Id addDiamond(Graph &graph, Id x, unsigned depth) {
  Id left = graph.square(x, depth);
  return graph.add(left, graph.square(x, depth));
}

TEST(Placement, TwoDiamondsAreCutWhereTheyMeet) {
  // The levels would last into the second diamond, which is two values wide.
  Graph graph;
  Id waist = addDiamond(graph, Graph::kInput, 3);
  addDiamond(graph, waist, 3);
  EXPECT_EQ(place(graph, /*levels=*/5), (Bootstraps{{waist, 3}}));
}

TEST(Placement, AValueWithLevelsToSpareCrossesACutAsItIs) {
  Graph graph;
  Id shallow = graph.square(Graph::kInput);
  Id deep = graph.square(Graph::kInput, 4);
  graph.multiply(deep, shallow);
  Bootstraps bootstraps = place(graph, /*levels=*/4);
  ASSERT_EQ(bootstraps.size(), 1U);
  EXPECT_NE(bootstraps[0].origin, shallow);
}

TEST(Placement, AHandWrittenBootstrapIsKeptAndGoesToTheTop) {
  Graph graph;
  Id written = graph.bootstrap(graph.square(Graph::kInput));
  graph.square(written);
  EXPECT_EQ(place(graph, /*levels=*/4), (Bootstraps{{written, 4}}));
}

TEST(Placement, AHandWrittenBootstrapSavesAPlacedOne) {
  Graph graph;
  Id written = graph.bootstrap(graph.square(Graph::kInput, 3));
  graph.square(written, 4);
  EXPECT_EQ(place(graph, /*levels=*/4), (Bootstraps{{written, 4}}));
}

TEST(Placement, ValuesAtOneCutShareABootstrapIfTheyFit) {
  for (bool fits : {false, true}) {
    Graph graph;
    addDiamond(graph, Graph::kInput, 4);
    EXPECT_EQ(
        place(graph, /*levels=*/2, fits ? Graph::kSlots : Graph::kSlots / 2),
        (Bootstraps{{2, 2}, {6, 2, fits ? Kind::Merged : Kind::Bootstrap}}));
  }
}

TEST(Placement, NoStepOfARandomGraphExceedsTheLevels) {
  size_t bootstraps = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Graph graph;
    auto pickAmongLast = [&](Id count) -> Id {
      return graph.size() - 1 - random() % std::min(count, graph.size());
    };
    while (graph.size() < 60) {
      Id near = pickAmongLast(3);
      Id far = pickAmongLast(20);
      unsigned choice = random() % 20;
      if (choice == 0 && seed % 3 == 0)
        graph.bootstrap(near);
      else if (choice < 8)
        graph.add(near, far);
      else
        graph.multiply(near, far);
    }
    bootstraps +=
        place(graph, /*levels=*/1 + seed % 7, seed % 2 ? 1U << 15 : 0).size();
  }
  // The graphs must be deep enough to need many bootstraps.
  EXPECT_GT(bootstraps, 3000U);
}

} // namespace
} // namespace weft::ckks
