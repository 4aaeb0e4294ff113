// Sums and products of real numbers agree with those of integers modulo
// 2^width. So an integer may wrap on the way, and must fit its type only where
// it is read as a number: in a comparison, a division, a conversion or a
// result.

#include "Casts.h"
#include "Import/Nests.h"
#include "Integers.h"
#include "OneHotArguments.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "weft/Analysis/SourceOps.h"
#include "weft/Dialect/CKKS/IR/Annotations.h"
#include "weft/Dialect/HE/IR/HEOps.h"
#include "weft/Interpreter/ClearOps.h"
#include "weft/Support/Loops.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

namespace weft {

void describeIntegerPorts(func::FuncOp function) {
  boundIndexArguments(function);
  Builder builder(function);
  for (BlockArgument argument : function.getArguments()) {
    unsigned index = argument.getArgNumber();
    if (!holdsIntegers(argument))
      continue;
    if (!function.getArgAttr(index, kResolutionAttr))
      function.setArgAttr(index, kResolutionAttr, builder.getF64FloatAttr(1));
    if (!holdsWideIntegers(argument))
      function.setArgAttr(index, kRangeAttr, Range{0, 1}.toAttr(builder));
  }
  for (OpOperand &result : function.front().getTerminator()->getOpOperands())
    if (holdsIntegers(result.get()))
      function.setResultAttr(result.getOperandNumber(), kFinishAttr,
                             builder.getStringAttr("round"));
}

static bool readsUnsigned(Operation *op) {
  using namespace arith;
  if (auto compare = dyn_cast<CmpIOp>(op))
    return compare.getPredicate() >= CmpIPredicate::ult;
  return isa<DivUIOp, ExtUIOp, IndexCastUIOp, MaxUIOp, MinUIOp, RemUIOp,
             UIToFPOp>(op);
}

static arith::CmpFPredicate toRealPredicate(arith::CmpIPredicate predicate) {
  using enum arith::CmpFPredicate;
  // In the order eq, ne, slt, sle, sgt, sge, ult, ule, ugt, uge.
  constexpr std::array kPredicates = {OEQ, ONE, OLT, OLE, OGT,
                                      OGE, OLT, OLE, OGT, OGE};
  return kPredicates[llvm::to_underlying(predicate)];
}

/// The real form of an element-wise operation on `x`, its operands as real
/// numbers. Null if it has none.
static Value buildReal(ImplicitLocOpBuilder &b, Operation *op,
                       ArrayRef<Value> x) {
  using namespace arith;
  // A quotient that is whole would be at a jump of its rounding. So unless the
  // divisor is one number, whose resolution decides that, the dividend moves by
  // `step` towards the sign of `side`.
  APInt divisor;
  bool hasOneDivisor =
      matchPattern(op->getOperands().back(), m_ConstantInt(&divisor));
  auto quotient = [&](Value side, double step) -> Value {
    if (hasOneDivisor)
      return DivFOp::create(b, x[0], x[1]);
    auto number = [&](double y) { return createSplat(b, side.getType(), y); };
    Value isNegative =
        CmpFOp::create(b, CmpFPredicate::OLT, side, number(-0.5));
    Value nudge = SelectOp::create(b, isNegative, number(-step), number(step));
    return DivFOp::create(b, AddFOp::create(b, x[0], nudge), x[1]);
  };
  auto truncated = [&]() -> Value {
    return math::TruncOp::create(b, quotient(x[0], 0.5));
  };
  Type type = op->getResult(0).getType();
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](AddIOp) { return AddFOp::create(b, x[0], x[1]); })
      .Case([&](SubIOp) { return SubFOp::create(b, x[0], x[1]); })
      .Case([&](MulIOp) { return MulFOp::create(b, x[0], x[1]); })
      .Case<MaxSIOp, MaxUIOp>(
          [&](auto) { return MaximumFOp::create(b, x[0], x[1]); })
      .Case<MinSIOp, MinUIOp>(
          [&](auto) { return MinimumFOp::create(b, x[0], x[1]); })
      .Case([&](math::AbsIOp) { return math::AbsFOp::create(b, x[0]); })
      .Case([&](DivSIOp) { return truncated(); })
      .Case<DivUIOp, FloorDivSIOp>(
          [&](auto) { return math::FloorOp::create(b, quotient(x[1], 0.5)); })
      .Case([&](CeilDivSIOp) {
        return math::CeilOp::create(b, quotient(x[1], -0.5));
      })
      .Case<RemSIOp, RemUIOp>([&](auto) -> Value {
        if (hasOneDivisor)
          return RemFOp::create(b, x[0], x[1]);
        return SubFOp::create(b, x[0], MulFOp::create(b, x[1], truncated()));
      })
      .Case([&](CmpIOp cmp) {
        return CmpFOp::create(b, toRealPredicate(cmp.getPredicate()), x[0],
                              x[1]);
      })
      .Case<ExtSIOp, ExtUIOp, IndexCastOp, IndexCastUIOp, TruncIOp>([&](auto) {
        return isa<FloatType>(getElementTypeOrSelf(type)) ? x[0] : Value();
      })
      .Case<SIToFPOp, UIToFPOp>(
          [&](auto) { return convertFloats(b, x[0], type); })
      .Case<FPToSIOp, FPToUIOp>([&](auto) {
        return math::TruncOp::create(b, convertFloats(b, x[0], type));
      })
      .Default(Value());
}

