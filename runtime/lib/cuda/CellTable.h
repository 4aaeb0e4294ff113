// Rewrites an image's cells in the form that the kernels read.

#ifndef WEFT_RUNTIME_LIB_CUDA_CELLTABLE_H
#define WEFT_RUNTIME_LIB_CUDA_CELLTABLE_H

#include "CarryColumns.h"
#include "Touches.h"
#include "Weights.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>
#include <vector>

namespace weft::detail::cuda {

/// A prime, with the factors that take residues to and from memory.
template <class Prime> struct DeviceModulus {
  explicit DeviceModulus(uint64_t q)
      : q(q), prime(Prime::of(q)), radix(prime.radix()),
        radixInverse(invMod(radix, q)) {}

  /// A conversion's weight times the radix squared. One factor is for the
  /// lifted word, which lacks the radix, and one for `total`, which divides by
  /// it.
  uint64_t weight(uint64_t residue) const {
    return mulMod(mulMod(residue, radix, q), radix, q);
  }

  uint64_t q;
  Prime prime;
  uint64_t radix;
  uint64_t radixInverse;
};

inline uint32_t deviceCellsPerRow(const RowLaunch &launch) {
  return launch.cellsPerRow - 1 + kHeaderCells;
}

/// What a launch's kernel finds at `Arguments::work`.
struct Work {
  uint32_t firstCell = 0;
  /// The number of rows or of `ConversionTask`s.
  size_t count = 0;
  /// The shared memory that a row or the largest task takes.
  size_t sharedBytes = 0;
  /// Whether the rows go from the last prime to the first.
  bool descending = false;
};

/// The part of `work` for some of a launch's rows, which are counted in
/// ascending order of their primes. A conversion or a carry is never cut into
/// parts.
inline Work partOf(Work work, const RowLaunch &launch, Slice rows) {
  if (rows.count == launch.rows)
    return work;
  uint32_t skipped =
      work.descending ? launch.rows - rows.first - rows.count : rows.first;
  work.firstCell += skipped * deviceCellsPerRow(launch);
  work.count = rows.count;
  return work;
}

/// The table that the kernels read: the image's `Cell`s at their own indices,
/// followed by each launch's `Work`.
template <class Prime> class CellTable {
  using Word = typename Prime::Word;
  using CarryWord = std::conditional_t<sizeof(Word) == 4, int32_t, int64_t>;

public:
  CellTable(const Image &image, const Geometry &geometry,
            std::span<const DeviceModulus<Prime>> moduli)
      : image(image), geometry(geometry), moduli(moduli), cells(image.cells) {
    for (const ConstantCell &constant : image.constants)
      cells[constant.cell] = encode(constant);
  }

  std::span<const Cell> contents() const { return cells; }

  /// Appends a launch's rows, sorted by prime. Blocks that run together then
  /// share their twiddles and any common operands in the L2 cache.
  Work addRows(const RowLaunch &launch, bool descending) {
    std::vector<uint32_t> rows = rowsByPrime(image, launch);
    if (descending)
      std::reverse(rows.begin(), rows.end());
    Work work{end(), rows.size(), deviceCellsPerRow(launch) * sizeof(Cell),
              descending};
    for (uint32_t row : rows)
      addRow(launch, row);
    return work;
  }

  Work addConversions(const RowLaunch &launch) {
    std::vector<ConversionTask> tasks;
    for (Slice rows : launch.tasks)
      for (uint32_t done = 0; done < rows.count; done += tasks.back().rows)
        tasks.push_back(
            addConversion(launch, {rows.first + done, rows.count - done}));
    Work work{end(), tasks.size()};
    for (const ConversionTask &task : tasks) {
      append(std::span(&task, 1));
      work.sharedBytes =
          std::max(work.sharedBytes, task.cells * sizeof(Cell) +
                                         size_t{task.sources + 1} *
                                             geometry.conversion.sourceBytes);
    }
    return work;
  }

  /// Appends a launch's carry tasks, in the form that `carryKernel` reads.
  Work addCarries(const RowLaunch &launch) {
    for (Slice rows : launch.tasks)
      regroupTable(firstCellOf(launch, rows.first) + 1 + kCarryTable);
    Work work{end(), launch.tasks.size()};
    for (Slice rows : launch.tasks) {
      cells.push_back({firstCellOf(launch, rows.first), launch.cellsPerRow});
      size_t sources = rowCell(launch, rows.first, 1 + kCarrySources).extra;
      work.sharedBytes = std::max(work.sharedBytes,
                                  (sources + 1) * geometry.carry.sourceBytes);
    }
    return work;
  }

private:
  template <class T> static Cell asCell(const T &value) {
    static_assert(sizeof(T) <= sizeof(Cell));
    Cell cell;
    std::memcpy(static_cast<void *>(&cell), &value, sizeof(T));
    return cell;
  }

  uint32_t end() const { return static_cast<uint32_t>(cells.size()); }

  Cell rowCell(const RowLaunch &launch, uint32_t row, uint32_t i) const {
    return cells[firstCellOf(launch, row) + i];
  }

  /// Points the cell `operand` at the grouped form of its carry table.
  void regroupTable(size_t operand) {
    uint64_t table = image.cells[operand].word;
    auto [grouped, isNew] = carryTables.try_emplace(table, end());
    if (isNew)
      append<Cell>(groupColumns<CarryWord>(&image.cells[table]));
    cells[operand].word = grouped->second;
  }

  Cell encode(const ConstantCell &constant) const {
    const DeviceModulus<Prime> &modulus = moduli[constant.prime];
    const auto &[q, prime, radix, radixInverse] = modulus;
    uint64_t residue = cells[constant.cell].word;
    switch (constant.access) {
    case Access::Addend:
      return asCell(prime.makeWord(mulMod(residue, radix, q)));
    case Access::LiftFactor:
      return asCell(prime.makeFactor(mulMod(residue, radixInverse, q)));
    case Access::Conversion:
      return asCell(Prime::fromInteger(centre(modulus.weight(residue), q)));
    default:
      return asCell(prime.makeFactor(residue));
    }
  }

  /// Appends the items' bytes, padded to whole `Cell`s.
  template <class T> void append(std::span<const T> items) {
    size_t first = cells.size();
    cells.resize(first +
                 (items.size_bytes() + sizeof(Cell) - 1) / sizeof(Cell));
    std::memcpy(static_cast<void *>(&cells[first]), items.data(),
                items.size_bytes());
  }

  void addRow(const RowLaunch &launch, uint32_t row) {
    static_assert(sizeof(Prime) <= kPrimeCell * sizeof(Cell));
    size_t first = cells.size();
    append(std::span(&moduli[rowCell(launch, row, 0).word].prime, 1));
    cells.resize(first + kPrimeCell);
    for (uint32_t i = 0; i < launch.cellsPerRow; ++i)
      cells.push_back(rowCell(launch, row, i));
  }

  WeightRow weightRow(const RowLaunch &launch, uint32_t row) const {
    const DeviceModulus<Prime> &modulus = moduli[rowCell(launch, row, 0).word];
    auto [first, sources] = rowCell(launch, row, 1);
    WeightRow result{modulus.q, {}};
    for (uint64_t i = 0; i <= sources; ++i)
      result.weights.push_back(
          modulus.weight(image.cells[first + 2 * i + (i < sources)].word));
    return result;
  }

  std::vector<Word> layOut(std::span<const WeightRow> group) const {
    if constexpr (std::is_same_v<Word, uint32_t>)
      if (geometry.usesTensorCores)
        return layOutTensorWeights(group);
    return layOutScalarWeights<Prime>(group);
  }

  /// Appends a task for the first of `rows`: as many as have a table of about
  /// 24 KB.
  ConversionTask addConversion(const RowLaunch &launch, Slice rows) {
    constexpr size_t kMostBytes = 24 << 10;
    size_t rowBytes = deviceCellsPerRow(launch) * sizeof(Cell);
    std::vector<Word> weights;
    uint32_t count = 0;
    while (count < rows.count &&
           count * rowBytes + weights.size() * sizeof(Word) < kMostBytes) {
      std::vector<WeightRow> group;
      for (uint32_t r = count; r < count + geometry.groupRows; ++r)
        group.push_back(
            weightRow(launch, rows.first + std::min(r, rows.count - 1)));
      std::vector<Word> words = layOut(group);
      weights.insert(weights.end(), words.begin(), words.end());
      count = std::min(count + geometry.groupRows, rows.count);
    }

    uint32_t first = end();
    for (uint32_t r = 0; r < count; ++r)
      addRow(launch, rows.first + r);
    auto [firstSource, sources] = rowCell(launch, rows.first, 1);
    for (uint64_t i = 0; i < sources; ++i)
      cells.push_back(image.cells[firstSource + 2 * i]);
    append<Word>(weights);
    return {first, end() - first, count, static_cast<uint32_t>(sources)};
  }

  const Image &image;
  const Geometry &geometry;
  std::span<const DeviceModulus<Prime>> moduli;
  std::vector<Cell> cells;
  /// Maps the index of each of the image's carry tables to that of its grouped
  /// form.
  std::unordered_map<uint64_t, uint32_t> carryTables;
};

} // namespace weft::detail::cuda

#endif // WEFT_RUNTIME_LIB_CUDA_CELLTABLE_H
