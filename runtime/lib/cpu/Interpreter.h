// Runs routines a strip at a time, on the `Limb` that emitted kernels call.
//
// In general the bounds of values are not constants, so a reduction hangs on a
// branch. Every strip takes the same branches, which the processor predicts.
// The routines of CommonRoutines.h have loops of their own, with no branch.

#ifndef WEFT_RUNTIME_LIB_CPU_INTERPRETER_H
#define WEFT_RUNTIME_LIB_CPU_INTERPRETER_H

#include "CommonRoutines.h"
#include "weft/detail/cpu/Limb.h"

namespace weft::detail::cpu::inline WEFT_CPU_FLAGS {

template <class Field> class Interpreter {
  using Word = typename Field::Word;
  using Value = typename Limb<Field>::Value;

public:
  /// The steps of the two routines must outlive the result.
  static KernelLoops<Field> bind(const KernelCode &code,
                                 const RoutineStep *before,
                                 const RoutineStep *after, size_t slots) {
    KernelLoops<Field> loops{code.shape, code.isExact};
    loops.scratchBytes = slots * sizeof(Value);
    if (code.shape == Shape::Pointwise) {
      loops.after = {findLoop<Role::Pointwise>(after), after};
    } else if (code.shape == Shape::Convert) {
      loops.after = {findLoop<Role::AfterConversion>(after), after};
    } else if (code.shape != Shape::Carry) {
      loops.before = {findLoop<Role::BeforeNtt>(before), before};
      loops.after = {findLoop<Role::AfterNtt>(after), after};
    }
    return loops;
  }

private:
  using Loop = decltype(KernelLoops<Field>::Half::loop);
  /// Stands for a `Pattern` that any routine has.
  struct AnyPattern {};

  template <Role Part> static Loop findLoop(const RoutineStep *steps) {
    Loop found = loop<Part, AnyPattern>;
    // Portable engines do without, which saves the time to build them.
    if constexpr (kHasAvx2)
      [&]<class... Patterns>(PatternList<Patterns...>) {
        ((found = Patterns::matches(steps) ? loop<Part, Patterns> : found),
         ...);
      }(getCommonRoutines<Part>());
    return found;
  }

  template <Role Part, class Steps>
  WEFT_OUTLINE static void loop(const Row<Field> &row, size_t first,
                                size_t count, Word *words, const void *code) {
    Limb<Field> limb(row);
    limb.sweep(first, count, [&](size_t done) WEFT_LAMBDA {
      Value v = {{}, 1};
      if constexpr (Part == Role::AfterNtt)
        v = limb.readResult(Shape::Forward, words + done);
      else if constexpr (Part == Role::AfterConversion)
        v = limb.readResult(Shape::Convert, words + done);
      run(limb, static_cast<const RoutineStep *>(code), v, Steps{});
      if constexpr (Part == Role::BeforeNtt)
        limb.writeInput(words + done, v);
    });
  }

  WEFT_INLINE static void run(const Limb<Field> &limb, const RoutineStep *step,
                              Value &v, AnyPattern) {
    auto *slots = static_cast<Value *>(limb.row.scratch);
    while (execute(limb, step->kind, step->slot, step->count, *step, slots, v))
      ++step;
  }

  /// The slots are local and their numbers constant, so they are registers.
  template <StepForm... Forms>
  WEFT_INLINE static void run(const Limb<Field> &limb, const RoutineStep *step,
                              Value &v, Pattern<Forms...>) {
    Value slots[Pattern<Forms...>::kSlots];
    (execute(limb, Forms.kind, Forms.slot, Forms.count, *step++, slots, v),
     ...);
  }

  /// Does one step to the accumulator `v`, and returns false at the end. The
  /// step's form comes apart from its operands, so that it can be constant.
  WEFT_INLINE static bool execute(const Limb<Field> &limb, StepKind kind,
                                  uint32_t slot, uint32_t count,
                                  const RoutineStep &step, Value *slots,
                                  Value &v) {
    using enum StepKind;
    uint32_t k = step.operand;
    auto other = [&]() WEFT_LAMBDA {
      return slot != kNoSlot ? copy(slots[slot]) : limb.load(k);
    };
    switch (kind) {
    case Load:
      v = other();
      return true;
    case Add:
      v = limb.add(v, other());
      return true;
    case Sub:
      v = limb.sub(v, other());
      return true;
    case SubFrom:
      v = limb.sub(other(), v);
      return true;
    case Mul:
      v = limb.mul(v, other());
      return true;
    case LoadPeriodic:
      v = limb.loadPeriodic(k);
      return true;
    case LoadPermuted:
      v = limb.loadPermuted(k);
      return true;
    case AddPeriodic:
      v = limb.add(v, limb.loadPeriodic(k));
      return true;
    case AddPermuted:
      v = limb.add(v, limb.loadPermuted(k));
      return true;
    case Convert:
      v = limb.convert(k, Approximate{});
      return true;
    case ConvertExact:
      v = limb.convert(k, Exact{});
      return true;
    case Scale:
      v = limb.scale(v, k);
      return true;
    case Offset:
      v = limb.add(v, limb.constant(k));
      return true;
    case Store:
      limb.store(k, v);
      return true;
    case StorePermuted:
      limb.storePermuted(k, v);
      return true;
    case StoreLifted:
      limb.storeLifted(k, v, step.factor);
      return true;
    case Dot:
      dot<false>(limb, k, count, slots + slot);
      return true;
    case DotPeriodic:
      dot<true>(limb, k, count, slots + slot);
      return true;
    case Neg:
      v = limb.neg(v);
      return true;
    case Keep:
      keep(slots[slot], v);
      return true;
    case End:
      return false;
    }
    __builtin_unreachable();
  }

  // These two move a vector at a time. A copy of the whole would make the
  // compiler hold the accumulator in memory.
  WEFT_INLINE static Value copy(const Value &slot) {
    return Limb<Field>::make(
        slot.bound, [&](unsigned i) WEFT_LAMBDA { return slot.vectors[i]; });
  }
  WEFT_INLINE static void keep(Value &slot, const Value &v) {
    slot.bound = v.bound;
    unroll<Strip<Field>::kVectors>(
        [&](unsigned i) WEFT_LAMBDA { slot.vectors[i] = v.vectors[i]; });
  }

  /// The compiler's own dots have one sum or two. More are taken two at a time.
  template <bool IsPeriodic>
  WEFT_INLINE static void dot(const Limb<Field> &limb, unsigned k,
                              unsigned count, Value *sums) {
    unsigned done = 0;
    for (; done + 2 <= count; done += 2) {
      auto pair = limb.template dot<2, IsPeriodic>(k, count, done);
      keep(sums[done], pair[0]);
      keep(sums[done + 1], pair[1]);
    }
    if (done < count)
      keep(sums[done], limb.template dot<1, IsPeriodic>(k, count, done)[0]);
  }
};

} // namespace weft::detail::cpu::inline WEFT_CPU_FLAGS

#endif // WEFT_RUNTIME_LIB_CPU_INTERPRETER_H
