// Chooses a layout for each node of a `LayoutGraph`, by dynamic programming.
//
// The search takes the edges in order. A state has a layout for each node that
// an edge has reached. An edge that reaches a new node tries each layout that
// LayoutRules.h proposes for it. The cost of the remaining edges depends only
// on the nodes that they touch, so of the states that agree on those, only the
// cheapest is kept.

#ifndef WEFT_PACKING_LAYERS_LAYOUTSEARCH_H
#define WEFT_PACKING_LAYERS_LAYOUTSEARCH_H

#include "weft/Packing/Layers/Algorithms.h"
#include "weft/Packing/Layers/LayoutGraph.h"

#include <variant>

namespace weft::packing {

struct LayoutChoice {
  struct Edge {
    LayerPrice price;
    /// If not null, the contraction writes this layout, and a conversion
    /// follows it.
    packed::TensorType via;
  };

  /// The type of each node.
  std::vector<packed::TensorType> types;
  std::vector<Edge> edges;
  /// The price of the whole function.
  LayerPrice price;
};

/// The costs for a function on packed tensors, which depend on its depth.
LayerCosts getLayerCosts(func::FuncOp function, Target target);

/// The cheapest layouts, of at most `maxSlots` slots unless they are written by
/// hand. If there are none, the operation that is too large.
std::variant<LayoutChoice, Operation *>
chooseLayouts(const LayoutGraph &graph, Target target, uint32_t maxSlots);

} // namespace weft::packing

#endif // WEFT_PACKING_LAYERS_LAYOUTSEARCH_H
