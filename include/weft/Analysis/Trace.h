// A function on ciphertexts with its loops unrolled: every value that one call
// computes, in order.

#ifndef WEFT_ANALYSIS_TRACE_H
#define WEFT_ANALYSIS_TRACE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/CKKS/IR/Ports.h"

#include <vector>

namespace weft::ckks {

/// Ranges, noise and levels differ from one iteration of a loop to the next, so
/// the analyses see each iteration: a value in a loop has a step for each.
struct Trace {
  using Id = uint32_t;

  struct Step {
    /// An argument of the function, or the result of a ckks operation.
    Value value;
    /// The steps that give the operation's ciphertext operands, and its
    /// plaintext if it has one. Picks, bootstrap sites and loop-carried values
    /// are resolved.
    SmallVector<Id, 2> operands;
    Value plain;

    Operation *getOp() const { return value.getDefiningOp(); }
    CiphertextType getType() const { return getCiphertextType(value); }
    /// The operands that the operation's multiplicative depth adds to: all but
    /// a guard's running sum, which is only added to.
    ArrayRef<Id> getLevelOperands() const {
      return ArrayRef(operands).drop_back(isa_and_present<GuardOp>(getOp()));
    }
  };

  /// One loop: the first step of each of its iterations, and then the step
  /// after the last.
  using Loop = std::vector<Id>;

  /// A loop of fewer steps in all is better left unrolled, where its iterations
  /// can be fused.
  static constexpr Id kLeastRolledSteps = 256;

  /// Fails, with a diagnostic, unless the function is one block of constants,
  /// of loops in the form of weft/Support/Loops.h, and of operations that
  /// implement the interfaces of CKKSInterfaces.td.
  static FailureOr<Trace> compute(func::FuncOp function);

  uint32_t getMostSlots() const;
  /// For each step, how often it is an operand or a result of the function.
  std::vector<unsigned> countUses() const;
  /// For each step, whether some step for which `isUser` holds depends on it.
  std::vector<bool> findSources(function_ref<bool(Id)> isUser) const;

  Ports ports;
  /// The function's arguments, and then each run of each operation.
  std::vector<Step> steps;
  SmallVector<Id> results;
  /// The loops, in order. Of two nested loops this has the outer one, unless
  /// the inner one is long and has more iterations.
  std::vector<Loop> loops;
};

/// For each step, the last step that uses it. An unused step gets itself, and a
/// result gets the number of steps.
template <class Step>
std::vector<Trace::Id> findLastUses(const std::vector<Step> &steps,
                                    ArrayRef<Trace::Id> results) {
  std::vector<Trace::Id> lastUses(steps.size());
  for (auto [id, step] : llvm::enumerate(steps)) {
    lastUses[id] = id;
    for (Trace::Id operand : step.operands)
      lastUses[operand] = id;
  }
  for (Trace::Id result : results)
    lastUses[result] = steps.size();
  return lastUses;
}

} // namespace weft::ckks

#endif // WEFT_ANALYSIS_TRACE_H
