// --rns-hoist: shares ModUps, and puts ModDowns off. Where a ModDown goes is a
// minimum cut over a whole block, so this is not a local rewrite pattern.

#include "mlir/IR/Dominance.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"
#include "weft/Cost/Primitives.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/CKKS/IR/Publics.h"
#include "weft/Dialect/RNS/IR/RNSOps.h"
#include "weft/Dialect/RNS/Transforms/Passes.h"
#include "weft/Support/Blocks.h"
#include "weft/Support/Delay.h"
#include "weft/Support/Remarks.h"
#include "llvm/ADT/SetVector.h"

namespace weft::rns {

#define GEN_PASS_DEF_RNSHOIST
#include "weft/Dialect/RNS/Transforms/Passes.h.inc"

/// Replaces each ModUp that repeats one which dominates it.
static unsigned shareModUps(func::FuncOp function) {
  DominanceInfo dominance;
  DenseMap<std::tuple<Value, Type, Attribute>, ModUpOp> digits;
  unsigned shared = 0;
  function.walk([&](ModUpOp op) {
    ModUpOp &first = digits[{op.getInput(), op.getType(), op.getFactorAttr()}];
    if (!first || !dominance.properlyDominates(first.getResult(), op)) {
      first = op;
      return;
    }
    op.replaceAllUsesWith(first.getResult());
    op.erase();
    ++shared;
  });
  return shared;
}

static bool isEncoded(Value value) {
  if (auto pick = value.getDefiningOp<PickOp>())
    return llvm::all_of(pick.getChoices(), isEncoded);
  return value.getDefiningOp<EncodeOp>();
}

/// Whether `op` gives P times its result when its ciphertext operands do.
static bool commutesWithModDown(Operation *op) {
  if (auto scale = dyn_cast<ScaleOp>(op))
    return isa<IntegerAttr>(scale.getFactor());
  if (isa<MulOp>(op))
    return llvm::any_of(op->getOperands(), isEncoded);
  return isa<AddOp, SubOp, NegOp, OffsetOp, AutomorphismOp>(op);
}

static int64_t getRaisedCost(Operation *op) {
  auto isWeights = [](Value value) {
    auto encode = value.getDefiningOp<EncodeOp>();
    return encode && ckks::getTiles(encode.getSlots());
  };
  return llvm::any_of(op->getOperands(), isWeights) ? kRelativeRaisedWeightsCost
                                                    : 1;
}

/// The ModDowns of `gadget`, and the later operations that are cheaper to do
/// before the ModDown, on raised polynomials. A rescale can absorb a ModDown,
/// as one division.
static SmallVector<Operation *> chooseRaised(Block &block,
                                             FlatSymbolRefAttr gadget) {
  auto isModDown = [&](Operation *op) {
    auto down = dyn_cast<ModDownOp>(op);
    return down &&
           down.getInput().getType() == down.getType().withGadget(gadget);
  };
  return findPending(block, {isModDown, commutesWithModDown,
                             llvm::IsaPred<RescaleOp>, kRelativeModDownCost,
                             kRelativeMergedModDownCost, getRaisedCost});
}

namespace {

/// Redoes each chosen operation on raised polynomials, which hold P times their
/// value, and puts the ModDowns after them:
///
///   mod_down(a) + mod_down(b)   becomes   mod_down(a + b)
class Raiser {
public:
  explicit Raiser(FlatSymbolRefAttr gadget)
      : gadget(gadget), builder(gadget.getContext()) {}

  void run(ArrayRef<Operation *> ops) {
    for (Operation *op : ops) {
      builder.setInsertionPoint(op);
      Value raised = isa<ModDownOp>(op) ? op->getOperand(0) : buildRaised(op);
      raisedValues[op->getResult(0)] = raised;
    }
    for (Operation *op : ops)
      lowerForUsers(op->getResult(0));
  }

private:
  Value raise(Value value) {
    if (Value raised = raisedValues.lookup(value))
      return raised;
    // Raise the ciphertext of a plaintext product rather than its result, so
    // that the product can join its neighbours in one `rns.dot`.
    auto product = value.getDefiningOp<MulOp>();
    Value raised =
        product && product->hasOneUse() && commutesWithModDown(product)
            ? buildRaised(product)
            : RaiseOp::create(builder, value.getLoc(),
                              getPolyType(value).withGadget(gadget), value);
    return raisedValues[value] = raised;
  }

