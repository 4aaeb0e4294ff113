// The NTT of one tile, in the two halves that Tiling.h describes.

#ifndef WEFT_DETAIL_CPU_TRANSFORM_H
#define WEFT_DETAIL_CPU_TRANSFORM_H

#include "weft/contract/NumberTheory.h"
#include "weft/detail/cpu/Passes.h"
#include "weft/detail/cpu/Row.h"

namespace weft::detail::cpu::inline WEFT_CPU_FLAGS {

/// One direction's twiddles of one prime, as trees in the order of Passes.h:
/// one for the stages above the blocks, and one in each block of a limb.
template <class Word> struct Twiddles {
  Word *columns;
  Word *blocks;

  /// The twiddle of node k of the whole NTT's tree.
  Word &operator()(const Tiling &tiling, size_t k) const {
    unsigned level = std::bit_width(k) - 1;
    if (level < tiling.logBlocks())
      return columns[k];
    size_t width = size_t{1} << (level - tiling.logBlocks());
    size_t block =
        (k >> (level - tiling.logBlocks())) - (size_t{1} << tiling.logBlocks());
    return blocks[block * tiling.blockStride() + width + (k & (width - 1))];
  }
};

/// Fills both directions' tables. Forward, node k multiplies by
/// psi^reverseBits(k). The inverse of that is minus the twiddle of k's mirror
/// image within its level, so the inverse table holds the same words, mirrored.
template <class Field>
WEFT_OUTLINE void fillTwiddles(const Field &field, uint64_t q, uint64_t root,
                               const Tiling &tiling,
                               Twiddles<typename Field::Word> forward,
                               Twiddles<typename Field::Word> inverse) {
  uint64_t power = 1;
  for (uint32_t i = 1; i < uint32_t{1} << tiling.logN; ++i) {
    power = mulMod(power, root, q);
    uint32_t k = reverseBits(i, tiling.logN);
    forward(tiling, k) = inverse(tiling, k ^ (std::bit_floor(k) - 1)) =
        field.encodeTwiddle(power);
  }
}

/// Half of an NTT on one tile, from `source` through `work` to `target`.
/// Between the two halves, a tile of columns is spread over a limb's blocks.
/// Everywhere else the tile's words are contiguous.
template <class Field> struct HalfTransform {
  const Row<Field> &row;
  const typename Field::Word *tree;
  typename Field::Word *source, *work, *target;
  /// The kernel's `before`, which fills `source`, and its `after`, which reads
  /// `target`. Either may have no loop.
  typename KernelLoops<Field>::Half before{}, after{};
  /// For a forward NTT: whether the first half's `source` is spread over a
  /// limb's blocks too, and whether the second half's `target` is the kernel's
  /// result, which must be fully reduced.
  bool startsInLimb = false, finishes = false;
};

template <class Field, bool IsForward, bool HasHeadroom> class Transform {
  using Word = typename Field::Word;
  using Pass = Passes<Field, IsForward, HasHeadroom>;

public:
  explicit Transform(const HalfTransform<Field> &half)
      : half(half), row(half.row), tiling(row.tiling),
        top(IsForward ? half.source : half.target),
        bottom(IsForward ? half.target : half.source) {}

  void run(Cut cut) const {
    if (cut == Cut::Blocks)
      withinBlock();
    else
      withKernel(0, tiling.words(cut), [&] { aboveBlocks(0); });
  }

private:
  /// A leaf is a subtree of this many words, which stays in L1 beside its
  /// twiddles and operands.
  static constexpr size_t kLeafWords = Tiling::kBlockBytes / 4 / sizeof(Word);

  /// How many of the `left` stages the next pass takes: two or three, so that a
  /// single stage is never left over.
  static unsigned stagesOfPass(unsigned left) {
    return left == 2 || left == 4 ? 2 : 3;
  }

  static void around(const auto &upper, const auto &lower) {
    if constexpr (IsForward)
      upper();
    lower();
    if constexpr (!IsForward)
      upper();
  }

  void withKernel(size_t first, size_t count, const auto &stages) const {
    if (half.before.loop)
      half.before(row, first, count, half.work + first);
    stages();
    if (half.after.loop)
      half.after(row, first, count, half.work + first);
  }

  /// Runs the stages from a level of the tree down to the blocks.
  void aboveBlocks(unsigned level) const {
    unsigned stages = stagesOfPass(tiling.logBlocks() - level);
    size_t stride = tiling.words(Cut::Columns) >> (level + stages);
    Strided<Word> upper = {level == 0 ? top : half.work, stride};
    Slice nodes = {1U << level, 1U << level};
    bool isLast = level + stages == tiling.logBlocks();
    Strided<Word> lower = {isLast ? bottom : half.work,
                           isLast ? tiling.blockStride() : stride};
    auto own = [&] {
      if (level != 0 || !half.startsInLimb)
        return pass(stages, nodes, upper, lower, stride);
      size_t run = size_t{1} << tiling.logColumns, gap = tiling.blockStride();
      for (size_t i = 0; i < stride / run; ++i)
        pass(stages, nodes, {top + i * gap, stride / run * gap},
             {lower.words + i * run, lower.stride}, run);
    };
    around(own, [&] {
      if (!isLast)
        aboveBlocks(level + stages);
    });
  }

  /// Runs the stages within a block. A block larger than a leaf gets one pass,
  /// and the rest is done a leaf at a time.
  void withinBlock() const {
    size_t words = tiling.words(Cut::Blocks);
    if (words <= kLeafWords)
      return withKernel(0, words, [&] { levels(0, {1, 1}); });
    aroundPass(0, {1, 1}, [&](unsigned level, Slice nodes) {
      uint32_t count = nodes.count * kLeafWords / words;
      for (uint32_t i = 0; i < nodes.count; i += count)
        withKernel(firstWordOf(level, nodes.first + i), kLeafWords,
                   [&] { levels(level, {nodes.first + i, count}); });
    });
  }

  /// Runs all stages below `nodes`, breadth first, which gives longer loops.
  void levels(unsigned level, Slice nodes) const {
    if (level + Pass::kLogTailWords != tiling.logBlock)
      return aroundPass(level, nodes, [&](unsigned next, Slice below) {
        levels(next, below);
      });
    size_t first = firstWordOf(level, nodes.first);
    Word *upper = (level == 0 ? top : half.work) + first;
    auto tail = Pass::template tail<false>;
    if (half.finishes)
      tail = Pass::template tail<IsForward>;
    tail(*row.field, *row.lookahead, half.tree,
         IsForward ? upper : bottom + first, IsForward ? bottom + first : upper,
         nodes);
  }

  size_t firstWordOf(unsigned level, size_t node) const {
    return (node - (size_t{1} << level)) << (tiling.logBlock - level);
  }

  /// Runs one pass from `nodes` down, and calls `below` for the stages under
  /// it: afterwards in a forward NTT, and beforehand in an inverse.
  void aroundPass(unsigned level, Slice nodes, const auto &below) const {
    unsigned stages =
        stagesOfPass(tiling.logBlock - Pass::kLogTailWords - level);
    size_t first = firstWordOf(level, nodes.first);
    size_t stride = tiling.words(Cut::Blocks) >> (level + stages);
    around(
        [&] {
          pass(stages, nodes, {(level == 0 ? top : half.work) + first, stride},
               {half.work + first, stride}, stride);
        },
        [&] {
          below(level + stages, {nodes.first << stages, nodes.count << stages});
        });
  }

  /// Runs one pass, from `upper` to `lower` in a forward NTT, and the other way
  /// in an inverse.
  void pass(unsigned stages, Slice nodes, Strided<Word> upper,
            Strided<Word> lower, size_t columns) const {
    auto radix = Pass::template radix<3>;
    if (stages == 2)
      radix = Pass::template radix<2>;
    radix(*row.field, *row.lookahead, half.tree, IsForward ? upper : lower,
          IsForward ? lower : upper, columns, nodes);
  }

  const HalfTransform<Field> &half;
  const Row<Field> &row;
  const Tiling &tiling;
  /// Where the words are before the first forward stage, and after the last.
  Word *top, *bottom;
};

} // namespace weft::detail::cpu::inline WEFT_CPU_FLAGS

#endif // WEFT_DETAIL_CPU_TRANSFORM_H
