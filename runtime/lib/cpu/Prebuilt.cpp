#include "weft/detail/cpu/Prebuilt.h"

#include "Instance.h"

#ifdef WEFT_X86
#define WEFT_CPU_HAS(feature) __builtin_cpu_supports(feature)
#else
#define WEFT_CPU_HAS(feature) false
#endif

namespace weft::detail::cpu {

bool isAvailable(Isa isa) {
  bool hasAvx2 =
      WEFT_CPU_HAS("avx2") && WEFT_CPU_HAS("fma") && WEFT_CPU_HAS("bmi2");
  if (isa == Isa::Avx512)
    return hasAvx2 && WEFT_CPU_HAS("avx512f") && WEFT_CPU_HAS("avx512dq") &&
           WEFT_CPU_HAS("avx512vl") && WEFT_CPU_HAS("avx512bw");
  return isa == Isa::Portable || hasAvx2;
}

bool hasIfma() {
  return isAvailable(Isa::Avx512) && WEFT_CPU_HAS("avx512ifma");
}

namespace {
struct Instance {
  Isa isa;
  Arithmetic arithmetic;
  decltype(&makeInstance<Isa::Portable, Arithmetic::Int32>) make;
};
} // namespace

template <Isa Target, Arithmetic Kind>
constexpr Instance kInstance = {Target, Kind, makeInstance<Target, Kind>};

/// Those that CMakeLists.txt builds, with the fastest of an arithmetic first.
constexpr Instance kInstances[] = {
#ifdef WEFT_X86
    kInstance<Isa::Avx512, Arithmetic::Int32>,
    kInstance<Isa::Avx512, Arithmetic::Fp64>,
    kInstance<Isa::Avx512, Arithmetic::Ifma>,
    kInstance<Isa::Avx2, Arithmetic::Int32>,
    kInstance<Isa::Avx2, Arithmetic::Fp64>,
    kInstance<Isa::Avx2, Arithmetic::Int64>,
#endif
    kInstance<Isa::Portable, Arithmetic::Int32>,
    kInstance<Isa::Portable, Arithmetic::Fp64>,
    kInstance<Isa::Portable, Arithmetic::Ifma>,
    kInstance<Isa::Portable, Arithmetic::Int64>};

std::unique_ptr<Engine>
makePrebuiltEngine(const Image &image, Isa isa, Arithmetic arithmetic,
                   std::span<const KernelCode> kernels) {
  checkImage(image, arithmetic, image.logN, kernels.size());
  if (arithmetic == Arithmetic::Ifma && !hasIfma())
    isa = Isa::Portable;
  const Instance *instance = kInstances;
  while (instance->arithmetic != arithmetic || instance->isa > isa)
    ++instance;
  std::vector<Routines> routines(kernels.begin(), kernels.end());
  return instance->make(image, kernels, routines);
}

} // namespace weft::detail::cpu
