#include "weft/detail/support/Parallel.h"

#include "weft/Interrupt.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace weft::detail {
namespace {

/// How many threads a loop nested in this thread's work may use, or 0 outside
/// any loop.
thread_local size_t threadShare = 0;

} // namespace

size_t countCores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) == 0)
    return CPU_COUNT(&cores);
  return std::max(1U, std::thread::hardware_concurrency());
}

size_t availableThreads() {
  if (threadShare != 0)
    return threadShare;
  size_t threads = 0;
  // The variable may be a list, whose first entry is for the outermost level.
  if (const char *text = std::getenv("OMP_NUM_THREADS"))
    std::from_chars(text, text + std::strlen(text), threads);
  return threads != 0 ? threads : countCores();
}

void parallelFor(size_t count, size_t wordsEach,
                 const std::function<void(size_t)> &body) {
  size_t available = availableThreads();
  size_t threads = std::max<size_t>(
      1, std::min({available, count, count * wordsEach / kWordsPerThread}));

  std::atomic<size_t> next = 0;
  std::mutex failureMutex;
  std::exception_ptr failure;
  size_t failedIndex = count;
  auto work = [&] {
    size_t outerShare = std::exchange(threadShare, available / threads);
    for (size_t i = next++; i < count; i = next++) {
      try {
        InterruptScope::check();
        body(i);
      } catch (...) {
        next = count;
        std::scoped_lock lock(failureMutex);
        if (i < failedIndex) {
          failedIndex = i;
          failure = std::current_exception();
        }
      }
    }
    threadShare = outerShare;
  };

  {
    std::vector<std::jthread> workers;
    while (workers.size() + 1 < threads) {
      try {
        workers.emplace_back(work);
      } catch (const std::system_error &) {
        // The threads that did start take the rest of the work.
        break;
      }
    }
    work();
  }
  if (failure)
    std::rethrow_exception(failure);
}

} // namespace weft::detail
