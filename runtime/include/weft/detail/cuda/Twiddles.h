// The table of twiddles for one prime and direction, and the butterflies that
// read it.

#ifndef WEFT_DETAIL_CUDA_TWIDDLES_H
#define WEFT_DETAIL_CUDA_TWIDDLES_H

#include "weft/detail/cuda/Plan.h"

namespace weft::detail::cuda {

/// Let w[k] be psi^reverseBits(k, logN). The butterflies form a binary tree:
/// node 1 spans the limb, node k has twiddle w[k], and its halves are nodes 2k
/// and 2k + 1.
///
/// Almost all nodes belong to the pass over the lowest bits. Their twiddles
/// would be more memory traffic than the limb itself, so that pass multiplies
/// twice, by the factors of w[(k << level) + i] = w[k << level] w[i].
template <class P> struct Twiddles {
  /// The lowest pass starts at nodes `kGroups` to `2 kGroups - 1`.
  static constexpr unsigned kGroups = 1U << (P::kLogN - P::kInnerBits);

  /// The table holds w[k] for k below `kGroups`, and then for each level of the
  /// lowest pass, w[k << level] for each node k that the pass starts at.
  static constexpr unsigned kSize = (1 + P::kInnerBits) * kGroups;
};

/// Runs `Bits` NTT stages on values whose positions are 2^LogStride apart.
/// `twist(level, i, a)` must multiply `a` by the twiddle of the ith node that
/// lies `level` levels below the node that spans the values.
template <class P, Shape Direction, unsigned Bits, unsigned LogStride,
          class Twist>
WEFT_INLINE void butterflies(const typename P::Field &field,
                             Pack<typename P::Word, 1U << Bits> &v,
                             Twist twist) {
#pragma unroll
  for (unsigned step = 0; step < Bits; ++step) {
    unsigned level = Direction == Shape::Forward ? step : Bits - 1 - step;
    unsigned bit = Bits - 1 - level, half = 1U << bit;
#pragma unroll
    for (unsigned pair = 0; pair < (1U << Bits) / 2; ++pair) {
      unsigned node = pair / half, low = pair + node * half;
      auto byTwiddle = [&](auto a) { return twist(level, node, a); };
      if constexpr (Direction == Shape::Forward)
        field.forward(v[low], v[low + half], P::kLogN - 1 - LogStride - bit,
                      byTwiddle);
      else
        field.inverse(v[low], v[low + half], LogStride + bit, byTwiddle);
    }
  }
}

/// The butterflies below `node` of a tree whose twiddles are all in `tree`.
template <class P, Shape Direction, unsigned Bits, unsigned LogStride>
WEFT_INLINE void treeButterflies(const typename P::Field &field,
                                 Pack<typename P::Word, 1U << Bits> &v,
                                 const typename P::Field::Factor *tree,
                                 unsigned node) {
  using Siblings = Pack<typename P::Field::Factor, 2>;
  butterflies<P, Direction, Bits, LogStride>(
      field, v, [&](unsigned level, unsigned i, auto a) {
        if (level == 0)
          return field.lazyScale(a, tree[node]);
        Siblings pair = (reinterpret_cast<const Siblings *>(tree) +
                         (node << (level - 1)))[i / 2];
        return field.lazyScale(a, pair[i % 2]);
      });
}

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_TWIDDLES_H
