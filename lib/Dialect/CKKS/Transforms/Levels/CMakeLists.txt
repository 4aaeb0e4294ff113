# --ckks-manage-levels: gives every ciphertext its level and scale.
target_sources(WeftCKKSTransforms PRIVATE
  AssignLevels.cpp
  GuardWriter.cpp
  LaterFactors.cpp
  LevelBuilder.cpp
  LevelConsumption.cpp
  RecordErrors.cpp
  Repeats.cpp
  ScalePolicy.cpp
  StepRewriter.cpp
  TraceRewriter.cpp
)
