# The sources of a library instantiate the same templates, so compiling them
# together halves a whole build. Without it, one edit is rebuilt sooner.
option(WEFT_UNITY_BUILD "Compile several of Weft's sources at once" ON)
set(CMAKE_UNITY_BUILD ${WEFT_UNITY_BUILD})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
