# Prints planned rns kernels as C++ or CUDA.
weft_add_library(WeftTarget
  DeviceSource.cpp
  Emit.cpp
  PrintKernel.cpp
  PrintTables.cpp
  Tables.cpp
  LINK WeftCost)
