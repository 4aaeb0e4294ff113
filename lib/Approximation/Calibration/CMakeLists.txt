# Takes ranges from sample inputs.
target_sources(WeftApproximation PRIVATE
  Calibrate.cpp
  CalibrateLayers.cpp
  LoadSamples.cpp
  Observed.cpp
)
