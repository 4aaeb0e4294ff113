// The JSON report of a run.

#ifndef WEFT_LIB_DRIVER_RUN_REPORT_H
#define WEFT_LIB_DRIVER_RUN_REPORT_H

#include "Compiler/OneStepRun.h"

namespace weft {

/// `levels` is the number of rescales that the plan's chain allows. It is known
/// only in a one-step run, and so is the time of the setup.
std::string formatReport(const rns::LoweredProgram &program,
                         std::optional<unsigned> levels,
                         const Execution &execution);

} // namespace weft

#endif // WEFT_LIB_DRIVER_RUN_REPORT_H
