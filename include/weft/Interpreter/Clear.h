// Runs a source program, or its public part, on clear tensors.

#ifndef WEFT_INTERPRETER_CLEAR_H
#define WEFT_INTERPRETER_CLEAR_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "weft/Analysis/Dependence.h"
#include "weft/Interpreter/ClearOps.h"

namespace weft {

/// How the interpreter runs the loops of a `linalg` operation.
enum class LinalgExecution {
  /// As matrix products, or on many points at once, wherever that is possible.
  Fast,
  /// The whole body for one point after another: the reference for tests.
  PointByPoint,
};

/// The values that the counter of an `scf.for` or `affine.for` takes.
struct Iterations {
  int64_t first;
  int64_t step;
  uint64_t trips;
  unsigned width;

  ClearValue getCounter(uint64_t trip) const;
};

class ClearInterpreter {
public:
  /// The interpreter refuses loops that together run more than `maxSteps`
  /// operations.
  explicit ClearInterpreter(uint64_t maxSteps = UINT64_MAX)
      : stepsLeft(maxSteps) {}
  /// An interpreter that is given `secrets` too. It does not round those,
  /// allows values that are not finite, and skips assertions.
  explicit ClearInterpreter(const Dependence &secrets)
      : stepsLeft(UINT64_MAX), secrets(&secrets), wantsFinite(false) {}

  /// Computes the results of `op` into `values`, rounded to their types.
  /// Refuses a false assertion, a NaN, and an infinity that comes neither from
  /// a constant nor from rounding. An operation in a `linalg` body runs on all
  /// points at once, as Indexing.h describes, and the caller sets each
  /// `linalg.index`.
  LogicalResult run(Operation *op);

  FailureOr<Iterations> getIterations(Operation *loop) const;
  /// For a loop that the caller runs itself: counts its `trips` iterations
  /// towards `maxSteps`, and fails if they pass that limit.
  LogicalResult countSteps(Operation *loop, uint64_t trips);
  /// The block that an `scf.if` takes. Null if the condition is false and there
  /// is no `else`.
  Block *getBranch(Operation *op) const;

  ClearValues values;

private:
  friend class ClearFunction;
  class LinalgRunner;

  LogicalResult compute(Operation *op);
  LogicalResult runLoop(Operation *loop);
  LogicalResult runWhile(Operation *loop);
  LogicalResult runStructured(Operation *op);
  LogicalResult runGenerator(Operation *op);
  LogicalResult runBody(Block &block);
  /// Runs a block, and gives `targets` the values that it yields.
  LogicalResult runBlock(Block &block, ValueRange targets);
  void assign(ValueRange targets, ValueRange sources);
  /// Whether the result of `op` is to be rounded to its type.
  bool isRounded(Operation *op) const;

  uint64_t stepsLeft;
  /// The secret values, which are not rounded. Null during compilation, when
  /// only values that are known get computed.
  const Dependence *secrets = nullptr;
  /// How many finite numbers have been rounded to an infinity.
  uint64_t overflows = 0;
  /// Whether a NaN or an infinity is an error. It is not inside a body, where a
  /// later select or division may still remove it.
  bool wantsFinite = true;
  LinalgExecution execution = LinalgExecution::Fast;
};

/// Runs a whole function, as the user wrote it or after `--he-prepare`. Secrets
/// are computed in double precision, and all other values are rounded to their
/// types. Assertions are skipped, since the compiler checks them.
///
/// What does not depend on the arguments, such as decoding and transposing
/// weights, is computed only in the first run. A tensor is freed after its last
/// use. The function must not change while this object lives.
class ClearFunction {
public:
  using Observer = function_ref<void(Value, const ClearValue &)>;

  explicit ClearFunction(func::FuncOp function,
                         LinalgExecution execution = LinalgExecution::Fast);
  ClearFunction(const ClearFunction &) = delete;
  ClearFunction &operator=(const ClearFunction &) = delete;

  /// The function's results. `observe` sees each result of each operation that
  /// depends on an argument, in order, but not the values inside regions.
  FailureOr<SmallVector<Slots>> run(ArrayRef<Slots> inputs,
                                    Observer observe = {});

private:
  LogicalResult runOps(ArrayRef<Operation *> ops, Observer observe);

  func::FuncOp function;
  Dependence secrets;
  ClearInterpreter interpreter;
  /// The operations that depend on no argument. Empty once they have run.
  SmallVector<Operation *> fixedOps;
  /// The operations that depend on an argument.
  SmallVector<Operation *> varyingOps;
  /// For each operation, the values that nothing needs after it.
  DenseMap<Operation *, SmallVector<Value>> deadAfter;
};

/// Runs a `ClearFunction` once.
FailureOr<SmallVector<Slots>> evaluateInClear(func::FuncOp function,
                                              ArrayRef<Slots> inputs);

/// The error for a program that exceeds `kMaxSteps` operations at `op`.
InFlightDiagnostic emitTooManySteps(Operation *op);

} // namespace weft

#endif // WEFT_INTERPRETER_CLEAR_H
