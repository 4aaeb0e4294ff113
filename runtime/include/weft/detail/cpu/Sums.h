// Dot products and basis conversions, which reduce once for many terms.

#ifndef WEFT_DETAIL_CPU_SUMS_H
#define WEFT_DETAIL_CPU_SUMS_H

#include "weft/detail/cpu/Layouts.h"

namespace weft::detail::cpu::inline WEFT_CPU_FLAGS {

/// `Width` sums of products in registers.
template <class Field, unsigned Width> class Accumulators {
public:
  WEFT_INLINE Accumulators() {
    unroll<Width>([&](unsigned i) WEFT_LAMBDA { sums[i] = Field::emptySum(); });
  }

  /// Must be called before each term is added. It folds the sums if they could
  /// overflow.
  WEFT_INLINE void makeRoom(const Field &field) {
    if (room == 0) [[unlikely]] {
      unroll<Width>([&](unsigned i) WEFT_LAMBDA { field.fold(sums[i]); });
      room = Field::kTermsPerFold;
    }
    --room;
  }

  WEFT_INLINE typename Field::Sum &operator[](unsigned i) { return sums[i]; }

private:
  typename Field::Sum sums[Width];
  unsigned room = Field::kFirstTerms;
};

/// Computes one strip of `Count` sums of a `dot` or `dotPeriodic` that has
/// `allSums`, from number `firstSum` on.
template <class Field, unsigned Count, bool IsPeriodic>
WEFT_OUTLINE void
dotStrip(const Row<Field> &row, const Cell &terms,
         Place<typename Field::Word> place, size_t position,
         typename Field::Vec (&results)[Count][Strip<Field>::kVectors],
         size_t allSums, size_t firstSum) {
  using S = typename Field::Vectors;
  using Vec = typename Field::Vec;
  // A sum takes two registers. With only 16 registers, spilling a few sums is
  // still faster than a second sweep over the terms, except where Clang spills
  // sums of doubles.
#ifdef __clang__
  constexpr bool kSpillsBadly =
      S::kBytes == 32 && std::is_same_v<typename S::Word, double>;
#else
  constexpr bool kSpillsBadly = false;
#endif
  constexpr unsigned kMaxSums = S::kBytes == 64 ? 12 : kSpillsBadly ? 4 : 8;
  constexpr unsigned kVectors = Strip<Field>::kVectors;
  constexpr unsigned kWidth = Count * kVectors <= kMaxSums ? kVectors
                              : Count * 2 <= kMaxSums      ? 2
                                                           : 1;
  const Cell *first = row.cells + terms.word, *end = first + terms.extra;

  for (unsigned done = 0; done < kVectors; done += kWidth) {
    Accumulators<Field, Count * kWidth> sums;
    for (const Cell *term = first; term != end; term += allSums + 1) {
      sums.makeRoom(*row.field);
      PeriodicStrip<Field> plaintext(row, *term, position);
      const typename Field::Word *factors[Count + 1] = {};
      unroll<Count + 1>([&](unsigned r) WEFT_LAMBDA {
        if (IsPeriodic && r == 0)
          return done == 0 ? plaintext.prefetchNext() : void();
        factors[r] = place.of(term[r == 0 ? 0 : firstSum + r]);
        if (done == 0)
          prefetch<Field>(factors[r]);
      });
      unroll<kWidth>([&](unsigned i) WEFT_LAMBDA {
        size_t offset = (done + i) * S::kLanes;
        Vec a = IsPeriodic ? plaintext.load(done + i)
                           : S::load(factors[0] + offset);
        unroll<Count>([&](unsigned r) WEFT_LAMBDA {
          Field::accumulate(sums[r * kWidth + i], a,
                            S::load(factors[r + 1] + offset));
        });
      });
    }
    unroll<Count * kWidth>([&](unsigned i) WEFT_LAMBDA {
      results[i / kWidth][done + i % kWidth] = row.field->total(sums[i]);
    });
  }
}

/// A conversion works on batches of this many bytes of each source limb. A
/// dozen sources then take a third of L1.
constexpr size_t kBatchBytes = 1024;

/// A basis conversion to one target prime. `Cell` in engine/Engine.h has the
/// layout of its sources and weights.
template <class Field> class Conversion {
  using S = typename Field::Vectors;
  using Word = typename Field::Word;
  using Vec = typename Field::Vec;
  static constexpr unsigned kVectors = Strip<Field>::kVectors;
  static constexpr unsigned kWords = Strip<Field>::kWords;
  using Quotients = typename Field::template Quotients<kVectors>;
  using Totals = Accumulators<Field, kVectors>;

public:
  /// The most source limbs. The quotient is within half their number, and
  /// integer fields keep only ten bits of it.
  static constexpr size_t kMaxSources = 1000;

  WEFT_INLINE Conversion(const Row<Field> &row, const Cell &cell)
      : field(*row.field), first(row.cells + cell.word),
        last(first + 2 * cell.extra) {}

  /// Converts one strip straight from the sources.
  template <bool IsExact>
  WEFT_OUTLINE static void strip(const Row<Field> &row, const Cell &cell,
                                 Place<Word> place, Vec *results) {
    Conversion c(row, cell);
    Totals sums;
    Quotients quotients;
    Vec lifted[kVectors];
    for (const Cell *source = c.first; source != c.last; source += 2) {
      loadSource(*source, place, lifted);
      if constexpr (IsExact)
        quotients.add(source[0], source[1], lifted);
      c.addTerm(sums, lifted, source[1]);
    }
    if constexpr (IsExact) {
      unroll<kVectors>([&](unsigned i)
                           WEFT_LAMBDA { lifted[i] = quotients[i]; });
      c.addTerm(sums, lifted, *c.last);
    }
    unroll<kVectors>([&](unsigned i) WEFT_LAMBDA {
      results[i] = c.field.converted(sums[i], c.last[IsExact ? 0 : -1]);
    });
  }

  /// Copies `count` words of each source's tile into `batch`, strip by strip.
  /// For an exact conversion, the quotient follows each strip's sources. The
  /// batch does not depend on the target prime, so it serves all of them.
  WEFT_OUTLINE void gather(bool isExact, const Tile<Word> &tile, size_t word,
                           size_t count, Word *batch) const {
    auto append = [&](const auto &vectors) WEFT_LAMBDA {
      unroll<kVectors>([&](unsigned i) WEFT_LAMBDA {
        S::store(batch + i * S::kLanes, vectors[i]);
      });
      batch += kWords;
    };
    for (size_t end = word + count; word < end; word += kWords) {
      Place<Word> place = tile.at(word);
      Quotients quotients;
      for (const Cell *source = first; source != last; source += 2) {
        Vec lifted[kVectors];
        loadSource(*source, place, lifted);
        append(lifted);
        if (isExact)
          quotients.add(source[0], source[1], lifted);
      }
      if (isExact)
        append(quotients);
    }
  }

  /// Converts the `count` positions of a batch that `gather` filled.
  WEFT_OUTLINE void apply(bool isExact, const Word *batch, size_t count,
                          Word *results, Lookahead &lookahead) const {
    const Conversion c = *this;
    for (Word *end = results + count; results != end; results += kWords) {
      lookahead.advance();
      Totals sums;
      auto addNext = [&](const Cell &weight) WEFT_LAMBDA {
        Vec lifted[kVectors];
        load(batch, lifted);
        batch += kWords;
        c.addTerm(sums, lifted, weight);
      };
      for (const Cell *source = c.first; source != c.last; source += 2)
        addNext(source[1]);
      if (isExact)
        addNext(*c.last);
      unroll<kVectors>([&](unsigned i) WEFT_LAMBDA {
        S::store(results + i * S::kLanes,
                 c.field.converted(sums[i], c.last[isExact ? 0 : -1]));
      });
    }
  }

private:
  WEFT_INLINE static void load(const Word *words, Vec *vectors) {
    unroll<kVectors>([&](unsigned i) WEFT_LAMBDA {
      vectors[i] = S::load(words + i * S::kLanes);
    });
  }

  WEFT_INLINE static void loadSource(const Cell &source, Place<Word> place,
                                     Vec *lifted) {
    const Word *words = place.of(source);
    prefetch<Field>(words);
    load(words, lifted);
  }

  WEFT_INLINE void addTerm(Totals &sums, const Vec *lifted,
                           const Cell &weight) const {
    sums.makeRoom(field);
    unroll<kVectors>([&](unsigned i) WEFT_LAMBDA {
      Field::accumulate(sums[i], lifted[i], Field::constant(weight));
    });
  }

  const Field &field;
  /// The `Cell`s of the first source, and of the last weight, -Q.
  const Cell *first, *last;
};

} // namespace weft::detail::cpu::inline WEFT_CPU_FLAGS

#endif // WEFT_DETAIL_CPU_SUMS_H
