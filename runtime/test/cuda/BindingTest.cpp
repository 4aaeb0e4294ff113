// An engine's calls reach its own GPU, on a stand-in for a machine with
// several.

#include "cuda/Binding.h"

#include <gtest/gtest.h>

#include <thread>

namespace weft::detail::cuda {
namespace {

/// A context is the address of one of these.
int gpus[4] = {0, 1, 2, 3};
/// The stack of this thread's contexts.
thread_local std::vector<int *> contexts;

int getContext(driver::Context *context) {
  *context = reinterpret_cast<driver::Context>(contexts.back());
  return 0;
}
int pushContext(driver::Context context) {
  contexts.push_back(reinterpret_cast<int *>(context));
  return 0;
}
int popContext(driver::Context *context) {
  getContext(context);
  contexts.pop_back();
  return 0;
}

void selectGpu(int gpu) {
  driver::getCurrentContext.address = reinterpret_cast<void *>(getContext);
  driver::pushContext.address = reinterpret_cast<void *>(pushContext);
  driver::popContext.address = reinterpret_cast<void *>(popContext);
  contexts = {&gpus[gpu]};
}

/// The current GPU at each call and destruction.
std::vector<int> seen;

void note() { seen.push_back(*contexts.back()); }

struct NotingTransfers final : Transfers {
  NotingTransfers() { inputs = outputs = &word; }
  ~NotingTransfers() override { note(); }
  void start(unsigned, size_t) override { note(); }
  void finish(unsigned) override { note(); }

  uint64_t word = 7;
};

struct NotingEngine final : Engine {
  ~NotingEngine() override { note(); }
  void write(uint64_t, uint32_t, std::span<const uint64_t>) override { note(); }
  void read(uint64_t, uint32_t, std::span<uint64_t>) override { note(); }
  void run() override {
    note();
    throw Error("a kernel failed");
  }
  std::vector<double> timeLaunches() override {
    note();
    return {2.5};
  }
  std::unique_ptr<Transfers> makeTransfers(const Batch &, size_t) override {
    note();
    return std::make_unique<NotingTransfers>();
  }
};

TEST(BoundEngine, SelectsItsGpuForEveryCallAndRestoresTheCallers) {
  selectGpu(3);
  auto engine = std::make_unique<BoundEngine>(std::make_unique<NotingEngine>());
  std::thread([&] {
    selectGpu(1);
    engine->write(0, 0, {});
    engine->read(0, 0, {});
    EXPECT_THROW(engine->run(), Error);
    EXPECT_EQ(engine->timeLaunches(), std::vector{2.5});
    std::unique_ptr<Transfers> transfers = engine->makeTransfers({}, 1);
    EXPECT_EQ(*transfers->inputs + *transfers->outputs, 14U);
    transfers->start(0, 1);
    transfers->finish(0);
    transfers.reset();
    engine.reset();
    EXPECT_EQ(contexts, std::vector{&gpus[1]});
  }).join();
  EXPECT_EQ(seen, std::vector(9, 3));
}

TEST(BoundEngine, RefusesAForkedChild) {
  selectGpu(0);
  BoundEngine engine(std::make_unique<NotingEngine>());
  auto use = [&] {
    try {
      engine.write(0, 0, {});
    } catch (const Error &error) {
      std::fputs(error.what(), stderr);
    }
    _exit(0);
  };
  EXPECT_EXIT(use(), testing::ExitedWithCode(0), "in a forked child");
}

} // namespace
} // namespace weft::detail::cuda
