// A parallel loop, and how many threads Weft may use.

#ifndef WEFT_DETAIL_SUPPORT_PARALLEL_H
#define WEFT_DETAIL_SUPPORT_PARALLEL_H

#include <cstddef>
#include <functional>

namespace weft::detail {

/// A loop starts one thread for this many words of work. Starting a thread
/// costs about as much as their NTT.
constexpr size_t kWordsPerThread = 8192;

/// The processors that this thread may be scheduled on.
size_t countCores();

/// How many threads a `parallelFor` on this thread may use.
size_t availableThreads();

/// Calls `body` with each index below `count`, on at most `OMP_NUM_THREADS`
/// threads in all: nested loops share them. `wordsEach` is roughly how many
/// words one call works on, so that small loops start no thread. If calls
/// throw, the exception of the lowest index is rethrown. It can be interrupted
/// between calls.
///
/// No thread outlives the call, so a process may fork between calls.
void parallelFor(size_t count, size_t wordsEach,
                 const std::function<void(size_t)> &body);

} // namespace weft::detail

#endif // WEFT_DETAIL_SUPPORT_PARALLEL_H
