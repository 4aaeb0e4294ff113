find_package(GTest REQUIRED)

# Optimizing the tests would take longer than running them.
add_compile_options(-O0)
weft_add_precompiled(WeftTestHeaders ${dialect_headers} <gmock/gmock.h>)
target_link_libraries(WeftTestHeaders PRIVATE GTest::gmock)
set(precompiled WeftTestHeaders)

# weft_add_unittest(NAME SOURCE... LINK LIBRARY...)
function(weft_add_unittest name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LINK)
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE ${arg_LINK} GTest::gtest_main)
  weft_set_options(${name})
  weft_set_link_options(${name})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

add_subdirectory(Approximation)
add_subdirectory(Compiler)
add_subdirectory(Conversion)
add_subdirectory(Dialect)
add_subdirectory(Interpreter)
add_subdirectory(Packing)
add_subdirectory(Params)
add_subdirectory(Placement)
add_subdirectory(Support)
add_subdirectory(TensorFiles)

# ../fuzz is a project of its own. This puts its sources before the linters.
add_library(WeftFuzzSources OBJECT
  ../fuzz/FuzzInputs.cpp
  ../fuzz/FuzzStore.cpp
  ../fuzz/Seeds.cpp
)
set_target_properties(WeftFuzzSources PROPERTIES UNITY_BUILD OFF)
target_include_directories(WeftFuzzSources PRIVATE
  ../lib ../runtime/lib ../runtime/test/store)
target_link_libraries(WeftFuzzSources PRIVATE WeftTensorFiles)
