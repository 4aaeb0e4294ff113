// The `limb` that emitted kernels compute with; see Kernel.h.

#ifndef WEFT_DETAIL_CUDA_LIMB_H
#define WEFT_DETAIL_CUDA_LIMB_H

#include "weft/detail/cuda/Launch.h"
#include "weft/detail/cuda/Values.h"

namespace weft::detail::cuda {

/// `automorphismSource` for the device. `__brev` puts the reversed position at
/// the top of a word, where the product wraps modulo N by itself.
template <unsigned LogN>
WEFT_INLINE unsigned automorphism(unsigned position, unsigned galois) {
  return __brev(__brev(position) * galois + (galois >> 1 << (32 - LogN)));
}

/// The sum of `QuotientEstimate`s at one position.
template <class Field> class QuotientSum {
  using Word = typename Field::Word;

public:
  /// Adds the estimate of y / q. `estimate` is the `Cell::extra` of the source
  /// limb that `y` is from.
  WEFT_INLINE void add(Word y, uint64_t estimate) {
    auto top = static_cast<int32_t>(Field::toInteger(y) >>
                                    static_cast<uint32_t>(estimate >> 32));
    sum += mulWide(top, static_cast<int32_t>(estimate));
  }

  WEFT_INLINE void add(QuotientSum other) { sum += other.sum; }

  /// Adds the sum of the lane whose index differs from this one's by `mask`.
  WEFT_INLINE void addLane(unsigned mask) {
    sum += __shfl_xor_sync(~0U, sum, mask);
  }

  /// The integer nearest to the sum, as a lifted word.
  WEFT_INLINE Word rounded() const {
    constexpr unsigned kBits = QuotientEstimate::kFractionBits;
    return Field::fromInteger(
        static_cast<int32_t>((sum + (int64_t{1} << (kBits - 1))) >> kBits));
  }

private:
  int64_t sum = 0;
};

/// The positions of a limb that one thread computes: `Runs` runs of `Run`
/// consecutive positions, `Stride` apart. A run is aligned, and takes one
/// memory access.
template <class P, unsigned Run, unsigned Runs = 1, unsigned Stride = 0>
class Limb : public Values<typename P::Field, Run * Runs> {
  using Field = typename P::Field;
  using Word = typename P::Word;
  using Factor = typename Field::Factor;
  using Words = Pack<Word, Run>;
  static constexpr unsigned kWidth = Run * Runs;
  using Accumulator = Pack<typename Field::Sum, kWidth>;
  static constexpr Cache kInput = P::kInput;
  using Base = Values<Field, kWidth>;
  using Base::field;
  using Base::within;

public:
  using typename Base::Residues;
  using typename Base::Value;

  WEFT_INLINE Limb(const Arguments &arguments, const Cell *row, Field field,
                   unsigned position)
      : Base(field), arguments(arguments),
        memory(static_cast<Word *>(arguments.memory)),
        operands(row + kHeaderCells), position(position) {}

  /// Calls the kernel's `before`, and reduces its result enough for the NTT.
  template <class Kernel> WEFT_INLINE Residues before() const {
    return within(Kernel::before(*this),
                  Field::template kInputBound<Kernel::shape>)
        .words;
  }

  /// Calls the kernel's `after` on the result of an NTT or a conversion.
  template <class Kernel> WEFT_INLINE void after(const Residues &words) const {
    constexpr unsigned kBound =
        Kernel::shape == Shape::Convert
            ? Field::kSumBound
            : Field::template kOutputBound<Kernel::shape, P::kLogN>;
    Kernel::after(*this, Value{words, kBound});
  }

  WEFT_INLINE Value load(unsigned k) const {
    return {read(operands[k].word), 1};
  }

  WEFT_INLINE void store(unsigned k, const Value &v) const {
    write(k, within(v, 1).words);
  }

  WEFT_INLINE Value loadPeriodic(unsigned k) const {
    Cell cell = operands[k];
    return {spread(readPeriodic(cell), cell.extra), 1};
  }

