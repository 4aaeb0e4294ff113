// Finds out what a kernel reads and writes, from its instructions.

#ifndef WEFT_DETAIL_ENGINE_REPLAY_H
#define WEFT_DETAIL_ENGINE_REPLAY_H

#include "weft/contract/KernelCode.h"
#include "weft/detail/engine/Recorder.h"

namespace weft::detail {

/// Does on a `Recorder` what one of a kernel's functions would. That is
/// `before` if `isBefore`, and otherwise `after` or `run`.
template <class Sink>
typename Recorder<Sink>::Value
replay(const KernelCode &code, const Recorder<Sink> &limb, bool isBefore) {
  using enum Instruction::Kind;
  size_t first =
      isBefore || code.shape == Shape::Pointwise ? 0 : code.findCore() + 1;
  for (size_t i = first; i < code.instructions.size(); ++i) {
    auto [kind, lhs, rhs, operand, count] = code.instructions[i];
    const Instruction &input = code.instructions[lhs];
    if (kind == Core)
      return {input.kind == Load ? input.operand : 0};
    if (kind == Load)
      limb.load(operand);
    else if (kind == LoadPeriodic)
      limb.loadPeriodic(operand);
    else if (kind == LoadPermuted)
      limb.loadPermuted(operand);
    else if (kind == Convert || kind == ConvertExact)
      limb.convert(operand, Exact{});
    else if (kind == Dot || kind == DotPeriodic)
      limb.note({operand, Access::Terms, false, kind == Dot ? 0 : count + 1});
    else if (kind == Store || kind == StoreLifted)
      limb.store(operand, {0, kind == Store && input.kind == Core});
    else if (kind == StorePermuted)
      limb.storePermuted(operand, {});
  }
  return {};
}

} // namespace weft::detail

#endif // WEFT_DETAIL_ENGINE_REPLAY_H
