// The exception that the runtime throws.

#ifndef WEFT_ERROR_H
#define WEFT_ERROR_H

#include <stdexcept>

namespace weft {

/// A refusal or a failure. `what()` names the cause in the user's terms.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

} // namespace weft

#endif // WEFT_ERROR_H
