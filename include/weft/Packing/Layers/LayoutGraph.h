// A function on packed tensors, as the choice of layouts sees it.
//
// The tensors of an element-wise operation share a layout, so they form one
// node. Contractions are the edges. A residual block has two nodes:
//
//   y = relu(x + conv2(relu(conv1(x))))
//
//                      conv1 ->
//   {x, the sum, y}                {conv1's result, its relu}
//                      <- conv2

#ifndef WEFT_PACKING_LAYERS_LAYOUTGRAPH_H
#define WEFT_PACKING_LAYERS_LAYOUTGRAPH_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "weft/Dialect/Packed/IR/Contraction.h"

namespace weft::packing {

struct LayoutGraph {
  /// The function must have one block, of packed operations and constants.
  explicit LayoutGraph(func::FuncOp function);

  struct Node {
    /// Its shape, and its layout if one is written by hand.
    packed::TensorType type;
    SmallVector<Value> values;
    /// The number of the last edge that starts or ends here, if there is one.
    std::optional<size_t> lastEdge;
  };

  struct Edge {
    unsigned from, to;
    /// The operand of a contraction or a conversion. Or else an operand of an
    /// element-wise operation that needs a conversion, because of the layouts
    /// that are written by hand.
    OpOperand *use;
    packed::Contraction contraction;
    /// The first edge that differs from this one only in the values of its
    /// weights other than zero, and so has the same price.
    size_t kind;
  };

  /// Whether `op` can give its result another layout than its operand's.
  static bool changesLayout(Operation *op) {
    return isa<packed::ContractOp, packed::ConvertLayoutOp>(op);
  }

  func::FuncOp function;
  std::vector<Node> nodes;
  /// In the function's order.
  std::vector<Edge> edges;
};

} // namespace weft::packing

#endif // WEFT_PACKING_LAYERS_LAYOUTGRAPH_H
