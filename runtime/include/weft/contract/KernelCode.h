// A kernel as data. The emitter prints it as source, and the prebuilt CPU
// engines interpret it.

#ifndef WEFT_CONTRACT_KERNELCODE_H
#define WEFT_CONTRACT_KERNELCODE_H

#include "weft/contract/Kernel.h"

#include <compare>
#include <cstddef>
#include <vector>

namespace weft::detail {

/// One line of an emitted kernel: a call of a function that
/// Kernel.h lists, such as `v2 = limb.add(v0, v1)`.
struct Instruction {
  enum class Kind : uint8_t {
    Load,
    LoadPeriodic,
    LoadPermuted,
    Convert,
    ConvertExact,
    Dot,
    DotPeriodic,
    /// Result number `count` of the dot `lhs`.
    Sum,
    Add,
    Sub,
    Mul,
    Neg,
    Scale,
    Offset,
    /// The kernel's NTT or basis conversion. Earlier instructions are emitted
    /// as the function `before`, and later ones as `after`.
    Core,
    Store,
    StorePermuted,
    /// Stores `lhs` as a lifted word. Its factor is the operand `rhs`.
    StoreLifted,
  };

  Kind kind;
  /// The indices of the earlier instructions whose values this one takes.
  uint32_t lhs = 0;
  uint32_t rhs = 0;
  /// An index into a task's operands.
  uint32_t operand = 0;
  /// For a dot, the number of its results.
  uint32_t count = 0;

  auto operator<=>(const Instruction &) const = default;
};

/// Everything that a kernel's emitted code depends on. Bases, constants, Galois
/// elements and numbers of terms are left out, so a program has few distinct
/// codes.
struct KernelCode {
  Shape shape = Shape::Pointwise;
  /// For `Shape::Convert`, whether the basis conversion is exact.
  bool isExact = false;
  std::vector<Instruction> instructions;

  /// The index of the `Core`, or the number of instructions if there is none.
  size_t findCore() const;

  auto operator<=>(const KernelCode &) const = default;
};

} // namespace weft::detail

#endif // WEFT_CONTRACT_KERNELCODE_H
