// Binds an engine to the GPU that it was made on.
//
// CUDA keeps a current context for each thread, and a new thread has none.
// An engine may be called from any thread, so each call selects the engine's
// context, and then gives the caller its own back.

#ifndef WEFT_RUNTIME_LIB_CUDA_BINDING_H
#define WEFT_RUNTIME_LIB_CUDA_BINDING_H

#include "Device.h"
#include "weft/detail/engine/Engine.h"

#include <unistd.h>

namespace weft::detail::cuda {

/// Owns an object whose resources are on the GPU that is current when this is
/// made.
template <class T> class OnGpu {
public:
  explicit OnGpu(std::unique_ptr<T> object) : object(std::move(object)) {
    driver::getCurrentContext(&context, "find the current GPU");
  }
  OnGpu(const OnGpu &) = delete;
  OnGpu &operator=(const OnGpu &) = delete;
  ~OnGpu() {
    // The resources belong to the parent, and a child must not call CUDA.
    if (isInForkedChild()) {
      [[maybe_unused]] T *abandoned = object.release();
      return;
    }
    ContextScope scope(context);
    object.reset();
  }

  /// Returns `work(object)`, with the object's GPU current.
  template <class Work> auto use(Work work) const {
    if (isInForkedChild())
      throw Error("a CUDA evaluator cannot be used in a forked child; fork "
                  "before the first one is made");
    ContextScope scope(context);
    scope.check();
    return work(*object);
  }

private:
  bool isInForkedChild() const { return getpid() != process; }

  std::unique_ptr<T> object;
  driver::Context context = nullptr;
  pid_t process = getpid();
};

class BoundTransfers final : public Transfers {
public:
  explicit BoundTransfers(std::unique_ptr<Transfers> transfers)
      : bound(std::move(transfers)) {
    bound.use([&](Transfers &inner) {
      inputs = inner.inputs;
      outputs = inner.outputs;
    });
  }

  void start(unsigned buffer, size_t sets) override {
    bound.use([&](Transfers &inner) { inner.start(buffer, sets); });
  }
  void finish(unsigned buffer) override {
    bound.use([&](Transfers &inner) { inner.finish(buffer); });
  }

private:
  OnGpu<Transfers> bound;
};

class BoundEngine final : public Engine {
public:
  explicit BoundEngine(std::unique_ptr<Engine> engine)
      : bound(std::move(engine)) {}

  void write(uint64_t offset, uint32_t prime,
             std::span<const uint64_t> residues) override {
    bound.use([&](Engine &inner) { inner.write(offset, prime, residues); });
  }
  void read(uint64_t offset, uint32_t prime,
            std::span<uint64_t> residues) override {
    bound.use([&](Engine &inner) { inner.read(offset, prime, residues); });
  }
  void run() override {
    bound.use([](Engine &inner) { inner.run(); });
  }
  std::vector<double> timeLaunches() override {
    return bound.use([](Engine &inner) { return inner.timeLaunches(); });
  }
  std::unique_ptr<Transfers> makeTransfers(const Batch &batch,
                                           size_t capacity) override {
    return bound.use([&](Engine &inner) {
      return std::make_unique<BoundTransfers>(
          inner.makeTransfers(batch, capacity));
    });
  }

private:
  OnGpu<Engine> bound;
};

} // namespace weft::detail::cuda

#endif // WEFT_RUNTIME_LIB_CUDA_BINDING_H