/// Writes a named `linalg` operation, whose body follows from its types, as a
/// generic one, whose body can change.
static void generalize(linalg::LinalgOp op) {
  OpBuilder builder(op);
  auto generic = linalg::GenericOp::create(
      builder, op.getLoc(), op->getResultTypes(), op.getDpsInputs(),
      op.getDpsInits(), op.getIndexingMapsArray(), op.getIteratorTypesArray());
  generic.getRegion().takeBody(op->getRegion(0));
  if (Attribute range = op->getDiscardableAttr(kRangeAttr))
    generic->setDiscardableAttr(kRangeAttr, range);
  op->replaceAllUsesWith(generic);
  op->erase();
}

/// Gives each `linalg` operation on integers that depend on an argument a body
/// that can change, and outputs that it shares with no other.
static void loosenStructuredOps(func::FuncOp function) {
  Dependence unknowns(SmallVector<Value>(function.getArguments()));
  SmallVector<linalg::LinalgOp> found;
  function.walk([&](linalg::LinalgOp op) {
    if (llvm::any_of(op->getOperands(), holdsWideIntegers) &&
        (unknowns.involves(op) ||
         llvm::any_of(op->getOperands(), [&](Value operand) {
           return unknowns.contains(operand);
         })))
      found.push_back(op);
  });
  for (linalg::LinalgOp op : found) {
    OpBuilder builder(op);
    for (OpOperand &operand : op->getOpOperands())
      if (holdsWideIntegers(operand.get()) && givesOnlyShape(operand) &&
          isa<TensorType>(operand.get().getType()))
        operand.set(tensor::EmptyOp::create(
            builder, op.getLoc(), operand.get().getType(), ValueRange()));
    if (!isa<linalg::GenericOp>(op))
      generalize(op);
  }
}

/// What depends on an argument. A `linalg` result and the running value that is
/// tied to it have one type, so both count if either does.
static Dependence findUnknowns(func::FuncOp function) {
  SmallVector<Value> seeds(function.getArguments());
  for (;;) {
    Dependence unknowns(seeds);
    size_t count = seeds.size();
    function.walk([&](linalg::LinalgOp op) {
      for (auto [result, old] :
           llvm::zip(op->getResults(), op.getRegionOutputArgs()))
        if (holdsWideIntegers(result) && unknowns.contains(result) &&
            !unknowns.contains(old))
          seeds.push_back(old);
    });
    if (seeds.size() == count)
      return unknowns;
  }
}

