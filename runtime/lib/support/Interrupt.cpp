#include "weft/Interrupt.h"

#include <utility>

namespace weft {

static thread_local InterruptScope *innermostScope = nullptr;

InterruptScope::InterruptScope(std::function<bool()> shouldStop)
    : shouldStop(std::move(shouldStop)),
      outer(std::exchange(innermostScope, this)) {}

InterruptScope::~InterruptScope() { innermostScope = outer; }

bool InterruptScope::isInterrupted() {
  InterruptScope *scope = innermostScope;
  if (!scope)
    return false;
  scope->hasStopped = scope->hasStopped || scope->shouldStop();
  return scope->hasStopped;
}

void InterruptScope::check() {
  if (isInterrupted())
    throw Interrupted();
}

} // namespace weft