  WEFT_INLINE Value loadPermuted(unsigned k) const {
    Cell cell = operands[k];
    Residues permuted = byRuns([&](unsigned at) {
      unsigned source = automorphism<P::kLogN>(at, cell.extra);
      auto words = fetch<Words, kInput>(memory + cell.word + (source & -Run));
      swapHalves(words, source);
      swapNeighbours(words, at, cell.extra);
      return words;
    });
    return {permuted, 1};
  }

  WEFT_INLINE void storePermuted(unsigned k, const Value &v) const {
    Cell cell = operands[k];
    Residues reduced = within(v, 1).words;
#pragma unroll
    for (unsigned r = 0; r < Runs; ++r) {
      unsigned at = position + r * Stride;
      unsigned target = automorphism<P::kLogN>(at, cell.extra);
      Words words = reduced.template part<Run>(r * Run);
      swapNeighbours(words, at, cell.extra);
      swapHalves(words, target);
      putPack(memory + cell.word + (target & -Run), words);
    }
  }

  WEFT_INLINE Value constant(unsigned k) const {
    auto word = cellAs<Word>(operands[k]);
    return Base::make(1, [&](unsigned) { return word; });
  }

  WEFT_INLINE Value scale(const Value &v, unsigned k) const {
    return Base::times(v, cellAs<Factor>(operands[k]));
  }

  WEFT_INLINE void storeLifted(unsigned k, const Value &v,
                               unsigned factor) const {
    auto f = cellAs<Factor>(operands[factor]);
    Residues words = within(v, Field::kMaxScaledBound).words;
    write(k, makePack<kWidth>(
                 [&](unsigned i) { return field.lift(words[i], f); }));
  }

  template <class Rounding>
  WEFT_INLINE Value convert(unsigned k, Rounding) const {
    return totals<1>([&](const auto &limb) {
      return makePack<1>([&](unsigned) {
        return limb.template sumSources<Rounding>(operands[k]);
      });
    })[0];
  }

  template <unsigned Count>
  WEFT_INLINE Pack<Value, Count> dot(unsigned k, Sums<Count>) const {
    return totals<Count>([&](const auto &limb) {
      return limb.template sumProducts<Count, /*Periodic=*/false>(operands[k]);
    });
  }
  template <unsigned Count>
  WEFT_INLINE Pack<Value, Count> dotPeriodic(unsigned k, Sums<Count>) const {
    return totals<Count>([&](const auto &limb) {
      return limb.template sumProducts<Count, /*Periodic=*/true>(operands[k]);
    });
  }

private:
  template <class, unsigned, unsigned, unsigned> friend class Limb;

  template <unsigned Count, class Sum>
  WEFT_INLINE Pack<Value, Count> totals(Sum sum) const {
    auto words = inParts<Count>(sum);
    return makePack<Count>(
        [&](unsigned r) { return Value{words[r], Field::kSumBound}; });
  }

  /// The `Count` results of `sum(limb)`. If their accumulators would not fit in
  /// registers, it splits this limb's runs in halves, and calls `sum` on each.
  template <unsigned Count, class Sum>
  WEFT_INLINE Pack<Residues, Count> inParts(Sum sum) const {
    if constexpr (Runs == 1 || Count * kWidth <= P::kMostSums) {
      return sum(*this);
    } else {
      Pack<Residues, Count> result;
#pragma unroll
      for (unsigned half = 0; half < 2; ++half) {
        Limb<P, Run, Runs / 2, Stride> limb(
            arguments, operands - kHeaderCells, field,
            position + half * Runs / 2 * Stride);
        auto part = limb.template inParts<Count>(sum);
#pragma unroll
        for (unsigned r = 0; r < Count; ++r)
          result[r].setPart(half * kWidth / 2, part[r]);
      }
      return result;
    }
  }

  /// Joins the runs that `run(position)` returns.
  template <class Function> WEFT_INLINE Residues byRuns(Function run) const {
    Residues result;
#pragma unroll
    for (unsigned r = 0; r < Runs; ++r)
      result.setPart(r * Run, run(position + r * Stride));
    return result;
  }

