// What the host and the kernels agree on: arguments, tables and the sizes of
// grids. This header needs no CUDA.

#ifndef WEFT_DETAIL_CUDA_LAYOUT_H
#define WEFT_DETAIL_CUDA_LAYOUT_H

#include "weft/contract/Kernel.h"
#include "weft/detail/engine/Cell.h"

namespace weft::detail::cuda {

inline constexpr unsigned kWarpSize = 32;

/// On the device, a row of `Cell`s starts with its prime's `Field`:
///
///   | Field (two `Cell`s) | prime's index | operand 0 | operand 1 | ...
inline constexpr unsigned kFieldCell = 0;
inline constexpr unsigned kPrimeCell = 2;
inline constexpr unsigned kHeaderCells = 3;

/// The only parameter of every kernel.
struct Arguments {
  void *memory = nullptr;
  const Cell *cells = nullptr;
  /// The launch's rows, or its `ConversionTask`s.
  const Cell *work = nullptr;
  /// The twiddles of all primes, for the direction of the kernel's NTT.
  const void *twiddles = nullptr;
  uint32_t cellsPerRow = 0;
};

/// Rows that convert the same source limbs, each to its own prime. Each block
/// copies the task's table to shared memory:
///
///   | rows | each source's offset and estimate | weights |
///
/// The weights are in the order that the product reads them.
struct alignas(Cell) ConversionTask {
  uint32_t firstCell;
  uint32_t cells;
  uint32_t rows;
  uint32_t sources;
};
static_assert(sizeof(ConversionTask) == sizeof(Cell));

/// A step of `TensorProduct` takes this many sources.
inline constexpr unsigned kStepSources = 8;

/// The digits of `y` in base 256, each from -128 to 127.
WEFT_ANYWHERE uint32_t signedBytes(uint32_t y) {
  return (y + 0x808080) ^ 0x808080;
}

/// The threads in a block of the kernels that move residues in and out.
inline constexpr unsigned kTransferThreads = 256;

/// Where a limb of a batch lies, and how its residues change form. `Field` is a
/// field on the device, and its class of Primes.h on the host.
template <class Field> struct LimbTransfer {
  PackedLimb limb;
  uint64_t q;
  Field field;
  /// The field's radix for an input, and the radix's inverse for an output.
  typename Field::Factor factor;
};

/// The size of a kernel's grid, for each of its rows or tasks.
struct GridShape {
  /// 0 if the kernel is not to be launched.
  unsigned blocks = 0;
  unsigned threads = 0;
  /// The shared memory that a block needs beyond its table: so much in any
  /// case, and so much for each source limb and for the quotient.
  unsigned fixedBytes = 0;
  unsigned sourceBytes = 0;
  unsigned clusterBlocks = 1;
};

/// All that the host needs to know of a `Plan`.
struct Geometry {
  Arithmetic arithmetic;
  unsigned logN;
  /// `Plan::kEarly`, `kInnerBits` and `kTensorConversion`.
  bool isEarly;
  unsigned innerBits;
  bool usesTensorCores;
  /// How many rows of a conversion have their weights laid out together.
  unsigned groupRows;
  GridShape pointwise, conversion, carry;
  /// An NTT's kernel for the tiles, and the one for its outer pass.
  GridShape tiles, outer;
};

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_LAYOUT_H
