// Zeroed, aligned storage, on huge pages where it is large enough.

#ifndef WEFT_DETAIL_CPU_BUFFER_H
#define WEFT_DETAIL_CPU_BUFFER_H

#include "weft/Error.h"
#include "weft/contract/Schedule.h"
#include "weft/detail/cpu/Simd.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace weft::detail::cpu::inline WEFT_CPU_FLAGS {

// The CPU back end uses `refuse`, `Buffer` and `List` instead of std::string
// and std::vector. The linker shares one copy of the standard library's inline
// functions among all translation units, and a copy compiled here might use
// instructions that the processor lacks.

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
    // Zeroing also moves the page faults out of the first evaluation.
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

template <class T> void raiseTo(T &value, std::type_identity_t<T> least) {
  value = value > least ? value : least;
}

template <class T> struct Range {
  T *first, *last;
  T *begin() const { return first; }
  T *end() const { return last; }
};

/// A `Buffer` that grows. It stands in for std::vector in `LimbPool` and
/// `Dataflow`, so that each set of flags gets its own copy of their code.
template <class T> class List {
public:
  // NOLINTNEXTLINE(readability-identifier-naming)
  void push_back(T item) {
    if (count == items.size())
      grow();
    items[count++] = item;
  }
  T pop() { return items[--count]; }
  /// Appends default items up to `size`. It never shrinks the list.
  void resize(size_t size) {
    while (count < size)
      push_back({});
  }
  void clear() { count = 0; }

  uint32_t size() const { return count; }
  T *begin() const { return items.begin(); }
  T *end() const { return begin() + count; }
  T &back() const { return items[count - 1]; }
  T &operator[](size_t i) const { return items[i]; }
  Range<T> operator[](Slice slice) const {
    return {begin() + slice.first, begin() + slice.first + slice.count};
  }

private:
  [[gnu::noinline]] void grow() {
    Buffer<T> larger(2 * size_t{count} + 16);
    if (count != 0)
      std::memcpy(static_cast<void *>(larger.begin()), begin(),
                  count * sizeof(T));
    items = std::move(larger);
  }

  Buffer<T> items;
  uint32_t count = 0;
};

} // namespace weft::detail::cpu::inline WEFT_CPU_FLAGS

#endif // WEFT_DETAIL_CPU_BUFFER_H
