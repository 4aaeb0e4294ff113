// The routines in which most programs spend their point-wise time: those of key
// switches, rescales, products and linear transforms. An engine has a loop for
// each, which is about twice as fast as interpreting it. Only speed depends on
// these lists.

#ifndef WEFT_RUNTIME_LIB_CPU_COMMONROUTINES_H
#define WEFT_RUNTIME_LIB_CPU_COMMONROUTINES_H

#include "Routine.h"

#include <algorithm>
#include <tuple>

namespace weft::detail::cpu {

/// Which of a kernel's functions a routine is.
enum class Role : uint8_t { Pointwise, BeforeNtt, AfterNtt, AfterConversion };

/// A `RoutineStep`, but for its operands.
struct StepForm {
  consteval StepForm(StepKind kind, uint32_t slot = kNoSlot, uint32_t count = 0)
      : kind(kind), slot(slot), count(count) {}

  StepKind kind;
  uint32_t slot, count;
};

/// The routines whose steps have these forms.
template <StepForm... Forms> struct Pattern {
  static constexpr uint32_t kSlots =
      std::max({1U, (Forms.slot == kNoSlot
                         ? 0
                         : Forms.slot + std::max(Forms.count, 1U))...});

  WEFT_INLINE static bool matches(const RoutineStep *step) {
    for (StepForm form : {Forms...}) {
      if (step->kind != form.kind || step->slot != form.slot ||
          step->count != form.count)
        return false;
      ++step;
    }
    return step->kind == StepKind::End;
  }
};

template <class... Patterns> struct PatternList {};

template <Role Part> consteval auto getCommonRoutines() {
  using enum StepKind;
  // A number is that of a slot.
  constexpr StepForm kKeep0{Keep, 0}, kKeep1{Keep, 1}, kKeep2{Keep, 2},
      kKeep3{Keep, 3}, kLoad0{Load, 0}, kLoad1{Load, 1}, kLoad2{Load, 2},
      kLoad3{Load, 3}, kAdd0{Add, 0}, kAdd1{Add, 1}, kSub0{Sub, 0},
      kDot{Dot, 0, 1}, kDots{Dot, 0, 2}, kPeriodicDots{DotPeriodic, 0, 2};

  // clang-format off
  using Pointwise = PatternList<
      Pattern<Load, Mul, Store>,
      Pattern<Load, Scale, Store>,
      Pattern<Load, StoreLifted>,
      Pattern<Convert, Store>,
      // Sums of rotations.
      Pattern<Load, AddPermuted, Store>,
      Pattern<Load, AddPermuted, AddPermuted, AddPermuted, Store>,
      // Sums of products with plaintexts or keys.
      Pattern<kPeriodicDots, kLoad0, Store, kLoad1, Store>,
      Pattern<kDot, kLoad0, Store>,
      Pattern<kDots, kLoad0, Store, kLoad1, Store>,
      // The key products of hoisted rotations, and of a merged rescale.
      Pattern<kDots, Load, kAdd0, StorePermuted, kLoad1, StorePermuted>,
      Pattern<kDots, Load, kAdd0, kKeep2, kLoad1, Store, kLoad2, Store>,
      Pattern<Load, Scale, kDots, kAdd0, kKeep2, Load, Scale, kAdd1, kKeep3,
              kLoad2, Store, kLoad3, Store>>;
  using BeforeNtt = PatternList<
      Pattern<Convert>,
      Pattern<ConvertExact>,
      Pattern<Load, Mul>,
      Pattern<kDot, kLoad0>>;
  using AfterNtt = PatternList<
      Pattern<StoreLifted>,
      // The end of a ModDown: alone, in a rotation, and in a product.
      Pattern<SubFrom, Scale, Store>,
      Pattern<SubFrom, Scale, Add, Store>,
      Pattern<SubFrom, Scale, StorePermuted>,
      Pattern<SubFrom, Scale, Add, StorePermuted>,
      Pattern<kKeep0, Load, Mul, kKeep1, Load, kSub0, Scale, kAdd1, Store>,
      Pattern<kDot, SubFrom, Scale, kAdd0, Store>>;
  using AfterConversion = PatternList<Pattern<Store>>;
  // clang-format on

  return std::get<static_cast<size_t>(Part)>(
      std::tuple<Pointwise, BeforeNtt, AfterNtt, AfterConversion>{});
}

} // namespace weft::detail::cpu

#endif // WEFT_RUNTIME_LIB_CPU_COMMONROUTINES_H
