# The runtime and the readers of tensors, with their tests and fuzzers, under
# AddressSanitizer and UBSan. It needs Clang. scripts/sanitize and scripts/fuzz
# build it.
cmake_minimum_required(VERSION 3.21)
project(WeftSanitized LANGUAGES CXX)

set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
include(../runtime/cmake/UnityBuild.cmake)
# A batch parses each header only once anyway.
set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
add_compile_options(${sanitizers} -gline-tables-only -D_GLIBCXX_ASSERTIONS)
add_link_options(${sanitizers})

# As within Weft itself, all of the runtime is built.
set(Weft_IS_TOP_LEVEL ON)
set(WEFT_BUILD_TESTS ON CACHE BOOL "")
# Each CPU engine is slow to build this way. The portable ones have every
# arithmetic, and share all but their vector instructions with the others.
set(CMAKE_SYSTEM_PROCESSOR generic)
set(CMAKE_CUDA_COMPILER NOTFOUND)
enable_testing()
add_subdirectory(../runtime runtime)
find_package(GTest REQUIRED)
add_subdirectory(../lib/TensorFiles TensorFiles)
add_subdirectory(../unittests/TensorFiles TensorFilesTests)
target_compile_options(WeftCpuTestOptions INTERFACE -O0)
foreach(arithmetic Int32 Fp64 Ifma Int64)
  target_compile_options(WeftPrebuiltPortable${arithmetic} PRIVATE -O0)
endforeach()

# The tests share these libraries. What steers a fuzzer makes arithmetic on limbs
# very slow, and learns nothing there.
foreach(library WeftRuntime WeftTensorFiles)
  target_compile_options(${library} PRIVATE -O1 -fsanitize=fuzzer-no-link)
endforeach()
foreach(name ring/Embedding ring/Ntt ring/Residues rlwe/Samplers)
  set_source_files_properties(../runtime/lib/${name}.cpp
    TARGET_DIRECTORY WeftRuntime
    PROPERTIES COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
endforeach()

add_library(WeftSamples STATIC ../runtime/test/store/Samples.cpp)
target_include_directories(WeftSamples PUBLIC
  ../lib ../runtime/lib ../runtime/test/store)
target_link_libraries(WeftSamples PUBLIC WeftTensorFiles)

add_executable(fuzz-seeds Seeds.cpp)
target_link_libraries(fuzz-seeds PRIVATE WeftSamples)

foreach(name Inputs Store)
  string(TOLOWER fuzz-${name} target)
  add_executable(${target} Fuzz${name}.cpp)
  target_compile_options(${target} PRIVATE -O1 -fsanitize=fuzzer)
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${target} PRIVATE WeftSamples)
endforeach()
