#include "Host.h"

#include "Nvrtc.h"
#include "weft/Error.h"
#include "weft/Target/Emit.h"

#include <dlfcn.h>
#include <filesystem>
#include <link.h>

namespace weft {

rt::cpu::Isa getIsa(Target target) {
  return target == Target::Avx512 ? rt::cpu::Isa::Avx512
         : target == Target::Avx2 ? rt::cpu::Isa::Avx2
                                  : rt::cpu::Isa::Portable;
}

/// The reason why the target cannot run here, or an empty string if it can.
static std::string whyUnavailable(Target target) {
  if (target == Target::Cuda)
    return Nvrtc::whyUnavailable();
  if (rt::cpu::isAvailable(getIsa(target)))
    return "";
  return target == Target::Avx512 ? "this CPU lacks AVX-512"
                                  : "this CPU lacks AVX2, FMA or BMI2";
}

void checkAvailable(Target target, StringRef arithmetic) {
  if (std::string reason = whyUnavailable(target); !reason.empty())
    throw Error("the target " + getName(target).str() +
                " cannot run here: " + reason);
  if (target == Target::Avx512 && arithmetic == "ifma" && !rt::cpu::hasIfma())
    throw Error("arithmetic=ifma cannot run here: this CPU lacks AVX-512 IFMA");
  if (target == Target::Cuda && arithmetic == "ifma")
    throw Error("CUDA has no ifma arithmetic");
}

Target getFastestTarget() {
  for (Target target : {Target::Cuda, Target::Avx512, Target::Avx2})
    if (whyUnavailable(target).empty())
      return target;
  return Target::Portable;
}

rt::Arithmetic getArithmeticHere(ModuleOp module, Target target) {
  // Without IFMA, the avx512 target has the arithmetic of avx2.
  bool fallsBack = target == Target::Avx512 && !rt::cpu::hasIfma();
  return getArithmetic(module, fallsBack ? Target::Avx2 : target);
}

static std::string describeBuild(const std::string &path) {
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
