// Owners of CUDA's resources. Their failures throw `weft::Error`.

#ifndef WEFT_RUNTIME_LIB_CUDA_DEVICE_H
#define WEFT_RUNTIME_LIB_CUDA_DEVICE_H

#include "Driver.h"
#include "weft/Error.h"

#include <algorithm>
#include <string>

namespace weft::detail::cuda {

template <auto &Destroy> struct Destroyer {
  template <class T> void operator()(T *handle) const {
    Destroy.attempt(handle);
  }
};

template <class Handle, auto &Destroy>
using Owner =
    std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

/// Makes a context current on this thread while it lives.
class ContextScope {
public:
  explicit ContextScope(driver::Context context)
      : status(driver::pushContext.attempt(context)) {}
  ContextScope(const ContextScope &) = delete;
  ContextScope &operator=(const ContextScope &) = delete;
  ~ContextScope() {
    if (driver::Context popped = nullptr; status == 0)
      driver::popContext.attempt(&popped);
  }

  /// Throws if the context could not be made current.
  void check() const {
    if (status != 0)
      driver::fail(status, "select the GPU");
  }

private:
  int status;
};

template <class T> using DeviceArray = Owner<T *, driver::free>;

template <class T> DeviceArray<T> allocate(size_t count) {
  if (count > SIZE_MAX / sizeof(T))
    throw Error("the program needs more GPU memory than can be addressed");
  size_t bytes = std::max<size_t>(count, 1) * sizeof(T);
  void *address = nullptr;
  driver::allocate(&address, bytes,
                   "allocate " + std::to_string(bytes) +
                       " bytes of GPU memory");
  return DeviceArray<T>(static_cast<T *>(address));
}

/// Host memory that the GPU can copy without the host's help.
template <class T> using PinnedArray = Owner<T *, driver::freePinned>;

template <class T> PinnedArray<T> allocatePinned(size_t count) {
  size_t bytes = std::max<size_t>(count, 1) * sizeof(T);
  void *address = nullptr;
  driver::allocatePinned(&address, bytes, 0,
                         "allocate " + std::to_string(bytes) +
                             " bytes of page-locked memory");
  return PinnedArray<T>(static_cast<T *>(address));
}

/// A stream in the calling thread's current context.
class Stream {
public:
  Stream() {
    driver::Stream created = nullptr;
    driver::createStream(&created, driver::kNonBlockingStream,
                         "create a stream");
    stream.reset(created);
  }

  driver::Stream get() const { return stream.get(); }

  void wait(std::string_view action) const {
    driver::awaitStream(get(), action);
  }

  /// Launches a kernel of Services.h that converts residues. Each value must
  /// have the very type of its parameter.
  template <class... Values>
  void convert(Function kernel, size_t blocks, Values... values) const {
    void *parameters[] = {static_cast<void *>(&values)...};
    driver::launchKernel(kernel, static_cast<unsigned>(blocks), 1, 1,
                         kTransferThreads, 1, 1, 0, get(), parameters, nullptr,
                         "convert residues");
  }

  /// `source` is free for reuse on return, unless it is page-locked.
  template <class T> void upload(T *target, std::span<const T> source) const {
    if (!source.empty())
      driver::upload(target, source.data(), source.size_bytes(), get(),
                     "copy to the GPU");
  }

  /// `target` is filled once the stream has got that far.
  template <class T>
  void startDownload(std::span<T> target, const T *source) const {
    if (!target.empty())
      driver::download(target.data(), source, target.size_bytes(), get(),
                       "copy from the GPU");
  }

  template <class T> void download(std::span<T> target, const T *source) const {
    startDownload(target, source);
    wait("copy from the GPU");
  }

private:
  Owner<driver::Stream, driver::destroyStream> stream;
};

/// A point in a stream, which another stream or the host can wait for.
class Event {
public:
  Event() {
    driver::Event created = nullptr;
    driver::createEvent(&created,
                        driver::kBlockingEvent | driver::kUntimedEvent,
                        "create an event");
    event.reset(created);
  }

  void record(const Stream &stream) const {
    driver::recordEvent(event.get(), stream.get(), "record an event");
  }

  /// Makes work that is added to `later` wait for the work so far in `earlier`.
  void order(const Stream &earlier, const Stream &later) const {
    record(earlier);
    driver::orderAfterEvent(later.get(), event.get(), 0, "order two streams");
  }

  /// Sleeps until the event has happened. `Stream::wait` may spin instead, on a
  /// core that other threads need.
  void wait(std::string_view action) const {
    driver::awaitEvent(event.get(), action);
  }

private:
  Owner<driver::Event, driver::destroyEvent> event;
};

} // namespace weft::detail::cuda

#endif // WEFT_RUNTIME_LIB_CUDA_DEVICE_H