namespace {
class IntegerLowering {
public:
  explicit IntegerLowering(func::FuncOp function)
      : function(function), unknowns(findUnknowns(function)) {
    auto note = [&](ValueRange values) {
      for (Value value : values)
        if (holdsWideIntegers(value) && unknowns.contains(value))
          reals.insert(value);
    };
    function.walk([&](Block *block) { note(block->getArguments()); });
    function.walk([&](Operation *op) { note(op->getResults()); });
    function.walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (llvm::any_of(op->getOperands(), isReal()) ||
          llvm::any_of(op->getResults(), isReal()) ||
          (op->hasTrait<OpTrait::IsTerminator>() &&
           llvm::any_of(op->getParentOp()->getResults(), isReal())))
        operations.push_back(op);
    });
  }

  LogicalResult run() {
    if (!reals.empty()) {
      IntegerRanges ranges(function, unknowns);
      for (Operation *op : operations)
        if (failed(checkFits(op, ranges)))
          return failure();
    }
    for (Value value : reals)
      value.setType(toRealType(value.getType()));
    for (Operation *op : operations)
      if (failed(isArithmetic(op) ? replace(op) : convertOperands(op)))
        return failure();
    convertPorts();
    return success();
  }

private:
  std::function<bool(Value)> isReal() const {
    return [this](Value value) { return reals.contains(value); };
  }
  static bool isArithmetic(Operation *op) {
    return op->hasTrait<OpTrait::Elementwise>() && !isa<arith::SelectOp>(op);
  }

  static LogicalResult refuse(Operation *op) {
    return emitError(op->getLoc(), "'")
           << op->getName()
           << "' is not supported on integers that depend on an argument; "
              "use sums, products, divisions and comparisons";
  }

  LogicalResult checkFits(Operation *op, const IntegerRanges &ranges) {
    using namespace arith;
    if (isa<AndIOp, OrIOp, ShLIOp, ShRSIOp, ShRUIOp, XOrIOp>(op))
      return refuse(op);
    bool readsNumbers =
        isa<func::ReturnOp>(op) || he::Order::of(op) ||
        (isArithmetic(op) &&
         !isa<arith::AddIOp, arith::MulIOp, arith::SubIOp, arith::TruncIOp>(
             op));
    for (Value operand : llvm::make_filter_range(op->getOperands(), isReal())) {
      Interval range = ranges.get(operand);
      // A maximum may start from the least integer, which is only compared.
      Interval type = getTypeRange(operand.getType(), readsUnsigned(op));
      if (isa<MaxSIOp>(op) && range.low == type.low)
        range.low = std::max(range.low, -kMostExact);
      if (isa<MinSIOp>(op) && range.high == type.high)
        range.high = std::min(range.high, kMostExact);
      // The byte 255 is -1 as a constant, so 255 - x is always 256 too small.
      if (isa<ExtUIOp, UIToFPOp>(op) && range.bound() < kMostExact &&
          type.bound() < kMostExact)
        if (double wrap = getWrap(range, type);
            range.high + wrap <= type.high) {
          wraps[op] = wrap;
          continue;
        }
      Interval room = {-kMostExact, kMostExact};
      if (readsNumbers)
        room = type.clamp({room.low, room.high});
      if (!room.contains(range.low) || !room.contains(range.high))
        return emitError(isa<func::ReturnOp>(op) ? operand.getLoc()
                                                 : op->getLoc())
               << llvm::formatv(
                      "an integer here may be anywhere in [{0:F0}, {1:F0}], "
                      "but only [{2:F0}, {3:F0}] is sure not to wrap around; "
                      "narrow the arguments with he.range, or use a wider type",
                      range.low, range.high, room.low, room.high);
    }
    return success();
  }

  LogicalResult replace(Operation *op) {
    ImplicitLocOpBuilder b(op->getLoc(), op);
    auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
      return toReal(b, operand, readsUnsigned(op));
    });
    if (double wrap = wraps.lookup(op); wrap != 0)
      operands[0] = arith::AddFOp::create(
          b, operands[0], createSplat(b, operands[0].getType(), wrap));
    Value real =
        op->getNumResults() == 1 ? buildReal(b, op, operands) : Value();
    if (!real)
      return refuse(op);
    if (!llvm::is_contained(operands, real))
      real.getDefiningOp()->setDiscardableAttrs(
          op->getDiscardableAttrDictionary());
    if (reals.erase(op->getResult(0)))
      reals.insert(real);
    op->getResult(0).replaceAllUsesWith(real);
    op->erase();
    return success();
  }

  /// The value whose type `operand` must have: the result or the block argument
  /// that its elements go to. Null if it is an index, a size or a condition.
  static Value getDestination(OpOperand &operand) {
    Operation *op = operand.getOwner();
    unsigned position = operand.getOperandNumber();
    if (auto structured = dyn_cast<linalg::LinalgOp>(op))
      return structured.getMatchingBlockArgument(&operand);
    if (isa<func::ReturnOp, he::ArgsortOp>(op))
      return operand.get();
    if (isa<arith::SelectOp>(op) ? position != 0
                                 : position < countDataOperands(op))
      return op->getResult(0);
    size_t fromEnd = op->getNumOperands() - position;
    Operation *owner =
        op->hasTrait<OpTrait::IsTerminator>() ? op->getParentOp() : op;
    bool carries =
        isSourceLoop(owner) ||
        (owner != op && isa<linalg::LinalgOp, scf::IfOp, tensor::PadOp>(owner));
    if (carries && fromEnd <= owner->getNumResults())
      return owner->getResult(owner->getNumResults() - fromEnd);
    return nullptr;
  }

  /// For an operation that only moves elements.
  LogicalResult convertOperands(Operation *op) {
    ImplicitLocOpBuilder b(op->getLoc(), op);
    for (OpOperand &operand : op->getOpOperands()) {
      Value destination = getDestination(operand);
      if (destination && reals.contains(destination))
        operand.set(toReal(b, operand.get(), /*isUnsigned=*/false));
      else if (reals.contains(operand.get()) && !givesOnlyShape(operand))
        return emitError(op->getLoc(), "an operand of '")
               << op->getName()
               << "' depends on an argument, but offsets, sizes and loop "
                  "bounds must be known at compile time; read with "
                  "tensor.extract, or "
                  "choose with arith.select";
    }
    return success();
  }

  /// Truth values stay so within the function, but its ports are real numbers.
  void convertPorts() {
    Block &body = function.front();
    auto b = ImplicitLocOpBuilder::atBlockBegin(function.getLoc(), &body);
    for (BlockArgument argument : body.getArguments())
      if (Type truth = argument.getType(); holdsIntegers(argument)) {
        argument.setType(toRealType(truth));
        auto cast = UnrealizedConversionCastOp::create(b, truth, argument);
        argument.replaceAllUsesExcept(cast.getResult(0), cast);
      }
    b.setInsertionPoint(body.getTerminator());
    for (OpOperand &result : body.getTerminator()->getOpOperands())
      result.set(toReal(b, result.get(), !holdsWideIntegers(result.get())));
    function.setFunctionType(b.getFunctionType(
        body.getArgumentTypes(), body.getTerminator()->getOperandTypes()));
  }

  func::FuncOp function;
  Dependence unknowns;
  /// The integers that become real numbers, and the operations that touch them.
  DenseSet<Value> reals;
  SmallVector<Operation *> operations;
  /// What to add to the operand of a conversion, for its unsigned value.
  DenseMap<Operation *, double> wraps;
};
} // namespace

LogicalResult lowerIntegers(func::FuncOp function) {
  OneHotArguments oneHots(function);
  if (failed(oneHots.rewriteSelections()) || failed(expandGathers(function)))
    return failure();
  loosenStructuredOps(function);
  if (failed(IntegerLowering(function).run()))
    return failure();
  oneHots.replaceIndices();
  return success();
}

} // namespace weft
