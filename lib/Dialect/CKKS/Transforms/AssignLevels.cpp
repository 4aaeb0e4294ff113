#include "AssignLevels.h"

#include "mlir/IR/IRMapping.h"
#include "weft/Support/Slots.h"

#include <cmath>

namespace weft::ckks {
namespace {

class Rewriter {
public:
  Rewriter(Location loc, const ScalePolicy &policy, Widths widths,
           const LevelChain *chain)
      : policy(policy), widths(widths), builder(loc, widths, chain) {}

  Assignment rewrite(func::FuncOp source) {
    Assignment result{source.cloneWithoutRegions(), {}, {source.getLoc()}};
    Block *body = builder.createBlock(&result.function->getBody());
    for (BlockArgument argument : source.getArguments()) {
      Managed x = start(argument, [&](Type type) {
        return body->addArgument(type, argument.getLoc());
      });
      managed[argument] = x;
    }

    for (Operation &op : source.front().without_terminator()) {
      builder.setLoc(op.getLoc());
      if (op.hasTrait<OpTrait::ConstantLike>()) {
        builder.clone(op, constants);
        continue;
      }
      Managed x = builder.record(rewrite(&op));
      managed[op.getResult(0)] = x;
      if (result.reached.size() <= x.depth)
        result.reached.resize(x.depth + 1, op.getLoc());
    }

    Operation *terminator = source.front().getTerminator();
    builder.setLoc(terminator->getLoc());
    auto results =
        llvm::map_to_vector(terminator->getOperands(), [&](Value value) {
          return builder.relinearize(managed.at(value)).value;
        });
    func::ReturnOp::create(builder, results);
    result.function->setFunctionType(builder.getFunctionType(
        body->getArgumentTypes(), ValueRange(results).getTypes()));
    result.demand = builder.getDemand();
    return result;
  }

private:
  /// A ciphertext at the top level, with the magnitude of `source`.
  Managed start(Value source, function_ref<Value(Type)> create) {
    double scaleBits = widths.value - policy.getContextBits(source);
    Type type = builder.getManagedType(getCiphertextType(source).getSlots(), 0,
                                       LevelBuilder::fit(Scale(), scaleBits));
    return {create(type), 0, scaleBits, policy.getMagnitudeBits(source)};
  }

  Managed zeroLike(Value source) {
    return start(source,
                 [&](Type type) { return ZeroOp::create(builder, type); });
  }

  /// Copies `op` onto managed operands, at the depth of the first.
  Managed copy(Operation *op, ArrayRef<Managed> operands, Scale scale,
               double scaleBits, unsigned degree) {
    Value source = op->getResult(0);
    Operation *result = builder.clone(*op);
    for (OpOperand &operand : result->getOpOperands())
      operand.set(isCiphertext(operand.get())
                      ? operands[operand.getOperandNumber()].value
                      : constants.lookup(operand.get()));
    unsigned depth = operands.front().depth;
    result->getResult(0).setType(builder.getManagedType(
        getCiphertextType(source).getSlots(), depth, scale, degree));
    return {result->getResult(0), depth, scaleBits,
            policy.getMagnitudeBits(source)};
  }

  Managed copyKeepingScale(Operation *op, ArrayRef<Managed> operands) {
    const Managed &x = operands.front();
    return copy(op, operands, x.getScale(), x.scaleBits,
                std::max(x.getType().getDegree(),
                         operands.back().getType().getDegree()));
  }

  Managed rewriteSum(Operation *op, Managed lhs, Managed rhs) {
    builder.alignAddends(lhs, rhs, policy.getContextBits(op->getResult(0)));
    Managed sum = copyKeepingScale(op, {lhs, rhs});
    // A long recurrence can grow without ever being multiplied.
    if (sum.getSize() > 2 * (widths.value + widths.plain))
      return builder.rescale(builder.record(sum));
    return sum;
  }

  Managed rewriteProduct(Operation *op, Managed lhs, Managed rhs) {
    builder.alignFactors(lhs, rhs);
    return copy(op, {lhs, rhs}, lhs.getScale() * rhs.getScale(),
                lhs.scaleBits + rhs.scaleBits, /*degree=*/2);
  }

