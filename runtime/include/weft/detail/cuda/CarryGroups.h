// The table of a carry kernel, regrouped for a GPU. This header needs no CUDA.
//
// A thread computes one coefficient, so in the format of Carry.h it would load
// a whole `Cell` for each product. Here a `Cell` holds one source's signed
// digits for a group of neighbouring columns, and a run of consecutive sources
// shares one index.
//
//   table: | CarryHeader | group 0 | group 1 | ... | run | run | ...
//   group: the index of its first run, and its number of runs
//   run:   | first source, number of sources | digits | digits | ...

#ifndef WEFT_DETAIL_CUDA_CARRYGROUPS_H
#define WEFT_DETAIL_CUDA_CARRYGROUPS_H

#include "weft/detail/cuda/MulWide.h"
#include "weft/detail/engine/Carry.h"

namespace weft::detail::cuda {

/// How many columns a group has: as many signed `Word`s, one for each digit, as
/// fit a `Cell`.
template <class Word>
inline constexpr unsigned kGroupColumns = sizeof(Cell) / sizeof(Word);

template <class Word> WEFT_ANYWHERE uint32_t countGroups(CarryHeader header) {
  return (header.columns + kGroupColumns<Word> - 1) / kGroupColumns<Word>;
}

/// The digit that a `Cell` of digits has for one column of its group.
template <class Word> WEFT_INLINE Word digitOf(Cell digits, unsigned column) {
  unsigned bit = column * 8 * unsigned{sizeof(Word)};
  return Word((bit < 64 ? digits.word : digits.extra) >> bit % 64);
}

/// One group of a coefficient's columns. Summing all groups, in any order, and
/// then finishing them in order gives the digits of `carryCoefficient`.
template <class Word> class CarryGroup {
  static constexpr unsigned kColumns = kGroupColumns<Word>;

public:
  WEFT_INLINE explicit CarryGroup(uint32_t index) : index(index) {}

  /// Sums the group's columns. `table` comes from `groupColumns<Word>`, and
  /// `get(i)` returns the word of source i.
  template <class Get> WEFT_INLINE void sum(const Cell *table, Get get) {
    // A 32-bit word times a 28-bit digit is below 2^59, so 64 bits hold 16.
    constexpr unsigned kTerms = 16;
    using Sum = decltype(mulWide(Word{}, Word{}));

    Cell entry = table[1 + index];
    table += entry.word;
    for (auto runs = uint32_t(entry.extra); runs != 0; --runs) {
      Cell run = *table++;
      auto source = uint32_t(run.word), left = uint32_t(run.extra);
      auto add = [&](unsigned terms) {
        Sum sums[kColumns] = {};
        for (unsigned i = 0; i < terms; ++i) {
          Word y = get(source + i);
          Cell digits = table[i];
          for (unsigned c = 0; c < kColumns; ++c)
            sums[c] += mulWide(y, digitOf<Word>(digits, c));
        }
        for (unsigned c = 0; c < kColumns; ++c)
          columns[c] += sums[c];
        table += terms;
        source += terms;
      };
      for (; left >= kTerms; left -= kTerms)
        add(kTerms);
      add(left);
    }
  }

  /// Calls `put(k, digit)` for the group's digits. It takes the carry out of
  /// the group before, and returns its own.
  template <class Put>
  WEFT_INLINE Int128 finish(CarryHeader header, Int128 carry, Put put) const {
    uint32_t first = index * kColumns;
    for (unsigned c = 0; c < kColumns; ++c)
      if (first + c < header.columns)
        header.finishColumn(first + c, carry += columns[c], put);
    return carry;
  }

private:
  uint32_t index;
  Int128 columns[kColumns] = {};
};

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_CARRYGROUPS_H
