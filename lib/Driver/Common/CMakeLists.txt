# What all tools share: flags, errors, progress and output files.
weft_add_library(WeftTool
  OutOfMemory.cpp
  OutputFiles.cpp
  Progress.cpp
  Tool.cpp
  LINK WeftPipelines)
target_compile_definitions(WeftTool PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
