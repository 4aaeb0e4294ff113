#include "SlotSums.h"

#include "TensorAccess.h"

namespace weft::packing {

SlotSums SlotSums::find(const packed::Contraction &contraction,
                        packed::TensorType input, packed::TensorType output) {
  TensorAccess in(input, contraction.reads), out(output, contraction.writes);
  const SmallVector<int64_t> &bounds = contraction.bounds;
  SlotSums sums{{}, {}, bounds};
  for (auto [loop, bound] : llvm::enumerate(bounds)) {
    bool isReduction = in.movesWith(loop);
    if (contraction.weights.shape[loop] != 1 ||
        isReduction == out.movesWith(loop))
      continue;
    const TensorAccess &side = isReduction ? in : out;
    std::optional<TensorAccess::Motion> motion = side.findMotion(loop);
    // A stride that is a multiple of the other side's slots needs no sum of its
    // own: a short input repeats already, and a short output adds up segments.
    if (!motion || motion->period >= bound ||
        motion->stride % (isReduction ? out : in).slots == 0)
      continue;
    if (!side.staysWithin(motion->dimension, bounds))
      continue;
    // A sum over a whole dimension may go on into its padding, which is zero.
    bool mayOverrun =
        isReduction && bound == side.layout.shape[motion->dimension];
    if (bound % motion->period != 0 && !mayOverrun)
      continue;
    int64_t count = llvm::divideCeilSigned(bound, motion->period);
    if (mayOverrun && side.isPaddedToPowerOfTwo(motion->dimension))
      count = llvm::PowerOf2Ceil(count);
    if (isReduction)
      sums.before.push_back({count, motion->stride});
    else
      sums.after.push_back({count, -motion->stride});
    sums.bounds[loop] = motion->period;
  }
  return sums;
}

} // namespace weft::packing
