#include "Cuts.h"

#include "weft/Support/MinCut.h"

namespace weft::ckks {

namespace {
using Id = Trace::Id;

class SectionFinder {
public:
  SectionFinder(const Trace &trace, ArrayRef<uint32_t> depths,
                function_ref<int64_t(Id)> price,
                function_ref<double(Id)> pricePerLevel)
      : trace(trace), depths(depths), price(price),
        layers(*llvm::max_element(depths) + 1), deepestUses(depths.vec()),
        isAfterCut(depths.size()) {
    for (auto [id, step] : llvm::enumerate(trace.steps)) {
      layers[depths[id]].steps.push_back(id);
      layers[depths[id]].pricePerLevel += pricePerLevel(id);
      for (Id operand : step.getLevelOperands())
        deepestUses[operand] = std::max(deepestUses[operand], depths[id]);
    }
    for (Layer &layer : llvm::drop_begin(layers)) {
      cutLayer(layer);
      for (Id id : layer.steps)
        if (deepestUses[id] > depths[id] + 1)
          layer.skipping.push_back(id);
    }
  }

  std::vector<uint32_t> run(unsigned levels) {
    std::vector<uint32_t> next = chooseLayers(levels);
    // For each layer, the number of cuts in shallower layers.
    std::vector<uint32_t> cutsBelow(layers.size() + 1);
    for (uint32_t depth = 0, cut = next[0]; depth < layers.size(); ++depth) {
      bool isCut = depth != 0 && depth == cut;
      cutsBelow[depth + 1] = cutsBelow[depth] + isCut;
      if (isCut)
        cut = next[cut];
    }
    std::vector<uint32_t> sections;
    for (auto [id, depth] : llvm::enumerate(depths))
      sections.push_back(cutsBelow[depth + isAfterCut[id]]);
    return sections;
  }

private:
  /// The steps that have the same multiplicative depth.
  struct Layer {
    SmallVector<Id, 4> steps;
    /// The steps with a user beyond the next layer, as in a residual
    /// connection. They may cross the cut of a deeper layer.
    SmallVector<Id, 0> skipping;
    /// The price of the bootstraps at the cheapest cut through this layer.
    int64_t cutPrice = 0;
    double pricePerLevel = 0;
  };

  /// Finds the cheapest cut between the steps that enter the layer and the
  /// values that deeper layers use. It falls after a sum of many products, and
  /// before a value is rotated into many copies.
  ///
  /// Each step has two nodes. `original` is on the source's side if the step
  /// runs after the cut, and `bootstrapped` is if its value is needed after the
  /// cut. The edge between them charges for a value that is computed before the
  /// cut and needed after it.
  void cutLayer(Layer &layer) {
    MinCut cut;
    llvm::SmallDenseMap<Id, std::pair<MinCut::Node, MinCut::Node>> nodes;
    // The source stands for the deeper layers, so of equally cheap cuts the
    // solver finds the latest. That is best, since a step has fewer limbs
    // before a bootstrap than after it.
    for (Id id : layer.steps) {
      ArrayRef<Id> operands = trace.steps[id].getLevelOperands();
      auto isInside = [&](Id operand) { return depths[operand] == depths[id]; };
      bool enters = llvm::none_of(operands, isInside) ||
                    llvm::any_of(operands, [&](Id operand) {
                      return !isInside(operand) && depths[operand] != 0;
                    });
      MinCut::Node original = enters ? MinCut::kSink : cut.addNode();
      MinCut::Node bootstrapped = cut.addNode();
      nodes[id] = {original, bootstrapped};
      cut.addEdge(bootstrapped, original, price(id));
      if (deepestUses[id] > depths[id])
        cut.addEdge(MinCut::kSource, bootstrapped, MinCut::kInfinite);
      for (Id operand : llvm::make_filter_range(operands, isInside)) {
        cut.addEdge(nodes[operand].first, original, MinCut::kInfinite);
        cut.addEdge(original, nodes[operand].second, MinCut::kInfinite);
      }
    }
    std::vector<bool> isAfter = cut.solve();
    for (Id id : layer.steps) {
      auto [original, bootstrapped] = nodes[id];
      isAfterCut[id] = isAfter[original];
      if (!isAfter[original] && isAfter[bootstrapped])
        layer.cutPrice += price(id);
    }
  }

  /// Entry d is the layer of the next cut after a cut in layer d, or 0 if no
  /// more is needed. Entry 0 is the first cut. Of equally cheap layers it takes
  /// the deepest, so that the cuts in a loop repeat from its start.
  std::vector<uint32_t> chooseLayers(unsigned levels) const {
    std::vector<uint32_t> next(layers.size());
    // For each layer, the least price of all that follows a cut there.
    std::vector<double> totals(layers.size());
    uint32_t last = layers.size() - 1;
    for (uint32_t from = last; from-- > 0;) {
      totals[from] = INFINITY;
      bool needsCut = last - from > levels;
      SmallVector<Id> crossing;
      // The price of running the section's layers above the lowest level, and
      // what each further layer adds to that.
      double work = 0;
      double growth = 0;
      for (uint32_t to = from + 1; to <= std::min(from + levels, last); ++to) {
        work += growth;
        growth += layers[to].pricePerLevel;
        llvm::erase_if(crossing, [&](Id id) { return deepestUses[id] <= to; });
        double total = work + layers[to].cutPrice + totals[to];
        for (Id id : crossing)
          total += price(id);
        if (needsCut && total <= totals[from]) {
          totals[from] = total;
          next[from] = to;
        }
        llvm::append_range(crossing, layers[to].skipping);
      }
      if (!needsCut)
        totals[from] = work;
    }
    return next;
  }

  const Trace &trace;
  ArrayRef<uint32_t> depths;
  function_ref<int64_t(Id)> price;
  std::vector<Layer> layers;
  /// For each step, the greatest depth of the step and its users.
  std::vector<uint32_t> deepestUses;
  /// For each step, whether it runs after the cut of its layer, if that layer
  /// is cut.
  std::vector<bool> isAfterCut;
};
} // namespace

std::vector<uint32_t> findSections(const Trace &trace,
                                   ArrayRef<uint32_t> depths, unsigned levels,
                                   function_ref<int64_t(Id)> price,
                                   function_ref<double(Id)> pricePerLevel) {
  if (depths.empty() || *llvm::max_element(depths) <= levels)
    return std::vector<uint32_t>(depths.size());
  return SectionFinder(trace, depths, price, pricePerLevel).run(levels);
}

} // namespace weft::ckks
