// A stand-in for CUDA's driver, whose kernels do nothing and whose memory reads
// as zeros. fake_gpu.py builds it, and names the variables that describe it.

#include "weft/detail/cuda/Layout.h"

#include <elf.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

using namespace weft::detail;

static long long getSetting(const char *name) {
  return std::atoll(std::getenv(name));
}

/// Where a symbol of a cubin points, or null if it has no such symbol.
static const char *findSymbol(const char *cubin, const char *name) {
  const auto *header = reinterpret_cast<const Elf64_Ehdr *>(cubin);
  const auto *sections =
      reinterpret_cast<const Elf64_Shdr *>(cubin + header->e_shoff);
  for (const auto *table = sections; table != sections + header->e_shnum;
       ++table) {
    if (table->sh_type != SHT_SYMTAB)
      continue;
    const char *names = cubin + sections[table->sh_link].sh_offset;
    const auto *symbols =
        reinterpret_cast<const Elf64_Sym *>(cubin + table->sh_offset);
    for (size_t i = 0; i < table->sh_size / sizeof(Elf64_Sym); ++i)
      if (std::strcmp(names + symbols[i].st_name, name) == 0)
        return cubin + sections[symbols[i].st_shndx].sh_offset +
               symbols[i].st_value;
  }
  return nullptr;
}

/// FakeNvrtc.cpp gives back the source instead.
static bool isCubin(const char *image) {
  return std::memcmp(image, ELFMAG, SELFMAG) == 0;
}

static cuda::Geometry geometry;

extern "C" {
int cuDriverGetVersion(int *version) {
  *version = static_cast<int>(getSetting("DRIVER_VERSION"));
  return 0;
}
int cuDeviceGetAttribute(int *value, int attribute, int) {
  auto capability = static_cast<int>(getSetting("CAPABILITY"));
  *value = attribute == 75 ? capability / 10 : capability % 10;
  return 0;
}
int cuMemGetInfo_v2(size_t *free, size_t *total) {
  *free = getSetting("FREE_BYTES");
  *total = size_t{1} << 40;
  return 0;
}
int cuMemHostAlloc(void **address, size_t bytes, unsigned) {
  *address = std::calloc(bytes, 1);
  return 0;
}
int cuMemcpyDtoHAsync_v2(void *target, const void *source, size_t bytes,
                         void *) {
  if (source == &geometry)
    std::memcpy(target, source, bytes);
  else
    std::memset(target, 0, bytes);
  return 0;
}

int cuModuleLoadData(const char **module, const char *image) {
  *module = image;
  return 0;
}
int cuModuleGetFunction(void **, const char *module, const char *name) {
  return isCubin(module) && !findSymbol(module, name);
}
int cuModuleGetGlobal_v2(void **address, size_t *, const char *module,
                         const char *name) {
  *address = &geometry;
  if (isCubin(module)) {
    std::memcpy(&geometry, findSymbol(module, name), sizeof(geometry));
    return 0;
  }
  geometry.arithmetic = std::strstr(module, "::Int32")  ? Arithmetic::Int32
                        : std::strstr(module, "::Fp64") ? Arithmetic::Fp64
                                                        : Arithmetic::Int64;
  geometry.logN =
      std::atoi(std::strstr(module, "LogN=*/") + std::strlen("LogN=*/"));
  geometry.innerBits = 8;
  geometry.groupRows = 4;
  geometry.pointwise = geometry.conversion = geometry.carry =
      geometry.tiles = {1, 1};
  return 0;
}

/// NVRTC calls this, and does without it if it fails.
int cuGetExportTable() { return 1; }
}
