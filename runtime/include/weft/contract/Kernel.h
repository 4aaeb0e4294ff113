// The contract between emitted kernels and the back ends that run them.
//
// A kernel is a struct with a `shape` and static function templates. It says
// what happens at a few positions of one limb; a back end supplies the loops,
// the transform and the arithmetic. The same text serves the CPU and CUDA:
//
//   struct Kernel3 {
//     static constexpr Shape shape = Shape::Forward;
//     WEFT_INLINE static auto before(const auto &limb) {
//       return limb.convert(1, Exact{});
//     }
//     WEFT_INLINE static void after(const auto &limb, auto v0) {
//       auto v1 = limb.sub(limb.load(2), v0);
//       limb.store(4, limb.scale(v1, 3));
//     }
//   };
//
// `limb` stands for a prime and some positions. Integers are literal indices
// into the task's operands. Values have one type of the back end's choosing,
// and every function takes any value that another returns.
//
//   load(k), store(k, v)      operand k at these positions
//   loadPeriodic(k)           a plaintext, which is stored without repeats
//   loadPermuted(k)           the automorphism of operand k
//   storePermuted(k, v)       operand k becomes the automorphism of v
//   add, sub, mul (a, b), neg(a)
//   constant(k)               a residue, the same at every position
//   scale(v, k)               v times a residue
//   storeLifted(k, v, f)      v times residue f as a fully reduced, centred
//                             integer y, which only a conversion may read
//   convert(k, Approximate{}) the sum of y_i Q / q_i over operand k's limbs
//   convert(k, Exact{})       the same less Q round(sum of y_i / q_i), by
//                             QuotientEstimate: the centred value modulo Q
//   dot(k, Sums<R>{})         for terms (a, b_0 .. b_R-1), the R sums of a b_r,
//                             indexed as result[r]
//   dotPeriodic(k, Sums<R>{}) the same, where each a is a plaintext
//
// The back ends call the y of `storeLifted` a lifted word: the input of a basis
// conversion, which is an integer rather than a residue.
//
// What a task stores never overlaps what its launch loads.

#ifndef WEFT_CONTRACT_KERNEL_H
#define WEFT_CONTRACT_KERNEL_H

#include <cstdint>

#ifdef __CUDACC__
#define WEFT_INLINE __device__ __forceinline__
#define WEFT_ANYWHERE __host__ __device__ __forceinline__
#else
#define WEFT_INLINE [[gnu::always_inline]] inline
#define WEFT_ANYWHERE WEFT_INLINE
#endif

namespace weft::detail {

/// What a back end does around a kernel's functions.
enum class Shape : uint8_t {
  /// No NTT. The back end calls `run(limb)`.
  Pointwise,
  /// The back end calls `after(limb, ntt(before(limb)))`. It may use operand 0
  /// as a scratch limb, which may be the limb that `store` or `storeLifted`
  /// fills.
  Forward,
  /// As `Forward`, but with the inverse NTT, which is not divided by N.
  Inverse,
  /// A basis conversion. The back end calls `after(limb, limb.convert(0,
  /// Rounding{}))`, where the kernel names its `Rounding`, and reads the source
  /// limbs once for many target primes.
  Convert,
  /// Carry propagation for big integers. The kernel has no functions: the table
  /// in operand 1 turns the lifted limbs of operand 0 into digits, in operand
  /// 2. See weft/detail/engine/Carry.h.
  Carry,
};

struct Approximate {};
struct Exact {};
template <unsigned Count> struct Sums {};

enum class Arithmetic : uint8_t {
  Int32, ///< Primes below 2^30.
  Fp64,  ///< Primes below 2^50.
  Ifma,  ///< Primes below 2^50; CPUs only.
  Int64, ///< Primes below 2^61.
};

/// An arithmetic takes only primes below 2^maxPrimeBits.
constexpr unsigned maxPrimeBits(Arithmetic arithmetic) {
  if (arithmetic == Arithmetic::Int32)
    return 30;
  return arithmetic == Arithmetic::Int64 ? 61 : 50;
}

} // namespace weft::detail

#endif // WEFT_CONTRACT_KERNEL_H
