# Checks promised and calibrated ranges under encryption.
target_sources(WeftApproximation PRIVATE
  Assumptions.cpp
  GuardRanges.cpp
  Guards.cpp
  TieBounds.cpp
)
