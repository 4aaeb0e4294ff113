#include "Routine.h"

#include <algorithm>
#include <optional>

namespace weft::detail::cpu {
namespace {

using Op = Instruction::Kind;
using Kind = StepKind;

bool takesTwoValues(Op op) { return op >= Op::Add && op <= Op::Mul; }
bool takesValue(Op op) { return op >= Op::Add; }

Kind toStep(Op op) {
  switch (op) {
#define WEFT_SAME(name)                                                        \
  case Op::name:                                                               \
    return Kind::name;
    WEFT_SAME(LoadPeriodic)
    WEFT_SAME(LoadPermuted)
    WEFT_SAME(Convert)
    WEFT_SAME(ConvertExact)
    WEFT_SAME(Dot)
    WEFT_SAME(DotPeriodic)
    WEFT_SAME(Add)
    WEFT_SAME(Sub)
    WEFT_SAME(Mul)
    WEFT_SAME(Neg)
    WEFT_SAME(Scale)
    WEFT_SAME(Offset)
    WEFT_SAME(Store)
    WEFT_SAME(StorePermuted)
    WEFT_SAME(StoreLifted)
#undef WEFT_SAME
  case Op::Core:
    return Kind::End;
  case Op::Load:
  case Op::Sum:
    break;
  }
  return Kind::Load;
}

/// Writes the steps of one kernel. A value is named by its instruction's index.
class RoutineWriter {
public:
  RoutineWriter(const KernelCode &code, Routines &routines)
      : instructions(code.instructions), routines(routines),
        steps(code.shape == Shape::Pointwise ? &routines.after
                                             : &routines.before),
        isConversion(code.shape == Shape::Convert),
        usesLeft(instructions.size()), slotOf(instructions.size()),
        isDeferred(instructions.size()) {}

  void run() {
    for (const Instruction &instruction : instructions) {
      if (isConversion && instruction.kind == Op::Core)
        continue;
      usesLeft[instruction.lhs] += takesValue(instruction.kind);
      usesLeft[instruction.rhs] += takesTwoValues(instruction.kind);
    }
    // A load whose only use is as an addend becomes a part of that sum.
    for (const Instruction &sum : instructions)
      if (sum.kind == Op::Add && usesLeft[sum.rhs] == 1)
        isDeferred[sum.rhs] = instructions[sum.rhs].kind == Op::LoadPeriodic ||
                              instructions[sum.rhs].kind == Op::LoadPermuted;
    for (uint32_t value = 0; value < instructions.size(); ++value)
      write(value);
    routines.after.push_back({Kind::End});
  }

private:
  void write(uint32_t value) {
    auto [op, lhs, rhs, operand, count] = instructions[value];
    Kind kind = toStep(op);
    if (op == Op::Load || isDeferred[value])
      return;
    if (op == Op::Sum) {
      slotOf[value] = slotOf[lhs].value_or(0) + count;
    } else if (op == Op::Dot || op == Op::DotPeriodic) {
      uint32_t first = takeSlots(count);
      slotOf[value] = first;
      steps->push_back({kind, operand, first, count});
    } else if (takesTwoValues(op)) {
      if (held != lhs && held == rhs) {
        std::swap(lhs, rhs);
        kind = kind == Kind::Sub ? Kind::SubFrom : kind;
      }
      use(lhs);
      keepIfNeeded();
      --usesLeft[rhs];
      if (isDeferred[rhs])
        kind = instructions[rhs].kind == Op::LoadPeriodic ? Kind::AddPeriodic
                                                          : Kind::AddPermuted;
      steps->push_back(withValue(kind, rhs));
      held = value;
    } else if (op == Op::Core) {
      if (!isConversion)
        use(lhs);
      steps->push_back({kind});
      steps = &routines.after;
      slots = 0;
      held = value;
    } else if (op > Op::Core) {
      use(lhs);
      steps->push_back({.kind = kind, .operand = operand, .factor = rhs});
    } else {
      if (takesValue(op))
        use(lhs);
      keepIfNeeded();
      steps->push_back({kind, operand});
      held = value;
    }
  }

  /// Brings a value into the accumulator, for one of its uses.
  void use(uint32_t value) {
    if (held != value) {
      keepIfNeeded();
      steps->push_back(withValue(Kind::Load, value));
      held = value;
    }
    --usesLeft[value];
  }

  /// Called before the accumulator changes. A limb is not kept, since a kernel
  /// never stores to one that it loads.
  void keepIfNeeded() {
    if (!held || usesLeft[*held] == 0 || slotOf[*held] ||
        instructions[*held].kind == Op::Load)
      return;
    uint32_t slot = takeSlots(1);
    slotOf[*held] = slot;
    steps->push_back({Kind::Keep, 0, slot});
  }

  uint32_t takeSlots(uint32_t count) {
    slots += count;
    routines.slots = std::max(routines.slots, slots);
    return slots - count;
  }

  RoutineStep withValue(Kind kind, uint32_t value) const {
    return {kind, instructions[value].operand, slotOf[value].value_or(kNoSlot)};
  }

  const std::vector<Instruction> &instructions;
  Routines &routines;
  std::vector<RoutineStep> *steps;
  bool isConversion;
  std::vector<uint32_t> usesLeft;
  std::vector<std::optional<uint32_t>> slotOf;
  std::vector<bool> isDeferred;
  /// The slots that the current routine has taken.
  uint32_t slots = 0;
  /// The value that is in the accumulator.
  std::optional<uint32_t> held;
};

} // namespace

Routines::Routines(const KernelCode &code) { RoutineWriter(code, *this).run(); }

} // namespace weft::detail::cpu