  Managed rewritePlainProduct(Operation *op, Managed x) {
    if (std::optional<double> factor = getFoldableFactor(op))
      return copy(op, x, x.getScale() / Scale(std::abs(*factor)),
                  x.scaleBits - std::log2(std::abs(*factor)),
                  x.getType().getDegree());

    if (builder.isProduct(x))
      x = builder.rescale(x);
    double scaleBits =
        x.getSize() + widths.plain - policy.getContextBits(op->getResult(0));
    Scale mantissa = builder.getProductMantissa(x.depth);
    return copy(op, x, LevelBuilder::fit(mantissa, scaleBits), scaleBits, 1);
  }

  Managed rewrite(Operation *op) {
    if (isa<ZeroOp>(op))
      return zeroLike(op->getResult(0));
    auto operand = [&](unsigned index) {
      Managed x = managed.at(op->getOperand(index));
      return policy.keepsDegreeTwo(op) && !isa<MulOp>(op)
                 ? x
                 : builder.relinearize(x);
    };
    Managed x = operand(0);

    if (isa<AddOp, SubOp>(op))
      return rewriteSum(op, x, operand(1));
    if (isa<MulOp>(op))
      return rewriteProduct(op, x, operand(1));
    if (isa<MulPlainOp>(op))
      return rewritePlainProduct(op, x);
    if (isa<RelinearizeOp>(op))
      return x;
    if (isa<RescaleOp, DropLevelOp>(op))
      return builder.rescale(x);

    if (isa<RotateOp, ConjugateOp>(op) && builder.isProduct(x) &&
        policy.shouldRescaleBefore(op))
      x = builder.rescale(x);
    // Zero has any scale, so a constant gets the one that suits it.
    if (op->getOperand(0).getDefiningOp<ZeroOp>() && !isa<ResizeOp>(op))
      x = zeroLike(op->getResult(0));
    return copyKeepingScale(op, x);
  }

  const ScalePolicy &policy;
  Widths widths;
  LevelBuilder builder;
  IRMapping constants;
  DenseMap<Value, Managed> managed;
};

} // namespace

std::optional<unsigned>
Assignment::findOverflow(const LevelChain &chain) const {
  for (auto [depth, bits] : llvm::enumerate(demand.capacityBits))
    if (depth >= chain.levels.size() ||
        bits >
            modulusBits(chain.ring.primes, chain.levels.rbegin()[depth]) + 1e-6)
      return depth;
  return std::nullopt;
}

FailureOr<LevelAssigner> LevelAssigner::create(func::FuncOp function) {
  FailureOr<Ranges> ranges = Ranges::compute(function);
  if (failed(ranges))
    return failure();
  for (Operation &op : function.front()) {
    if (isa<LinearTransformOp, SumOp>(op))
      return op.emitOpError("must be expanded by --ckks-bsgs first");
    if (isa<ZeroOp>(op) && getCiphertextType(op.getResult(0)).getManaged())
      return op.emitOpError("has a level, but the function's arguments do not");
  }
  return LevelAssigner(function, std::move(*ranges));
}

Assignment LevelAssigner::assign(Widths widths, const LevelChain *chain) const {
  Assignment result =
      Rewriter(function->getLoc(), policy, widths, chain).rewrite(function);
  annotateResults(*result.function, ranges);
  return result;
}

bool isManaged(func::FuncOp function) {
  return llvm::any_of(function.getArgumentTypes(), [](Type type) {
    auto ciphertext = dyn_cast<CiphertextType>(type);
    return ciphertext && ciphertext.getManaged();
  });
}

void annotateResults(func::FuncOp function, const Ranges &ranges) {
  Builder builder(function);
  for (unsigned i = 0; i < function.getNumResults(); ++i) {
    const Layout &layout = ranges.getResult(i);
    function.setResultAttr(i, kRangeAttr, layout.range.toAttr(builder));
    if (layout.isComplex)
      function.setResultAttr(i, kComplexAttr, builder.getUnitAttr());
  }
}

} // namespace weft::ckks
