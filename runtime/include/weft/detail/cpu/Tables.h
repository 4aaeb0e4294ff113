// What an engine precomputes from its image, in its field's own form.

#ifndef WEFT_DETAIL_CPU_TABLES_H
#define WEFT_DETAIL_CPU_TABLES_H

#include "weft/detail/cpu/Plan.h"
#include "weft/detail/cpu/Sums.h"
#include "weft/detail/cpu/Transform.h"

#include <new>

namespace weft::detail::cpu::inline WEFT_CPU_FLAGS {

template <class Field> class Tables {
public:
  explicit Tables(const Image &image)
      : primes(image.primes.size()), fields(primes.size()),
        slots(image.slots.size()), twiddles(primes.size() << image.logN),
        reversedStrips(size_t{1} << (image.logN - Strip<Field>::kLogWords)) {
    for (size_t i = 0; i < primes.size(); ++i) {
      primes[i] = image.primes[i];
      new (&fields[i]) Field(primes[i]);
      fillTwiddles(fields[i], primes[i], image.roots[i], image.logN,
                   &twiddles[i << image.logN]);
    }
    for (uint32_t i = 0; i < reversedStrips.size(); ++i)
      reversedStrips[i] = reverseBits(i, image.logN - Strip<Field>::kLogWords);
    prepareSlots(image);
  }

  Buffer<uint64_t> primes;
  Buffer<Field> fields;
  Buffer<Slot> slots;
  /// N words for each prime.
  Buffer<typename Field::Word> twiddles;
  Buffer<uint16_t> reversedStrips;
  /// The most source limbs that any conversion has.
  size_t maxSources = 0;

private:
  void prepareSlots(const Image &image) {
    for (size_t i = 0; i < slots.size(); ++i)
      slots[i] = image.slots[i];

    // For each slot that is a conversion's weight, the field that it is in.
    Buffer<const Field *> weights(slots.size());
    for (const ConstantSlot &constant : image.constants) {
      const Field &field = fields[constant.prime];
      Slot &slot = slots[constant.slot];
      if (constant.access == Access::Conversion)
        weights[constant.slot] = &field;
      else
        slot = field.prepare(slot.word, constant.access);
    }

    // Sources and weights alternate, until two weights end a conversion.
    for (size_t first = 0; first + 1 < slots.size(); ++first) {
      if (weights[first + 1] == nullptr)
        continue;
      size_t sources = 1;
      while (weights[first + 2 * sources] == nullptr)
        ++sources;
      if (sources > Conversion<Field>::kMaxSources)
        refuse("a conversion has %llu source primes, and the limit is %llu",
               sources, Conversion<Field>::kMaxSources);
      weights[first + 1]->prepareConversion(&slots[first], sources);
      maxSources = sources > maxSources ? sources : maxSources;
      first += 2 * sources;
    }
  }
};

} // namespace weft::detail::cpu::inline WEFT_CPU_FLAGS

#endif // WEFT_DETAIL_CPU_TABLES_H
