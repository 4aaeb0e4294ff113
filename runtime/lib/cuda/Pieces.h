// Cuts long launches by prime, so that unlike kernels run side by side.

#ifndef WEFT_RUNTIME_LIB_CUDA_PIECES_H
#define WEFT_RUNTIME_LIB_CUDA_PIECES_H

#include "Touches.h"

namespace weft::detail::cuda {

/// Some rows of a launch, which a graph runs as a unit.
struct Piece {
  uint32_t launch = 0;
  /// A slice of the launch's rows, in the order of `rowsByPrime`.
  Slice rows;
  /// The earlier pieces of its phase that must be over.
  std::vector<size_t> after;
};

/// Cuts each launch of a phase that touches at least `longLimbs` limbs into up
/// to four pieces. An NTT is bound by arithmetic and a key product by memory,
/// so one prime's product can then hide behind another's NTT.
///
/// The last primes come first. They are the special primes, which a ModDown has
/// to transform and convert before it needs the others.
inline std::vector<Piece> cutPhase(const Image &image,
                                   std::span<const DeviceKernel> kernels,
                                   Slice phase, uint64_t longLimbs) {
  constexpr size_t kPieces = 4;
  std::vector<Piece> pieces;
  for (uint32_t i = phase.first; i < phase.first + phase.count; ++i) {
    const RowLaunch &launch = image.launches[i];
    std::vector<uint32_t> rows = rowsByPrime(image, launch);
    // Where the rows of each prime start, and where the last ends.
    std::vector<uint32_t> starts;
    uint64_t limbs = 0;
    for (uint32_t r = 0; r < launch.rows; ++r) {
      if (r == 0 || primeOf(image, launch, rows[r]) !=
                        primeOf(image, launch, rows[r - 1]))
        starts.push_back(r);
      forEachTouch(image, kernels, launch, rows[r],
                   [&](uint32_t, bool) { ++limbs; });
    }
    size_t primes = starts.size();
    starts.push_back(launch.rows);

    // A conversion or a carry stays whole, since each piece would read all of
    // its sources.
    bool isCut =
        limbs >= longLimbs && !sharesSources(kernels[launch.kernel].shape);
    size_t count = std::min(isCut ? kPieces : 1, primes);
    for (size_t k = count; k-- > 0;) {
      uint32_t first = starts[primes * k / count];
      pieces.push_back(
          {i, {first, starts[primes * (k + 1) / count] - first}, {}});
    }
  }
  return pieces;
}

} // namespace weft::detail::cuda

#endif // WEFT_RUNTIME_LIB_CUDA_PIECES_H
