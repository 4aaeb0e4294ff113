add_library(WeftEngineConformance STATIC
  Carries.cpp
  Conformance.cpp
  Oracle.cpp
  Program.cpp
  Scenarios.cpp
  Tangle.cpp)
target_include_directories(WeftEngineConformance PUBLIC .)
target_link_libraries(WeftEngineConformance PUBLIC WeftRuntime)
# The oracle is too slow to run unoptimized.
target_compile_options(WeftEngineConformance PRIVATE -O2)
weft_precompile(WeftEngineConformance)

add_executable(WeftOracleTests OracleTest.cpp)
target_link_libraries(WeftOracleTests PRIVATE
  WeftEngineConformance GTest::gtest_main)
add_test(NAME WeftOracleTests COMMAND WeftOracleTests)
