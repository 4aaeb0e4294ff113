# The element engine: packs a tensor program by following each of its elements.
target_sources(WeftPacking PRIVATE
  AffineForms.cpp
  Arithmetic.cpp
  CandidateLayouts.cpp
  CiphertextWalker.cpp
  ConfigSearch.cpp
  ConversionWriter.cpp
  ElementIntervals.cpp
  ElementLattices.cpp
  Extrema.cpp
  Graph.cpp
  LayoutConversion.cpp
  LoopRoller.cpp
  Masks.cpp
  Membership.cpp
  Mixtures.cpp
  Packer.cpp
  Quotients.cpp
  Recurrences.cpp
  Scans.cpp
  Sorter.cpp
  TensorOps.cpp
  TensorWalker.cpp
  Walker.cpp
)
