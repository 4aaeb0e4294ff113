// Chooses how to write each offset of a transform as a baby plus a giant step.

#ifndef WEFT_LIB_DIALECT_CKKS_TRANSFORMS_STEPSPLIT_H
#define WEFT_LIB_DIALECT_CKKS_TRANSFORMS_STEPSPLIT_H

#include "LinearForms.h"
#include "weft/Analysis/Cost.h"

namespace weft::ckks {

struct StepSplit {
  uint32_t slots = 0;
  /// An offset is taken in [lowest, lowest + slots), so that a band around zero
  /// is contiguous. Its baby step is what it has over a multiple of `width`.
  int64_t lowest = 0;
  int64_t width = 1;

  /// The distinct baby steps of all forms, and the giant steps of each.
  size_t babySteps = 0;
  size_t giantSteps = 0;

  /// In [0, slots).
  uint32_t getBabyStep(uint32_t offset) const;
  uint32_t getGiantStep(uint32_t offset) const {
    return (offset - getBabyStep(offset)) & (slots - 1);
  }
};

/// A rotation for each distinct offset.
StepSplit getUnsplit(ArrayRef<LinearForm> forms, uint32_t slots);

/// The cheapest split that suits dense, banded, strided or two-dimensional
/// offsets.
StepSplit chooseSplit(ArrayRef<LinearForm> forms, uint32_t slots,
                      const RotationCosts &costs);

} // namespace weft::ckks

#endif // WEFT_LIB_DIALECT_CKKS_TRANSFORMS_STEPSPLIT_H
