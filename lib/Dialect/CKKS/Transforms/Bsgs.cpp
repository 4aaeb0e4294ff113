#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/CKKS/Transforms/Passes.h"
#include "weft/Support/Slots.h"

#include <map>

namespace weft::ckks {

#define GEN_PASS_DEF_CKKSBSGS
#include "weft/Dialect/CKKS/Transforms/Passes.h.inc"

namespace {
/// The non-zero diagonals of a transform, by their offsets in [0, n).
using Diagonals = std::map<uint32_t, Slots>;
} // namespace

static Diagonals getDiagonals(LinearTransformOp op, ArrayRef<Complex> rows) {
  uint32_t slots = op.getType().getSlots();
  Diagonals diagonals;
  for (auto [row, offset] : llvm::enumerate(op.getOffsets())) {
    Slots &diagonal =
        diagonals.try_emplace(offset & (slots - 1), slots).first->second;
    for (uint32_t i = 0; i < slots; ++i)
      diagonal[i] += rows[row * slots + i];
  }
  std::erase_if(diagonals, [](const auto &entry) {
    return llvm::all_of(entry.second, [](Complex z) { return z == 0.0; });
  });
  return diagonals;
}

/// The rotations needed if baby steps are the offsets modulo `width`.
static std::pair<size_t, size_t> countSteps(const Diagonals &diagonals,
                                            uint32_t width) {
  DenseSet<uint32_t> babies = {0};
  DenseSet<uint32_t> giants = {0};
  for (uint32_t offset : llvm::make_first_range(diagonals)) {
    babies.insert(offset % width);
    giants.insert(offset / width);
  }
  return {babies.size() - 1, giants.size() - 1};
}

static uint32_t chooseWidth(const Diagonals &diagonals, uint32_t slots) {
  auto cost = [&](uint32_t width) {
    auto [babies, giants] = countSteps(diagonals, width);
    // Baby steps share a ModUp, so they win a tie.
    return std::pair(babies + giants, giants);
  };
  uint32_t best = slots;
  for (uint32_t width = 1; width < slots; width *= 2)
    if (cost(width) < cost(best))
      best = width;
  return best;
}

static Value rotate(ImplicitLocOpBuilder &builder, Value x, uint32_t steps) {
  return steps == 0 ? x : RotateOp::create(builder, x.getType(), x, steps);
}

static Value accumulate(ImplicitLocOpBuilder &builder, Value sum, Value term) {
  return sum ? AddOp::create(builder, sum.getType(), sum, term) : term;
}

/// Uses d rot(x, g + b) = rot(rot(d, -g) rot(x, b), g).
static Value expandTransform(ImplicitLocOpBuilder &builder, Value x,
                             const Diagonals &diagonals, uint32_t width) {
  std::map<uint32_t, Value> babies;
  for (uint32_t offset : llvm::make_first_range(diagonals))
    if (Value &baby = babies[offset % width]; !baby)
      baby = rotate(builder, x, offset % width);

  std::map<uint32_t, Value> giants;
  for (const auto &[offset, diagonal] : diagonals) {
    int64_t giant = offset - offset % width;
    Value plain = createSlotsConstant(builder, builder.getLoc(),
                                      rotateSlots<Complex>(diagonal, -giant));
    Value term =
        MulPlainOp::create(builder, x.getType(), babies[offset % width], plain);
    giants[giant] = accumulate(builder, giants[giant], term);
  }

  Value sum;
  for (auto [giant, inner] : giants)
    sum = accumulate(builder, sum, rotate(builder, inner, giant));
  return sum ? sum : ZeroOp::create(builder, x.getType());
}

static Value expandSum(ImplicitLocOpBuilder &builder, SumOp op) {
  Value sum = op.getInput();
  for (uint32_t steps = op.getType().getSlots();
       steps < op.getInput().getType().getSlots(); steps *= 2)
    sum = accumulate(builder, sum, rotate(builder, sum, steps));
  return builder.createOrFold<ResizeOp>(op.getType(), sum);
}

namespace {
struct BsgsPass : impl::CKKSBsgsBase<BsgsPass> {
  using Base::Base;

  void runOnOperation() override {
    WalkResult result = getOperation().walk([&](Operation *op) -> WalkResult {
      ImplicitLocOpBuilder builder(op->getLoc(), op);
      Value expanded;
      if (auto sum = dyn_cast<SumOp>(op)) {
        expanded = expandSum(builder, sum);
      } else if (auto transform = dyn_cast<LinearTransformOp>(op)) {
        std::optional<Slots> rows = getConstantSlots(transform.getDiagonals());
        if (!rows)
          return op->emitOpError("needs constant diagonals");
        expanded = expand(builder, transform, getDiagonals(transform, *rows));
      } else {
        return WalkResult::advance();
      }
      op->getResult(0).replaceAllUsesWith(expanded);
      op->erase();
      return WalkResult::advance();
    });
    if (result.wasInterrupted())
      signalPassFailure();
  }

private:
  Value expand(ImplicitLocOpBuilder &builder, LinearTransformOp op,
               const Diagonals &diagonals) {
    uint32_t slots = op.getType().getSlots();
    uint32_t width = split ? chooseWidth(diagonals, slots) : slots;
    auto [babies, giants] = countSteps(diagonals, width);
    numSaved += countSteps(diagonals, slots).first - babies - giants;
    return expandTransform(builder, op.getInput(), diagonals, width);
  }
};
} // namespace

} // namespace weft::ckks
