# The packing algorithms for whole layers, whose cost follows the weights.
target_sources(WeftPacking PRIVATE
  Algorithms.cpp
  BlockMatrix.cpp
  DigitSplit.cpp
  LayerCosts.cpp
  LayoutGraph.cpp
  LayoutRules.cpp
  LayoutSearch.cpp
  SlotSums.cpp
  TensorAccess.cpp
)
