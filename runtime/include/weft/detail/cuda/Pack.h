// Small arrays that live in registers and move in as few accesses as possible.

#ifndef WEFT_DETAIL_CUDA_PACK_H
#define WEFT_DETAIL_CUDA_PACK_H

#include "weft/contract/Kernel.h"

#include <cstring>
#include <type_traits>

namespace weft::detail::cuda {

/// The bytes of the widest memory access that a thread can make.
inline constexpr unsigned kVectorBytes = 16;

/// Constants in place of `std::min` and `std::max`, which are host functions.
template <unsigned A, unsigned B>
inline constexpr unsigned kMin = A < B ? A : B;
template <unsigned A, unsigned B>
inline constexpr unsigned kMax = A < B ? B : A;

template <class T, unsigned Size>
struct alignas(Size &(Size - 1) ? alignof(T)
                                : kMin<Size * sizeof(T), kVectorBytes>) Pack {
  T items[Size];

  WEFT_INLINE T &operator[](unsigned i) { return items[i]; }
  WEFT_INLINE const T &operator[](unsigned i) const { return items[i]; }

  /// The `Count` items from `first`.
  template <unsigned Count>
  WEFT_INLINE Pack<T, Count> part(unsigned first) const {
    Pack<T, Count> result;
#pragma unroll
    for (unsigned i = 0; i < Count; ++i)
      result[i] = items[first + i];
    return result;
  }

  template <unsigned Count>
  WEFT_INLINE void setPart(unsigned first, const Pack<T, Count> &values) {
#pragma unroll
    for (unsigned i = 0; i < Count; ++i)
      items[first + i] = values[i];
  }
};

/// The pack of `item(0)` to `item(Size - 1)`.
template <unsigned Size, class Item> WEFT_INLINE auto makePack(Item item) {
  Pack<decltype(item(0U)), Size> result;
#pragma unroll
  for (unsigned i = 0; i < Size; ++i)
    result[i] = item(i);
  return result;
}

/// The built-in type that moves a `T`, or each 16 bytes of it, in one access.
template <class T>
using Bits = std::conditional_t<
    sizeof(T) == 4, unsigned,
    std::conditional_t<sizeof(T) == 8, unsigned long long, uint4>>;

template <class To, class From> WEFT_INLINE To bitCast(const From &from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

/// The `Size` items from `first`, which is aligned for them.
template <unsigned Size, class T>
WEFT_INLINE Pack<T, Size> getPack(const T *first) {
  using Whole = Pack<T, Size>;
  return bitCast<Whole>(
      Bits<Whole>(*reinterpret_cast<const Bits<Whole> *>(first)));
}

template <unsigned Size, class T>
WEFT_INLINE void putPack(T *first, const Pack<T, Size> &pack) {
  using Whole = Bits<Pack<T, Size>>;
  *reinterpret_cast<Whole *>(first) = bitCast<Whole>(pack);
}

enum class Cache : uint8_t {
  Constant, ///< Nothing writes the data while the kernel is resident.
  Coherent,
  Streaming, ///< The data is read once, and should not displace any other.
};

/// Reads a `T` from global memory, at an address aligned for a `Pack` as large.
template <class T, Cache Policy = Cache::Constant>
WEFT_INLINE T fetch(const void *address) {
  const auto *source = static_cast<const Bits<T> *>(address);
  return bitCast<T>(makePack<sizeof(T) / sizeof(*source)>([&](unsigned i) {
    return Policy == Cache::Constant   ? __ldg(source + i)
           : Policy == Cache::Coherent ? __ldca(source + i)
                                       : __ldcs(source + i);
  }));
}

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_PACK_H
