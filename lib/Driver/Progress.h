// A line on the terminal that says what a long step is doing.

#ifndef WEFT_LIB_DRIVER_PROGRESS_H
#define WEFT_LIB_DRIVER_PROGRESS_H

#include <string>
#include <thread>

namespace weft {

/// While it lives, and once the step has taken a noticeable time, shows the
/// step and its seconds on standard error, if that is a terminal.
class Progress {
public:
  explicit Progress(std::string step);

private:
  std::jthread ticker;
};

} // namespace weft

#endif // WEFT_LIB_DRIVER_PROGRESS_H
