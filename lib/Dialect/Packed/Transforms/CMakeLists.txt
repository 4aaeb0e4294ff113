# The passes over the packed dialect.
weft_add_library(WeftPackedTransforms
  Approximate.cpp
  AssignLayouts.cpp
  Calibrate.cpp
  LINK WeftApproximation WeftPacking)
