#include "Engines.h"

#include "Host.h"
#include "Nvrtc.h"
#include "RuntimeHeaders.h"
#include "weft/Compiler/Activity.h"
#include "weft/Target/DeviceSource.h"
#include "weft/detail/support/Parallel.h"
#include "llvm/ADT/StringExtras.h"

namespace weft {

using rt::cuda::Cubin;

/// An entry has a line with the functions' names, and then the image.
static std::string toEntry(const Cubin &cubin) {
  return llvm::join(cubin.functions, " ") + '\n' + cubin.image;
}

static Cubin fromEntry(StringRef entry) {
  auto [names, image] = entry.split('\n');
  Cubin cubin{image.str(), {}};
  for (StringRef name : llvm::split(names, ' '))
    cubin.functions.push_back(name.str());
  return cubin;
}

/// Each kernel has an entry of its own in the cache, so programs share them.
static std::vector<Cubin> buildCubins(ArrayRef<DeviceSource> sources,
                                      const Cache &cache,
                                      const Observer &observer) {
  Nvrtc nvrtc;
  std::string common = nvrtc.describe();
  for (const RuntimeHeader &header : getRuntimeHeaders())
    common += header.text;

  std::vector<Cubin> cubins(sources.size());
  std::vector<std::pair<size_t, std::string>> missing;
  for (auto [index, source] : llvm::enumerate(sources)) {
    std::string name = Cache::getName(
        common + source.text + llvm::join(source.functions, " "), ".cubin");
    if (std::optional<std::string> entry = cache.read(name))
      cubins[index] = fromEntry(*entry);
    else
      missing.emplace_back(index, name);
  }
  if (missing.empty())
    return cubins;

  Activity activity(observer, "Building the cuda kernels");
  rt::parallelFor(missing.size(), rt::kWordsPerThread, [&](size_t i) {
    const auto &[index, name] = missing[i];
    cubins[index] =
        nvrtc.compile(sources[index].text, sources[index].functions);
    cache.write(name, toEntry(cubins[index]));
  });
  return cubins;
}

rt::EngineMaker prepareEngine(std::vector<rt::KernelCode> kernels,
                              Target target, rt::Arithmetic arithmetic,
                              unsigned logN, const Cache &cache,
                              const Observer &observer) {
  if (target != Target::Cuda)
    return [=, kernels = std::move(kernels)](const rt::Image &image) {
      return rt::cpu::makePrebuiltEngine(image, getIsa(target), arithmetic,
                                         kernels);
    };
  std::vector<Cubin> cubins = buildCubins(
      emitDeviceSources(kernels, arithmetic, logN), cache, observer);
  return [kernels = std::move(kernels),
          cubins = std::move(cubins)](const rt::Image &image) {
    return rt::cuda::makeEngineOfCubins(image, kernels, cubins);
  };
}

} // namespace weft
