// Passes over the ckks dialect.

#ifndef WEFT_DIALECT_CKKS_TRANSFORMS_PASSES_H
#define WEFT_DIALECT_CKKS_TRANSFORMS_PASSES_H

#include "weft/Support/Statistic.h"

namespace weft::ckks {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "weft/Dialect/CKKS/Transforms/Passes.h.inc"

} // namespace weft::ckks

#endif // WEFT_DIALECT_CKKS_TRANSFORMS_PASSES_H
