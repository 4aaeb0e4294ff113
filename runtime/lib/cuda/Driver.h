// The part of CUDA's driver API that the engine calls. Its functions are looked
// up by name, so Weft builds with no CUDA toolkit and starts with no driver.
// A test compares these types and numbers with those of CUDA's own header.

#ifndef WEFT_RUNTIME_LIB_CUDA_DRIVER_H
#define WEFT_RUNTIME_LIB_CUDA_DRIVER_H

#include "weft/detail/cuda/DeviceCode.h"

#include <atomic>
#include <string_view>

namespace weft::detail::cuda::driver {

using Context = struct OpaqueContext *;
using Module = struct OpaqueModule *;
using Stream = struct OpaqueStream *;
using Event = struct OpaqueEvent *;
using Graph = struct OpaqueGraph *;
using Node = struct OpaqueNode *;
using ExecutableGraph = struct OpaqueExecutableGraph *;

/// Calls that are made with no driver, or that it lacks, return this.
constexpr int kNotFound = 500;

constexpr int kCapabilityMajor = 75, kCapabilityMinor = 76;
constexpr unsigned kNonBlockingStream = 1;
constexpr unsigned kBlockingEvent = 1, kUntimedEvent = 2;
constexpr int kMaxDynamicSharedBytes = 8;
constexpr int kClusterDimension = 4, kPriority = 8;
constexpr unsigned long long kUseNodePriority = 8;
constexpr unsigned char kProgrammaticPort = 1, kProgrammaticDependency = 1;

struct KernelNode {
  Function function = nullptr;
  unsigned grid[3] = {1, 1, 1};
  unsigned block[3] = {1, 1, 1};
  unsigned sharedBytes = 0;
  void **parameters = nullptr;
  void *unused[3] = {};
};

/// The value of a node's attribute: a priority, or a cluster's dimensions.
struct alignas(8) NodeAttribute {
  int numbers[16] = {};
};

struct Edge {
  unsigned char fromPort = 0, toPort = 0, type = 0;
  unsigned char reserved[5] = {};
};

/// Null if there is no driver, or it has no function of this name.
void *findFunction(const char *name);
/// Throws `Error`. `action` completes the sentence "CUDA could not ...".
[[noreturn]] void fail(int status, std::string_view action);

/// A function of the driver, which returns 0 if it succeeds.
template <class... Parameters> struct Call {
  int attempt(Parameters... arguments) const {
    if (!address)
      address = findFunction(name);
    auto *function = reinterpret_cast<int (*)(Parameters...)>(address.load());
    return function ? function(arguments...) : kNotFound;
  }
  void operator()(Parameters... arguments, std::string_view action) const {
    if (int status = attempt(arguments...))
      fail(status, action);
  }

  const char *name;
  mutable std::atomic<void *> address = nullptr;
};

// NOLINTBEGIN(readability-identifier-naming)
inline Call<unsigned> init{"cuInit"};
inline Call<int *> getVersion{"cuDriverGetVersion"};
inline Call<int, const char **> getErrorString{"cuGetErrorString"};
inline Call<int *, int> getDevice{"cuDeviceGet"};
inline Call<int *, int, int> getDeviceAttribute{"cuDeviceGetAttribute"};

inline Call<Context *, int> retainPrimaryContext{"cuDevicePrimaryCtxRetain"};
inline Call<Context *> getCurrentContext{"cuCtxGetCurrent"};
inline Call<int *> getCurrentDevice{"cuCtxGetDevice"};
inline Call<Context> pushContext{"cuCtxPushCurrent_v2"};
inline Call<Context *> popContext{"cuCtxPopCurrent_v2"};

inline Call<size_t *, size_t *> getMemoryInfo{"cuMemGetInfo_v2"};
inline Call<void **, size_t> allocate{"cuMemAlloc_v2"};
inline Call<void *> free{"cuMemFree_v2"};
inline Call<void **, size_t, unsigned> allocatePinned{"cuMemHostAlloc"};
inline Call<void *> freePinned{"cuMemFreeHost"};
inline Call<void *, unsigned char, size_t, Stream> fill{"cuMemsetD8Async"};
inline Call<void *, const void *, size_t, Stream> upload{
    "cuMemcpyHtoDAsync_v2"};
inline Call<void *, const void *, size_t, Stream> download{
    "cuMemcpyDtoHAsync_v2"};

inline Call<Stream *, unsigned> createStream{"cuStreamCreate"};
inline Call<Stream> destroyStream{"cuStreamDestroy_v2"};
inline Call<Stream> awaitStream{"cuStreamSynchronize"};
inline Call<Stream, Event, unsigned> orderAfterEvent{"cuStreamWaitEvent"};
inline Call<Event *, unsigned> createEvent{"cuEventCreate"};
inline Call<Event> destroyEvent{"cuEventDestroy_v2"};
inline Call<Event, Stream> recordEvent{"cuEventRecord"};
inline Call<Event> awaitEvent{"cuEventSynchronize"};

inline Call<Module *, const void *> loadModule{"cuModuleLoadData"};
inline Call<Module> unloadModule{"cuModuleUnload"};
inline Call<Function *, Module, const char *> getFunction{
    "cuModuleGetFunction"};
inline Call<void **, size_t *, Module, const char *> getGlobal{
    "cuModuleGetGlobal_v2"};
inline Call<int *, int, Function> getFunctionAttribute{"cuFuncGetAttribute"};
inline Call<Function, int, int> setFunctionAttribute{"cuFuncSetAttribute"};
/// The numbers are the grid's and the block's dimensions, and the shared bytes.
inline Call<Function, unsigned, unsigned, unsigned, unsigned, unsigned,
            unsigned, unsigned, Stream, void **, void **>
    launchKernel{"cuLaunchKernel"};

inline Call<Graph *, unsigned> createGraph{"cuGraphCreate"};
inline Call<Graph> destroyGraph{"cuGraphDestroy"};
inline Call<Node *, Graph, const Node *, size_t, const KernelNode *>
    addKernelNode{"cuGraphAddKernelNode_v2"};
inline Call<Node, int, const NodeAttribute *> setNodeAttribute{
    "cuGraphKernelNodeSetAttribute"};
inline Call<Graph, const Node *, const Node *, const Edge *, size_t> addEdges{
    "cuGraphAddDependencies_v2"};
inline Call<ExecutableGraph *, Graph, unsigned long long> instantiateGraph{
    "cuGraphInstantiateWithFlags"};
inline Call<ExecutableGraph, Stream> uploadGraph{"cuGraphUpload"};
inline Call<ExecutableGraph, Stream> launchGraph{"cuGraphLaunch"};
inline Call<ExecutableGraph> destroyExecutableGraph{"cuGraphExecDestroy"};
// NOLINTEND(readability-identifier-naming)

} // namespace weft::detail::cuda::driver

#endif // WEFT_RUNTIME_LIB_CUDA_DRIVER_H
