// What the files of the extension module `weft._core` share.

#ifndef WEFT_PYTHON_BINDINGS_BINDINGS_H
#define WEFT_PYTHON_BINDINGS_BINDINGS_H

#include "weft/Compiler.h"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <chrono>

namespace weft::python {

namespace nb = nanobind;

using Complex = std::complex<double>;
template <class T>
using InputArray = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;

template <class T> std::span<const T> spanOf(const InputArray<T> &array) {
  return {array.data(), array.size()};
}
template <class T>
std::vector<std::vector<T>> copyAll(const std::vector<InputArray<T>> &arrays) {
  std::vector<std::vector<T>> copies;
  copies.reserve(arrays.size());
  for (const InputArray<T> &array : arrays)
    copies.emplace_back(array.data(), array.data() + array.size());
  return copies;
}
inline std::string_view viewOf(const nb::bytes &bytes) {
  return {bytes.c_str(), bytes.size()};
}
inline nb::bytes toBytes(std::string_view bytes) {
  return nb::bytes(bytes.data(), bytes.size());
}
/// Text from a program or a path, which need not be valid UTF-8.
inline nb::str toText(std::string_view bytes) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(
      bytes.data(), std::ssize(bytes), "backslashreplace"));
}

/// A flat NumPy array that takes over the elements.
template <class T>
nb::ndarray<nb::numpy, T, nb::ndim<1>> toArray(std::vector<T> elements) {
  auto *owned = new std::vector<T>(std::move(elements));
  nb::capsule owner(owned, [](void *pointer) noexcept {
    delete static_cast<std::vector<T> *>(pointer);
  });
  return {owned->data(), {owned->size()}, owner};
}

/// Returns `work()`, which runs without the GIL. Python's signal handlers run
/// meanwhile, and an exception from one, such as Ctrl-C's, stops the work.
template <class Work> auto runInterruptibly(Work work) {
  using Clock = std::chrono::steady_clock;
  // Taking the GIL may wait for another thread, so it is taken seldom.
  constexpr std::chrono::milliseconds kPeriod(50);
  Clock::time_point due = Clock::now() + kPeriod;
  std::exception_ptr signalled;
  InterruptScope scope([&] {
    if (Clock::now() < due)
      return false;
    nb::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals() != 0)
      signalled = std::make_exception_ptr(nb::python_error());
    due = Clock::now() + kPeriod;
    return signalled != nullptr;
  });
  // The signal's exception is raised even if the work was past its last check.
  auto raiseSignal = [&] {
    if (signalled)
      std::rethrow_exception(signalled);
  };
  try {
    nb::gil_scoped_release release;
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      raiseSignal();
    } else {
      auto result = work();
      raiseSignal();
      return result;
    }
  } catch (const Error &) {
    raiseSignal();
    throw;
  }
}

void bindRuntime(nb::module_ &module);
void bindCompiler(nb::module_ &module);

} // namespace weft::python

#endif // WEFT_PYTHON_BINDINGS_BINDINGS_H
