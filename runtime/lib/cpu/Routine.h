// A kernel's function as steps of an accumulator machine.
//
// The accumulator is a strip that stays in vector registers. A step's other
// input is a limb, or a value that an earlier step has kept in a slot:
//
//   v0 = load(1)                    Load limb 2
//   v1 = load(2)                    Scale 3
//   v2 = scale(v1, 3)               SubFrom limb 1
//   v3 = sub(v0, v2)                Store 4
//   store(4, v3)

#ifndef WEFT_RUNTIME_LIB_CPU_ROUTINE_H
#define WEFT_RUNTIME_LIB_CPU_ROUTINE_H

#include "weft/contract/KernelCode.h"

namespace weft::detail::cpu {

enum class StepKind : uint8_t {
  // These take another value: a slot if the step has one, or else a limb.
  Load,
  Add,
  Sub,
  SubFrom,
  Mul,
  // These take an operand, as in Kernel.h.
  LoadPeriodic,
  LoadPermuted,
  AddPeriodic,
  AddPermuted,
  Convert,
  ConvertExact,
  Scale,
  Offset,
  Store,
  StorePermuted,
  StoreLifted,
  /// A dot leaves the accumulator alone. Its `count` sums go to the slots from
  /// `slot` on.
  Dot,
  DotPeriodic,
  Neg,
  /// Copies the accumulator to a slot.
  Keep,
  End,
};

constexpr uint32_t kNoSlot = UINT32_MAX;

struct RoutineStep {
  StepKind kind = StepKind::End;
  uint32_t operand = 0;
  uint32_t slot = kNoSlot;
  uint32_t count = 0;
  /// For `StoreLifted`, the operand that is its factor.
  uint32_t factor = 0;
};

/// A kernel's two functions. `before` leaves the NTT's input in the
/// accumulator, and `after` finds there the result of the NTT or conversion.
struct Routines {
  explicit Routines(const KernelCode &code);

  std::vector<RoutineStep> before;
  std::vector<RoutineStep> after;
  /// The most slots that either uses.
  uint32_t slots = 0;
};

} // namespace weft::detail::cpu

#endif // WEFT_RUNTIME_LIB_CPU_ROUTINE_H
