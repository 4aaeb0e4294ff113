# Chooses the slots that range analysis and simulations compute.
target_sources(WeftAnalysis PRIVATE
  SlotClasses.cpp
  SlotReads.cpp
  SlotSample.cpp
  SlotSelection.cpp
)
