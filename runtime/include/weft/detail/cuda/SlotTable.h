// Rewrites an image's slots in the form that the kernels read.

#ifndef WEFT_DETAIL_CUDA_SLOTTABLE_H
#define WEFT_DETAIL_CUDA_SLOTTABLE_H

#include "weft/Error.h"
#include "weft/detail/cuda/Conversion.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <string>
#include <vector>

namespace weft::detail::cuda {

/// A prime, with the factors that take residues to and from memory.
template <class Field> struct Modulus {
  explicit Modulus(uint64_t q)
      : q(q), field(Field::forPrime(q)), radix(field.radix()),
        radixInverse(invMod(radix, q)) {}

  uint64_t q;
  Field field;
  uint64_t radix;
  uint64_t radixInverse;
};

/// The slots that a launch's kernel finds at `Arguments::work`.
struct Work {
  uint32_t firstSlot = 0;
  /// The number of rows or of `ConversionTask`s.
  size_t count = 0;
  size_t mostSources = 0;
};

/// The image's slots, whose indices stay valid, and then each launch's work.
template <class P> class SlotTable {
  using Field = typename P::Field;
  using Word = typename P::Word;

public:
  SlotTable(const Image &image, std::span<const Modulus<Field>> moduli)
      : moduli(moduli), slots(image.slots) {
    for (const ConstantSlot &constant : image.constants)
      slots[constant.slot] = encode(constant);
  }

  std::span<const Slot> contents() const { return slots; }

  /// The rows are sorted by prime, so that blocks which run together share
  /// their twiddles and any common operands in the L2 cache.
  Work addRows(const RowLaunch &launch) {
    std::vector<uint32_t> rows(launch.rows);
    std::iota(rows.begin(), rows.end(), 0);
    std::stable_sort(rows.begin(), rows.end(), [&](uint32_t a, uint32_t b) {
      return rowSlot(launch, a, 0).word < rowSlot(launch, b, 0).word;
    });
    Work work{end(), rows.size()};
    for (uint32_t row : rows)
      addRow(launch, row);
    return work;
  }

  Work addConversions(const RowLaunch &launch) {
    std::vector<ConversionTask> tasks;
    for (Slice rows : launch.tasks)
      if (rows.count != 0)
        tasks.push_back(addConversion(launch, rows));
    Work work{end(), tasks.size()};
    for (const ConversionTask &task : tasks) {
      slots.push_back(asSlot(task));
      work.mostSources = std::max<size_t>(work.mostSources, task.sources);
    }
    return work;
  }

private:
  template <class T> static Slot asSlot(const T &value) {
    static_assert(sizeof(T) <= sizeof(Slot));
    Slot slot;
    std::memcpy(static_cast<void *>(&slot), &value, sizeof(T));
    return slot;
  }

  uint32_t end() const { return static_cast<uint32_t>(slots.size()); }

  Slot rowSlot(const RowLaunch &launch, uint32_t row, uint32_t i) const {
    return slots[launch.firstSlot + row * launch.slotsPerRow + i];
  }

  Slot encode(const ConstantSlot &constant) const {
    const auto &[q, field, radix, radixInverse] = moduli[constant.prime];
    uint64_t residue = slots[constant.slot].word;
    switch (constant.access) {
    case Access::Addend:
      return asSlot(field.makeWord(mulMod(residue, radix, q)));
    case Access::LiftFactor:
      return asSlot(field.makeFactor(mulMod(residue, radixInverse, q)));
    case Access::Conversion:
      // A lifted word lacks the radix, and `total` divides by it once more.
      return asSlot(Field::fromInteger(
          centre(mulMod(mulMod(residue, radix, q), radix, q), q)));
    default:
      return asSlot(field.makeFactor(residue));
    }
  }

  void addRow(const RowLaunch &launch, uint32_t row) {
    const Field &field = moduli[rowSlot(launch, row, 0).word].field;
    Slot header[kPrimeSlot];
    static_assert(sizeof(field) <= sizeof(header));
    std::memcpy(static_cast<void *>(header), &field, sizeof(field));
    slots.insert(slots.end(), std::begin(header), std::end(header));
    for (uint32_t i = 0; i < launch.slotsPerRow; ++i)
      slots.push_back(rowSlot(launch, row, i));
  }

  ConversionTask addConversion(const RowLaunch &launch, Slice rows) {
    auto [firstSource, sources] = rowSlot(launch, rows.first, 1);
    if (std::max<uint64_t>(rows.count, sources) >
        std::numeric_limits<uint16_t>::max())
      throw Error("a basis conversion has more than 65535 primes");

    uint32_t firstRow = end();
    for (uint32_t row = 0; row < rows.count; ++row)
      addRow(launch, rows.first + row);

    uint32_t firstWeight = end();
    for (uint32_t first = 0; first < rows.count; first += P::kConvertPrimes)
      for (uint64_t i = 0; i <= sources; ++i) {
        Word weights[P::kConvertPrimes];
        for (uint32_t p = 0; p < P::kConvertPrimes; ++p) {
          uint32_t row = rows.first + std::min(first + p, rows.count - 1);
          uint64_t slot = rowSlot(launch, row, 1).word + 2 * i + (i < sources);
          std::memcpy(&weights[p], &slots[slot], sizeof(Word));
        }
        slots.push_back(asSlot(weights));
      }
    return {firstRow, static_cast<uint32_t>(firstSource), firstWeight,
            static_cast<uint16_t>(rows.count), static_cast<uint16_t>(sources)};
  }

  std::span<const Modulus<Field>> moduli;
  std::vector<Slot> slots;
};

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_SLOTTABLE_H
