// Interprets operations that run a body at each point (`linalg`,
// `tensor.generate`, `tensor.pad`), on many points at once where their order
// allows.

#include "ClearContraction.h"
#include "ClearElements.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "weft/Analysis/SourceOps.h"
#include "weft/Interpreter/Clear.h"
#include "weft/Interpreter/Indexing.h"
#include "weft/Interpreter/Scalars.h"

namespace weft {

/// How many points run at once: few enough for a body's values to stay in the
/// cache.
constexpr size_t kBatch = 4096;

/// The base-2 logarithm of the most points of an operation that runs on many
/// points at once. Memory does not limit those, but more would take many
/// minutes.
constexpr int kLogMaxBatched = 36;

/// A matrix product of fewer multiply-adds costs more to set up than to run.
constexpr int64_t kMinProductSize = 64;

/// Whether a body has no control flow, and only scalars.
static bool isStraightLine(Block &body) {
  return llvm::none_of(body, [](Operation &inner) {
    return inner.getNumRegions() != 0 ||
           llvm::any_of(inner.getResultTypes(), llvm::IsaPred<TensorType>);
  });
}

/// Whether no point reads what another point wrote, except as the accumulator
/// of a reduction.
static bool arePointsIndependent(linalg::LinalgOp op) {
  return llvm::all_of(llvm::seq(op->getNumResults()), [&](unsigned result) {
    OpOperand *init = op.getDpsInitOperand(result);
    return op.getMatchingBlockArgument(init).use_empty() ||
           op.getMatchingIndexingMap(init).isPermutation() ||
           Reduction::match(op, result);
  });
}

/// The product in a body that is only `out + a * b`, with the inputs that a and
/// b are. Casts that change no value may come before the product.
static std::optional<std::tuple<Operation *, OpOperand *, OpOperand *>>
matchContraction(linalg::LinalgOp op) {
  std::optional<Reduction> sum =
      op->getNumResults() == 1 ? Reduction::match(op, 0) : std::nullopt;
  if (!sum || !isa<arith::AddFOp>(sum->combiner))
    return std::nullopt;
  auto product = sum->term.getDefiningOp<arith::MulFOp>();
  Block *body = op.getBlock();
  if (!product || product->getBlock() != body)
    return std::nullopt;
  auto keepsValue = [](Operation *inner) {
    return isa<arith::ExtFOp>(inner) || isExactCast(inner);
  };
  for (Operation &inner : body->without_terminator())
    if (&inner != product && &inner != sum->combiner && !keepsValue(&inner))
      return std::nullopt;
  auto findInput = [&](Value factor) -> OpOperand * {
    while (factor.getDefiningOp() && keepsValue(factor.getDefiningOp()))
      factor = factor.getDefiningOp()->getOperand(0);
    auto argument = dyn_cast<BlockArgument>(factor);
    return argument && argument.getOwner() == body
               ? op.getMatchingOpOperand(argument)
               : nullptr;
  };
  OpOperand *lhs = findInput(product.getLhs());
  OpOperand *rhs = findInput(product.getRhs());
  if (!lhs || !rhs)
    return std::nullopt;
  return std::tuple(product.getOperation(), lhs, rhs);
}

namespace {
/// Where the points of an operation read or write one operand: a box, or else a
/// list with a position for each point. The methods act on `count` points from
/// point number `begin` on.
struct Access {
  template <class Visitor>
  void forEachRun(int64_t begin, int64_t count, Visitor visit) const {
    if (box)
      return box->forEachRun(begin, count, visit);
    for (int64_t point = 0; point < count; ++point)
      visit(StridedBox::Run{point, 1, positions[begin + point], 0});
  }
  ClearValue gather(const ClearValue &from, int64_t begin,
                    int64_t count) const {
    return box ? from.gather(*box, begin, count)
               : from.gather(ArrayRef(positions).slice(begin, count));
  }
  void scatter(ClearValue &to, int64_t begin, int64_t count,
               const ClearValue &from) const {
    if (box)
      to.scatter(*box, begin, count, from);
    else
      to.scatter(ArrayRef(positions).slice(begin, count), from);
  }

  std::optional<StridedBox> box;
  Positions positions;
};
} // namespace

/// Runs one structured `linalg` operation.
class ClearInterpreter::LinalgRunner {
public:
  LinalgRunner(ClearInterpreter &interpreter, linalg::LinalgOp op)
      : interpreter(interpreter), values(interpreter.values), op(op),
        isFast(interpreter.execution == LinalgExecution::Fast),
        isBatched(isFast && isStraightLine(*op.getBlock()) &&
                  arePointsIndependent(op)),
        isStrided(isBatched && IterationDomain::isStrided(op)) {}

