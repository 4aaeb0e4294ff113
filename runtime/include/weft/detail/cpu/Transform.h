// A limb's transform, blocked for the caches, between a kernel's two halves.

#ifndef WEFT_DETAIL_CPU_TRANSFORM_H
#define WEFT_DETAIL_CPU_TRANSFORM_H

#include "weft/detail/NumberTheory.h"
#include "weft/detail/cpu/Passes.h"
#include "weft/detail/cpu/Row.h"

namespace weft::detail::cpu::inline WEFT_CPU_FLAGS {

/// Fills the N words that both directions read. Passes.h has their order.
template <class Field>
WEFT_OUTLINE void fillTwiddles(const Field &field, uint64_t q, uint64_t root,
                               unsigned logN, typename Field::Word *table) {
  uint64_t power = 1;
  for (uint32_t i = 0; i < uint32_t{1} << logN; ++i) {
    table[reverseBits(i, logN)] = field.encodeTwiddle(power);
    power = mulMod(power, root, q);
  }
}

/// The root pass meets the kernel in a buffer with this much of each part.
constexpr size_t kChunkBytes = 1024;
/// Keeps the root pass's parts in different sets of the caches.
constexpr size_t kPartGapBytes = 5 * kCacheLine;
constexpr unsigned kMaxParts = 8;

template <class Word> constexpr size_t transformWorkspaceWords(unsigned logN) {
  return (size_t{1} << logN) +
         kMaxParts * (kChunkBytes + kPartGapBytes) / sizeof(Word);
}

/// The tree of stages is walked depth first. A limb is swept once by the root
/// pass, and after that a subtree stays in whichever cache it fits. The kernel
/// sees only words that are in L1.
template <class Field, bool IsForward, bool IsRoomy> class Transform {
  using Word = typename Field::Word;
  using Pass = Passes<Field, IsForward, IsRoomy>;

public:
  Transform(const KernelCode<Field> &kernel, const Row<Field> &row,
            const Word *table)
      : kernel(kernel), row(row), table(table) {}

  /// `workspace` has `transformWorkspaceWords`.
  void run(Word *workspace) const {
    unsigned stages = stagesAt(row.memory.logN),
             logPart = row.memory.logN - stages;
    size_t parts = size_t{1} << stages, partWords = size_t{1} << logPart;
    size_t chunk = kChunkBytes / sizeof(Word);
    chunk = chunk < partWords ? chunk : partWords;
    Strided<Word> buffer = {workspace, chunk};
    Strided<Word> limb = {workspace + parts * chunk,
                          partWords + kPartGapBytes / sizeof(Word)};

    auto subtrees = [&] {
      for (size_t i = 0; i < parts; ++i)
        subtree(limb.words + i * limb.stride, logPart, parts + i);
    };
    if constexpr (!IsForward)
      subtrees();
    for (size_t column = 0; column < partWords; column += chunk) {
      Strided<Word> columns = {limb.words + column, limb.stride};
      if constexpr (!IsForward)
        pass(stages, columns, buffer, chunk, 1, 1);
      for (size_t i = 0; i < parts; ++i)
        (IsForward ? kernel.before : kernel.after)(
            row, i * partWords + column, chunk, buffer.words + i * chunk);
      if constexpr (IsForward)
        pass(stages, buffer, columns, chunk, 1, 1);
    }
    if constexpr (IsForward)
      subtrees();
  }

private:
  /// A subtree of this size stays in L1, beside its twiddles.
  static constexpr size_t kLeafWords = 16384 / sizeof(Word);

  /// The stages of the first pass over 2^logWords words: never just one.
  static unsigned stagesAt(unsigned logWords) {
    unsigned left = logWords - Pass::kLogTailWords;
    return left == 2 || left == 4 ? 2 : 3;
  }

  void pass(unsigned stages, Strided<Word> from, Strided<Word> to,
            size_t columns, size_t node, size_t blocks) const {
    auto radix = Pass::template radix<3>;
    if (stages == 2)
      radix = Pass::template radix<2>;
    radix(*row.field, table, from, to, columns, node, blocks);
  }

  void subtree(Word *words, unsigned logWords, size_t node) const {
    size_t count = size_t{1} << logWords;
    if (count <= kLeafWords) {
      size_t position = node * count - (size_t{1} << row.memory.logN);
      if constexpr (!IsForward)
        kernel.before(row, position, count, words);
      levels(words, logWords, node, 1);
      if constexpr (IsForward)
        kernel.after(row, position, count, words);
      return;
    }
    around(words, logWords, node, 1, [&](unsigned stages) {
      for (size_t i = 0; i < size_t{1} << stages; ++i)
        subtree(words + i * (count >> stages), logWords - stages,
                (node << stages) + i);
    });
  }

  /// Within L1 it is breadth first, for longer loops.
  void levels(Word *words, unsigned logWords, size_t node,
              size_t blocks) const {
    if (logWords == Pass::kLogTailWords)
      return Pass::tail(*row.field, table, words, node, blocks);
    around(words, logWords, node, blocks, [&](unsigned stages) {
      levels(words, logWords - stages, node << stages, blocks << stages);
    });
  }

  /// One pass in place, and `below` it the rest, in this direction's order.
  void around(Word *words, unsigned logWords, size_t node, size_t blocks,
              const auto &below) const {
    unsigned stages = stagesAt(logWords);
    Strided<Word> parts = {words, size_t{1} << (logWords - stages)};
    if constexpr (!IsForward)
      below(stages);
    pass(stages, parts, parts, parts.stride, node, blocks);
    if constexpr (IsForward)
      below(stages);
  }

  const KernelCode<Field> &kernel;
  const Row<Field> &row;
  const Word *table;
};

template <class Field, bool IsForward>
void transform(const KernelCode<Field> &kernel, const Row<Field> &row,
               const typename Field::Word *table,
               typename Field::Word *workspace) {
  if (row.field->isRoomy())
    Transform<Field, IsForward, true>(kernel, row, table).run(workspace);
  else
    Transform<Field, IsForward, false>(kernel, row, table).run(workspace);
}

} // namespace weft::detail::cpu::inline WEFT_CPU_FLAGS

#endif // WEFT_DETAIL_CPU_TRANSFORM_H
