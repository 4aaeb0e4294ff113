// How much memory a run may take, and how much it took.

#ifndef WEFT_LIB_COMPILER_HOST_MEMORY_H
#define WEFT_LIB_COMPILER_HOST_MEMORY_H

#include "weft/Cost/ProgramStatistics.h"
#include "weft/Params/Target.h"

namespace weft {

/// Throws `weft::Error` unless the program fits in what is free now, on the
/// target's GPU or else on the host. `streamedSets` is the length of the
/// stream that will run, or 0. `keptEvaluations` is the number of evaluations
/// whose inputs and results the caller holds at once, as `--stream` does.
void checkMemory(const rt::Signature &signature, rns::Footprint memory,
                 uint64_t instances, Target target, uint64_t streamedSets,
                 unsigned keptEvaluations);

/// The most memory that this process has had resident.
uint64_t getPeakHostBytes();

} // namespace weft

#endif // WEFT_LIB_COMPILER_HOST_MEMORY_H
