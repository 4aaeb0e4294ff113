// The name of the model's layer that an operation comes from.

#ifndef WEFT_SUPPORT_LAYERNAME_H
#define WEFT_SUPPORT_LAYERNAME_H

#include "mlir/IR/Location.h"
#include "weft/Support/LLVM.h"

namespace weft {

/// The "conv1" of `loc("conv1")`, or else empty. Weft may wrap names of its own
/// around a location, so the innermost counts.
inline StringRef getLayerName(Location location) {
  StringRef name;
  while (auto named = location->findInstanceOf<NameLoc>()) {
    name = named.getName();
    location = named.getChildLoc();
  }
  return name;
}

} // namespace weft

#endif // WEFT_SUPPORT_LAYERNAME_H
