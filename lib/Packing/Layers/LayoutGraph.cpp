#include "weft/Packing/Layers/LayoutGraph.h"

namespace weft::packing {

using packed::Contraction;
using packed::getTensorType;

static bool haveSameDiagonals(const Contraction &a, const Contraction &b) {
  return a.bounds == b.bounds && a.reads == b.reads && a.writes == b.writes &&
         a.weights.shape == b.weights.shape &&
         a.weights.holdsPublicSteps == b.weights.holdsPublicSteps &&
         llvm::all_of_zip(
             a.weights.elements, b.weights.elements,
             [](double x, double y) { return (x == 0) == (y == 0); });
}

LayoutGraph::LayoutGraph(func::FuncOp function) : function(function) {
  DenseMap<Value, unsigned> nodeOf;
  auto addNode = [&](Value value) {
    nodeOf[value] = nodes.size();
    nodes.push_back({getTensorType(value), {value}, std::nullopt});
  };
  // Merges the nodes of two values, unless they have different layouts.
  auto tryMerge = [&](Value a, Value b) {
    unsigned kept = nodeOf.at(a), gone = nodeOf.at(b);
    if (kept == gone)
      return true;
    if (nodes[kept].values.size() < nodes[gone].values.size())
      std::swap(kept, gone);
    Node &into = nodes[kept], &other = nodes[gone];
    if (into.type.getLayout() && other.type.getLayout() &&
        into.type != other.type)
      return false;
    if (other.type.getLayout())
      into.type = other.type;
    for (Value value : std::exchange(other.values, {})) {
      nodeOf[value] = kept;
      into.values.push_back(value);
    }
    return true;
  };

  llvm::for_each(function.getArguments(), addNode);
  SmallVector<OpOperand *> uses;
  for (Operation &op : function.front()) {
    if (!isa_and_present<packed::PackedDialect>(op.getDialect()))
      continue;
    addNode(op.getResult(0));
    for (OpOperand &use : op.getOpOperands())
      if (packed::isPacked(use.get()) &&
          (changesLayout(&op) || !tryMerge(use.get(), op.getResult(0))))
        uses.push_back(&use);
  }
  llvm::erase_if(nodes, [](const Node &node) { return node.values.empty(); });
  for (auto [number, node] : llvm::enumerate(nodes))
    for (Value value : node.values)
      nodeOf[value] = number;

  for (OpOperand *use : uses) {
    Operation *op = use->getOwner();
    Edge edge{nodeOf.at(use->get()), nodeOf.at(op->getResult(0)), use,
              changesLayout(op)
                  ? Contraction::of(op)
                  : Contraction::getIdentity(
                        op->getContext(), getTensorType(use->get()).getShape()),
              0};
    edge.kind = llvm::find_if(edges,
                              [&](const Edge &other) {
                                return haveSameDiagonals(other.contraction,
                                                         edge.contraction);
                              }) -
                edges.begin();
    nodes[edge.from].lastEdge = nodes[edge.to].lastEdge = edges.size();
    edges.push_back(std::move(edge));
  }
}

} // namespace weft::packing
