// A planned function as the tables of weft/contract/Schedule.h.

#ifndef WEFT_TARGET_TABLES_H
#define WEFT_TARGET_TABLES_H

#include "weft/Analysis/KernelCode.h"
#include "weft/Analysis/LoweredProgram.h"
#include "weft/contract/ScheduleTables.h"

namespace weft {

struct Tables : rt::ScheduleTables {
  /// The distinct kernels, in the order of their first launches.
  std::vector<rns::KernelCode> kernels;
  std::vector<double> weights;
  /// For each constant that is encoded, where the runtime finds its slots. The
  /// scales are not set.
  DenseMap<Attribute, rt::PlaintextSpec> slotsOfConstants;
};

/// Fails, with a diagnostic, unless `--rns-plan-memory` has run.
FailureOr<Tables> buildTables(const rns::LoweredProgram &program);

} // namespace weft

#endif // WEFT_TARGET_TABLES_H
