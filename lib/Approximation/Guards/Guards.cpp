#include "Guards.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Support/Loops.h"

namespace weft::approx {

using namespace ckks;

/// The largest mean of the guard's slots that passes. Each term is at most 1,
/// may be weighted by up to 2, and has some noise.
static double getThreshold(uint64_t terms) { return 2.25 * terms; }

/// Solves T(1 + excess)^2 = `term` for the excess: how far outside [-1, 1] a
/// slot is when its term has that value.
static double findExcess(double term, unsigned squarings) {
  // T_n(cosh a) = cosh(n a), and cosh a - 1 = 2 sinh(a / 2)^2.
  double angle = std::acosh(std::sqrt(std::max(term, 1.0)));
  return 2 * std::pow(std::sinh(std::ldexp(angle, -int(squarings))), 2);
}

double GuardSharpness::getExcess(unsigned squarings) const {
  return findExcess(1.125 * getThreshold(terms) * slots, squarings);
}

double GuardSharpness::getHarmlessExcess(unsigned squarings) const {
  // Within its range a term averages 1/2, or at most 1 once it is weighted. The
  // rest of the threshold is left for the slot that is outside.
  return findExcess((getThreshold(terms) - terms) / 2 * slots, squarings);
}

unsigned GuardSharpness::countSquarings(double excess) const {
  unsigned squarings = 1;
  while (squarings < kMaxSquarings && getExcess(squarings) > excess)
    ++squarings;
  return squarings;
}

void GuardBuilder::addRange(Value x, Interval range, unsigned squarings,
                            ArrayRef<bool> used, bool isMasked) {
  ranges.push_back({x, range, SmallVector<bool, 0>(used), isMasked, squarings});
}

void GuardBuilder::shareSquare(Value x, Value operand, Interval on,
                               double rest) {
  auto term =
      llvm::find_if(ranges, [&](const Term &each) { return each.x == x; });
  if (term == ranges.end() || term->squarings < 2 ||
      !term->range.contains(rest) ||
      std::abs((term->range.low - on.low) - (on.high - term->range.high)) >
          0x1p-40 * on.width())
    return;
  OpBuilder builder(x.getContext());
  builder.setInsertionPointAfterValue(operand);
  CiphertextType type = getCiphertextType(x);
  term->x = PolynomialOp::create(builder, x.getLoc(), type, operand,
                                 ArrayRef<double>{0, 0, 1},
                                 Range{on.low, on.high}.toAttr(builder));
  term->range = {-1, 2 * std::pow(term->range.width() / on.width(), 2) - 1};
  term->used.assign(type.getSlots(), true);
  term->isMasked = false;
  --term->squarings;
}

void GuardBuilder::addTie(Value x, const TieTest &test) {
  Interval range = {test.passes, 1};
  ties.push_back(
      {.x = x,
       .range = range,
       .used = SmallVector<bool, 0>(getCiphertextType(x).getSlots(), true),
       .excess = (test.passes - test.fails) / (range.width() / 2)});
}

void GuardBuilder::addErrorBound(Value x, double passes, double fails) {
  // The term of a tie tests the square of its input.
  ties.push_back(
      {.x = x,
       .range = {0, passes * passes},
       .used = SmallVector<bool, 0>(getCiphertextType(x).getSlots(), true),
       .excess = 2 * (std::pow(fails / passes, 2) - 1)});
}

/// Links the `ckks.guard`s of `block` that still add to the placeholder `zero`
/// into one running sum, which starts at `sum` and is carried through loops.
/// Returns the final sum.
static Value chainGuards(Block &block, Value sum, Value zero) {
  auto isLoose = [&](GuardOp op) {
    return op.getSum() == zero ? WalkResult::interrupt()
                               : WalkResult::advance();
  };
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (!op.walk(isLoose).wasInterrupted())
      continue;
    if (auto guard = dyn_cast<GuardOp>(op)) {
      guard.getSumMutable().assign(std::exchange(sum, guard.getResult()));
      continue;
    }
    IRRewriter rewriter(&op);
    Operation *loop = *cast<scf::ForOp>(op).replaceWithAdditionalYields(
        rewriter, sum, /*replaceInitOperandUsesInLoop=*/false,
        [](OpBuilder &, Location, ArrayRef<BlockArgument> carried) {
          return SmallVector<Value>(carried);
        });
    Block &body = getLoopBody(loop);
    body.getTerminator()->getOpOperands().back().set(
        chainGuards(body, body.getArguments().back(), zero));
    sum = loop->getResults().back();
  }
  return sum;
}

void GuardBuilder::write(func::FuncOp function, Guard::Kind kind,
                         ArrayRef<Term> terms) {
  if (terms.empty())
    return;
  uint64_t count = 0;
  uint32_t slots = 1;
  for (const Term &term : terms) {
    count += countRuns(Value(term.x).getParentBlock()->getTerminator());
    slots = std::max(slots, getCiphertextType(term.x).getSlots());
  }

  auto builder = OpBuilder::atBlockBegin(&function.front());
  auto type = CiphertextType::get(builder.getContext(), slots);
  Value zero = ZeroOp::create(builder, function.getLoc(), type);
  bool isTie = kind == Guard::Kind::Tie;
  for (const Term &term : terms) {
    GuardSharpness sharpness{count, getCiphertextType(term.x).getSlots()};
    builder.setInsertionPointAfterValue(term.x);
    GuardOp::create(builder, term.x.getLoc(), type, term.x, zero, term.used,
                    Range{term.range.low, term.range.high}.toAttr(builder),
                    isTie ? sharpness.countSquarings(term.excess)
                          : term.squarings,
                    term.isMasked, isTie);
  }

  Operation *terminator = function.front().getTerminator();
  unsigned index = terminator->getNumOperands();
  terminator->insertOperands(index, chainGuards(function.front(), zero, zero));
  (void)function.insertResult(
      index, type,
      builder.getDictionaryAttr(
          builder.getNamedAttr(Guard::kAttrNames[llvm::to_underlying(kind)],
                               builder.getF64FloatAttr(getThreshold(count)))));
}

void GuardBuilder::write(func::FuncOp function) {
  write(function, Guard::Kind::Range, ranges);
  write(function, Guard::Kind::Tie, ties);
}

} // namespace weft::approx
