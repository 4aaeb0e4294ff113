// Runs a tensor program on symbolic elements, and packs into ciphertexts the
// tensors that must be computed.

#ifndef WEFT_PACKING_ELEMENTS_TENSORWALKER_H
#define WEFT_PACKING_ELEMENTS_TENSORWALKER_H

#include "weft/Interpreter/Indexing.h"
#include "weft/Packing/Elements/Arithmetic.h"
#include "weft/Packing/Elements/Packer.h"
#include "weft/Packing/Elements/Scans.h"
#include "weft/Packing/Elements/Walker.h"

namespace weft::packing {

/// The packing choices that are made once for a whole program.
struct PackingConfig {
  Target target;
  /// The most slots that a ciphertext may have.
  uint32_t capacity;
  /// The layout of each secret argument.
  SmallVector<MixedRadixLayout, 0> arguments;
};

/// The range of some elements, without those that a mask hides.
struct UnmaskedRange {
  void add(Graph &graph, ArrayRef<Scalar> elements);

  Interval range = Interval::getEmpty();
  /// Whether there is a mask that depends on an argument.
  bool hasVaryingMask = false;
};

class TensorWalker final : public Walker {
public:
  /// If `isTrial`, the walker only estimates costs: it writes no operations,
  /// and runs just one iteration of each loop that is not unrolled.
  TensorWalker(func::FuncOp function, const PackingConfig &config,
               bool isTrial);

  /// Writes the function's new body, on ciphertexts, into the empty `region`.
  LogicalResult run(Region &region);

  const Estimate &getEstimate() const { return packer.estimate; }
  const rt::Formula &getPublics() const { return graph.publics.get(); }

  /// The layouts of the secret arguments, and of the results.
  SmallVector<Layout, 0> inputs, outputs;
  /// For each element-wise operation that the caller enters here, `run` finds
  /// the range of its first operand.
  DenseMap<Operation *, UnmaskedRange> watched;

private:
  LogicalResult checkType(Value value, Location loc) override;
  void assignUnknown(ArrayRef<Value> targets, ArrayRef<Value> sources) override;
  LogicalResult convertOperation(Operation *op) override;
  LogicalResult convertLoop(Operation *loop,
                            const Iterations &iterations) override;
  void promise(Operation *op, Range range) override;
  FailureOr<SmallVector<Value>> getCiphertexts(ValueRange carried) override;
  void setCiphertexts(ValueRange carried, ValueRange ciphertexts) override;
  bool isSecret(Value value) const override { return secrets.contains(value); }
  void isolate(function_ref<void()> iteration) override;

  TensorRef get(Value value);
  void set(Value value, TensorRef tensor);
  /// Rounds the elements of a public value to its narrow type.
  FailureOr<TensorRef> roundPublic(Value value, const TensorRef &exact);
  /// All elements of `value`, with a single broadcast element repeated to the
  /// full size.
  Scalars getElements(Value value);
  Layout getCarriedLayout(Value value) const;

  LogicalResult unrollSymbolically(Operation *loop,
                                   const Iterations &iterations);
  LogicalResult estimateLoop(Operation *loop, const Iterations &iterations);

  // Defined in TensorOps.cpp.
  void start(Operation *op);
  LogicalResult dispatch(Operation *op);
  bool insertInPlace(Operation *op);
  LogicalResult convertMovement(Operation *op);
  LogicalResult convertBranches(Operation *op);
  LogicalResult convertSort(Operation *op);
  LogicalResult convertStructured(Operation *op);
  void readOperand(OpOperand &operand, Value argument,
                   const IterationDomain &domain);
  LogicalResult convertAtPoints(ArrayRef<Operation *> ops,
                                const IterationDomain &domain);
  LogicalResult writeResult(OpResult result, const IterationDomain &domain);
  FailureOr<TensorRef> reduce(Operation *combiner, const TensorRef &start,
                              const Tensor &terms, const Positions &positions,
                              size_t size);

  // Defined in Scans.cpp.
  struct Elements;
  Elements load(Value value, bool asSymbols);
  void store(Value value, Elements elements);
  /// Runs the recurrence of a scan, one wavefront after another. Afterwards the
  /// running values and the recurrence's results have an element for every
  /// point.
  LogicalResult runRecurrence(const BodySchedule &schedule,
                              const IterationDomain &domain);
  /// Like `runRecurrence`, for a running product, maximum or minimum of n
  /// terms, in log2 n rounds.
  LogicalResult runParallelPrefix(const BodySchedule &schedule,
                                  const IterationDomain &domain);

  const PackingConfig &config;
  bool isTrial;
  Dependence secrets;
  /// The values that may differ between the iterations of a loop.
  Dependence varying;
  Graph graph;
  Arithmetic arithmetic;
  Packer packer;
  DenseMap<Value, TensorRef> tensors;
  /// The trip counts of the loops that are being unrolled, outermost first.
  SmallVector<int64_t> loops;
  /// For the combiner of each reduction in the loops being unrolled, the terms
  /// collected so far.
  DenseMap<Operation *, Scalars> deferredTerms;
  /// The running sums in the loops being unrolled whose promise is skipped
  /// until the last iteration.
  DenseSet<Operation *> pausedPromises;
  /// While a `linalg` body is running, the shape of the points that it runs on.
  std::optional<SmallVector<int64_t>> points;
};

} // namespace weft::packing

#endif // WEFT_PACKING_ELEMENTS_TENSORWALKER_H
