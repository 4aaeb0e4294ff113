#include "Progress.h"

#include "weft/Driver/Tool.h"
#include "llvm/Support/Process.h"

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <thread>

namespace weft {
namespace {

using Clock = std::chrono::steady_clock;

/// One line of a terminal, such as "Compiling... 12 s, in rns-fuse".
class ProgressLine {
public:
  void setActivity(std::string_view name, bool hasEnded) {
    activity = hasEnded ? "" : name;
    start = Clock::now();
    setPass("");
  }

  void setPass(std::string_view pass) {
    ticker = {};
    if ((activity.empty() && pass.empty()) ||
        !llvm::sys::Process::StandardErrIsDisplayed())
      return;
    ticker =
        std::jthread(tick, activity.empty() ? "Compiling" : activity,
                     pass.empty() ? "" : ", in " + std::string(pass), start);
  }

private:
  static void tick(const std::stop_token &stop, const std::string &activity,
                   const std::string &detail, Clock::time_point start) {
    using namespace std::chrono_literals;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    bool isShown = false;
    for (Clock::time_point next = start + 500ms; !stopped.wait_until(
             lock, stop, next, [&] { return stop.stop_requested(); });
         next = Clock::now() + 500ms) {
      std::fprintf(stderr, "\r\033[K%s... %d s%s\r", activity.c_str(),
                   static_cast<int>((Clock::now() - start) / 1s),
                   detail.c_str());
      isShown = true;
    }
    if (isShown)
      std::fputs("\033[K", stderr);
  }

  std::string activity;
  Clock::time_point start = Clock::now();
  std::jthread ticker;
};

} // namespace

const Observer &getTerminalObserver() {
  static ProgressLine line;
  static const Observer observer{
      [](std::string_view activity, bool hasEnded) {
        line.setActivity(activity, hasEnded);
      },
      printDiagnostic, [](std::string_view pass) { line.setPass(pass); }};
  return observer;
}

} // namespace weft
