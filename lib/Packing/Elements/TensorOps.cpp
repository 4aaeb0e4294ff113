// How `TensorWalker` runs each kind of tensor operation on symbolic elements.

#include "weft/Packing/Elements/TensorWalker.h"

#include "Sorter.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "weft/Analysis/Secretness.h"
#include "weft/Analysis/SourceOps.h"
#include "weft/Approximation/Approximation.h"
#include "weft/Dialect/HE/IR/HEOps.h"
#include "weft/Interpreter/Scalars.h"

namespace weft::packing {

using rt::Function;

static bool isIdentity(const Positions &positions, size_t size) {
  return llvm::equal(positions, llvm::seq<uint32_t>(size));
}

/// The elements of `source` at `positions`. If none moves, `source` itself is
/// returned, so that it is still known as an expression of one tensor.
static TensorRef gather(TensorRef source, const Positions &positions) {
  if (source->elements.size() == 1 ||
      isIdentity(positions, source->elements.size()))
    return source;
  Tensor result{Scalars(positions.size()), source->isUniform};
  for (auto [element, position] : llvm::zip_equal(result.elements, positions))
    element = source->elements[position];
  return makeTensor(std::move(result));
}

void TensorWalker::start(Operation *op) {
  arithmetic.start(op, points ? ArrayRef(*points) : getShape(op->getResult(0)));
}

void TensorWalker::promise(Operation *op, Range range) {
  if (pausedPromises.contains(op))
    return;
  start(op);
  set(op->getResult(0),
      arithmetic.promise(get(op->getResult(0)), range,
                         op->hasAttr(kProvedAttr) ? Site::Basis::Proved
                                                  : Site::Basis::Stated));
}

/// Does a `tensor.insert` in place if nothing reads its destination again, so
/// that a loop which fills in a tensor does not copy it each time. Returns
/// whether it did.
bool TensorWalker::insertInPlace(Operation *op) {
  auto insert = dyn_cast<tensor::InsertOp>(op);
  if (!insert || !unknowns.contains(insert.getDest()))
    return false;
  Value dest = insert.getDest();
  if (dest.getParentBlock() != op->getBlock() ||
      llvm::any_of(dest.getUsers(), [&](Operation *user) {
        return op->isBeforeInBlock(
            op->getBlock()->findAncestorOpInBlock(*user));
      }))
    return false;
  // Drop this operation's result from the previous iteration, which may be a
  // second reference to the destination.
  tensors.erase(insert.getResult());
  TensorRef &old = tensors.find(dest)->second;
  if (old.use_count() != 1 || old->elements.size() != getSize(dest))
    return false;
  int64_t position = 0;
  for (auto [index, extent] : llvm::zip(insert.getIndices(), getShape(dest))) {
    int64_t own = clear.values.at(index).integers.front();
    if (own < 0 || own >= extent)
      return false;
    position = position * extent + own;
  }
  Scalars elements = std::move(const_cast<Tensor &>(*old).elements);
  tensors.erase(dest);
  elements[position] = (*get(insert.getScalar()))[0];
  set(insert.getResult(), makeTensor({std::move(elements)}));
  return true;
}

LogicalResult TensorWalker::convertMovement(Operation *op) {
  if (insertInPlace(op))
    return success();
  for (Region &region : op->getRegions()) {
    if (!llvm::all_of(region.getArguments(), std::mem_fn(&Value::use_empty)))
      return builder.emitError("the padding of a secret must be one value");
    for (Operation &inner : region.front().without_terminator())
      if (failed(convert(&inner)))
        return failure();
  }
  FailureOr<Movement> movement = Movement::get(op, clear.values);
  if (failed(movement))
    return failure();
  if (movement->sources.size() == 1) {
    set(op->getResult(0),
        gather(get(movement->sources.front()), movement->positions));
    return success();
  }
  Scalars sources;
  for (Value source : movement->sources)
    llvm::append_range(sources, getElements(source));
  set(op->getResult(0),
      gather(makeTensor({std::move(sources)}), movement->positions));
  return success();
}

/// Converts an `scf.if` whose condition is not known at compile time. Both
/// branches run, and the condition selects between their results.
LogicalResult TensorWalker::convertBranches(Operation *op) {
  SmallVector<SmallVector<TensorRef>, 2> results;
  for (Region &region : op->getRegions()) {
    if (region.empty())
      return success();
    if (failed(convertBlock(region.front(), op->getResults())))
      return failure();
    results.push_back(
        llvm::map_to_vector(op->getResults(), [&](Value v) { return get(v); }));
  }
  for (auto [result, yes, no] :
       llvm::zip_equal(op->getResults(), results[0], results[1])) {
    arithmetic.start(op, getShape(result));
    FailureOr<TensorRef> chosen =
        arithmetic.apply(Function::Select, {get(op->getOperand(0)), yes, no});
    if (failed(chosen))
      return failure();
    set(result, *chosen);
  }
  return success();
}

LogicalResult TensorWalker::convertSort(Operation *op) {
  he::Order order = *he::Order::of(op);
  bool givesValues = isa<he::SortOp>(op);
  if (!givesValues && order.first + order.count != 1 &&
      order.rows * order.length * order.length > Sorter::kMostPairs)
    return builder.emitError(
        "the indices of a sort take a comparison for each pair in a row, and "
        "2^22 at most; sort fewer or shorter rows");
  auto getIndex = [&](int64_t i) {
    return order.isLaterFirst ? order.length - 1 - i : i;
  };
  Scalar sign = {order.isDescending ? -1.0 : 1.0};
  Scalars elements = getElements(op->getOperand(0)), keys;
  for (int64_t row = 0; row < order.rows; ++row)
    for (int64_t i = 0; i < order.length; ++i)
      keys.push_back(graph.multiply(
          sign, elements[order.locate(row, getIndex(i), order.length)]));

  start(op);
  Sorter sorter(arithmetic, op->getLoc(), std::move(keys), order.length);
  Scalars sorted = givesValues ? sorter.getValues(order.first, order.count)
                               : sorter.getIndices(order.first, order.count);
  Scalars result(sorted.size());
  for (auto [i, x] : llvm::enumerate(sorted))
    result[order.locate(i % order.rows, i / order.rows, order.count)] =
        givesValues ? graph.multiply(sign, x)
        : order.isLaterFirst
            ? graph.sum({{order.length - 1.0}, graph.multiply({-1}, x)})
            : x;
  set(op->getResult(0), makeTensor({std::move(result)}));
  return success();
}

//===----------------------------------------------------------------------===//
// Structured operations
//===----------------------------------------------------------------------===//

void TensorWalker::readOperand(OpOperand &operand, Value argument,
                               const IterationDomain &domain) {
  Positions positions = domain.getPositions(operand);
  if (unknowns.contains(argument)) {
    tensors[argument] = gather(get(operand.get()), positions);
    return;
  }
  ClearValue value = clear.values.at(operand.get()).gather(positions);
  clear.values[argument] = std::move(value);
}

FailureOr<TensorRef> TensorWalker::reduce(Operation *combiner,
                                          const TensorRef &start,
                                          const Tensor &terms,
                                          const Positions &positions,
                                          size_t size) {
  std::vector<Scalars> groups(size);
  for (auto [point, position] : llvm::enumerate(positions))
    groups[position].push_back(terms[point]);
  Scalars result(size);
  if (isa<arith::AddFOp, arith::SubFOp>(combiner)) {
    double sign = isa<arith::AddFOp>(combiner) ? 1 : -1;
    for (auto [index, group] : llvm::enumerate(groups)) {
      group.push_back(graph.multiply({sign}, (*start)[index]));
      result[index] = graph.multiply({sign}, graph.sum(group));
    }
    return makeTensor({std::move(result)});
  }

  if (llvm::any_of(groups, std::mem_fn(&Scalars::empty)))
    return builder.emitError("this reduction must reach every element");
  rt::Formula formula = *getFormula(combiner);
  FailureOr<TensorRef> total = arithmetic.combine(formula, std::move(groups));
  return failed(total) ? total : arithmetic.apply(formula, {*total, start});
}

LogicalResult TensorWalker::writeResult(OpResult result,
                                        const IterationDomain &domain) {
  auto op = cast<linalg::LinalgOp>(result.getOwner());
  OpOperand &init = *op.getDpsInitOperand(result.getResultNumber());
  Positions positions = domain.getPositions(init);
  size_t size = getSize(result);
  if (std::optional<Reduction> reduction = findReduction(result, secrets)) {
    arithmetic.start(reduction->combiner, getShape(result));
    FailureOr<TensorRef> total = reduce(reduction->combiner, get(init.get()),
                                        *get(reduction->term), positions, size);
    if (failed(total))
      return failure();
    // A promise on the combiner covers every partial result, but only the final
    // one is computed, so it applies to that.
    std::optional<Range> range =
        Range::fromAttr(reduction->combiner->getAttr(kRangeAttr));
    set(result, range ? arithmetic.promise(*total, *range) : *total);
    return success();
  }

  // An element keeps what the last point that writes it yields.
  Value yielded = op.getMatchingYieldValue(&init)->get();
  if (!unknowns.contains(result)) {
    ClearValue known = givesOnlyShape(init) ? ClearValue::getZeros(result)
                                            : clear.values.at(init.get());
    known.scatter(positions, clear.values.at(yielded));
    clear.values[result] = std::move(known);
    return success();
  }
  TensorRef values = get(yielded);
  if (!isIdentity(positions, size)) {
    Scalars elements =
        givesOnlyShape(init) ? Scalars(size) : getElements(init.get());
    for (auto [point, position] : llvm::enumerate(positions))
      elements[position] = (*values)[point];
    values = makeTensor({std::move(elements)});
  }
  set(result, values);
  return success();
}

LogicalResult TensorWalker::convertAtPoints(ArrayRef<Operation *> ops,
                                            const IterationDomain &domain) {
  for (Operation *op : ops) {
    if (auto index = dyn_cast<linalg::IndexOp>(op))
      clear.values[index] = domain.getIndices(index.getDim());
    else if (op->getNumRegions() != 0 && unknowns.involves(op))
      return emitError(op->getLoc(), "a loop on secrets cannot be in a linalg "
                                     "body; put it around the operation");
    else if (failed(convert(op)))
      return failure();
  }
  return success();
}

LogicalResult TensorWalker::convertStructured(Operation *op) {
  auto structured = cast<linalg::LinalgOp>(op);
  FailureOr<IterationDomain> domain = IterationDomain::get(op);
  if (failed(domain))
    return failure();
  BodySchedule schedule(op, secrets);
  Block &body = *structured.getBlock();
  for (OpOperand *operand : schedule.operands)
    readOperand(*operand, structured.getMatchingBlockArgument(operand),
                *domain);
  points = domain->shape;
  if (failed(convertAtPoints(schedule.before, *domain)) ||
      (!schedule.runningValues.empty() &&
       failed(runRecurrence(schedule, *domain))) ||
      failed(convertAtPoints(schedule.after, *domain)))
    return failure();
  points.reset();

  builder.setLoc(op->getLoc());
  for (OpResult result : op->getResults())
    if (!result.use_empty() && failed(writeResult(result, *domain)))
      return failure();
  // Free the body's values, which have an element for every point and are not
  // read again.
  auto forget = [&](ValueRange values) {
    for (Value value : values) {
      tensors.erase(value);
      clear.values.erase(value);
    }
  };
  forget(body.getArguments());
  for (Operation &inner : body)
    forget(inner.getResults());
  return success();
}

//===----------------------------------------------------------------------===//
// Any operation
//===----------------------------------------------------------------------===//

LogicalResult TensorWalker::dispatch(Operation *op) {
  if (auto terms = deferredTerms.find(op); terms != deferredTerms.end()) {
    // This is the combiner of a reduction in an unrolled loop. Pass the
    // loop-carried value through, and collect the term, to be combined after
    // the loop.
    unsigned side =
        llvm::is_contained(op->getBlock()->getArguments(), op->getOperand(0));
    llvm::append_range(terms->second, getElements(op->getOperand(side)));
    set(op->getResult(0), get(op->getOperand(1 - side)));
    return success();
  }
  if (isa<scf::IfOp>(op))
    return convertBranches(op);
  if (IterationDomain::matches(op))
    return convertStructured(op);
  if (Movement::matches(op))
    return convertMovement(op);
  if (he::Order::of(op))
    return convertSort(op);
  if (auto found = watched.find(op); found != watched.end())
    found->second.add(graph, getElements(op->getOperand(0)));
  std::optional<rt::Formula> formula = getFormula(op);
  if (!formula)
    return emitUnsupported(op);
  start(op);
  FailureOr<TensorRef> result = arithmetic.apply(
      *formula,
      llvm::map_to_vector(op->getOperands(), [&](Value v) { return get(v); }));
  if (succeeded(result) && !isSecret(op->getResult(0)) && needsRounding(op))
    result = roundPublic(op->getResult(0), *result);
  if (succeeded(result))
    set(op->getResult(0), *result);
  return result;
}

/// Converts `op`. If it has HEIR's domain or degree attributes, and the operand
/// that they describe is secret, they are applied to that operand first.
LogicalResult TensorWalker::convertOperation(Operation *op) {
  auto getNumber = [&](StringRef name) -> std::optional<double> {
    Attribute attr = op->getDiscardableAttr(name);
    std::optional<Range> both =
        attr ? Range::fromAttr(builder.getArrayAttr({attr, attr}))
             : std::nullopt;
    return both ? std::optional(both->low) : std::nullopt;
  };
  std::optional<double> low = getNumber(kDomainLowerAttr);
  std::optional<double> high = getNumber(kDomainUpperAttr);
  std::optional<double> callDegree = getNumber(kCallDegreeAttr);
  std::optional<double> degree =
      callDegree ? callDegree : getNumber(kDegreeAttr);
  Value operand = findDomainOperand(op, secrets);
  if ((!low && !high && !degree) || !isSecret(operand))
    return dispatch(op);

  TensorRef original = get(operand);
  arithmetic.start(op, points ? ArrayRef(*points) : getShape(operand));
  constexpr double kNoBound = 1e90;
  Tensor annotated =
      low || high ? *arithmetic.promise(original, {low.value_or(-kNoBound),
                                                   high.value_or(kNoBound)})
                  : Tensor{original->elements};
  if (degree)
    annotated.wantedDegree = static_cast<unsigned>(*degree);
  tensors[operand] = makeTensor(std::move(annotated));
  LogicalResult result = dispatch(op);
  tensors[operand] = original;
  // An operation's degree must not pass on to later operations, so clear it
  // from the results. A call's degree lasts until the marker with degree 0 at
  // the end of the inlined call.
  if (succeeded(result) && degree && !callDegree)
    for (Value value : op->getResults())
      if (!value.use_empty() && get(value)->wantedDegree != 0)
        set(value, makeTensor({get(value)->elements}));
  return result;
}

} // namespace weft::packing
