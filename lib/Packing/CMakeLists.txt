# Lays tensors out in slots, and computes on them there.
weft_add_library(WeftPacking
  Layouts.cpp
  PackingCosts.cpp
  Ports.cpp
  LINK WeftApproximation WeftCost)

add_subdirectory(Elements)
add_subdirectory(Layers)
