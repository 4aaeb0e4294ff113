// Tests of the cuts that divide a deep program into sections.

#include "Dialect/CKKS/Transforms/BootstrapPlacement/Cuts.h"
#include "Graph.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace weft::ckks {
namespace {

using Id = Trace::Id;
using Sections = std::vector<uint32_t>;

/// A graph, with the price of bootstrapping each step and the levels that a
/// section may consume.
struct Problem {
  Problem(Graph &graph, unsigned levels)
      : graph(graph), trace(graph.finish()), levels(levels),
        prices(graph.size(), 1) {}

  Sections solve() const {
    return findSections(
        trace, graph.depths, levels, [&](Id id) { return prices[id]; },
        [&](Id id) { return pricesPerLevel.lookup(id); });
  }

  /// The steps that a later section reads.
  std::set<Id> findCrossing(const Sections &sections) const {
    std::set<Id> crossing;
    for (Id id = 0; id < sections.size(); ++id)
      for (Id operand : trace.steps[id].operands)
        if (sections[operand] < sections[id])
          crossing.insert(operand);
    return crossing;
  }

  int64_t getPrice(const Sections &sections) const {
    int64_t total = 0;
    for (Id id : findCrossing(sections))
      total += prices[id];
    return total;
  }

  /// Whether no step comes before its operands' sections, and no section
  /// consumes too many levels. `sections` may cover only the first steps.
  bool isValid(const Sections &sections) const {
    std::vector<unsigned> consumed(sections.size());
    for (Id id = 0; id < sections.size(); ++id) {
      for (Id operand : trace.steps[id].operands) {
        if (sections[operand] > sections[id])
          return false;
        if (sections[operand] == sections[id])
          consumed[id] = std::max(consumed[id], consumed[operand]);
      }
      consumed[id] += graph.consumption[id];
      if (consumed[id] > levels)
        return false;
    }
    return true;
  }

  /// Whether the last step of `sections` keeps each cut within one layer,
  /// behind the layer's products. The steps must be in the order of their
  /// depths.
  bool keepsCutsInLayers(const Sections &sections) const {
    Id last = sections.size() - 1;
    for (Id id = 0; id < last; ++id) {
      if (graph.depths[id] < graph.depths[last] &&
          sections[id] > sections[last])
        return false;
      if (graph.depths[id] == graph.depths[last] && graph.consumption[id] &&
          graph.consumption[last] && sections[id] != sections[last])
        return false;
    }
    return true;
  }

  /// The least price of any way to give the remaining steps a section.
  int64_t searchExhaustively(Sections &sections) const {
    if (!isValid(sections) || !keepsCutsInLayers(sections))
      return INT64_MAX;
    if (sections.size() == graph.size())
      return getPrice(sections);
    int64_t least = INT64_MAX;
    uint32_t newSection = *llvm::max_element(sections) + 1;
    for (uint32_t section = 0; section <= newSection; ++section) {
      sections.push_back(section);
      least = std::min(least, searchExhaustively(sections));
      sections.pop_back();
    }
    return least;
  }

  Graph &graph;
  Trace trace;
  unsigned levels;
  std::vector<int64_t> prices;
  DenseMap<Id, double> pricesPerLevel;
};

TEST(Cuts, AProgramWithinItsLevelsHasOneSection) {
  Graph graph;
  graph.square(Graph::kInput, 3);
  EXPECT_EQ(Problem(graph, /*levels=*/3).solve(), Sections(4, 0));
}

TEST(Cuts, AChainIsCutAsLateAsPossible) {
  Graph graph;
  graph.square(Graph::kInput, 7);
  EXPECT_EQ(Problem(graph, /*levels=*/3).solve(),
            (Sections{0, 0, 0, 0, 1, 1, 1, 2}));
}

TEST(Cuts, AChainIsCutAtItsCheapestValue) {
  Graph graph;
  graph.square(Graph::kInput, 5);
  Problem problem(graph, /*levels=*/4);
  // Step 0 is cheaper still, but a cut there would leave five levels to go.
  problem.prices = {1, 9, 2, 9, 9, 9};
  EXPECT_EQ(problem.findCrossing(problem.solve()), std::set<Id>{2});
}

TEST(Cuts, CostlyWorkEndsItsSection) {
  Graph graph;
  graph.square(Graph::kInput, 5);
  Problem problem(graph, /*levels=*/4);
  EXPECT_EQ(problem.findCrossing(problem.solve()), std::set<Id>{4});
  problem.pricesPerLevel[2] = 0.125;
  EXPECT_EQ(problem.findCrossing(problem.solve()), std::set<Id>{2});
}

TEST(Cuts, ALayerIsCutAfterASumAndBeforeItsCopies) {
  Graph graph;
  Id a = graph.square(Graph::kInput);
  Id b = graph.square(Graph::kInput);
  Id sum = graph.add(a, b);
  Id left = graph.add(sum, sum);
  Id right = graph.add(sum, sum);
  graph.multiply(left, right);
  Problem problem(graph, /*levels=*/1);
  EXPECT_EQ(problem.findCrossing(problem.solve()), std::set<Id>{sum});
}

TEST(Cuts, AValueThatSkipsLayersCountsAgainstTheirCuts) {
  // A cut at depth 2 or 3 would be later, but `skipping` would cross it too.
  Graph graph;
  Id skipping = graph.square(Graph::kInput);
  graph.multiply(graph.square(skipping, 2), skipping);
  Problem problem(graph, /*levels=*/3);
  EXPECT_EQ(problem.findCrossing(problem.solve()), std::set<Id>{skipping});
}

/// Adds layers whose products read the layer before, and whose sums read their
/// own layer.
void addRandomLayers(Graph &graph, unsigned count, std::mt19937 &random) {
  auto pick = [&](Id begin, Id end) -> Id {
    return begin + random() % (end - begin);
  };
  for (Id previous = Graph::kInput; count-- > 0;) {
    Id begin = graph.size();
    for (unsigned products = 1 + random() % 3; products-- > 0;) {
      Id lhs = pick(previous, begin);
      graph.multiply(lhs, pick(previous, begin));
    }
    for (unsigned sums = random() % 3; sums-- > 0;) {
      Id lhs = pick(begin, graph.size());
      graph.add(lhs, pick(begin, graph.size()));
    }
    previous = begin;
  }
}

TEST(Cuts, LayeredGraphsGetThePriceOfAnExhaustiveSearch) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Graph graph;
    addRandomLayers(graph, 3 + seed % 2, random);
    Problem problem(graph, /*levels=*/1 + random() % 3);
    for (int64_t &price : problem.prices)
      price = 1 + random() % 9;

    Sections sections = problem.solve();
    EXPECT_TRUE(problem.isValid(sections));
    Sections start = {0};
    EXPECT_EQ(problem.getPrice(sections), problem.searchExhaustively(start));
  }
}

} // namespace
} // namespace weft::ckks
