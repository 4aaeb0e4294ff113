// Runs routines a strip at a time, on the `Limb` that emitted kernels call.
//
// The bounds of values are not constants here, so a reduction hangs on a
// branch. Every strip takes the same branches, which the processor predicts.

#ifndef WEFT_RUNTIME_LIB_CPU_INTERPRETER_H
#define WEFT_RUNTIME_LIB_CPU_INTERPRETER_H

#include "Routine.h"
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
    auto loop = code.shape == Shape::Pointwise ? runAfter<Shape::Pointwise>
                : code.shape == Shape::Convert ? runAfter<Shape::Convert>
                                               : runAfter<Shape::Forward>;
    return {code.shape,
            code.isExact,
            {runBefore, before},
            {loop, after},
            slots * sizeof(Value)};
  }

private:
  WEFT_OUTLINE static void runBefore(const Row<Field> &row, size_t first,
                                     size_t count, Word *words,
                                     const void *steps) {
    Limb<Field> limb(row);
    limb.sweep(first, count, [&](size_t done) WEFT_LAMBDA {
      limb.writeInput(words + done, run(limb, steps, {{}, 1}));
    });
  }

  template <Shape Core>
  WEFT_OUTLINE static void runAfter(const Row<Field> &row, size_t first,
                                    size_t count, Word *words,
                                    const void *steps) {
    Limb<Field> limb(row);
    limb.sweep(first, count, [&](size_t done) WEFT_LAMBDA {
      if constexpr (Core == Shape::Pointwise)
        run(limb, steps, {{}, 1});
      else
        run(limb, steps, limb.readResult(Core, words + done));
    });
  }

  WEFT_INLINE static Value run(const Limb<Field> &limb, const void *steps,
                               Value v) {
    using enum RoutineStep::Kind;
    auto *slots = static_cast<Value *>(limb.row.scratch);
    for (const auto *step = static_cast<const RoutineStep *>(steps);; ++step) {
      uint32_t k = step->index;
      auto other = [&]() WEFT_LAMBDA {
        return step->isKept ? copy(slots[k]) : limb.load(k);
      };
      switch (step->kind) {
      case Load:
        v = other();
        break;
      case Add:
        v = limb.add(v, other());
        break;
      case Sub:
        v = limb.sub(v, other());
        break;
      case SubFrom:
        v = limb.sub(other(), v);
        break;
      case Mul:
        v = limb.mul(v, other());
        break;
      case LoadPeriodic:
        v = limb.loadPeriodic(k);
        break;
      case LoadPermuted:
        v = limb.loadPermuted(k);
        break;
      case Convert:
        v = limb.convert(k, Approximate{});
        break;
      case ConvertExact:
        v = limb.convert(k, Exact{});
        break;
      case Scale:
        v = limb.scale(v, k);
        break;
      case Offset:
        v = limb.add(v, limb.constant(k));
        break;
      case Store:
        limb.store(k, v);
        break;
      case StorePermuted:
        limb.storePermuted(k, v);
        break;
      case StoreLifted:
        limb.storeLifted(k, v, step->extra);
        break;
      case Dot:
        dot<false>(limb, *step, slots + step->extra);
        break;
      case DotPeriodic:
        dot<true>(limb, *step, slots + step->extra);
        break;
      case Neg:
        v = limb.neg(v);
        break;
      case Keep:
        keep(slots[k], v);
        break;
      case End:
        return v;
      default:
        __builtin_unreachable();
      }
    }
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
  WEFT_INLINE static void dot(const Limb<Field> &limb, const RoutineStep &step,
                              Value *sums) {
    unsigned done = 0;
    for (; done + 2 <= step.count; done += 2) {
      auto pair =
          limb.template dot<2, IsPeriodic>(step.index, step.count, done);
      keep(sums[done], pair[0]);
      keep(sums[done + 1], pair[1]);
    }
    if (done < step.count)
      keep(sums[done],
           limb.template dot<1, IsPeriodic>(step.index, step.count, done)[0]);
  }
};

} // namespace weft::detail::cpu::inline WEFT_CPU_FLAGS

#endif // WEFT_RUNTIME_LIB_CPU_INTERPRETER_H
