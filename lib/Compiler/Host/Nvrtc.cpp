#include "Nvrtc.h"

#include "RuntimeHeaders.h"
#include "weft/Error.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/VersionTuple.h"

#include <dlfcn.h>

namespace weft {

/// NVRTC has no standard library. These are all of it that the kernels use.
constexpr RuntimeHeader kStandardHeaders[] = {{"cstddef", ""},
                                              {"cstring", ""},
                                              {"cstdint", R"(#pragma once
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long;
using int32_t = int;
using int64_t = long;
)"},
                                              {"type_traits", R"(#pragma once
namespace std {
template <bool, class A, class> struct conditional { using type = A; };
template <class A, class B> struct conditional<false, A, B> { using type = B; };
template <bool Is, class A, class B>
using conditional_t = typename conditional<Is, A, B>::type;
template <class, class> constexpr bool is_same_v = false;
template <class T> constexpr bool is_same_v<T, T> = true;
}
)"}};

/// Loads NVRTC from the first folder that has one whose code the driver runs:
/// that of its own major release, or an older one. Null if there is none.
static void *loadNvrtc() {
  std::optional<rt::cuda::GpuInfo> gpu = rt::cuda::findGpu();
  std::string chosen =
      llvm::sys::Process::GetEnv("WEFT_NVRTC_PATH").value_or("");
  std::vector<std::string> prefixes;
  for (StringRef folder : llvm::split(chosen, ':'))
    if (!folder.empty())
      prefixes.push_back(folder.str() + '/');
  prefixes.insert(prefixes.end(), {"", "/usr/local/cuda/lib64/"});
  for (const std::string &prefix : prefixes)
    for (int major = gpu ? gpu->driverMajor : 0; major >= 12; --major) {
      std::string path = prefix + "libnvrtc.so." + std::to_string(major);
      if (void *library = dlopen(path.c_str(), RTLD_NOW))
        return library;
    }
  return nullptr;
}

static void *getNvrtc() {
  static void *library = loadNvrtc();
  return library;
}

/// Calls one of NVRTC's functions, which return 0 on success.
template <class... Args> static int callNvrtc(const char *name, Args... args) {
  void *function = dlsym(getNvrtc(), name);
  return function ? reinterpret_cast<int (*)(Args...)>(function)(args...) : -1;
}

static llvm::VersionTuple getNvrtcRelease() {
  int major = 0, minor = 0;
  callNvrtc("nvrtcVersion", &major, &minor);
  return llvm::VersionTuple(major, minor);
}

std::string Nvrtc::whyUnavailable() {
  std::optional<rt::cuda::GpuInfo> gpu = rt::cuda::findGpu();
  if (!gpu || gpu->capability < 75)
    return "there is no CUDA GPU of compute capability 7.5 or later";
  // The engine's CUDA graphs use edge data, which came with CUDA 12.3.
  const llvm::VersionTuple needed(12, 3);
  llvm::VersionTuple driver(gpu->driverMajor, gpu->driverMinor);
  if (driver < needed)
    return "the driver is for CUDA " + driver.getAsString() + ", but " +
           needed.getAsString() + " or later is needed";

  const std::string advice =
      std::string("; pip install ") +
      (gpu->driverMajor == 12 ? "nvidia-cuda-nvrtc-cu12" : "'weft-he[cuda]'") +
      ", or set WEFT_NVRTC_PATH to the folder of libnvrtc.so";
  if (!getNvrtc())
    return "NVRTC was not found for a driver of CUDA " + driver.getAsString() +
           advice;
  std::string found = "NVRTC is from CUDA " + getNvrtcRelease().getAsString();
  if (getNvrtcRelease() < needed)
    return found + ", but " + needed.getAsString() + " or later is needed" +
           advice;
  int count = 0;
  callNvrtc("nvrtcGetNumSupportedArchs", &count);
  std::vector<int> capabilities(count);
  callNvrtc("nvrtcGetSupportedArchs", capabilities.data());
  if (!llvm::is_contained(capabilities, gpu->capability))
    return found + ", and cannot build for this GPU, sm_" +
           std::to_string(gpu->capability) + advice;
  return "";
}

Nvrtc::Nvrtc() {
  std::optional<rt::cuda::GpuInfo> gpu = rt::cuda::findGpu();
  if (std::string reason = whyUnavailable(); !gpu || !reason.empty())
    throw Error(reason);
  options = {"--std=c++20", "--device-as-default-execution-space",
             "--device-int128", "--define-macro=__extension__=",
             "--gpu-architecture=sm_" + std::to_string(gpu->capability)};
  // Weft has its own cache. NVRTC's would keep a second copy, by way of the
  // driver.
  if (getNvrtcRelease() >= llvm::VersionTuple(13))
    options.emplace_back("--no-cache");
}

std::string Nvrtc::describe() const {
  return getNvrtcRelease().getAsString() + ' ' + llvm::join(options, " ");
}

rt::cuda::Cubin Nvrtc::compile(const std::string &source,
                               ArrayRef<std::string> functions) const {
  std::vector<const char *> paths, texts;
  for (ArrayRef<RuntimeHeader> headers :
       {ArrayRef(kStandardHeaders), getRuntimeHeaders()})
    for (const RuntimeHeader &header : headers) {
      paths.push_back(header.path);
      texts.push_back(header.text);
    }

  void *program = nullptr;
  llvm::scope_exit destroy([&] { callNvrtc("nvrtcDestroyProgram", &program); });
  auto read = [&](const char *getSize, const char *get) {
    size_t size = 0;
    callNvrtc(getSize, program, &size);
    std::string bytes(size, '\0');
    callNvrtc(get, program, bytes.data());
    return bytes;
  };
  auto require = [&](int status) {
    if (status != 0)
      throw Error(
          "NVRTC could not build a kernel, with status " +
          std::to_string(status) + ":\n" +
          read("nvrtcGetProgramLogSize", "nvrtcGetProgramLog").substr(0, 4000));
  };

  require(callNvrtc("nvrtcCreateProgram", &program, source.c_str(), "kernel.cu",
                    static_cast<int>(paths.size()), texts.data(),
                    paths.data()));
  for (const std::string &function : functions)
    require(callNvrtc("nvrtcAddNameExpression", program, function.c_str()));
  auto flags = llvm::map_to_vector(
      options, [](const std::string &option) { return option.c_str(); });
  require(callNvrtc("nvrtcCompileProgram", program,
                    static_cast<int>(flags.size()), flags.data()));

  rt::cuda::Cubin cubin{read("nvrtcGetCUBINSize", "nvrtcGetCUBIN"), {}};
  for (const std::string &function : functions) {
    const char *mangled = "";
    require(
        callNvrtc("nvrtcGetLoweredName", program, function.c_str(), &mangled));
    cubin.functions.emplace_back(mangled);
  }
  return cubin;
}

} // namespace weft
