// An engine's memory, and what it precomputes in its field's own form.

#ifndef WEFT_DETAIL_CPU_TABLES_H
#define WEFT_DETAIL_CPU_TABLES_H

#include "weft/detail/cpu/Cached.h"
#include "weft/detail/cpu/Sums.h"
#include "weft/detail/cpu/Transform.h"

#include <new>

namespace weft::detail::cpu::inline WEFT_CPU_FLAGS {

template <class Field> class Tables {
  using Word = typename Field::Word;

public:
  /// Tiles are sized for `threads`. `kernels` must outlive the tables.
  Tables(const Image &image, const KernelLoops<Field> *kernels,
         const KernelUses &uses, size_t threads)
      : tiling(image.logN, sizeof(Word),
               Passes<Field, true, true>::kLogTailWords, threads),
        kernels(kernels), copies(uses.kernels.size()),
        imageWords(image.memoryWords), primes(image.primes.size()),
        fields(primes.size()), cells(image.cells.size()),
        columnTwiddles(2 * primes.size() << tiling.logBlocks()),
        reversedStrips(size_t{1} << (image.logN - Strip<Field>::kLogWords)) {
    for (size_t i = 0; i < primes.size(); ++i) {
      primes[i] = image.primes[i];
      new (&fields[i]) Field(primes[i]);
    }
    for (uint32_t i = 0; i < reversedStrips.size(); ++i)
      reversedStrips[i] = reverseBits(i, image.logN - Strip<Field>::kLogWords);
    for (size_t i = 0; i < copies.size(); ++i) {
      copies[i] = uses.kernels[i].copies;
      raiseTo(scratchWords, (kernels[i].scratchBytes + kCacheLine - 1) /
                                kCacheLine * (kCacheLine / sizeof(Word)));
    }
    prepareCells(image);
    JobPlanner(image, uses, tiling, cells.begin(), plan).run();
    if (threads == 1)
      dropCachedFetches(plan, sizeof(Word) << image.logN);

    memory = Buffer<Word>(indexOfLimb(plan.limbs) + kOverrunWords);
    for (size_t i = 0; i < primes.size(); ++i)
      fillTwiddles(fields[i], primes[i], image.roots[i], tiling,
                   twiddles(i, true), twiddles(i, false));
  }

  Twiddles<Word> twiddles(size_t prime, bool isForward) const {
    return {&columnTwiddles[(2 * prime + isForward) << tiling.logBlocks()],
            &memory[indexOfLimb(plan.twiddleLimb(prime, isForward))]};
  }

  Row<Field> rowAt(size_t cell, const Tile<Word> &tile, Lookahead &lookahead,
                   void *scratch) const {
    return {&fields[cells[cell].word],
            &tile,
            &lookahead,
            scratch,
            tiling,
            memory.begin(),
            cells.begin(),
            &cells[cell + 1],
            reversedStrips.begin()};
  }

  Tiling tiling;
  const KernelLoops<Field> *kernels;
  Buffer<KernelUses::Copies> copies;
  uint64_t imageWords;
  Buffer<uint64_t> primes;
  Buffer<Field> fields;
  Buffer<Word> memory;
  Buffer<Cell> cells;
  Plan plan;
  /// The most source limbs that any conversion has.
  size_t maxSources = 0;
  /// The most scratch memory that any kernel needs.
  size_t scratchWords = 0;

private:
  /// Spare words at the end of memory, since prefetches reach past the last
  /// limb.
  static constexpr size_t kOverrunWords = 1024;

  size_t indexOfLimb(size_t limb) const {
    return tiling.indexOf(limb << tiling.logN);
  }

  void prepareCells(const Image &image) {
    for (size_t i = 0; i < cells.size(); ++i)
      cells[i] = image.cells[i];

    // For each `Cell` that is a conversion's weight, the field of its prime.
    Buffer<const Field *> weights(cells.size());
    for (const ConstantCell &constant : image.constants) {
      const Field &field = fields[constant.prime];
      Cell &cell = cells[constant.cell];
      if (constant.access == Access::Conversion)
        weights[constant.cell] = &field;
      else
        cell = field.prepare(cell.word, constant.access);
    }

    // Find each conversion: sources and weights alternate, and two weights in a
    // row end it.
    for (size_t first = 0; first + 1 < cells.size(); ++first) {
      if (weights[first + 1] == nullptr)
        continue;
      size_t sources = 1;
      while (weights[first + 2 * sources] == nullptr)
        ++sources;
      if (sources > Conversion<Field>::kMaxSources)
        refuse("a conversion has %llu source primes, and the limit is %llu",
               sources, Conversion<Field>::kMaxSources);
      weights[first + 1]->prepareConversion(&cells[first], sources);
      raiseTo(maxSources, sources);
      first += 2 * sources;
    }
  }

  Buffer<Word> columnTwiddles;
  Buffer<uint16_t> reversedStrips;
};

} // namespace weft::detail::cpu::inline WEFT_CPU_FLAGS

#endif // WEFT_DETAIL_CPU_TABLES_H
