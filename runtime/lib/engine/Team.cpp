#include "weft/detail/engine/Team.h"

#include "weft/Interrupt.h"
#include "weft/detail/support/Parallel.h"

#include <unistd.h>

#include <atomic>
#include <memory>
#include <string>
#include <thread>
#include <vector>

namespace weft::detail {

/// Members other than 0 run this loop, in which `|` is a barrier:
///
///   | body | ... | body | ... | exit
class ThreadTeam final : public Team {
public:
  explicit ThreadTeam(size_t size)
      : size(size), spins(size <= countCores() ? kSpins : 0) {
    try {
      while (threads.size() + 1 < size)
        threads.emplace_back(
            [this, member = threads.size() + 1] { serve(member); });
    } catch (const std::exception &error) {
      // The barrier must not wait for those that never started.
      arrivals += size - 1 - threads.size();
      await();
      throw Error("cannot start " + std::to_string(size) +
                  " threads: " + error.what() + "; set OMP_NUM_THREADS lower");
    }
  }
  ThreadTeam(const ThreadTeam &) = delete;
  ThreadTeam &operator=(const ThreadTeam &) = delete;
  ~ThreadTeam() {
    function = nullptr;
    await();
  }

  size_t getSize() const { return size; }
  /// A fork copies the team, but none of its threads.
  bool isInForkedChild() const { return getpid() != process; }

  /// Returns false if it was interrupted.
  bool lead(void *newContext, Function newFunction) {
    context = newContext;
    function = newFunction;
    isStopping = false;
    await();
    function(context, *this, 0);
    return await();
  }

  /// An exception would leave the other members at the barrier for good.
  bool meet(size_t member) noexcept override {
    if (member == 0)
      isStopping = InterruptScope::isInterrupted();
    return await();
  }

private:
  /// Some tenths of a millisecond. That outlasts most waits within an
  /// evaluation, and waking a thread that sleeps takes as long as a job.
  static constexpr unsigned kSpins = 1 << 14;
  /// The lowest bit of `round` tells all members the same `isStopping`.
  static constexpr uint32_t kStop = 1, kNextRound = 2;

  void serve(size_t member) {
    for (await(); function; await()) {
      function(context, *this, member);
      await();
    }
  }

  /// The barrier. Returns false if the team is to stop.
  bool await() {
    uint32_t before = round.load(std::memory_order_relaxed);
    if (arrivals.fetch_add(1, std::memory_order_acq_rel) + 1 == size) {
      arrivals.store(0, std::memory_order_relaxed);
      round = ((before & ~kStop) + kNextRound) | (isStopping ? kStop : 0);
      round.notify_all();
    }
    for (unsigned i = 0; i < spins && round == before; ++i) {
#ifdef __x86_64__
      __builtin_ia32_pause();
#endif
    }
    round.wait(before);
    return (round & kStop) == 0;
  }

  alignas(64) std::atomic<size_t> arrivals = 0;
  alignas(64) std::atomic<uint32_t> round = 0;
  alignas(64) const size_t size;
  const unsigned spins;
  const pid_t process = getpid();
  // Member 0 writes these three before a barrier, and others read them after.
  void *context = nullptr;
  Function function = nullptr;
  bool isStopping = false;
  /// Last, so that the threads are joined before the rest is destroyed.
  std::vector<std::jthread> threads;
};

namespace {
struct DeleteUnlessForked {
  void operator()(ThreadTeam *team) const {
    if (!team->isInForkedChild())
      delete team;
  }
};
} // namespace

size_t Team::getDefaultSize() { return availableThreads(); }

void Team::run(size_t size, void *context, Function function) {
  // A team at work is taken from here, because an `InterruptScope` may call
  // code that evaluates or exits.
  thread_local std::unique_ptr<ThreadTeam, DeleteUnlessForked> idle;
  auto team = std::move(idle);
  if (!team || team->getSize() != size || team->isInForkedChild())
    team.reset(new ThreadTeam(size));
  bool hasFinished = team->lead(context, function);
  idle = std::move(team);
  if (!hasFinished)
    throw Interrupted();
}

} // namespace weft::detail
