#include "ScalePolicy.h"

#include "weft/Analysis/Ciphertexts.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Support/Delay.h"
#include "weft/Support/Slots.h"

#include <cmath>

namespace weft::ckks {

/// In point-wise operations on one polynomial.
constexpr int64_t kKeySwitchCost = 64;

std::optional<double> getFoldableFactor(Operation *op) {
  auto product = dyn_cast<MulPlainOp>(op);
  std::optional<double> factor =
      product ? getRealSplat(product.getPlain()) : std::nullopt;
  return factor != 0.0 ? factor : std::nullopt;
}

ScalePolicy::ScalePolicy(func::FuncOp function, const Ranges &ranges) {
  SmallVector<Value> values = getCiphertexts(function);

  for (Value value : values) {
    double bits = std::log2(ranges.getMagnitude(value));
    // A value that is always zero still has its operand's noise.
    if (std::isinf(bits)) {
      Operation *op = value.getDefiningOp();
      bits = op && op->getNumOperands() != 0
                 ? getMagnitudeBits(op->getOperand(0))
                 : 0;
    }
    facts[value] = {bits, bits};
  }
  for (Value value : llvm::reverse(values))
    inspectUsers(value);

  auto isLinear = [](Operation *op) {
    return isa<AddOp, SubOp, NegateOp, AddPlainOp, SubPlainOp, ResizeOp,
               PromiseOp>(op) ||
           getFoldableFactor(op);
  };
  auto never = [](Operation *) { return false; };
  quadratic.insert_range(
      findPending(function.front(),
                  {llvm::IsaPred<MulOp>, isLinear, never, kKeySwitchCost}));
}

void ScalePolicy::inspectUsers(Value value) {
  Facts &own = facts[value];
  for (Operation *user : value.getUsers()) {
    if (user->getNumResults() == 0)
      continue;
    bool isProduct = isa<MulOp, MulPlainOp>(user);
    if (isProduct && !getFoldableFactor(user)) {
      own.isFactor = own.reachesProduct = true;
      continue;
    }
    const Facts &next = facts.at(user->getResult(0));
    own.reachesProduct |= next.reachesProduct;
    own.isFactor |= next.isFactor && !isa<AddOp, SubOp>(user);
    if (value.hasOneUse() && !isProduct)
      own.context = std::max(own.context, next.context);
  }
}

bool ScalePolicy::shouldRescaleBefore(Operation *op) const {
  const Facts &result = facts.at(op->getResult(0));
  return result.isFactor ||
         (result.reachesProduct && !op->getOperand(0).hasOneUse());
}

} // namespace weft::ckks
