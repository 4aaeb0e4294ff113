// How the work on one limb is divided among threads, for each size and word.

#ifndef WEFT_DETAIL_CUDA_PLAN_H
#define WEFT_DETAIL_CUDA_PLAN_H

#include "weft/detail/cuda/FloatField.h"
#include "weft/detail/cuda/IntegerField.h"
#include "weft/detail/cuda/Layout.h"

namespace weft::detail::cuda {

template <unsigned First, unsigned... Others>
inline constexpr unsigned kLeast = kMin<First, kLeast<Others...>>;
template <unsigned Only> inline constexpr unsigned kLeast<Only> = Only;

/// The kernels use only features of the oldest architecture that they are
/// compiled for. Defining WEFT_CUDA_PORTABLE selects the code for sm_75 on any
/// GPU.
#ifdef WEFT_CUDA_PORTABLE
inline constexpr unsigned kOldestArchitecture = 750;
#else
inline constexpr unsigned kOldestArchitecture = kLeast<__CUDA_ARCH_LIST__>;
#endif

/// An NTT has an outer pass over the high bits of a position, and inner passes
/// within tiles of consecutive positions. A thread block holds one tile. The
/// form says how values get between the outer pass and the tiles.
enum class Form : uint8_t {
  Block,      ///< The limb is a single tile.
  Cluster,    ///< Through the shared memory of a cluster's blocks.
  TwoKernels, ///< Through the scratch limb.
};

template <Arithmetic Kind>
using FieldFor =
    std::conditional_t<Kind == Arithmetic::Fp64, FloatField,
                       IntegerField<std::conditional_t<
                           Kind == Arithmetic::Int32, uint32_t, uint64_t>>>;

template <Arithmetic Kind, unsigned LogN,
          unsigned Architecture = kOldestArchitecture>
struct Plan {
  static_assert(Kind != Arithmetic::Ifma, "IFMA is an arithmetic of CPUs");
  static_assert(LogN >= 10 && LogN <= 17, "N must be from 2^10 to 2^17");

  using Field = FieldFor<Kind>;
  using Word = typename Field::Word;
  static constexpr Arithmetic kArithmetic = Kind;
  static constexpr unsigned kLogN = LogN;
  static constexpr unsigned kVectorWords = kVectorBytes / sizeof(Word);

  static constexpr bool kClusters = Architecture >= 900;

  /// Small limbs seldom fill the GPU, so a launch takes as long as one thread
  /// does. Each thread therefore gets little work and many registers.
  static constexpr bool kSmall = LogN <= 14;

  /// Whether a kernel starts, and reads its tables, before its inputs are done.
  static constexpr bool kEarly = Architecture >= 900;
  /// How to load inputs. With `kEarly` a kernel is already running while its
  /// inputs are written, so it cannot use the read-only cache.
  static constexpr Cache kInput = kEarly ? Cache::Coherent : Cache::Constant;

  /// A cluster has eight tiles. At N = 2^17 with 64-bit words a tile would
  /// exceed the shared memory of some GPUs, so that takes two kernels.
  static constexpr Form kForm = LogN <= (kClusters ? 10 : 12) ? Form::Block
                                : kClusters && (sizeof(Word) << LogN) <= 1 << 19
                                    ? Form::Cluster
                                    : Form::TwoKernels;

  /// How many NTT stages an inner pass and the outer pass have.
  static constexpr unsigned kInnerBits = kSmall ? 3 : 4;
  static constexpr unsigned kOuterBits = kSmall ? 3 : LogN - 12;
  static constexpr unsigned kLogTiles = kForm == Form::Block     ? 0
                                        : kForm == Form::Cluster ? 3
                                                                 : kOuterBits;

  static constexpr unsigned kThreads =
      kMin<1U << (LogN - kLogTiles - kInnerBits), 256>;
  /// The threads that a multiprocessor should hold, which limits registers.
  static constexpr unsigned kResidentThreads =
      kSmall || sizeof(Word) == 8 || LogN == 17 ? 512 : 1024;

  /// How many positions one call of `before` or `after` covers. With fewer,
  /// loads wait for the stores of the call before; with more, registers spill.
  static constexpr unsigned kFusedWidth = 8;

  static constexpr unsigned kPointThreads = kSmall ? 128 : 256;

  /// The most sums of products that a thread accumulates at once. `Limb` splits
  /// its positions to stay within this.
  static constexpr unsigned kMostSums = kSmall ? 128 / sizeof(Word) : 8;
  /// The bytes of terms that a thread loads before it adds them up.
  static constexpr unsigned kBatchBytes = kSmall ? 192 : 96;

  static constexpr bool kTensorConversion =
      Kind == Arithmetic::Int32 && Architecture >= 800;
};

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_PLAN_H