  /// A plaintext factor over the special primes too. It is not multiplied by P,
  /// since the other factor already is.
  Value widen(Value plaintext) {
    if (Value wide = widePlaintexts.lookup(plaintext))
      return wide;
    Operation *op = plaintext.getDefiningOp();
    Value wide = OpBuilder(op).clone(*op)->getResult(0);
    wide.setType(getPolyType(plaintext).withGadget(gadget));
    if (auto pick = wide.getDefiningOp<PickOp>())
      for (OpOperand &choice : pick.getChoicesMutable())
        choice.set(widen(choice.get()));
    return widePlaintexts[plaintext] = wide;
  }

  Value buildRaised(Operation *op) {
    Type type = op->getResult(0).getType();
    if (auto offset = dyn_cast<OffsetOp>(op)) {
      Value zero = ZeroOp::create(builder, op->getLoc(), type);
      Value addend = raise(
          OffsetOp::create(builder, op->getLoc(), zero, offset.getAddend()));
      return AddOp::create(builder, op->getLoc(), raise(offset.getInput()),
                           addend);
    }
    auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
      return isa<MulOp>(op) && isEncoded(operand) ? widen(operand)
                                                  : raise(operand);
    });
    Operation *raised = builder.clone(*op);
    raised->setOperands(operands);
    raised->getResult(0).setType(operands.front().getType());
    return raised->getResult(0);
  }

  /// Gives the users of `value` a ModDown of its raised version, merged with
  /// the rescale where a user is one. If every user was raised too, that
  /// ModDown ends up dead.
  void lowerForUsers(Value value) {
    Value raised = raisedValues.at(value);
    auto lowerTo = [&](Value target) {
      builder.setInsertionPoint(target.getDefiningOp());
      target.replaceAllUsesWith(ModDownOp::create(builder, target.getLoc(),
                                                  target.getType(), raised));
    };
    for (Operation *user : value.getUsers())
      if (isa<RescaleOp>(user))
        lowerTo(user->getResult(0));
    lowerTo(value);
  }

  FlatSymbolRefAttr gadget;
  OpBuilder builder;
  DenseMap<Value, Value> raisedValues;
  DenseMap<Value, Value> widePlaintexts;
};

struct HoistPass : impl::RNSHoistBase<HoistPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    hoistInvariants();
    if (unsigned shared = shareModUps(function)) {
      numModUps += shared;
      remarkPassed(*this, function.getLoc(), "ModUp", "{0} ModUps are shared",
                   shared);
    }
    function.walk([&](Block *block) { delayModDowns(*block); });
    // Putting ModDowns off may have added an `rns.raise` of a loop-invariant
    // value.
    hoistInvariants();
  }

private:
  void hoistInvariants() {
    getOperation().walk([&](LoopLikeOpInterface loop) {
      numInvariant += moveLoopInvariantCode(loop);
    });
  }

  void delayModDowns(Block &block) {
    auto countDivisions = [&] {
      eraseDeadOps(block);
      return llvm::count_if(block, llvm::IsaPred<ModDownOp, RescaleOp>);
    };
    size_t before = countDivisions();
    llvm::SetVector<Attribute> gadgets;
    for (ModDownOp op : block.getOps<ModDownOp>())
      gadgets.insert(op.getInput().getType().getGadget());
    for (FlatSymbolRefAttr gadget :
         llvm::map_range(gadgets, llvm::CastTo<FlatSymbolRefAttr>))
      Raiser(gadget).run(chooseRaised(block, gadget));

    if (size_t after = countDivisions(); after < before) {
      numModDowns += before - after;
      remarkPassed(*this, block.getParentOp()->getLoc(), "ModDown",
                   "{0} ModDowns and rescales become {1}", before, after);
    }
  }
};

} // namespace
} // namespace weft::rns
