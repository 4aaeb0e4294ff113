// Writes a placement into IR as `ckks.bootstrap_site`s, and reads it back.

#ifndef WEFT_LIB_DIALECT_CKKS_TRANSFORMS_BOOTSTRAPPLACEMENT_SITES_H
#define WEFT_LIB_DIALECT_CKKS_TRANSFORMS_BOOTSTRAPPLACEMENT_SITES_H

#include "Placement.h"

namespace weft::ckks {

bool hasSites(func::FuncOp function);

/// Inserts the sites into the function that `trace` was computed from. Returns
/// how many values one evaluation bootstraps at them.
size_t writeSites(const Trace &trace, const Placement &placement);

/// The placement that the sites of a function describe. Fails, with a
/// diagnostic, if a site would have no effect, or if some values cannot share
/// the bootstrap that they are meant to. `mostLevels` is the plan's levels
/// between bootstraps.
FailureOr<Placement> readSites(func::FuncOp function, const Trace &trace,
                               unsigned mostLevels);

} // namespace weft::ckks

#endif // WEFT_LIB_DIALECT_CKKS_TRANSFORMS_BOOTSTRAPPLACEMENT_SITES_H
