# --ckks-select-params: the search for the cheapest parameters.
target_sources(WeftCKKSTransforms PRIVATE
  Candidates.cpp
  ComposeRotations.cpp
  Planner.cpp
  WidthSearch.cpp
  Workload.cpp
)
