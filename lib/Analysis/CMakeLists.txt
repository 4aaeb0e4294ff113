# Facts about source, ckks and rns programs. Nothing here changes IR.
weft_add_library(WeftAnalysis
  Dependence.cpp
  Intervals.cpp
  KernelCode.cpp
  Launches.cpp
  LoweredProgram.cpp
  NoiseSlack.cpp
  PublicRanges.cpp
  Ranges.cpp
  Relations.cpp
  Secretness.cpp
  Segments.cpp
  SourceOps.cpp
  Trace.cpp
  WeightedSums.cpp
  LINK WeftIR MLIRAffineDialect MLIRLinalgDialect MLIRTensorDialect)

add_subdirectory(SlotSelection)
