# Loads a compiled program with its keys, and runs it on a back end.
target_sources(WeftRuntime PRIVATE
  BitPacking.cpp
  CarryTable.cpp
  Engine.cpp
  Instances.cpp
  Linker.cpp
  LoadedProgram.cpp
  Stages.cpp
  Streamer.cpp
  Team.cpp
)
