// Exporters write a softmax in many ways: with reshapes and casts, as a
// quotient or with a logarithm, and with tests for infinity. So Weft matches no
// pattern of operations. It runs what follows a maximum or an exponential on
// random scores, and looks for the values of a softmax among the results. Only
// operations that are smooth are run, so two functions that agree there agree
// everywhere.

#include "Softmax.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "weft/Analysis/SourceOps.h"
#include "weft/Dialect/HE/IR/HEOps.h"
#include "weft/Interpreter/Clear.h"
#include "weft/Interpreter/Indexing.h"
#include "weft/Interpreter/Scalars.h"

#include <random>

namespace weft {

/// The most operations of a softmax.
constexpr size_t kMostOps = 24;

/// The rows of the scores along the softmax's dimension.
static he::Order getRows(const Softmax &softmax) {
  return he::Order::along(getShape(softmax.scores), softmax.dimension);
}

std::vector<double> getLogSumExps(const Softmax &softmax,
                                  ArrayRef<Complex> scores) {
  he::Order rows = getRows(softmax);
  std::vector<double> logs;
  for (int64_t row = 0; row < rows.rows; ++row) {
    auto own = llvm::map_range(llvm::seq(rows.length), [&](int64_t i) {
      return scores[rows.locate(row, i, rows.length)].real();
    });
    double largest = *llvm::max_element(own), sum = 0;
    for (double score : own)
      sum += std::exp(score - largest);
    logs.push_back(largest + std::log(sum));
  }
  return logs;
}

static bool hasValues(const Softmax &softmax, ArrayRef<Complex> scores,
                      ArrayRef<double> logs, ArrayRef<Complex> values) {
  auto isNear = [](Complex value, double truth) {
    return std::abs(value - truth) <=
           0x1p-36 * std::max(std::abs(truth), 0x1p-4);
  };
  if (softmax.kind == Softmax::Kind::LogSumExp)
    return llvm::equal(values, logs, isNear);
  he::Order rows = getRows(softmax);
  if (values.size() != scores.size())
    return false;
  for (auto [row, log] : llvm::enumerate(logs))
    for (int64_t i = 0; i < rows.length; ++i) {
      int64_t position = rows.locate(row, i, rows.length);
      double truth = scores[position].real() - log;
      if (!isNear(values[position], softmax.kind == Softmax::Kind::Softmax
                                        ? std::exp(truth)
                                        : truth))
        return false;
    }
  return true;
}

/// Whether an operation is smooth, moves elements, or helps to test for an
/// infinity. One with a promise or a degree stays as its author wrote it.
static bool isSmooth(Operation *op) {
  if (op->hasAttr(kDegreeAttr) || op->hasAttr(kDomainLowerAttr) ||
      op->hasAttr(kRangeAttr))
    return false;
  if (APFloat bound(0.0); isa<arith::CmpFOp>(op))
    return matchPattern(op->getOperand(1), m_ConstantFloat(&bound)) &&
           bound.isInfinity();
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    return llvm::all_of(structured.getBlock()->without_terminator(),
                        [](Operation &inner) { return isSmooth(&inner); });
  return isa<arith::AddFOp, arith::ConstantOp, arith::DivFOp, arith::ExtFOp,
             arith::MulFOp, arith::NegFOp, arith::SelectOp, arith::SubFOp,
             arith::TruncFOp, math::AbsFOp, math::ExpOp, math::LogOp,
             tensor::CastOp, tensor::CollapseShapeOp, tensor::EmptyOp,
             tensor::ExpandShapeOp, tensor::ExtractOp, tensor::ReshapeOp,
             tensor::SplatOp>(op) ||
         isExactCast(op);
}

/// If `op` reduces its input by `function` along one dimension, that dimension.
static std::optional<uint64_t> matchReduction(Operation *op,
                                              rt::Function function) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured || op->getNumResults() == 0)
    return std::nullopt;
  std::optional<Reduction> reduction = Reduction::match(op, 0);
  SmallVector<unsigned> axes;
  structured.getReductionDims(axes);
  if (!reduction || getFunction(reduction->combiner) != function ||
      structured.getNumDpsInputs() != 1 || axes.size() != 1 ||
      !structured.getIndexingMapsArray().front().isIdentity())
    return std::nullopt;
  return axes.front();
}

