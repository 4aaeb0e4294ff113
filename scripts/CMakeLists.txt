# Without Clang's headers there is no plugin, and scripts/lint is only slower.
find_path(WEFT_CLANG_INCLUDE_DIR clang/Frontend/FrontendPluginRegistry.h
          PATHS ${LLVM_INCLUDE_DIRS} NO_DEFAULT_PATH)
if(WEFT_CLANG_INCLUDE_DIR)
  add_library(SkipSystemHeaders MODULE SkipSystemHeaders.cpp)
  target_compile_options(SkipSystemHeaders PRIVATE -O0 -fno-rtti)
endif()
