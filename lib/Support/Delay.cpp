#include "weft/Support/Delay.h"

#include "mlir/IR/Operation.h"
#include "weft/Support/MinCut.h"
#include "llvm/ADT/MapVector.h"

namespace weft {

SmallVector<Operation *> findPending(Block &block,
                                     const DelayProblem &problem) {
  MinCut cut;
  llvm::MapVector<Operation *, MinCut::Node> nodes;
  auto mayBePending = [&](Value value) {
    return nodes.contains(value.getDefiningOp());
  };
  for (Operation &op : block) {
    if (problem.isSource(&op)) {
      nodes[&op] = MinCut::kSource;
    } else if (llvm::any_of(op.getOperands(), mayBePending) &&
               problem.commutes(&op)) {
      nodes[&op] = cut.addNode();
      cut.addEdge(nodes[&op], MinCut::kSink, 1);
    }
  }
  for (auto [op, node] : nodes) {
    MinCut::Node settled = cut.addNode();
    cut.addEdge(node, settled, problem.stepCost);
    for (Operation *user : op->getUsers())
      if (problem.absorbs(user))
        cut.addEdge(node, MinCut::kSink, problem.absorbCost);
      else
        cut.addEdge(settled,
                    nodes.contains(user) && !problem.isSource(user)
                        ? nodes.lookup(user)
                        : MinCut::kSink,
                    MinCut::kInfinite);
  }

  std::vector<bool> isPending = cut.solve();
  SmallVector<Operation *> pending;
  for (auto [op, node] : nodes)
    if (isPending[node])
      pending.push_back(op);
  return pending;
}

} // namespace weft
