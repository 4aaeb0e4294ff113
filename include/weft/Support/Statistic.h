// Pass statistics that also count in release builds.

#ifndef WEFT_SUPPORT_STATISTIC_H
#define WEFT_SUPPORT_STATISTIC_H

#include "mlir/Pass/Pass.h"
#include "weft/Support/LLVM.h"

namespace weft {

/// Packaged builds of MLIR compile `Pass::Statistic` out, so
/// `weft_tablegen_passes` gives the statistics that a pass declares this type
/// instead.
class Statistic {
public:
  Statistic(const Pass *owner, const char *name, const char *description)
      : owner(owner), name(name), description(description) {}

  void operator+=(uint64_t count) const;
  void operator++() const { *this += 1; }

  /// Prints the totals of this process by pass, in MLIR's format.
  static void printAll(raw_ostream &os);

private:
  const Pass *owner;
  const char *name;
  const char *description;
};

} // namespace weft

#endif // WEFT_SUPPORT_STATISTIC_H
