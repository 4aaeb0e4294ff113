// Stops a long call from outside, as for Ctrl-C.
//
//   weft::InterruptScope scope([&] { return userHasCancelled.load(); });
//   evaluator.evaluate(inputs);    // may now throw weft::Interrupted

#ifndef WEFT_INTERRUPT_H
#define WEFT_INTERRUPT_H

#include "weft/Error.h"

#include <functional>

namespace weft {

class Interrupted : public Error {
public:
  Interrupted() : Error("interrupted") {}
};

/// While this lives, Weft's calls on this thread ask `shouldStop` now and then,
/// always on this thread. Once it has returned true, they throw `Interrupted`,
/// and their objects stay usable. It must be quick, and must not throw.
class InterruptScope {
public:
  explicit InterruptScope(std::function<bool()> shouldStop);
  InterruptScope(const InterruptScope &) = delete;
  InterruptScope &operator=(const InterruptScope &) = delete;
  ~InterruptScope();

  /// Whether this thread's innermost scope has asked to stop.
  static bool isInterrupted();
  /// Throws `Interrupted` if it has.
  static void check();

private:
  std::function<bool()> shouldStop;
  bool hasStopped = false;
  InterruptScope *outer;
};

} // namespace weft

#endif // WEFT_INTERRUPT_H
