add_library(WeftCpuTestOptions INTERFACE)
target_compile_options(WeftCpuTestOptions INTERFACE
  -O2 -fexceptions -Wall -Wextra
)
target_link_libraries(WeftCpuTestOptions INTERFACE WeftEngineConformance)

# These sources have no instruction-set flags, so they can ask the processor
# what it supports.
add_executable(WeftCpuTests ConformanceTest.cpp EngineTest.cpp PlanTest.cpp)
target_link_libraries(WeftCpuTests PRIVATE
  WeftCpuTestOptions WeftPrebuilt GTest::gtest_main)
weft_precompile(WeftCpuTests <gtest/gtest.h>)
add_test(NAME WeftCpuTests COMMAND WeftCpuTests)
# It is the longest test, so its cost makes it start first.
set_tests_properties(WeftCpuTests PROPERTIES COST 100)

# Adds an engine of the conformance kernels. Further arguments are its flags.
function(weft_add_cpu_engine isa arithmetic)
  set(target WeftCpu${isa}${arithmetic})
  add_library(${target} STATIC Factories.cpp)
  target_compile_definitions(${target} PRIVATE
    WEFT_TEST_ISA=${isa} WEFT_TEST_ARITHMETIC=${arithmetic}
  )
  # Debug information for so much inlined code doubles the time to compile it.
  target_compile_options(${target} PRIVATE -g0 ${ARGN})
  target_link_libraries(${target} PRIVATE WeftCpuTestOptions)
  target_link_libraries(WeftCpuTests PRIVATE ${target})
endfunction()

foreach(arithmetic Int32 Fp64 Ifma Int64)
  weft_add_cpu_engine(Portable ${arithmetic})
endforeach()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_definitions(WeftCpuTests PRIVATE WEFT_TEST_X86)
  foreach(arithmetic Int32 Fp64 Ifma Int64)
    weft_add_cpu_engine(Avx2 ${arithmetic} -mavx2 -mfma)
  endforeach()
  foreach(arithmetic Int32 Fp64 Int64)
    weft_add_cpu_engine(Avx512 ${arithmetic} -mavx512f -mavx512dq)
  endforeach()
  weft_add_cpu_engine(Avx512 Ifma
    -mavx512f -mavx512dq -mavx512vl -mavx512bw -mavx512ifma
  )
endif()
