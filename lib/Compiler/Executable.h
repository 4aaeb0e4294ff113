// All that an engine needs of an app, with no IR. Deriving that from the module
// of a large program takes seconds, so the cache keeps it for stored apps.

#ifndef WEFT_LIB_COMPILER_EXECUTABLE_H
#define WEFT_LIB_COMPILER_EXECUTABLE_H

#include "AppState.h"
#include "Host/Cache.h"
#include "weft/Cost/ProgramStatistics.h"
#include "weft/contract/KernelCode.h"
#include "weft/contract/ScheduleTables.h"

namespace weft {

/// What decides whether a target can run an app here.
struct Requirements {
  static Requirements of(AppState &app);

  /// The arithmetic that was asked for by name, or empty.
  std::string arithmetic;
  unsigned instances = 1;
  rns::Footprint memory;
};

struct Executable {
  static Executable derive(AppState &app, Target target);
  /// What an earlier `addToCache` kept for this app, if it is still there.
  static std::optional<Executable>
  findInCache(const AppState &app, Target target, const Cache &cache);
  /// Keeps all but the weights, which the app's file has. It does nothing for
  /// an app that has no such file, or if the cache cannot be written.
  void addToCache(const AppState &app, Target target, const Cache &cache) const;

  Requirements requirements;
  rt::Arithmetic arithmetic;
  std::vector<rt::KernelCode> kernels;
  rt::ScheduleTables schedule;
  std::vector<double> weights;
};

} // namespace weft

#endif // WEFT_LIB_COMPILER_EXECUTABLE_H
