// Turns a kernel's functions into a `KernelCode`, for the prebuilt engines.

#ifndef WEFT_TEST_CPU_TRACER_H
#define WEFT_TEST_CPU_TRACER_H

#include "weft/contract/KernelCode.h"

#include <array>
#include <type_traits>

namespace weft::detail::conformance {

/// A `limb` of Kernel.h that appends an instruction for each call. A value is
/// the index of its instruction.
struct Tracer {
  using Value = uint32_t;
  using enum Instruction::Kind;
  struct Constant {
    uint32_t operand;
  };

  Value append(Instruction instruction) const {
    instructions.push_back(instruction);
    return static_cast<Value>(instructions.size() - 1);
  }

  Value load(unsigned k) const { return append({Load, 0, 0, k}); }
  Value loadPeriodic(unsigned k) const {
    return append({LoadPeriodic, 0, 0, k});
  }
  Value loadPermuted(unsigned k) const {
    return append({LoadPermuted, 0, 0, k});
  }
  Value convert(unsigned k, Approximate) const {
    return append({Convert, 0, 0, k});
  }
  Value convert(unsigned k, Exact) const {
    return append({ConvertExact, 0, 0, k});
  }
  template <unsigned Count>
  auto dot(unsigned k, Sums<Count>, Instruction::Kind kind = Dot) const {
    Value all = append({kind, 0, 0, k, Count});
    std::array<Value, Count> sums;
    for (unsigned r = 0; r < Count; ++r)
      sums[r] = append({Sum, all, 0, 0, r});
    return sums;
  }
  auto dotPeriodic(unsigned k, auto sums) const {
    return dot(k, sums, DotPeriodic);
  }

  static Constant constant(unsigned k) { return {k}; }
  Value add(Value a, Constant b) const {
    return append({Offset, a, 0, b.operand});
  }
  Value add(Value a, Value b) const { return append({Add, a, b}); }
  Value sub(Value a, Value b) const { return append({Sub, a, b}); }
  Value mul(Value a, Value b) const { return append({Mul, a, b}); }
  Value neg(Value a) const { return append({Neg, a}); }
  Value scale(Value a, unsigned k) const { return append({Scale, a, 0, k}); }

  void store(unsigned k, Value v) const { append({Store, v, 0, k}); }
  /// No instruction gives a bare constant, so it is added to v0 - v0.
  void store(unsigned k, Constant c) const { store(k, add(sub(0, 0), c)); }
  void storePermuted(unsigned k, Value v) const {
    append({StorePermuted, v, 0, k});
  }
  void storeLifted(unsigned k, Value v, unsigned factor) const {
    append({StoreLifted, v, factor, k});
  }

  std::vector<Instruction> &instructions;
};

template <class Kernel> KernelCode trace() {
  KernelCode code;
  code.shape = Kernel::shape;
  Tracer limb{code.instructions};
  if constexpr (Kernel::shape == Shape::Pointwise) {
    Kernel::run(limb);
  } else if constexpr (Kernel::shape == Shape::Convert) {
    code.isExact = std::is_same_v<typename Kernel::Rounding, Exact>;
    Kernel::after(limb, limb.append({Tracer::Core}));
  } else if constexpr (Kernel::shape != Shape::Carry) {
    Kernel::after(limb, limb.append({Tracer::Core, Kernel::before(limb)}));
  }
  return code;
}

} // namespace weft::detail::conformance

#endif // WEFT_TEST_CPU_TRACER_H
