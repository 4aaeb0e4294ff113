// Compares the declarations of cuda/Driver.h with those of CUDA's own header.

#include "cuda/Driver.h"

#include <cuda.h>
#include <gtest/gtest.h>

#include <fstream>

namespace weft::detail::cuda::driver {
namespace {

TEST(CudaDriver, HasTheSameNumbers) {
  EXPECT_EQ(kNotFound, CUDA_ERROR_NOT_FOUND);
  EXPECT_EQ(kCapabilityMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  EXPECT_EQ(kCapabilityMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  EXPECT_EQ(kNonBlockingStream, CU_STREAM_NON_BLOCKING);
  EXPECT_EQ(kBlockingEvent, CU_EVENT_BLOCKING_SYNC);
  EXPECT_EQ(kUntimedEvent, CU_EVENT_DISABLE_TIMING);
  EXPECT_EQ(kMaxDynamicSharedBytes,
            CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  EXPECT_EQ(kClusterDimension, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
  EXPECT_EQ(kPriority, CU_LAUNCH_ATTRIBUTE_PRIORITY);
  EXPECT_EQ(kUseNodePriority, CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY);
  EXPECT_EQ(kProgrammaticPort, CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC);
  EXPECT_EQ(kProgrammaticDependency, CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC);
}

template <class Ours, class Theirs>
constexpr bool kHasSameSize =
    sizeof(Ours) == sizeof(Theirs) && alignof(Ours) == alignof(Theirs);

TEST(CudaDriver, HasTheSameLayouts) {
  using Parameters = CUDA_KERNEL_NODE_PARAMS_v2;
  EXPECT_TRUE((kHasSameSize<KernelNode, Parameters>));
  EXPECT_EQ(offsetof(KernelNode, function), offsetof(Parameters, func));
  EXPECT_EQ(offsetof(KernelNode, grid), offsetof(Parameters, gridDimX));
  EXPECT_EQ(offsetof(KernelNode, block), offsetof(Parameters, blockDimX));
  EXPECT_EQ(offsetof(KernelNode, sharedBytes),
            offsetof(Parameters, sharedMemBytes));
  EXPECT_EQ(offsetof(KernelNode, parameters),
            offsetof(Parameters, kernelParams));

  EXPECT_TRUE((kHasSameSize<NodeAttribute, CUkernelNodeAttrValue>));
  EXPECT_EQ(offsetof(CUkernelNodeAttrValue, priority), 0U);
  EXPECT_EQ(offsetof(CUkernelNodeAttrValue, clusterDim.z), 2 * sizeof(int));

  EXPECT_TRUE((kHasSameSize<Edge, CUgraphEdgeData>));
  EXPECT_EQ(offsetof(Edge, fromPort), offsetof(CUgraphEdgeData, from_port));
  EXPECT_EQ(offsetof(Edge, toPort), offsetof(CUgraphEdgeData, to_port));
  EXPECT_EQ(offsetof(Edge, type), offsetof(CUgraphEdgeData, type));
}

/// Whether a parameter has the right size, as has all that it points to. A
/// handle points to an incomplete type, and CUDA's addresses are integers.
template <class Ours, class Theirs> constexpr bool isPassedAlike() {
  using OurTarget = std::remove_pointer_t<Ours>;
  using TheirTarget = std::remove_pointer_t<Theirs>;
  if constexpr (std::is_pointer_v<Theirs> && requires { sizeof(TheirTarget); })
    return std::is_pointer_v<Ours> && isPassedAlike<OurTarget, TheirTarget>();
  else
    return kHasSameSize<Ours, Theirs>;
}

template <class... Ours, class... Theirs>
bool matches(const Call<Ours...> &call, std::string_view name,
             CUresult (*)(Theirs...)) {
  return call.name == name && (isPassedAlike<Ours, Theirs>() && ...);
}

// CUDA's header renames a function to its current version, as in cuMemFree_v2.
#define WEFT_TEXT(symbol) #symbol
#define WEFT_EXPECT_CALL(call, symbol)                                         \
  ++compared;                                                                  \
  EXPECT_TRUE(matches(call, WEFT_TEXT(symbol), decltype(&(symbol)){}))

TEST(CudaDriver, HasTheSameFunctions) {
  int compared = 0;
  WEFT_EXPECT_CALL(init, cuInit);
  WEFT_EXPECT_CALL(getVersion, cuDriverGetVersion);
  WEFT_EXPECT_CALL(getErrorString, cuGetErrorString);
  WEFT_EXPECT_CALL(getDevice, cuDeviceGet);
  WEFT_EXPECT_CALL(getDeviceAttribute, cuDeviceGetAttribute);
  WEFT_EXPECT_CALL(retainPrimaryContext, cuDevicePrimaryCtxRetain);
  WEFT_EXPECT_CALL(getCurrentContext, cuCtxGetCurrent);
  WEFT_EXPECT_CALL(getCurrentDevice, cuCtxGetDevice);
  WEFT_EXPECT_CALL(pushContext, cuCtxPushCurrent);
  WEFT_EXPECT_CALL(popContext, cuCtxPopCurrent);
  WEFT_EXPECT_CALL(getMemoryInfo, cuMemGetInfo);
  WEFT_EXPECT_CALL(allocate, cuMemAlloc);
  WEFT_EXPECT_CALL(free, cuMemFree);
  WEFT_EXPECT_CALL(allocatePinned, cuMemHostAlloc);
  WEFT_EXPECT_CALL(freePinned, cuMemFreeHost);
  WEFT_EXPECT_CALL(fill, cuMemsetD8Async);
  WEFT_EXPECT_CALL(upload, cuMemcpyHtoDAsync);
  WEFT_EXPECT_CALL(download, cuMemcpyDtoHAsync);
  WEFT_EXPECT_CALL(createStream, cuStreamCreate);
  WEFT_EXPECT_CALL(destroyStream, cuStreamDestroy);
  WEFT_EXPECT_CALL(awaitStream, cuStreamSynchronize);
  WEFT_EXPECT_CALL(orderAfterEvent, cuStreamWaitEvent);
  WEFT_EXPECT_CALL(createEvent, cuEventCreate);
  WEFT_EXPECT_CALL(destroyEvent, cuEventDestroy);
  WEFT_EXPECT_CALL(recordEvent, cuEventRecord);
  WEFT_EXPECT_CALL(awaitEvent, cuEventSynchronize);
  WEFT_EXPECT_CALL(loadModule, cuModuleLoadData);
  WEFT_EXPECT_CALL(unloadModule, cuModuleUnload);
  WEFT_EXPECT_CALL(getFunction, cuModuleGetFunction);
  WEFT_EXPECT_CALL(getGlobal, cuModuleGetGlobal);
  WEFT_EXPECT_CALL(getFunctionAttribute, cuFuncGetAttribute);
  WEFT_EXPECT_CALL(setFunctionAttribute, cuFuncSetAttribute);
  WEFT_EXPECT_CALL(launchKernel, cuLaunchKernel);
  WEFT_EXPECT_CALL(createGraph, cuGraphCreate);
  WEFT_EXPECT_CALL(destroyGraph, cuGraphDestroy);
  WEFT_EXPECT_CALL(addKernelNode, cuGraphAddKernelNode);
  WEFT_EXPECT_CALL(setNodeAttribute, cuGraphKernelNodeSetAttribute);
  WEFT_EXPECT_CALL(addEdges, cuGraphAddDependencies_v2);
  WEFT_EXPECT_CALL(instantiateGraph, cuGraphInstantiateWithFlags);
  WEFT_EXPECT_CALL(uploadGraph, cuGraphUpload);
  WEFT_EXPECT_CALL(launchGraph, cuGraphLaunch);
  WEFT_EXPECT_CALL(destroyExecutableGraph, cuGraphExecDestroy);

  int declared = 0;
  std::ifstream header(WEFT_DRIVER_HEADER);
  for (std::string line; std::getline(header, line);)
    declared += line.starts_with("inline Call<");
  EXPECT_EQ(compared, declared);
}

} // namespace
} // namespace weft::detail::cuda::driver
