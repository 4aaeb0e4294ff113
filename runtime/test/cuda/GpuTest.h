// A fixture for tests that need a GPU.

#ifndef WEFT_TEST_CUDA_GPUTEST_H
#define WEFT_TEST_CUDA_GPUTEST_H

#include <cuda_runtime.h>
#include <gtest/gtest.h>

namespace weft::detail::cuda {

inline bool hasGpu() {
  int devices = 0;
  return cudaGetDeviceCount(&devices) == cudaSuccess && devices > 0;
}

class GpuTest : public testing::Test {
protected:
  void SetUp() override {
    if (!hasGpu())
      GTEST_SKIP() << "there is no GPU";
  }
};

} // namespace weft::detail::cuda

#endif // WEFT_TEST_CUDA_GPUTEST_H
