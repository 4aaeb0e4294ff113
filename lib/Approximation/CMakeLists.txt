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

# Their local names clash with those of other sources.
set_source_files_properties(
  Calibration/CalibrateLayers.cpp Calibration/Observed.cpp Guards/Assumptions.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
