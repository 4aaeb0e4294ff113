# The passes over the ckks dialect, one to a file, and what they are built from.
weft_add_library(WeftCKKSTransforms
  Bsgs.cpp
  ExpandBootstrap.cpp
  ExpandOps.cpp
  ManageLevels.cpp
  PlaceBootstraps.cpp
  SelectParams.cpp
  LINK WeftCost WeftInterpreter MLIRTransformUtils)

add_subdirectory(BabyGiantSteps)
add_subdirectory(BootstrapCircuit)
add_subdirectory(BootstrapPlacement)
add_subdirectory(Levels)
add_subdirectory(Planning)
