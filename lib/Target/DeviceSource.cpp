#include "weft/Target/DeviceSource.h"

#include "Print.h"
#include "weft/detail/cuda/Gpu.h"
#include "llvm/Support/FormatVariadic.h"

namespace weft {

constexpr const char *kDeviceStart = R"(#include "weft/detail/cuda/Kernels.h"

using namespace weft::detail;
using namespace weft::detail::cuda;
using P = Plan<{0}, /*LogN=*/{1}>;

)";

/// These match `loadFunctions` in weft/detail/cuda/Engine.h.
static std::vector<std::string> nameFunctions(rt::Shape shape) {
  switch (shape) {
  case rt::Shape::Pointwise:
    return {"pointwiseKernel<P, Kernel0>"};
  case rt::Shape::Convert:
    return {"conversionKernel<P, ProductFor<P>, Kernel0>"};
  case rt::Shape::Carry:
    return {"carryKernel<P>"};
  default:
    return {"tileKernel<P, Kernel0>", "outerKernel<P, Kernel0>"};
  }
}

std::vector<DeviceSource> emitDeviceSources(ArrayRef<rt::KernelCode> kernels,
                                            rt::Arithmetic arithmetic,
                                            unsigned logN) {
  std::string start =
      llvm::formatv(kDeviceStart, getEnumerator(arithmetic), logN);
  std::vector<DeviceSource> sources;
  for (const rt::KernelCode &kernel : kernels) {
    sources.push_back({start, nameFunctions(kernel.shape)});
    llvm::raw_string_ostream os(sources.back().text);
    printKernel(os, kernel, /*index=*/0);
  }
  sources.push_back(
      {start + llvm::formatv("__device__ Geometry {0} = getGeometry<P>();\n",
                             rt::cuda::kGeometrySymbol)
                   .str(),
       {"encodeKernel<P::Field>", "decodeKernel<P::Field>", "scatterKernel<P>",
        "gatherKernel<P>", "clockKernel<P>"}});
  return sources;
}

} // namespace weft