  template <Cache Policy = kInput>
  WEFT_INLINE Residues read(uint64_t offset) const {
    const Word *first = memory + offset + position;
    Residues result;
#pragma unroll
    for (unsigned r = 0; r < Runs; ++r)
      result.setPart(r * Run, fetch<Words, Policy>(first + r * Stride));
    return result;
  }

  WEFT_INLINE void write(unsigned k, const Residues &words) const {
    Word *first = memory + operands[k].word + position;
#pragma unroll
    for (unsigned r = 0; r < Runs; ++r)
      putPack(first + r * Stride, words.template part<Run>(r * Run));
  }

  /// The word of a plaintext that holds position `at`. `form` is the `extra` of
  /// the plaintext's `Cell`.
  WEFT_INLINE static unsigned wordOf(unsigned at, unsigned form) {
    bool isBackward = (at << (32 - P::kLogN) & form & Cell::kMirrored) != 0;
    return (isBackward ? at ^ ((1U << P::kLogN) - 1) : at) >> (form & 31);
  }

  /// Loads the aligned runs that contain a plaintext's words, for `spread` to
  /// pick from. This way no load waits for a branch on the plaintext's shift.
  template <Cache Policy = kInput>
  WEFT_INLINE Residues readPeriodic(Cell cell) const {
    return byRuns([&](unsigned at) {
      unsigned word = wordOf(at, static_cast<unsigned>(cell.extra));
      return fetch<Words, Policy>(memory + cell.word + (word & -Run));
    });
  }

  /// Unless `form` is 0 the shift is not, so neighbours share a word.
  WEFT_INLINE Residues spread(const Residues &runs, unsigned form) const {
    if (Run == 1 || form == 0)
      return runs;
    return makePack<kWidth>([&](unsigned i) {
      unsigned word = wordOf(position + i / Run * Stride + (i % Run & 2), form);
      unsigned first = i & -Run;
      Word low = word & 1 ? runs[first + 1 % Run] : runs[first];
      Word high = word & 1 ? runs[first + 3 % Run] : runs[first + 2 % Run];
      return word & 2 ? high : low;
    });
  }

  /// An automorphism keeps aligned pairs and aligned fours of positions
  /// together. So within a run it can only swap the two halves, and swap
  /// neighbours.
  WEFT_INLINE static void swapHalves(Words &words, unsigned image) {
    if constexpr (Run == 4) {
      swapIf(image & 2, words[0], words[2]);
      swapIf(image & 2, words[1], words[3]);
    }
  }
  WEFT_INLINE static void swapNeighbours(Words &words, unsigned at,
                                         unsigned galois) {
#pragma unroll
    for (unsigned i = 1; i < Run; i += 2)
      swapIf(automorphism<P::kLogN>(at + i - 1, galois) & 1, words[i - 1],
             words[i]);
  }
  WEFT_INLINE static void swapIf(bool condition, Word &a, Word &b) {
    Word first = condition ? b : a;
    b = condition ? a : b;
    a = first;
  }

  WEFT_INLINE Accumulator emptySums() const {
    return makePack<kWidth>([&](unsigned) { return field.emptySum(); });
  }
  WEFT_INLINE void fold(Accumulator &sums) const {
#pragma unroll
    for (unsigned i = 0; i < kWidth; ++i)
      field.fold(sums[i]);
  }
  WEFT_INLINE Residues total(const Accumulator &sums) const {
    return makePack<kWidth>([&](unsigned i) { return field.total(sums[i]); });
  }

