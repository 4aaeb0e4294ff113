# This machine: its targets, its free memory, and the engines that run on it.

# CUDA kernels include some of the runtime's headers. The library carries their
# text, so it needs no installation to find them in.
set(include ${PROJECT_SOURCE_DIR}/runtime/include)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${include}/*.h)
add_custom_command(OUTPUT RuntimeHeaders.inc
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${include} -DOUTPUT=RuntimeHeaders.inc
          -P ${CMAKE_CURRENT_SOURCE_DIR}/EmbedHeaders.cmake
  DEPENDS ${headers} EmbedHeaders.cmake VERBATIM)

weft_add_library(WeftHost
  Cache.cpp
  Engines.cpp
  Host.cpp
  Memory.cpp
  Nvrtc.cpp
  PrivatePath.cpp
  RuntimeHeaders.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/RuntimeHeaders.inc
  LINK WeftCost WeftPrebuilt WeftTarget ${CMAKE_DL_LIBS})
target_include_directories(WeftHost PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
