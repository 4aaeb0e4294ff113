find_package(GTest REQUIRED)

add_executable(WeftRuntimeTests
  RuntimeTest.cpp
  Support.cpp
  ckks/ChecksTest.cpp
  ckks/EncoderTest.cpp
  ckks/KeysTest.cpp
  ckks/ResultsTest.cpp
  contract/DftTest.cpp
  contract/LimbPoolTest.cpp
  contract/NumberTheoryTest.cpp
  contract/PackingTest.cpp
  contract/ScheduleTablesTest.cpp
  contract/TilesTest.cpp
  engine/BitPackingTest.cpp
  engine/LinkerTest.cpp
  engine/StagesTest.cpp
  engine/StreamingTest.cpp
  engine/TeamTest.cpp
  ring/ArithmeticTest.cpp
  rlwe/SamplersTest.cpp
  support/ForkAwareMutexTest.cpp
  support/InterruptTest.cpp
  support/ParallelTest.cpp
  support/RandomTest.cpp
)
target_include_directories(WeftRuntimeTests PRIVATE ../lib)
# The library's private headers need the floating-point rules that it has.
# Optimizing the tests would take longer than running them.
target_compile_options(WeftRuntimeTests PRIVATE
  -O0 -fno-fast-math -ffp-contract=off -fexceptions -Wall -Wextra
)
target_link_libraries(WeftRuntimeTests PRIVATE WeftRuntime GTest::gtest_main)
weft_precompile(WeftRuntimeTests <gtest/gtest.h>)
add_test(NAME WeftRuntimeTests COMMAND WeftRuntimeTests)
add_test(NAME WeftRuntimeLayers
  COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/CheckLayers.cmake)

find_path(GMPXX_INCLUDE_DIR gmpxx.h)
find_library(GMP_LIBRARY gmp)
if(GMPXX_INCLUDE_DIR AND GMP_LIBRARY)
  target_sources(WeftRuntimeTests PRIVATE
    bigint/BigIntegerTest.cpp ring/GmpTest.cpp
  )
  target_include_directories(WeftRuntimeTests SYSTEM PRIVATE
    ${GMPXX_INCLUDE_DIR}
  )
  target_link_libraries(WeftRuntimeTests PRIVATE
    WeftEngineConformance ${GMP_LIBRARY}
  )
else()
  message(STATUS "GMP not found: leaving out the tests that compare with it")
endif()

add_subdirectory(engine)
add_subdirectory(store)
add_subdirectory(cuda)
add_subdirectory(cpu)