  /// Calls `use(i, get(i))` for each i below `count`, with the loads of several
  /// `get`s in flight. The last batch loads its last term again rather than
  /// branch.
  template <unsigned TermBytes, class Get, class Use>
  WEFT_INLINE static void inBatches(unsigned count, Get get, Use use) {
    constexpr unsigned kFit = P::kBatchBytes / TermBytes;
    constexpr unsigned kBatch = kFit >= 8   ? 8
                                : kFit >= 4 ? 4
                                : kFit >= 2 ? 2
                                            : 1;
#pragma unroll 1
    for (unsigned first = 0; first < count; first += kBatch) {
      auto terms = makePack<kBatch>(
          [&](unsigned i) { return get(min(first + i, count - 1)); });
#pragma unroll
      for (unsigned i = 0; i < kBatch; ++i)
        if (i == 0 || first + i < count)
          use(first + i, terms[i]);
    }
  }

  template <class Rounding>
  WEFT_INLINE Residues sumSources(Cell sources) const {
    constexpr bool kExact = std::is_same_v<Rounding, Exact>;
    struct Source {
      Residues y;
      uint64_t estimate;
      Word weight;
    };
    const Cell *table = arguments.cells + sources.word;
    auto count = static_cast<unsigned>(sources.extra);
    Word correction = kExact ? fetch<Word>(table + 2 * count) : Word{};

    Accumulator sums = emptySums();
    auto addTerm = [&](unsigned index, const Residues &y, Word weight) {
      if (index % Field::kWeightsPerFold == Field::kWeightsPerFold - 1)
        fold(sums);
#pragma unroll
      for (unsigned i = 0; i < kWidth; ++i)
        field.addWeighted(sums[i], y[i], weight);
    };

    Pack<QuotientSum<Field>, kWidth> quotients;
    // Smaller batches leave registers for the estimates.
    inBatches<(kExact ? 3 : 2) * sizeof(Residues) / 2>(
        count,
        [&](unsigned index) {
          auto cell = fetch<Cell>(table + 2 * index);
          return Source{read(cell.word), cell.extra,
                        fetch<Word>(table + 2 * index + 1)};
        },
        [&](unsigned index, const Source &source) {
          addTerm(index, source.y, source.weight);
#pragma unroll
          for (unsigned i = 0; i < kWidth; ++i)
            quotients[i].add(source.y[i], source.estimate);
        });
    if constexpr (kExact)
      addTerm(count, makePack<kWidth>([&](unsigned i) {
                return quotients[i].rounded();
              }),
              correction);
    return total(sums);
  }

  template <unsigned Count, bool Periodic>
  WEFT_INLINE Pack<Residues, Count> sumProducts(Cell terms) const {
    struct Term {
      Residues a;
      Residues b[Count];
      unsigned form;
    };
    // Keys and plaintexts are read once, so they should not displace cached
    // data. The other factors are ciphertexts, which the tasks of a launch tend
    // to share.
    constexpr Cache kOnce = P::kSmall ? kInput : Cache::Streaming;
    auto sums = makePack<Count>([&](unsigned) { return emptySums(); });
    inBatches<(Count + 1) * sizeof(Residues)>(
        static_cast<unsigned>(terms.extra) / (Count + 1),
        [&](unsigned index) {
          const Cell *factors =
              arguments.cells + terms.word + index * (Count + 1);
          auto cell = fetch<Cell>(factors);
          Term term;
          term.a = Periodic ? readPeriodic<kOnce>(cell) : read(cell.word);
          term.form = Periodic ? static_cast<unsigned>(cell.extra) : 0;
#pragma unroll
          for (unsigned r = 0; r < Count; ++r)
            term.b[r] = read<(Periodic ? kInput : kOnce)>(
                fetch<uint64_t>(factors + 1 + r));
          return term;
        },
        [&](unsigned index, const Term &term) {
          Residues a = spread(term.a, term.form);
#pragma unroll
          for (unsigned r = 0; r < Count; ++r) {
            if (index % Field::kProductsPerFold == Field::kProductsPerFold - 1)
              fold(sums[r]);
#pragma unroll
            for (unsigned i = 0; i < kWidth; ++i)
              field.addProduct(sums[r][i], a[i], term.b[r][i]);
          }
        });
    return makePack<Count>([&](unsigned r) { return total(sums[r]); });
  }

  const Arguments &arguments;
  Word *memory;
  const Cell *operands;
  unsigned position;
};

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_LIMB_H
