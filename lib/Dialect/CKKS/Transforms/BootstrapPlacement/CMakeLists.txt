# Decides which values are bootstrapped, and which share a bootstrap.
target_sources(WeftCKKSTransforms PRIVATE
  Cuts.cpp
  MergedBootstrap.cpp
  Placement.cpp
  PlacementBuilder.cpp
  Sites.cpp
)
