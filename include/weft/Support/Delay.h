// Decides how long to put off a costly step that commutes with linear
// operations.

#ifndef WEFT_SUPPORT_DELAY_H
#define WEFT_SUPPORT_DELAY_H

#include "mlir/IR/Block.h"
#include "weft/Support/LLVM.h"
#include "llvm/ADT/MapVector.h"

namespace weft {

/// Relinearization and ModDown are such steps. A value is *pending* while it
/// has not had the step, and pays for it once if any user needs it done.
struct DelayProblem {
  /// Operations whose one result starts out pending.
  function_ref<bool(Operation *)> isSource;
  /// Operations that can pass a pending operand on to their one result.
  function_ref<bool(Operation *)> commutes;
  /// Operations that can do the step along with their own work.
  function_ref<bool(Operation *)> absorbs;
  /// What the step costs, where an operation on pending values costs 1 more.
  int64_t stepCost;
  /// What it costs an operation to absorb the step.
  int64_t absorbCost = 0;
};

/// The results of operations that may run many times. All runs of one operation
/// are decided alike.
class DelayGraph {
public:
  explicit DelayGraph(const DelayProblem &problem) : problem(problem) {}

  /// Adds a run of `op`, and says whether its result may be pending.
  bool addRun(Operation *op, bool mayReadPending);
  /// Adds the users of a result that may be pending, once every run is added. A
  /// null user needs the step done.
  void addUsers(Operation *op, ArrayRef<Operation *> users);

  /// The operations whose results are pending in the cheapest solution: a
  /// minimum cut between the sources and the other users.
  SmallVector<Operation *> solve() const;

private:
  struct Node {
    int64_t runs = 0;
    /// How many runs have each list of users.
    SmallVector<std::pair<SmallVector<Operation *, 2>, int64_t>, 1> users;
  };

  const DelayProblem &problem;
  llvm::MapVector<Operation *, Node> nodes;
};

/// The solution for one run of a block, in the block's order.
SmallVector<Operation *> findPending(Block &block, const DelayProblem &problem);

} // namespace weft

#endif // WEFT_SUPPORT_DELAY_H
