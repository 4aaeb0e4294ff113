#include "Host.h"

#include "Subprocess.h"
#include "weft/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/VersionTuple.h"

#include <dlfcn.h>
#include <filesystem>
#include <link.h>

#ifdef __x86_64__
#define WEFT_CPU_HAS(feature) __builtin_cpu_supports(feature)
#else
#define WEFT_CPU_HAS(feature) false
#endif

namespace weft {

/// The program that the environment's `variable` names, or else the first of
/// `names` that exists.
static std::optional<std::string> findProgram(StringRef variable,
                                              ArrayRef<StringRef> names) {
  std::string chosen = llvm::sys::Process::GetEnv(variable).value_or("");
  StringRef override = chosen;
  for (StringRef name : chosen.empty() ? names : ArrayRef(override))
    if (llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name);
        path && llvm::sys::fs::can_execute(*path))
      return *path;
  return std::nullopt;
}

static std::optional<std::string> findCompiler(Target target) {
  if (target == Target::Cuda)
    return findProgram("CUDACXX", {"nvcc", "/usr/local/cuda/bin/nvcc"});
  return findProgram("CXX", {"g++", "c++", "clang++-22", "clang++"});
}

/// Calls the CUDA driver, which is loaded by name, since the tools must run
/// without it. Returns 0 on success.
template <class... Args> static int callDriver(const char *name, Args... args) {
  static void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  void *function = driver ? dlsym(driver, name) : nullptr;
  return function ? reinterpret_cast<int (*)(Args...)>(function)(args...) : -1;
}

static std::optional<int> getFirstGpu() {
  int device = 0;
  if (callDriver("cuInit", 0U) || callDriver("cuDeviceGet", &device, 0))
    return std::nullopt;
  return device;
}

/// The first GPU's compute capability, such as 90, or 0 if there is none.
static int queryComputeCapability() {
  // CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR and _MINOR.
  constexpr int majorAttribute = 75;
  constexpr int minorAttribute = 76;
  std::optional<int> device = getFirstGpu();
  int major = 0;
  int minor = 0;
  if (!device ||
      callDriver("cuDeviceGetAttribute", &major, majorAttribute, *device) ||
      callDriver("cuDeviceGetAttribute", &minor, minorAttribute, *device))
    return 0;
  return 10 * major + minor;
}

std::optional<GpuMemory> getGpuMemory() {
  std::optional<int> device = getFirstGpu();
  void *context = nullptr;
  GpuMemory memory;
  // The engine will use the same primary context, so it is never released.
  if (!device || callDriver("cuDevicePrimaryCtxRetain", &context, *device) ||
      callDriver("cuCtxSetCurrent", context) ||
      callDriver("cuMemGetInfo_v2", &memory.free, &memory.total))
    return std::nullopt;
  return memory;
}

static int getComputeCapability() {
  static const int capability = queryComputeCapability();
  return capability;
}

static std::string getGpuArchitecture() {
  return "sm_" + std::to_string(getComputeCapability());
}

/// The release of CUDA that the driver supports, or 0.0.
static llvm::VersionTuple getDriverRelease() {
  int number = 0;
  callDriver("cuDriverGetVersion", &number);
  return llvm::VersionTuple(number / 1000, number % 1000 / 10);
}

/// nvcc prints a line such as "Cuda compilation tools, release 12.3, V12.3.52".
static std::optional<llvm::VersionTuple> getRelease(const std::string &nvcc) {
  std::string text = runSubprocess({nvcc, "--version"}).output;
  llvm::VersionTuple release;
  if (release.tryParse(
          StringRef(text).split("release ").second.split(',').first))
    return std::nullopt;
  return release;
}

