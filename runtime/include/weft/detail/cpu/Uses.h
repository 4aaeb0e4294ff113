// What each of a program's kernels reads and writes.

#ifndef WEFT_DETAIL_CPU_USES_H
#define WEFT_DETAIL_CPU_USES_H

#include "weft/detail/cpu/Buffer.h"
#include "weft/detail/engine/Carry.h"
#include "weft/detail/engine/Recorder.h"

namespace weft::detail::cpu::inline WEFT_CPU_FLAGS {

/// The loads and stores of each kernel, in two halves: before its NTT and after
/// it. A kernel without an NTT has only the second half.
class KernelUses {
  struct Sink {
    [[gnu::noinline]] void note(Use use) const { uses.push_back(use); }
    List<Use> &uses;
  };
  using UseRecorder = Recorder<Sink>;

public:
  /// `from` is k if the kernel's `before` is just `load(k)`, and `to` is k if
  /// its `after` is just `store(k, v)`. Otherwise they are 0. An NTT or a
  /// conversion can then use those limbs directly, which saves a pass.
  struct Copies {
    unsigned from = 0, to = 0;
  };
  struct Entry {
    Shape shape;
    Slice halves[2];
    Copies copies;
  };

  template <class Kernel> void add() {
    constexpr Shape kShape = Kernel::shape;
    using Value = UseRecorder::Value;
    add(kShape, [](const UseRecorder &limb, bool isBefore) -> Value {
      if constexpr (kShape == Shape::Forward || kShape == Shape::Inverse)
        if (isBefore)
          return Kernel::before(limb);
      if constexpr (kShape == Shape::Pointwise)
        Kernel::run(limb);
      else if constexpr (kShape != Shape::Carry)
        Kernel::after(limb, Value{.isArgument = true});
      return {};
    });
  }

  /// `call(recorder, isBefore)` must run one of the kernel's functions.
  void add(Shape shape, const auto &call) {
    UseRecorder recorder = {{uses}};
    uint32_t first = uses.size(), second = first;
    Copies copies;
    if (shape == Shape::Forward || shape == Shape::Inverse) {
      UseRecorder::Value result = call(recorder, /*isBefore=*/true);
      copies.from = uses.size() == first + 1 ? result.copied : 0;
      recorder.store(0, {});
      second = uses.size();
      recorder.load(0);
    }
    uint32_t own = uses.size();
    if (shape == Shape::Carry)
      recorder.store(kCarryResult, {});
    call(recorder, /*isBefore=*/false);
    if (uses.size() == own + 1 && uses.back().storesArgument)
      copies.to = uses.back().operand;
    kernels.push_back(
        {shape,
         {{first, second - first}, {second, uses.size() - second}},
         copies});
  }

  List<Entry> kernels;
  List<Use> uses;
};

} // namespace weft::detail::cpu::inline WEFT_CPU_FLAGS

#endif // WEFT_DETAIL_CPU_USES_H
