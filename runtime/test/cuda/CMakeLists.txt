# The host's part of the engine needs neither the toolkit nor a GPU.
add_executable(WeftCudaHostTests
  BindingTest.cpp PrecedenceTest.cpp RenamerTest.cpp)
target_include_directories(WeftCudaHostTests PRIVATE ../../lib)
target_compile_options(WeftCudaHostTests PRIVATE -O0 -Wall -Wextra)
target_link_libraries(WeftCudaHostTests PRIVATE
  WeftEngineConformance GTest::gtest_main)
add_test(NAME WeftCudaHostTests COMMAND WeftCudaHostTests)

include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  return()
endif()

option(WEFT_CUDA_TEST_ALL
  "Test the CUDA engine at every degree, in both forms, with long sums" OFF)

set(architectures ${CMAKE_CUDA_ARCHITECTURES} $ENV{CUDAARCHS})
enable_language(CUDA)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.3)
  message(STATUS "nvcc is older than 12.3: leaving out the CUDA tests")
  return()
endif()
# CMake knows nvcc's flag for C++20 only from version 3.25.2.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
if(NOT architectures)
  # Without a GPU the tests are only compiled, and sm_90 compiles the most code.
  set(architectures 90-real)
  if(CMAKE_CUDA_ARCHITECTURES_NATIVE MATCHES "^[0-9]")
    set(architectures ${CMAKE_CUDA_ARCHITECTURES_NATIVE})
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "" FORCE)
endif()

# These flags are for the host's code, which only launches kernels. Optimizing it
# would double the time to compile. nvcc optimizes the kernels regardless.
string(REPLACE -O3 "" CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")
string(REPLACE -O3 "" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

function(weft_cuda_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE WeftEngineConformance GTest::gtest_main)
  set_target_properties(${name} PROPERTIES CUDA_STANDARD 20 CUDA_EXTENSIONS OFF)
  target_compile_options(${name} PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
  add_test(NAME ${name} COMMAND ${name})
endfunction()

# `form` is Native or Portable; see WEFT_CUDA_PORTABLE.
function(weft_cuda_conformance_test arithmetic log_n form)
  set(name WeftCuda${arithmetic}LogN${log_n}${form}Tests)
  weft_cuda_test(${name} ConformanceTest.cu)
  target_compile_definitions(${name} PRIVATE
    WEFT_TEST_ARITHMETIC=${arithmetic}
    WEFT_TEST_LOG_N=${log_n}
    WEFT_TEST_THOROUGH=$<AND:$<BOOL:${WEFT_CUDA_TEST_ALL}>,$<EQUAL:${log_n},15>>
    $<$<STREQUAL:${form},Portable>:WEFT_CUDA_PORTABLE>)
  set_tests_properties(${name} PROPERTIES
    SKIP_REGULAR_EXPRESSION "there is no GPU")
endfunction()

weft_cuda_test(WeftCudaEngineTests EngineTest.cu)

target_sources(WeftCudaHostTests PRIVATE DriverTest.cpp)
target_include_directories(WeftCudaHostTests SYSTEM PRIVATE
  ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
target_compile_definitions(WeftCudaHostTests PRIVATE
  "WEFT_DRIVER_HEADER=\"${PROJECT_SOURCE_DIR}/lib/cuda/Driver.h\"")

if(WEFT_CUDA_TEST_ALL)
  foreach(arithmetic Int32 Fp64 Int64)
    foreach(log_n RANGE 10 17)
      weft_cuda_conformance_test(${arithmetic} ${log_n} Native)
      weft_cuda_conformance_test(${arithmetic} ${log_n} Portable)
    endforeach()
  endforeach()
else()
  # On sm_90, these cover each arithmetic and each form of the transform.
  weft_cuda_conformance_test(Int32 16 Native)
  weft_cuda_conformance_test(Fp64 13 Portable)
  weft_cuda_conformance_test(Int64 10 Native)
endif()
