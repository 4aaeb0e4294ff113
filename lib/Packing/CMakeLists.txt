# Lays tensors out in slots, and computes on them there.
weft_add_library(WeftPacking
  Layouts.cpp
  PackingCosts.cpp
  Ports.cpp
  LINK WeftApproximation WeftCost)

add_subdirectory(Elements)
add_subdirectory(Layers)

# Its getSize would hide the one that other sources call.
set_source_files_properties(Elements/Arithmetic.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
