# The host's part of the CUDA back end. It needs no CUDA toolkit.
target_sources(WeftRuntime PRIVATE
  Driver.cpp
  Gpu.cpp
  GraphEngine.cpp
)
