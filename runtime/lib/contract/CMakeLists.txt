# What the compiler and the runtime agree on, and its checks.
target_sources(WeftRuntime PRIVATE
  Checks.cpp
  ClearValues.cpp
  Dft.cpp
  Formula.cpp
  KernelCode.cpp
  Names.cpp
  NumberTheory.cpp
  OneHot.cpp
  Packing.cpp
  PublicInputs.cpp
  RootsOfUnity.cpp
  ScheduleTables.cpp
  Specs.cpp
  Tiles.cpp
)
