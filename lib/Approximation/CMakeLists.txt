# Replaces non-linear functions with polynomials.
weft_add_library(WeftApproximation
  Approximate.cpp
  ErrorAttribution.cpp
  ErrorBudget.cpp
  Lattice.cpp
  MapSites.cpp
  LINK WeftInterpreter WeftTensorFiles)

add_subdirectory(Agreement)
add_subdirectory(Calibration)
add_subdirectory(Fitting)
add_subdirectory(Guards)
