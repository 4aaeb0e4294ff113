# Finds the least accuracy at which a classifier keeps its classes.
target_sources(WeftApproximation PRIVATE
  ChoosePrecision.cpp
  ChooseSeries.cpp
  Margins.cpp
  SeriesCandidates.cpp
)
