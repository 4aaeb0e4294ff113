#include "SlotReads.h"

namespace weft::ckks {

namespace {
/// Notes how an operation uses its operands, and computes nothing. The vector
/// with index k is operand k, and any vector beyond those is no ciphertext
/// operand.
class ReadRecorder final : public SlotAlgebra {
public:
  explicit ReadRecorder(const Trace::Step &step)
      : operands(step.operands), slots(step.getType().getSlots()) {}

  SlotVector read(SlotVector x, uint32_t shift = 0) {
    if (x.index < operands.size())
      reads.operands.push_back({operands[x.index], shift});
    else
      isRegular &= shift == 0;
    return kComputed;
  }

  SlotVector splat(double) override { return kComputed; }
  SlotVector add(SlotVector x, SlotVector y) override { return read(x, y); }
  SlotVector subtract(SlotVector x, SlotVector y) override {
    return read(x, y);
  }
  SlotVector multiply(SlotVector x, SlotVector y) override {
    return read(x, y);
  }
  SlotVector scale(SlotVector x, double) override { return read(x); }
  SlotVector conjugate(SlotVector x) override { return read(x); }
  SlotVector chebyshev(SlotVector x, ArrayRef<double>, double,
                       double) override {
    return read(x);
  }
  FailureOr<SlotVector> applyMap(SlotVector x, Operation *) override {
    return read(x);
  }
  SlotVector rotate(SlotVector x, uint32_t steps) override {
    return read(x, steps);
  }
  SlotVector constant(function_ref<Complex(size_t)> value) override {
    llvm::append_range(reads.constants.emplace_back(),
                       llvm::map_range(llvm::seq(slots), value));
    return kComputed;
  }

  SlotVector mask(SlotVector, ArrayRef<bool>) override { return giveUp(); }
  SlotVector sumSegments(SlotVector, uint32_t) override { return giveUp(); }
  SlotVector multiplyByDiagonals(SlotVector, SlotVector,
                                 ArrayRef<int64_t>) override {
    return giveUp();
  }

  SlotReads reads;
  bool isRegular = true;

private:
  static constexpr SlotVector kComputed{UINT32_MAX};

  SlotVector read(SlotVector x, SlotVector y) {
    read(x);
    return read(y);
  }
  SlotVector giveUp() {
    isRegular = false;
    return kComputed;
  }

  ArrayRef<Trace::Id> operands;
  uint32_t slots;
};
} // namespace

std::optional<SlotReads> findSlotReads(const Trace::Step &step) {
  // It has no meaning on slots, and the evaluation will say so.
  if (isa<ModRaiseOp>(step.getOp()))
    return std::nullopt;
  SmallVector<SlotVector, 3> operands;
  for (uint32_t index = 0; index < step.getOp()->getNumOperands(); ++index)
    operands.push_back({index});
  ReadRecorder recorder(step);
  FailureOr<SlotVector> result =
      cast<SlotsOpInterface>(step.getOp()).computeSlots(recorder, operands);
  if (failed(result))
    return std::nullopt;
  recorder.read(*result);
  return recorder.isRegular ? std::optional(std::move(recorder.reads))
                            : std::nullopt;
}

} // namespace weft::ckks
