#include "Driver.h"

#include "weft/Error.h"

#include <dlfcn.h>

#include <string>

namespace weft::detail::cuda::driver {

void *findFunction(const char *name) {
  static void *library = dlopen("libcuda.so.1", RTLD_NOW);
  return library ? dlsym(library, name) : nullptr;
}

void fail(int status, std::string_view action) {
  const char *cause = nullptr;
  if (getErrorString.attempt(status, &cause) != 0)
    cause = status == kNotFound ? "there is no driver" : "unknown error";
  throw Error("CUDA could not " + std::string(action) + ": " + cause);
}

} // namespace weft::detail::cuda::driver
