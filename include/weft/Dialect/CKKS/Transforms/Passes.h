// Passes over the ckks dialect.

#ifndef WEFT_DIALECT_CKKS_TRANSFORMS_PASSES_H
#define WEFT_DIALECT_CKKS_TRANSFORMS_PASSES_H

#include "weft/Support/Statistic.h"

namespace weft::ckks {

/// Whether this is a refusal by `--ckks-select-params` that found no precision
/// within reach, though polynomials for a lower one might be. Only running the
/// earlier passes again can tell.
bool asksForShallowerPolynomials(Diagnostic &diagnostic);

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "weft/Dialect/CKKS/Transforms/Passes.h.inc"

} // namespace weft::ckks

#endif // WEFT_DIALECT_CKKS_TRANSFORMS_PASSES_H
