// Chooses the number of threads for a part of a test.

#ifndef WEFT_TEST_THREADLIMIT_H
#define WEFT_TEST_THREADLIMIT_H

#include <cstdlib>
#include <optional>
#include <string>

namespace weft::detail {

/// Sets OMP_NUM_THREADS while it lives.
class ThreadLimit {
public:
  explicit ThreadLimit(const char *value) {
    if (const char *old = std::getenv("OMP_NUM_THREADS"))
      previous = old;
    setenv("OMP_NUM_THREADS", value, 1);
  }
  ~ThreadLimit() {
    if (previous)
      setenv("OMP_NUM_THREADS", previous->c_str(), 1);
    else
      unsetenv("OMP_NUM_THREADS");
  }

private:
  std::optional<std::string> previous;
};

} // namespace weft::detail

#endif // WEFT_TEST_THREADLIMIT_H
