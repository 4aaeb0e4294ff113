#include "weft/detail/cuda/Gpu.h"

#include "Device.h"
#include "weft/detail/engine/Replay.h"

namespace weft::detail::cuda {

static std::optional<int> findDevice() {
  int device = 0;
  if (driver::init.attempt(0) != 0 ||
      (driver::getCurrentDevice.attempt(&device) != 0 &&
       driver::getDevice.attempt(&device, 0) != 0))
    return std::nullopt;
  return device;
}

/// The current context, or else the first GPU's primary one, which PyTorch and
/// CUDA's runtime use too. That is never released. Null if there is no GPU.
static driver::Context findContext() {
  driver::Context context = nullptr;
  std::optional<int> device = findDevice();
  if (device && (driver::getCurrentContext.attempt(&context) != 0 || !context))
    driver::retainPrimaryContext.attempt(&context, *device);
  return context;
}

std::optional<GpuInfo> findGpu() {
  std::optional<int> device = findDevice();
  int major = 0, minor = 0, version = 0;
  if (!device || driver::getVersion.attempt(&version) != 0 ||
      driver::getDeviceAttribute.attempt(&major, driver::kCapabilityMajor,
                                         *device) != 0 ||
      driver::getDeviceAttribute.attempt(&minor, driver::kCapabilityMinor,
                                         *device) != 0)
    return std::nullopt;
  return GpuInfo{10 * major + minor, version / 1000, version % 1000 / 10};
}

std::optional<GpuMemory> getGpuMemory() {
  ContextScope scope(findContext());
  GpuMemory memory;
  if (driver::getMemoryInfo.attempt(&memory.free, &memory.total) != 0)
    return std::nullopt;
  return memory;
}

static std::vector<Role> listRoles(const KernelCode &kernel) {
  struct Sink {
    void note(Use use) const {
      roles.resize(std::max<size_t>(roles.size(), use.operand + 1), Role::None);
      roles[use.operand] = getRole(use);
    }
    std::vector<Role> &roles;
  };
  std::vector<Role> roles;
  for (bool isBefore : {true, false})
    replay(kernel, Recorder<Sink>{{roles}}, isBefore);
  return roles;
}

std::unique_ptr<Engine> makeEngineOfCubins(const Image &image,
                                           std::span<const KernelCode> kernels,
                                           std::span<const Cubin> cubins) {
  ContextScope scope(findContext());
  scope.check();
  constexpr std::string_view kAction = "load a kernel for this GPU";
  auto modules = std::make_shared<
      std::vector<Owner<driver::Module, driver::unloadModule>>>();
  auto load = [&](const Cubin &cubin) {
    driver::Module module = nullptr;
    driver::loadModule(&module, cubin.image.data(), kAction);
    modules->emplace_back(module);
    std::vector<Function> functions;
    for (const std::string &name : cubin.functions)
      driver::getFunction(&functions.emplace_back(), module, name.c_str(),
                          kAction);
    return functions;
  };

  std::vector<DeviceKernel> loaded;
  for (size_t i = 0; i < kernels.size(); ++i) {
    std::vector<Function> functions = load(cubins[i]);
    loaded.push_back({kernels[i].shape,
                      listRoles(kernels[i]),
                      {functions.front(), functions.back()}});
  }
  std::vector<Function> services = load(cubins.back());
  void *address = nullptr;
  driver::getGlobal(&address, nullptr, modules->back().get(), kGeometrySymbol,
                    kAction);
  Geometry geometry{};
  Stream().download<Geometry>({&geometry, 1}, static_cast<Geometry *>(address));

  checkImage(image, geometry.arithmetic, geometry.logN, kernels.size());
  return makeGraphEngine(image, {geometry, services.at(0), services.at(1),
                                 services.at(2), services.at(3), services.at(4),
                                 std::move(loaded), std::move(modules)});
}

} // namespace weft::detail::cuda
