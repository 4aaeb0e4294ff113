// --rns-expand: from the upper stratum to the lower one. A value of digits
// becomes one polynomial for each digit, and a raised polynomial becomes one
// that has the special primes in its basis.
//
// This is one walk in program order, and no dialect conversion. That driver
// numbers a block's operations anew after each replacement, which takes time
// quadratic in the length of a network.

#include "Expand.h"

#include "Expansion/PolynomialWriter.h"
#include "Kernels/Reordering.h"
#include "weft/Cost/RNSWorkload.h"
#include "weft/Dialect/RNS/Transforms/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace weft::rns {

#define GEN_PASS_DEF_RNSEXPAND
#include "weft/Dialect/RNS/Transforms/Passes.h.inc"

/// The gadget that the results of `op` name, or null.
static StringAttr getResultGadget(Operation *op) {
  return op->getNumResults() == 0 ? nullptr
                                  : getGadgetName(op->getResult(0).getType());
}

namespace {

/// Writes each operation's expansion before it, and leaves it without uses.
class Expander {
public:
  explicit Expander(ExpansionState &state) : state(state) {}

  /// The operands of `op` must have been expanded.
  void expand(Operation *op) {
    PolynomialWriter writer(OpBuilder(op), op->getLoc(), state);
    llvm::TypeSwitch<Operation *>(op)
        .Case([&](ModUpOp up) {
          if (IntegerAttr factor = up.getFactorAttr())
            digits[up] = {writer.modUpSmall(
                up.getInput(), up.getType().getBasis(), factor, getGadget(up))};
          else
            digits[up] = writer.modUp(up.getInput(), getGadget(up));
        })
        .Case([&](KeyProductOp product) {
          product->replaceAllUsesWith(writer.keyProduct(
              digits.at(product.getDigits()), product.getDigits().getType(),
              product.getGalois()));
        })
        .Case([&](RaiseOp raise) {
          raise.replaceAllUsesWith(
              writer.raise(raise.getInput(), getGadget(raise)));
        })
        // Both are a division by the primes that leave.
        .Case<ModDownOp, RescaleOp>([&](auto division) {
          division.replaceAllUsesWith(writer.divide(
              division.getInput(), division.getType().getBasis()));
        })
        .Case([&](ModRaiseOp raise) {
          raise.replaceAllUsesWith(
              writer.modRaise(raise.getInput(), raise.getType().getBasis()));
        })
        .Default([&](Operation *other) { addSpecialPrimes(other); });
  }

private:
  const Gadget &getGadget(Operation *op) const {
    return state.gadgets.at(getResultGadget(op));
  }

  /// Any other operation that gives raised polynomials, such as an addition,
  /// stays as it is, over the special primes too.
  void addSpecialPrimes(Operation *op) const {
    if (!getResultGadget(op))
      return;
    const Gadget &gadget = getGadget(op);
    for (Value result : op->getResults())
      result.setType(PolyType::get(op->getContext(),
                                   unite(getBasis(result), gadget.special)));
  }

  ExpansionState &state;
  /// The polynomials that each value of digits has become.
  DenseMap<Value, SmallVector<Value>> digits;
};

struct ExpandPass : impl::RNSExpandBase<ExpandPass> {
  void runOnOperation() override {
    if (failed(expandUpperStratum(getOperation())))
      signalPassFailure();
  }
};

} // namespace

/// Adds the gadget that `op` names to `state`. Fails, with a diagnostic, if
/// `op` cannot be expanded, so that the expansion itself cannot fail.
static LogicalResult prepare(Operation *op, ExpansionState &state) {
  if (StringAttr name = getResultGadget(op);
      name && !state.gadgets.contains(name)) {
    auto gadget = SymbolTable::lookupNearestSymbolFrom<GadgetOp>(op, name);
    if (!gadget || gadget.getValue().special.empty())
      return op->emitOpError("needs the digits of ")
             << FlatSymbolRefAttr::get(name) << "; run --rns-select-dnum";
    state.gadgets[name] = gadget.getValue();
  }
  if (auto down = dyn_cast<ModDownOp>(op)) {
    PolyType input = down.getInput().getType();
    const Gadget &gadget = state.gadgets.at(getGadgetName(input));
    if (includes(down.getType().getBasis(),
                 unite(input.getBasis(), gadget.special)))
      return op->emitOpError("must leave out a prime");
  }
  return success();
}

bool hasUpperStratum(func::FuncOp function) {
  auto isUpper = [](Type type) { return getGadgetName(type) != nullptr; };
  return llvm::any_of(function.getArgumentTypes(), isUpper) ||
         llvm::any_of(getSegments(function.front()), [&](Segment segment) {
           return llvm::any_of(segment, [&](Operation &op) {
             return isa<RescaleOp, ModRaiseOp>(op) ||
                    llvm::any_of(op.getResultTypes(), isUpper);
           });
         });
}

LogicalResult expandUpperStratum(func::FuncOp function) {
  if (failed(checkSegments(function)))
    return failure();
  for (Type type : llvm::concat<const Type>(function.getArgumentTypes(),
                                            function.getResultTypes()))
    if (auto poly = dyn_cast<PolyType>(type); !poly || poly.getGadget())
      return emitError(function.getLoc(), "cannot take or return ") << type;
  RingAttr ring = RingAttr::lookup(function);
  if (!ring)
    return emitError(function.getLoc(), "expected an 'rns.ring'");

  Block &block = function.front();
  eraseDeadOps(block);
  if (!function->hasAttr(CountsAttr::kAttrName))
    function->setAttr(CountsAttr::kAttrName, countKeySwitching(function));
  ExpansionState state{ring};
  for (Segment segment : getSegments(block))
    for (Operation &op : segment)
      if (failed(prepare(&op, state)))
        return failure();
  Expander expander(state);
  for (Segment segment : getSegments(block))
    for (Operation &op : segment)
      expander.expand(&op);
  eraseDeadOps(block);
  return success();
}

} // namespace weft::rns
