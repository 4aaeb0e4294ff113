#include "weft/Support/Delay.h"

#include "mlir/IR/Operation.h"
#include "weft/Support/MinCut.h"
#include "llvm/ADT/SetVector.h"

namespace weft {

bool DelayGraph::addRun(Operation *op, bool mayReadPending) {
  if (!problem.isSource(op) && !(mayReadPending && problem.commutes(op)))
    return false;
  ++nodes[op].runs;
  return true;
}

void DelayGraph::addUsers(Operation *op, ArrayRef<Operation *> users) {
  auto &lists = nodes[op].users;
  auto *found = llvm::find_if(
      lists, [&](const auto &list) { return ArrayRef(list.first) == users; });
  if (found != lists.end())
    ++found->second;
  else
    lists.emplace_back(SmallVector<Operation *, 2>(users), 1);
}

SmallVector<Operation *> DelayGraph::solve() const {
  // The source's side of the cut holds the pending operations.
  MinCut cut;
  DenseMap<Operation *, MinCut::Node> ids;
  for (const auto &[op, node] : nodes) {
    ids[op] = problem.isSource(op) ? MinCut::kSource : cut.addNode();
    if (!problem.isSource(op))
      cut.addEdge(ids[op], MinCut::kSink,
                  node.runs * (problem.getPendingCost
                                   ? problem.getPendingCost(op)
                                   : 1));
  }

  for (const auto &[op, node] : nodes)
    for (const auto &[users, runs] : node.users) {
      // This edge is cut, and the step is paid for once, if `op` is pending and
      // any user that cannot absorb the step is not.
      MinCut::Node settled = cut.addNode();
      cut.addEdge(ids[op], settled, runs * problem.stepCost);
      for (Operation *user : users)
        if (user && problem.absorbs(user))
          cut.addEdge(ids[op], MinCut::kSink, runs * problem.absorbCost);
        else
          cut.addEdge(settled,
                      ids.contains(user) && !problem.isSource(user)
                          ? ids.at(user)
                          : MinCut::kSink,
                      MinCut::kInfinite);
    }

  std::vector<bool> isPending = cut.solve();
  SmallVector<Operation *> pending;
  for (Operation *op : nodes.keys())
    if (isPending[ids.at(op)])
      pending.push_back(op);
  return pending;
}

SmallVector<Operation *> findPending(Block &block,
                                     const DelayProblem &problem) {
  DelayGraph graph(problem);
  llvm::SetVector<Operation *> candidates;
  for (Operation &op : block)
    if (graph.addRun(&op, llvm::any_of(op.getOperands(), [&](Value operand) {
          return candidates.contains(operand.getDefiningOp());
        })))
      candidates.insert(&op);
  for (Operation *op : candidates)
    graph.addUsers(op, llvm::to_vector(op->getUsers()));
  return graph.solve();
}

} // namespace weft
