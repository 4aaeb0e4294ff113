// Shows progress and warnings on standard error.

#ifndef WEFT_LIB_DRIVER_COMMON_PROGRESS_H
#define WEFT_LIB_DRIVER_COMMON_PROGRESS_H

#include "weft/Compiler/Activity.h"

namespace weft {

/// Prints each warning. If standard error is a terminal, it also shows the
/// name, the seconds and the running pass of an activity that has taken half a
/// second or more. Outside an activity, it shows a pass while that runs, with
/// the seconds since the first pass.
const Observer &getTerminalObserver();

} // namespace weft

#endif // WEFT_LIB_DRIVER_COMMON_PROGRESS_H
