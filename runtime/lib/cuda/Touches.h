// The limbs that each row of a launch reads and writes.

#ifndef WEFT_RUNTIME_LIB_CUDA_TOUCHES_H
#define WEFT_RUNTIME_LIB_CUDA_TOUCHES_H

#include "weft/detail/cuda/DeviceCode.h"
#include "weft/detail/engine/Carry.h"
#include "weft/detail/engine/Dataflow.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace weft::detail::cuda {

inline uint32_t firstCellOf(const RowLaunch &launch, uint32_t row) {
  return launch.firstCell + row * launch.cellsPerRow;
}

inline uint64_t primeOf(const Image &image, const RowLaunch &launch,
                        uint32_t row) {
  return image.cells[firstCellOf(launch, row)].word;
}

inline std::vector<uint32_t> rowsByPrime(const Image &image,
                                         const RowLaunch &launch) {
  std::vector<uint32_t> rows(launch.rows);
  std::iota(rows.begin(), rows.end(), 0);
  std::sort(rows.begin(), rows.end(), [&](uint32_t a, uint32_t b) {
    return std::pair(primeOf(image, launch, a), a) <
           std::pair(primeOf(image, launch, b), b);
  });
  return rows;
}

/// Calls `touch(cell, writes)` with the index of each of a row's `Cell`s that
/// holds the offset of a limb, including those of its terms and sources.
template <class Touch>
void forEachTouch(const Image &image, std::span<const DeviceKernel> kernels,
                  const RowLaunch &launch, uint32_t row, Touch touch) {
  const std::vector<Role> &roles = kernels[launch.kernel].operands;
  for (uint32_t k = 0; k + 1 < launch.cellsPerRow && k < roles.size(); ++k) {
    Role role = roles[k];
    if (role == Role::None)
      continue;
    Access access = role == Role::Terms     ? Access::Terms
                    : role == Role::Sources ? Access::Conversion
                                            : Access::Direct;
    forEachLimbCell(
        image, firstCellOf(launch, row) + 1 + k, access,
        [&](uint32_t cell, uint32_t) { touch(cell, role == Role::Write); });
  }
}

} // namespace weft::detail::cuda

#endif // WEFT_RUNTIME_LIB_CUDA_TOUCHES_H
