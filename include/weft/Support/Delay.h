// Decides where to relinearize or to ModDown. Both commute with linear
// operations, so putting them off can save work:
//
//   relin(a * b) + relin(c * d)   becomes   relin(a * b + c * d)

#ifndef WEFT_SUPPORT_DELAY_H
#define WEFT_SUPPORT_DELAY_H

#include "mlir/IR/Block.h"
#include "weft/Support/LLVM.h"
#include "llvm/ADT/MapVector.h"

namespace weft {

/// Describes one costly step that can be put off, such as relinearization. A
/// value is *pending* while it has not had the step. It pays for the step once,
/// however many of its users need the step done.
struct DelayProblem {
  /// Whether an operation's one result starts out pending, as a product of
  /// ciphertexts does.
  function_ref<bool(Operation *)> isSource;
  /// Whether an operation can take pending operands and give one pending
  /// result, as an addition can.
  function_ref<bool(Operation *)> commutes;
  /// Whether an operation can do the step along with its own work, as a rescale
  /// can do a ModDown.
  function_ref<bool(Operation *)> absorbs;
  /// The cost of the step. The unit is what a commuting operation costs extra
  /// when it works on pending values.
  int64_t stepCost;
  /// What it costs an operation to absorb the step.
  int64_t absorbCost = 0;
  /// What a commuting operation costs extra, if that is not 1 for all.
  function_ref<int64_t(Operation *)> getPendingCost = nullptr;
};

/// Solves a `DelayProblem` for operations that may run many times, as in a
/// loop. An operation is pending either in all of its runs or in none.
class DelayGraph {
public:
  explicit DelayGraph(const DelayProblem &problem) : problem(problem) {}

  /// Records one run of `op`, and returns whether its result may be pending.
  /// `mayReadPending` says whether any operand of this run may be.
  bool addRun(Operation *op, bool mayReadPending);
  /// Records the users of one run of `op` whose result may be pending. Call it
  /// after the last `addRun`. A null user stands for one that needs the step
  /// done.
  void addUsers(Operation *op, ArrayRef<Operation *> users);

  /// The operations whose results are pending in the cheapest solution: a
  /// minimum cut between the sources and the other users.
  SmallVector<Operation *> solve() const;

private:
  struct Node {
    int64_t runs = 0;
    /// Each distinct list of users, with the number of runs that have it.
    SmallVector<std::pair<SmallVector<Operation *, 2>, int64_t>, 1> users;
  };

  const DelayProblem &problem;
  llvm::MapVector<Operation *, Node> nodes;
};

/// The operations of `block` whose results are pending in the cheapest
/// solution, if each operation runs once. They are in the block's order.
SmallVector<Operation *> findPending(Block &block, const DelayProblem &problem);

} // namespace weft

#endif // WEFT_SUPPORT_DELAY_H