  LogicalResult run();

private:
  bool runAsMatrixProducts();
  LogicalResult runPoints();
  LogicalResult runBatch(int64_t begin, int64_t count);
  void accumulate(unsigned result, int64_t begin, int64_t count);

  ClearInterpreter &interpreter;
  ClearValues &values;
  linalg::LinalgOp op;
  bool isFast;
  /// Whether the body runs on `kBatch` points at once.
  bool isBatched;
  /// Whether each access is a box, so that no memory goes to the points.
  bool isStrided;

  IterationDomain domain;
  SmallVector<ClearValue, 1> results;
  /// For each result, how it accumulates, if it does.
  SmallVector<std::optional<Reduction>, 1> reductions;
  /// For each operand, its access.
  SmallVector<Access, 3> accesses;
  /// Each `linalg.index`, with a box whose positions are its values.
  SmallVector<std::pair<Value, StridedBox>, 0> indices;
};

LogicalResult ClearInterpreter::LinalgRunner::run() {
  FailureOr<IterationDomain> checked = IterationDomain::get(
      op, isStrided ? kLogMaxBatched : IterationDomain::kLogMaxListed);
  if (failed(checked))
    return failure();
  domain = std::move(*checked);
  for (OpOperand &init : op.getDpsInitsMutable()) {
    reductions.push_back(isFast ? Reduction::match(op, results.size())
                                : std::nullopt);
    results.push_back(givesOnlyShape(init) ? ClearValue::getZeros(init.get())
                                           : values.at(init.get()));
  }
  if (!runAsMatrixProducts() && failed(runPoints()))
    return failure();
  for (auto [target, result] : llvm::zip_equal(op->getResults(), results))
    values[target] = std::move(result);
  return success();
}

/// Runs a contraction or a convolution as matrix products, if that is allowed
/// and pays. Returns whether it did.
bool ClearInterpreter::LinalgRunner::runAsMatrixProducts() {
  auto match = isStrided ? matchContraction(op) : std::nullopt;
  if (!match)
    return false;
  auto [product, lhs, rhs] = *match;
  // A matrix product adds in its own order, and rounds only the finished sums.
  // For secrets, that is far below the noise of CKKS. But the last bit of a
  // known or public sum may decide an index or a comparison, and the element
  // engine computes such sums in the order of the loops, rounding every step.
  // So they keep that order, up to the most points that the engine takes.
  bool isSecret = interpreter.secrets &&
                  interpreter.secrets->contains(product->getResult(0));
  if (!isSecret && domain.size() <= size_t{1} << IterationDomain::kLogMaxListed)
    return false;
  Contraction contraction(domain.getBox(*lhs), domain.getBox(*rhs),
                          domain.getBox(*op.getDpsInitOperand(0)));
  if (contraction.getProductSize() < kMinProductSize)
    return false;
  Slots &sums = results.front().floats;
  contraction.run<Complex>(values.at(lhs->get()).floats,
                           values.at(rhs->get()).floats, sums);
  if (Operation *sum = reductions.front()->combiner; interpreter.isRounded(sum))
    Rounder(sum, interpreter.overflows).roundAll(sums);
  return true;
}

/// Runs the body on all points, in the order of the loops.
LogicalResult ClearInterpreter::LinalgRunner::runPoints() {
  for (OpOperand &operand : op->getOpOperands()) {
    Access &access = accesses.emplace_back();
    if (op.isDpsInput(&operand) && givesOnlyShape(operand))
      continue;
    if (isStrided)
      access.box = domain.getBox(operand);
    else
      access.positions = domain.getPositions(operand);
  }
  Block &body = *op.getBlock();
  body.walk([&](linalg::IndexOp index) {
    if (index->getParentOfType<linalg::LinalgOp>() == op)
      indices.emplace_back(index, domain.getIndexBox(index.getDim()));
  });

  int64_t points = domain.size();
  int64_t batch = isBatched ? kBatch : 1;
  for (int64_t begin = 0; begin < points; begin += batch)
    if (failed(runBatch(begin, std::min(batch, points - begin))))
      return failure();

  // Free the last batch, so that the next operation reuses its cached memory.
  // `ClearInterpreter::run` still looks at the constants.
  for (Value argument : body.getArguments())
    values.erase(argument);
  for (Operation &inner : body)
    if (!inner.hasTrait<OpTrait::ConstantLike>())
      for (Value result : inner.getResults())
        values.erase(result);
  return success();
}

LogicalResult ClearInterpreter::LinalgRunner::runBatch(int64_t begin,
                                                       int64_t count) {
  Block &body = *op.getBlock();
  size_t inputs = accesses.size() - results.size();
  for (auto [i, argument] : llvm::enumerate(body.getArguments())) {
    if (argument.use_empty() || (i >= inputs && reductions[i - inputs]))
      continue;
    values[argument] = accesses[i].gather(
        i < inputs ? values.at(op->getOperand(i)) : results[i - inputs], begin,
        count);
  }
  for (const auto &[index, box] : indices) {
    std::vector<int64_t> &counters = values[index].integers;
    counters.resize(count);
    box.forEachRun(begin, count, [&](StridedBox::Run run) {
      for (int64_t i = 0; i < run.length; ++i)
        counters[run.point + i] = run.position + i * run.stride;
    });
  }
  for (Operation &inner : body.without_terminator()) {
    bool isCombiner = llvm::any_of(reductions, [&](const auto &reduction) {
      return reduction && reduction->combiner == &inner;
    });
    if (!isCombiner && failed(interpreter.run(&inner)))
      return failure();
  }
  for (auto [i, yielded] :
       llvm::enumerate(body.getTerminator()->getOperands())) {
    if (reductions[i])
      accumulate(i, begin, count);
    else
      accesses[inputs + i].scatter(results[i], begin, count,
                                   values.at(yielded));
  }
  return success();
}

/// Combines the terms of a batch into result number `result`, one by one.
void ClearInterpreter::LinalgRunner::accumulate(unsigned result, int64_t begin,
                                                int64_t count) {
  auto [combiner, term] = *reductions[result];
  const Complex *terms = values.at(term).floats.data();
  int64_t stride = values.at(term).size() == 1 ? 0 : 1;
  Complex *sums = results[result].floats.data();
  bool rounds = interpreter.isRounded(combiner);
  Rounder rounder(combiner, interpreter.overflows);
  const Access &access = accesses[accesses.size() - results.size() + result];
  specializeFor(*getFunction(combiner), [&](auto combine) {
    access.forEachRun(begin, count, [=](StridedBox::Run run) {
      for (int64_t i = 0; i < run.length; ++i) {
        Complex &sum = sums[run.position + i * run.stride];
        double next =
            combine(sum.real(), terms[(run.point + i) * stride].real(), 0);
        sum = rounds ? rounder.round(next) : next;
      }
    });
  });
}

LogicalResult ClearInterpreter::runStructured(Operation *op) {
  return LinalgRunner(*this, cast<linalg::LinalgOp>(op)).run();
}

LogicalResult ClearInterpreter::runGenerator(Operation *op) {
  Value target = op->getResult(0);
  ClearValue result = ClearValue::getZeros(target);
  Positions generated;
  if (auto pad = dyn_cast<tensor::PadOp>(op)) {
    FailureOr<Movement> movement = Movement::get(op, values);
    if (failed(movement))
      return failure();
    Positions copied;
    for (auto [position, source] : llvm::enumerate(movement->positions))
      (source < getSize(pad.getSource()) ? copied : generated)
          .push_back(position);
    result.scatter(copied, values.at(pad.getSource()));
  } else {
    llvm::append_range(generated, llvm::seq<uint32_t>(result.size()));
  }

  Block &body = op->getRegion(0).front();
  size_t batch = isStraightLine(body) ? kBatch : 1;
  SmallVector<int64_t> strides = computeSuffixProduct(getShape(target));
  for (size_t first = 0; first < generated.size(); first += batch) {
    ArrayRef positions =
        ArrayRef(generated).drop_front(first).take_front(batch);
    for (auto [index, stride, extent] :
         llvm::zip_equal(body.getArguments(), strides, getShape(target))) {
      std::vector<int64_t> &coordinates = values[index].integers;
      coordinates.clear();
      for (uint32_t position : positions)
        coordinates.push_back(position / stride % extent);
    }
    if (failed(runBody(body)))
      return failure();
    result.scatter(positions, values.at(body.getTerminator()->getOperand(0)));
  }
  values[target] = std::move(result);
  return success();
}

} // namespace weft
