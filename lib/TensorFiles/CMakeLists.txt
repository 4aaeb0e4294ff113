# Reads and writes clear tensors. It needs no LLVM, so the fuzzers build it too.
add_library(WeftTensorFiles STATIC
  NamedTable.cpp
  Npy.cpp
  Npz.cpp
  Number.cpp
  Shapes.cpp
  Table.cpp
  TensorFile.cpp
  Text.cpp
  TextLines.cpp
)
target_include_directories(WeftTensorFiles PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/../../include>)
target_compile_options(WeftTensorFiles PRIVATE -Wall -Wextra)
set_target_properties(WeftTensorFiles PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(WeftTensorFiles PUBLIC WeftRuntime)
weft_precompile(WeftTensorFiles)
