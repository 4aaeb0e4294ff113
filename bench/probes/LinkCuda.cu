// Prints, as JSON, the bytes a second that go between page-locked host memory
// and the first GPU.

#include "Timing.h"

#include <cstdio>
#include <stdexcept>

static void check(cudaError_t status) {
  if (status != cudaSuccess)
    throw std::runtime_error(cudaGetErrorString(status));
}

static void printRates() {
  constexpr size_t kBytes = 128 << 20;
  cudaStream_t up, down;
  char *host, *device;
  check(cudaStreamCreateWithFlags(&up, cudaStreamNonBlocking));
  check(cudaStreamCreateWithFlags(&down, cudaStreamNonBlocking));
  check(cudaMallocHost(&host, 2 * kBytes));
  check(cudaMalloc(&device, 2 * kBytes));
  auto measure = [&](size_t toDevice, size_t toHost) {
    return weft::probe::bestRate(kBytes, [&] {
      check(
          cudaMemcpyAsync(device, host, toDevice, cudaMemcpyHostToDevice, up));
      check(cudaMemcpyAsync(host + kBytes, device + kBytes, toHost,
                            cudaMemcpyDeviceToHost, down));
      check(cudaStreamSynchronize(down));
      check(cudaStreamSynchronize(up));
    });
  };
  std::printf(
      R"({"to_device": %g, "to_host": %g, "to_device_with_half_back": %g})"
      "\n",
      measure(kBytes, 0), measure(0, kBytes), measure(kBytes, kBytes / 2));
}

int main() {
  try {
    printRates();
  } catch (const std::runtime_error &error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