/// If a softmax may begin with `op`, its dimension. It begins with a maximum,
/// or with exponentials that are summed.
static std::optional<uint64_t> matchStart(Operation *op) {
  if (std::optional<uint64_t> dimension = matchReduction(op, rt::Function::Max))
    return dimension;
  if (op->getNumResults() != 1 || op->getNumOperands() == 0 ||
      op->getResult(0).getType() != op->getOperand(0).getType() ||
      !isSmooth(op) || !op->walk([](math::ExpOp) {
                            return WalkResult::interrupt();
                          }).wasInterrupted())
    return std::nullopt;
  for (Operation *user : op->getUsers())
    if (std::optional<uint64_t> dimension =
            matchReduction(user, rt::Function::Add))
      return dimension;
  return std::nullopt;
}

namespace {
/// The smooth operations that follow `first`, and read only it, its input and
/// constants.
class Followers {
public:
  explicit Followers(Operation *first) : scores(first->getOperand(0)) {
    if (!add(first))
      return;
    DenseSet<Operation *> users(llvm::from_range, first->getUsers());
    for (Operation *op = first; op && results.size() < kMostOps;
         op = op->getNextNode())
      if (users.contains(op) && isSmooth(op) && add(op))
        for (Value result : op->getResults()) {
          results.push_back(result);
          users.insert_range(result.getUsers());
        }
  }

  Value scores;
  /// Each comes after those that it reads.
  SetVector<Operation *> ops;
  SmallVector<Value> results;

private:
  /// Adds `op`, after the constants that it reads. Returns whether it could.
  bool add(Operation *op, unsigned depth = kMostOps) {
    WalkResult walk = op->walk([&](Operation *inner) {
      for (OpOperand &operand : inner->getOpOperands()) {
        Value value = operand.get();
        Operation *source = value.getDefiningOp();
        if (value == scores || ops.contains(source) ||
            givesOnlyShape(operand) ||
            op->isAncestor(value.getParentBlock()->getParentOp()))
          continue;
        if (!source || depth == 0 || !isSmooth(source) ||
            !add(source, depth / 2))
          return WalkResult::interrupt();
      }
      return WalkResult::advance();
    });
    if (!walk.wasInterrupted())
      ops.insert(op);
    return !walk.wasInterrupted();
  }
};
} // namespace

static SmallVector<Softmax> findAmong(const Followers &followers,
                                      uint64_t dimension,
                                      const Dependence &secrets) {
  SmallVector<Softmax> found;
  for (Value result : followers.results)
    for (auto kind : {Softmax::Kind::Softmax, Softmax::Kind::LogSoftmax,
                      Softmax::Kind::LogSumExp})
      if (isa<TensorType>(result.getType()))
        found.push_back({kind, followers.scores, dimension, result});

  ScopedDiagnosticHandler silence(followers.scores.getContext(),
                                  [](Diagnostic &) {});
  std::mt19937_64 generator; // NOLINT: plans must be reproducible.
  // The lowest scores show even a tiny constant beside the exponentials.
  for (auto [low, high] :
       {Interval{-5, -3}, Interval{-20, 60}, Interval{-690, -688}}) {
    if (found.empty())
      break;
    ClearInterpreter clear(secrets);
    Slots scores(getSize(followers.scores));
    for (Complex &score : scores)
      score = std::uniform_real_distribution(low, high)(generator);
    clear.values[followers.scores].floats = scores;
    for (Operation *op : followers.ops)
      if (failed(clear.run(op)))
        return {};
    std::vector<double> logs = getLogSumExps(found.front(), scores);
    llvm::erase_if(found, [&](const Softmax &softmax) {
      return !hasValues(softmax, scores, logs,
                        clear.values.at(softmax.result).floats);
    });
  }
  // Later values with the same elements are only reshapes or casts of the
  // first.
  DenseSet<Softmax::Kind> seen;
  llvm::erase_if(found, [&](const Softmax &softmax) {
    return !seen.insert(softmax.kind).second;
  });
  return found;
}

SmallVector<Softmax> findSoftmaxes(func::FuncOp function,
                                   const Dependence &secrets) {
  SmallVector<Softmax> found;
  DenseSet<Operation *> taken;
  function.walk([&](Operation *op) {
    if (std::optional<int64_t> dimension = getSoftmaxDimension(op))
      return found.push_back({Softmax::Kind::Softmax, op->getOperand(0),
                              static_cast<uint64_t>(*dimension),
                              op->getResult(0)});
    std::optional<uint64_t> dimension = matchStart(op);
    if (!dimension || !secrets.contains(op->getOperand(0)) ||
        taken.contains(op))
      return;
    Followers followers(op);
    SmallVector<Softmax> own = findAmong(followers, *dimension, secrets);
    if (!own.empty())
      taken.insert_range(followers.ops);
    found.append(own);
  });
  return found;
}

} // namespace weft
