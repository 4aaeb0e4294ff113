#include "Progress.h"

#include "llvm/Support/Process.h"

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>

namespace weft {

static void tick(const std::stop_token &stop, const std::string &step) {
  using namespace std::chrono_literals;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any stopped;
  int ticks = 0;
  while (!stopped.wait_for(lock, stop, 500ms,
                           [&] { return stop.stop_requested(); }))
    std::fprintf(stderr, "\r\033[K%s... %d s\r", step.c_str(), ++ticks / 2);
  if (ticks != 0)
    std::fputs("\033[K", stderr);
}

Progress::Progress(std::string step) {
  if (llvm::sys::Process::StandardErrIsDisplayed())
    ticker = std::jthread(tick, std::move(step));
}

} // namespace weft
