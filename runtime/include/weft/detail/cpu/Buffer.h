// Zeroed, aligned storage, on huge pages where it is large enough.

#ifndef WEFT_DETAIL_CPU_BUFFER_H
#define WEFT_DETAIL_CPU_BUFFER_H

#include "weft/Error.h"
#include "weft/detail/cpu/Simd.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace weft::detail::cpu::inline WEFT_CPU_FLAGS {

// The back end uses these two rather than std::string and std::vector, whose
// code it would share with translation units that have other flags.

[[noreturn]] inline void refuse(const char *format, unsigned long long first,
                                unsigned long long second) {
  char message[160];
  std::snprintf(message, sizeof(message), format, first, second);
  throw Error(message);
}

template <class T> class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

public:
  Buffer() = default;
  explicit Buffer(size_t count) : count(count) {
    constexpr size_t kHugePage = size_t{2} << 20;
    size_t alignment =
        count >= kHugePage / 2 / sizeof(T) ? kHugePage : kCacheLine;
    size_t bytes = (count * sizeof(T) / alignment + 1) * alignment;
    if (count < PTRDIFF_MAX / 2 / sizeof(T))
      items = static_cast<T *>(std::aligned_alloc(alignment, bytes));
    if (items == nullptr)
      refuse("out of memory: the program needs a block of %llu x %llu bytes",
             count, sizeof(T));
#ifdef MADV_HUGEPAGE
    if (alignment == kHugePage)
      madvise(static_cast<void *>(items), bytes, MADV_HUGEPAGE);
#endif
    // This also takes the page faults out of the first evaluation.
    std::memset(static_cast<void *>(items), 0, count * sizeof(T));
  }
  Buffer(const Buffer &) = delete;
  Buffer &operator=(Buffer &&other) noexcept {
    std::swap(items, other.items);
    std::swap(count, other.count);
    return *this;
  }
  ~Buffer() { std::free(static_cast<void *>(items)); }

  size_t size() const { return count; }
  T *begin() const { return items; }
  T *end() const { return items + count; }
  T &operator[](size_t i) const { return items[i]; }

private:
  T *items = nullptr;
  size_t count = 0;
};

} // namespace weft::detail::cpu::inline WEFT_CPU_FLAGS

#endif // WEFT_DETAIL_CPU_BUFFER_H