static std::string whyCudaIsUnavailable() {
  if (getComputeCapability() < 75)
    return "there is no CUDA GPU of compute capability 7.5 or later";
  std::optional<std::string> nvcc = findCompiler(Target::Cuda);
  if (!nvcc)
    return "nvcc was not found; set CUDACXX to its path";

  // The engine's CUDA graphs use edge data, which came with CUDA 12.3.
  const llvm::VersionTuple needed(12, 3);
  const std::string advice = "; set CUDACXX to another nvcc";
  std::optional<llvm::VersionTuple> release = getRelease(*nvcc);
  if (!release)
    return *nvcc + " --version names no release of CUDA" + advice;
  std::string compiler = *nvcc + " is from CUDA " + release->getAsString();
  if (*release < needed)
    return compiler + ", but " + needed.getAsString() + " or later is needed" +
           advice;
  // A driver runs what any nvcc of its own major release, or an older, builds.
  llvm::VersionTuple driver = getDriverRelease();
  llvm::VersionTuple neededDriver =
      std::max(needed, llvm::VersionTuple(release->getMajor(), 0));
  if (driver < neededDriver)
    return compiler + ", and needs a driver for CUDA " +
           neededDriver.getAsString() + " or later, but this one is for " +
           driver.getAsString();
  std::string known = runSubprocess({*nvcc, "--list-gpu-code"}).output;
  if (!llvm::is_contained(llvm::split(known, '\n'), getGpuArchitecture()))
    return compiler + ", and cannot build for this GPU, " +
           getGpuArchitecture() + advice;
  return "";
}

/// The reason why the target cannot run here, or an empty string if it can.
static std::string whyUnavailable(Target target) {
  switch (target) {
  case Target::Reference:
  case Target::Simulate:
    return "";
  case Target::Cuda: {
    static const std::string reason = whyCudaIsUnavailable();
    return reason;
  }
  case Target::Avx512:
    if (!WEFT_CPU_HAS("avx512f") || !WEFT_CPU_HAS("avx512dq") ||
        !WEFT_CPU_HAS("avx512vl") || !WEFT_CPU_HAS("avx512bw"))
      return "this CPU lacks AVX-512";
    break;
  case Target::Avx2:
    if (!WEFT_CPU_HAS("avx2") || !WEFT_CPU_HAS("fma"))
      return "this CPU lacks AVX2 or FMA";
    break;
  case Target::Portable:
    break;
  }
  return findCompiler(target) ? ""
                              : "no C++ compiler was found; set CXX to one "
                                "program, with no flags";
}

void checkAvailable(Target target, StringRef arithmetic) {
  if (std::string reason = whyUnavailable(target); !reason.empty())
    throw Error("the target " + getName(target).str() +
                " cannot run here: " + reason);
  if (target == Target::Avx512 && arithmetic == "ifma" && lacksIfma())
    throw Error("arithmetic=ifma cannot run here: this CPU lacks AVX-512 IFMA");
}

Target getFastestTarget() {
  for (Target target : {Target::Cuda, Target::Avx512, Target::Avx2})
    if (whyUnavailable(target).empty())
      return target;
  return Target::Portable;
}

bool lacksIfma() { return !WEFT_CPU_HAS("avx512ifma"); }

std::vector<std::string> getCompileCommand(Target target) {
  std::vector<std::string> command = {*findCompiler(target), "-std=c++20",
                                      "-O2", "-shared"};
  auto add = [&](std::initializer_list<std::string> flags) {
    llvm::append_range(command, flags);
  };
  if (target == Target::Cuda) {
    add({"-Xcompiler=-fPIC", "-arch=" + getGpuArchitecture()});
    return command;
  }
  add({"-fPIC", "-fopenmp"});
  if (target != Target::Portable)
    add({"-mavx2", "-mfma"});
  if (target != Target::Portable && WEFT_CPU_HAS("bmi2"))
    add({"-mbmi2"});
  if (target == Target::Avx512)
    add({"-mavx512f", "-mavx512dq", "-mavx512vl", "-mavx512bw"});
  if (target == Target::Avx512 && !lacksIfma())
    add({"-mavx512ifma"});
  return command;
}

std::string describeBuild(const std::string &path) {
  namespace fs = std::filesystem;
  return std::to_string(fs::file_size(path)) + ' ' +
         std::to_string(fs::last_write_time(path).time_since_epoch().count());
}

/// Looked up when the code is loaded, since an upgrade may replace the file of
/// a shared library that is in use.
static const std::optional<std::string> kOwnBuild =
    []() noexcept -> std::optional<std::string> {
  Dl_info info;
  link_map *object = nullptr;
  if (!dladdr1(reinterpret_cast<void *>(&describeOwnBuild), &info,
               reinterpret_cast<void **>(&object), RTLD_DL_LINKMAP))
    return std::nullopt;
  try {
    // The main program has no name there.
    return describeBuild(*object->l_name ? object->l_name : "/proc/self/exe");
  } catch (const std::filesystem::filesystem_error &) {
    return std::nullopt;
  }
}();

std::optional<std::string> describeOwnBuild() { return kOwnBuild; }

} // namespace weft
