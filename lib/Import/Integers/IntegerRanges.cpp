#include "IntegerRanges.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "weft/Analysis/SourceOps.h"
#include "weft/Dialect/CKKS/IR/Annotations.h"
#include "weft/Dialect/HE/IR/HEOps.h"
#include "weft/Interpreter/ClearOps.h"
#include "weft/Support/Loops.h"
#include "llvm/ADT/TypeSwitch.h"

namespace weft {

/// Intervals are cut off here, beyond every type, so that no product is a NaN.
constexpr Interval kAnyInteger = {-0x1p100, 0x1p100};
/// A carried value that still grows after so many steps may be anything.
constexpr double kMostSteps = 16;

bool holdsWideIntegers(Value value) {
  Type element = getElementTypeOrSelf(value);
  return element.isIntOrIndex() && !element.isInteger(1);
}

double getWrap(Interval range, Interval type) {
  double period = type.width() + 1;
  return period * std::ceil((type.low - range.low) / period);
}

unsigned countDataOperands(Operation *op) {
  if (isa<tensor::ConcatOp, tensor::FromElementsOp>(op))
    return op->getNumOperands();
  if (isa<tensor::InsertOp, tensor::InsertSliceOp>(op))
    return 2;
  return isa<he::SortOp, tensor::CastOp, tensor::CollapseShapeOp,
             tensor::ExpandShapeOp, tensor::ExtractOp, tensor::ExtractSliceOp,
             tensor::PadOp, tensor::ReshapeOp, tensor::SplatOp>(op);
}

IntegerRanges::IntegerRanges(func::FuncOp function, const Dependence &unknowns)
    : unknowns(unknowns) {
  for (BlockArgument argument : function.getArguments())
    if (std::optional<Range> range = Range::fromAttr(
            function.getArgAttr(argument.getArgNumber(), kRangeAttr)))
      set(argument, {std::ceil(range->low), std::floor(range->high)});
  visit(function.front());
}

Interval IntegerRanges::get(Value value) const {
  if (auto found = ranges.find(value); found != ranges.end())
    return found->second;
  return holdsIntegers(value) ? getTypeRange(value.getType()) : Interval();
}

void IntegerRanges::set(Value value, Interval range) {
  if (!holdsIntegers(value))
    return;
  Interval type = getTypeRange(value.getType());
  range = range.clamp({kAnyInteger.low, kAnyInteger.high});
  if (!unknowns.contains(value) || !holdsWideIntegers(value)) {
    double wrap = range.bound() < kMostExact && type.bound() < kMostExact
                      ? getWrap(range, type)
                      : 0;
    range = range + Interval{wrap, wrap};
    if (!type.contains(range.low) || !type.contains(range.high))
      range = type;
  }
  ranges[value] = range;
}

void IntegerRanges::visit(Block &block) {
  for (Operation &op : block)
    visit(&op);
}

void IntegerRanges::visit(Operation *op) {
  if (isa<linalg::LinalgOp>(op))
    return visitStructured(op);
  if (isSourceLoop(op))
    return visitLoop(op);
  for (Region &region : op->getRegions())
    for (Block &block : region)
      visit(block);
  if (auto branch = dyn_cast<scf::IfOp>(op)) {
    for (auto [i, result] : llvm::enumerate(op->getResults()))
      set(result, get(branch.thenYield().getOperand(i))
                      .hull(get(branch.elseYield().getOperand(i))));
  } else if (op->getNumResults() == 1 && holdsIntegers(op->getResult(0))) {
    set(op->getResult(0), evaluate(op));
  }
}

void IntegerRanges::iterate(Block &body, ArrayRef<Carried> carried) {
  for (const Carried &each : carried)
    set(each.argument, get(each.initial));
  for (unsigned step = 1;; ++step) {
    visit(body);
    bool hasGrown = false;
    for (auto [argument, initial, yielded, steps] : carried) {
      if (step >= steps || !holdsIntegers(argument))
        continue;
      Interval before = get(argument), next = get(yielded);
      // A sum needs no steps: each term but the last has been added before it.
      if (auto add = yielded.getDefiningOp<arith::AddIOp>();
          add && argument.hasOneUse() && *argument.user_begin() == add)
        next = get(initial) + get(add->getOperand(add.getLhs() == argument)) *
                                  Interval{0, steps - 1};
      if (before.contains(next.low) && before.contains(next.high))
        continue;
      set(argument, step < kMostSteps ? before.hull(next) : kAnyInteger);
      hasGrown |= get(argument).width() > before.width();
    }
    if (!hasGrown)
      return;
  }
}

void IntegerRanges::visitStructured(Operation *op) {
  auto structured = cast<linalg::LinalgOp>(op);
  for (OpOperand *input : structured.getDpsInputOperands())
    set(structured.getMatchingBlockArgument(input), get(input->get()));
  double points = llvm::product_of(structured.getStaticLoopRanges(), 1.0);
  SmallVector<Carried> carried;
  for (OpOperand &init : structured.getDpsInitsMutable()) {
    bool isEven =
        structured.getMatchingIndexingMap(&init).isProjectedPermutation();
    carried.push_back({structured.getMatchingBlockArgument(&init), init.get(),
                       structured.getMatchingYieldValue(&init)->get(),
                       isEven ? points / getSize(init.get()) : points});
  }
  iterate(*structured.getBlock(), carried);
  for (auto [result, init, each] :
       llvm::zip(op->getResults(), structured.getDpsInitsMutable(), carried))
    set(result, get(each.yielded)
                    .hull(get(structured.getMatchingIndexingMap(&init)
                                      .isProjectedPermutation()
                                  ? each.yielded
                                  : each.initial)));
}

void IntegerRanges::visitLoop(Operation *op) {
  auto loop = cast<LoopLikeOpInterface>(op);
  auto getBound = [&](std::optional<OpFoldResult> bound) {
    if (std::optional<int64_t> number =
            bound ? getConstantIntValue(*bound) : std::nullopt)
      return Interval{double(*number), double(*number)};
    return bound ? get(cast<Value>(*bound)) : kAnyInteger;
  };
  Interval counter = {getBound(loop.getSingleLowerBound()).low,
                      getBound(loop.getSingleUpperBound()).high - 1};
  counter.high = std::max(counter.low, counter.high);
  Block &body = getLoopBody(op);
  set(body.getArgument(0), counter);
  SmallVector<Carried> carried;
  for (auto [argument, initial, yielded] : llvm::zip_equal(
           loop.getRegionIterArgs(), loop.getInits(), loop.getYieldedValues()))
    carried.push_back({argument, initial, yielded, counter.width() + 1});
  iterate(body, carried);
  for (auto [result, each] : llvm::zip_equal(op->getResults(), carried))
    set(result, get(each.initial).hull(get(each.yielded)));
}

/// [1, 1] if `a < b` always holds, [0, 0] if it never does, and else [0, 1].
static Interval isLess(Interval a, Interval b) {
  return {double(a.high < b.low), double(a.low < b.high)};
}

static Interval compare(arith::CmpIPredicate predicate, Interval a,
                        Interval b) {
  constexpr Interval kTrue = {1, 1};
  switch (predicate) {
  case arith::CmpIPredicate::slt:
    return isLess(a, b);
  case arith::CmpIPredicate::sgt:
    return isLess(b, a);
  case arith::CmpIPredicate::sge:
    return kTrue - isLess(a, b);
  case arith::CmpIPredicate::sle:
    return kTrue - isLess(b, a);
  default:
    return {0, 1};
  }
}

Interval IntegerRanges::evaluate(Operation *op) const {
  using namespace arith;
  Value result = op->getResult(0);
  Interval type = getTypeRange(result.getType());
  if (unsigned count = countDataOperands(op)) {
    Interval all = Interval::getEmpty();
    for (Value operand : op->getOperands().take_front(count))
      all = all.hull(get(operand));
    for (Region &padding : op->getRegions())
      all = all.hull(get(padding.front().getTerminator()->getOperand(0)));
    return all;
  }
  if (auto constant = dyn_cast<arith::ConstantOp>(op)) {
    std::optional<ClearValue> value = ClearValue::fromAttr(constant.getValue());
    if (!value || value->integers.empty())
      return type;
    auto [low, high] = std::ranges::minmax(value->integers);
    return {double(low), double(high)};
  }
  if (isa<he::ArgsortOp>(op))
    return {0, he::Order::of(op)->length - 1.0};
  if (auto index = dyn_cast<linalg::IndexOp>(op))
    return {0, op->getParentOfType<linalg::LinalgOp>()
                       .getStaticLoopRanges()[index.getDim()] -
                   1.0};
  if (op->getNumOperands() == 0)
    return isa<tensor::EmptyOp>(op) ? Interval() : type;

  Interval a = get(op->getOperand(0)), b = get(op->getOperands().back());
  bool isTruth = !holdsWideIntegers(op->getOperand(0));
  bool areNatural = a.low >= 0 && b.low >= 0;
  auto extreme = [&](auto pick) {
    return Interval{pick(a.low, b.low), pick(a.high, b.high)};
  };
  Interval larger = extreme([](double x, double y) { return std::max(x, y); });
  Interval smaller = extreme([](double x, double y) { return std::min(x, y); });
  Interval upToA = {a.low < 0 || !areNatural ? -a.bound() : 0, a.bound()};
  return llvm::TypeSwitch<Operation *, Interval>(op)
      .Case([&](AddIOp) { return a + b; })
      .Case([&](SubIOp) { return a - b; })
      .Case([&](MulIOp mul) {
        return mul.getLhs() == mul.getRhs() ? a.square() : a * b;
      })
      .Case([&](MaxSIOp) { return isTruth ? type : larger; })
      .Case([&](MinSIOp) { return isTruth ? type : smaller; })
      .Case([&](MaxUIOp) { return areNatural ? larger : type; })
      .Case([&](MinUIOp) { return areNatural ? smaller : type; })
      .Case([&](math::AbsIOp) { return Interval{0, a.bound()}; })
      .Case<DivSIOp, FloorDivSIOp, CeilDivSIOp>([&](auto) { return upToA; })
      .Case([&](RemSIOp) {
        return upToA.clamp(
            {1 - std::max(b.bound(), 1.0), std::max(b.bound(), 1.0) - 1});
      })
      .Case([&](DivUIOp) { return areNatural ? upToA : type; })
      .Case([&](RemUIOp) {
        return areNatural ? Interval{0, std::max(b.high - 1, 0.0)} : type;
      })
      .Case<ExtSIOp, IndexCastOp>([&](auto) { return isTruth ? a * -1.0 : a; })
      .Case([&](TruncIOp) { return a; })
      .Case<ExtUIOp, IndexCastUIOp>([&](auto) {
        return areNatural ? a : getTypeRange(op->getOperand(0).getType(), true);
      })
      // A float that does not fit gives no defined integer, and no
      // approximation reaches so far.
      .Case<FPToSIOp, FPToUIOp>([&](auto) {
        return getTypeRange(result.getType(), isa<FPToUIOp>(op))
            .clamp({-0x1p26, 0x1p26});
      })
      .Case([&](CmpIOp cmp) {
        return isTruth ? type : compare(cmp.getPredicate(), a, b);
      })
      .Case([&](arith::SelectOp select) {
        Interval yes = get(select.getTrueValue());
        return a.low == 1 ? yes : a.high == 0 ? b : yes.hull(b);
      })
      .Default(type);
}

} // namespace weft
