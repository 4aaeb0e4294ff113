// The `limb` of Kernel.h for one strip, and the loops that run a kernel on it.

#ifndef WEFT_DETAIL_CPU_LIMB_H
#define WEFT_DETAIL_CPU_LIMB_H

#include "weft/detail/cpu/Sums.h"

namespace weft::detail::cpu::inline WEFT_CPU_FLAGS {

template <class Field> class Limb {
  template <class> friend class Interpreter;
  using S = typename Field::Vectors;
  using Word = typename Field::Word;
  using Vec = typename Field::Vec;
  static constexpr unsigned kVectors = Strip<Field>::kVectors;
  static constexpr unsigned kWords = Strip<Field>::kWords;
  static constexpr unsigned kMaxBound = Field::kMaxBound;

public:
  struct Value {
    Vec vectors[kVectors];
    /// How far the value may be from reduced; see Fields.h. Once a kernel is
    /// inlined this is a constant, so only the reductions that are needed
    /// remain, and no branch.
    unsigned bound;
  };

  template <class Kernel> static constexpr KernelLoops<Field> compile() {
    if constexpr (Kernel::shape == Shape::Pointwise)
      return {Kernel::shape, false, {}, {runAfter<Kernel>}};
    else if constexpr (Kernel::shape == Shape::Carry)
      return {Kernel::shape};
    else if constexpr (Kernel::shape == Shape::Convert)
      return {Kernel::shape,
              std::is_same_v<typename Kernel::Rounding, Exact>,
              {},
              {runAfter<Kernel>}};
    else
      return {Kernel::shape, false, {runBefore<Kernel>}, {runAfter<Kernel>}};
  }

  WEFT_INLINE Value load(unsigned k) const {
    const Word *words = address(k);
    prefetch<Field>(words);
    return make(1, [&](unsigned i)
                       WEFT_LAMBDA { return S::load(words + i * S::kLanes); });
  }
  WEFT_INLINE Value loadPeriodic(unsigned k) const {
    PeriodicStrip<Field> strip(row, row.operands[k], position);
    return make(1, [&](unsigned i) WEFT_LAMBDA { return strip.load(i); });
  }
  WEFT_INLINE Value loadPermuted(unsigned k) const {
    PermutedStrip<Field> strip(row, row.operands[k], position);
    return make(1, [&](unsigned i) WEFT_LAMBDA { return strip.load(i); });
  }
  WEFT_INLINE Value constant(unsigned k) const {
    return make(1, [&](unsigned) WEFT_LAMBDA {
      return Field::constant(row.operands[k]);
    });
  }

  WEFT_INLINE void store(unsigned k, const Value &v) const {
    put(k, within(v, 1));
  }
  WEFT_INLINE void storePermuted(unsigned k, const Value &v) const {
    PermutedStrip<Field> strip(row, row.operands[k], position);
    Value reduced = within(v, 1);
    unroll<kVectors>([&](unsigned i)
                         WEFT_LAMBDA { strip.store(i, reduced.vectors[i]); });
  }
  WEFT_INLINE void storeLifted(unsigned k, const Value &v,
                               unsigned factor) const {
    Value scaled = scale(v, factor);
    put(k, make(1, [&](unsigned i)
                       WEFT_LAMBDA { return field.lift(scaled.vectors[i]); }));
  }

  WEFT_INLINE Value add(Value a, Value b) const {
    fit(a, b, a.bound + b.bound);
    return make(a.bound + b.bound, [&](unsigned i) WEFT_LAMBDA {
      return a.vectors[i] + b.vectors[i];
    });
  }
  WEFT_INLINE Value sub(Value a, Value b) const {
    fit(a, b, a.bound + b.bound);
    return make(a.bound + b.bound, [&](unsigned i) WEFT_LAMBDA {
      return field.sub(a.vectors[i], b.vectors[i], b.bound);
    });
  }
  WEFT_INLINE Value neg(const Value &a) const { return sub({{}, 1}, a); }
  WEFT_INLINE Value mul(Value a, Value b) const {
    fit(a, b, a.bound * b.bound);
    return make(2, [&](unsigned i) WEFT_LAMBDA {
      return field.mul(a.vectors[i], b.vectors[i]);
    });
  }
  WEFT_INLINE Value scale(const Value &v, unsigned k) const {
    auto factor = Field::factor(row.operands[k]);
    return make(2, [&](unsigned i) WEFT_LAMBDA {
      return field.scale(v.vectors[i], factor);
    });
  }

  template <class Rounding>
  WEFT_INLINE Value convert(unsigned k, Rounding) const {
    Vec results[kVectors];
    Conversion<Field>::template strip<std::is_same_v<Rounding, Exact>>(
        shared, row.operands[k], place, results);
    return sumOf(results);
  }
  template <unsigned Count>
  WEFT_INLINE auto dot(unsigned k, Sums<Count>) const {
    return dot<Count, /*IsPeriodic=*/false>(k);
  }
  template <unsigned Count>
  WEFT_INLINE auto dotPeriodic(unsigned k, Sums<Count>) const {
    return dot<Count, /*IsPeriodic=*/true>(k);
  }

private:
  template <unsigned Count> struct Totals {
    Vec results[Count][kVectors];
    WEFT_INLINE Value operator[](unsigned r) const { return sumOf(results[r]); }
  };

  WEFT_INLINE explicit Limb(const Row<Field> &shared)
      : field(*shared.field), row(shared), shared(shared) {}

  /// Moves this limb over `count` words of the tile from `first`, a strip at a
  /// time. At each it calls `body` with the number of words done so far.
  WEFT_INLINE void sweep(size_t first, size_t count, const auto &body) {
    constexpr size_t kPieceWords = kPieceBytes / sizeof(Word);
    const Tile<Word> tile = *row.tile;
    for (size_t done = 0; done < count;) {
      row.lookahead->advance();
      place = tile.at(first + done);
      position = tile.positionOf(first + done);
      do {
        body(done);
        place = {place.shared + kWords, place.local + kWords};
        position += kWords;
        done += kWords;
      } while (kWords < kPieceWords && done % kPieceWords != 0);
    }
  }

  template <class Kernel>
  WEFT_OUTLINE static void runBefore(const Row<Field> &row, size_t first,
                                     size_t count, Word *words, const void *) {
    Limb limb(row);
    limb.sweep(first, count, [&](size_t done) WEFT_LAMBDA {
      limb.writeInput(words + done, Kernel::before(limb));
    });
  }

  template <class Kernel>
  WEFT_OUTLINE static void runAfter(const Row<Field> &row, size_t first,
                                    size_t count, Word *words, const void *) {
    Limb limb(row);
    limb.sweep(first, count, [&](size_t done) WEFT_LAMBDA {
      if constexpr (Kernel::shape == Shape::Pointwise)
        Kernel::run(limb);
      else
        Kernel::after(limb, limb.readResult(Kernel::shape, words + done));
    });
  }

  /// Hands a strip to the NTT.
  WEFT_INLINE void writeInput(Word *words, const Value &v) const {
    write(words, within(v, 2));
  }
  /// Takes a strip from the NTT or the conversion.
  WEFT_INLINE Value readResult(Shape shape, const Word *words) const {
    auto vector = [&](unsigned i)
                      WEFT_LAMBDA { return S::load(words + i * S::kLanes); };
    if (shape == Shape::Convert)
      return make(Field::kSumBound, vector);
    return make(Field::kSettledBound, [&](unsigned i) WEFT_LAMBDA {
      return field.settle(vector(i));
    });
  }

  WEFT_INLINE static Value make(unsigned bound, const auto &vector) {
    Value result;
    result.bound = bound;
    unroll<kVectors>([&](unsigned i)
                         WEFT_LAMBDA { result.vectors[i] = vector(i); });
    return result;
  }
  WEFT_INLINE static Value sumOf(const Vec *vectors) {
    return make(Field::kSumBound,
                [&](unsigned i) WEFT_LAMBDA { return vectors[i]; });
  }
  WEFT_INLINE static void write(Word *words, const Value &v) {
    unroll<kVectors>([&](unsigned i) WEFT_LAMBDA {
      S::store(words + i * S::kLanes, v.vectors[i]);
    });
  }

  WEFT_INLINE Word *address(unsigned k) const {
    return place.of(row.operands[k]);
  }

  WEFT_INLINE void put(unsigned k, const Value &v) const {
    Word *words = address(k);
    // Prefetch one batch ahead, which is where a conversion next writes to this
    // limb.
    prefetch<Field, kBatchBytes>(words);
    write(words, v);
  }

  WEFT_INLINE Value within(const Value &v, unsigned bound) const {
    if (v.bound <= bound)
      return v;
    return make(bound, [&](unsigned i) WEFT_LAMBDA {
      return field.reduce(v.vectors[i], v.bound, bound);
    });
  }

  /// Reduces operands whose sum or product would have too large a bound.
  WEFT_INLINE void fit(Value &a, Value &b, unsigned bound) const {
    static_assert(kMaxBound >= 4);
    if (bound > kMaxBound) {
      a = within(a, 2);
      b = within(b, 2);
    }
  }

  /// Computes `Count` of the `sums` sums of a dot, from number `first` on.
  template <unsigned Count, bool IsPeriodic>
  WEFT_INLINE Totals<Count> dot(unsigned k, unsigned sums = Count,
                                unsigned first = 0) const {
    Totals<Count> totals;
    dotStrip<Field, Count, IsPeriodic>(shared, row.operands[k], place, position,
                                       totals.results, sums, first);
    return totals;
  }

  // `field` and `row` are copies, which no store can alias, so they stay in
  // registers. Functions that are not inlined get the original, `shared`.
  const Field field;
  const Row<Field> row;
  const Row<Field> &shared;
  Place<Word> place = {};
  size_t position = 0;
};

} // namespace weft::detail::cpu::inline WEFT_CPU_FLAGS

#endif // WEFT_DETAIL_CPU_LIMB_H
