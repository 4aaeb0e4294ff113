# The runtime needs no LLVM, so it also builds by itself.
cmake_minimum_required(VERSION 3.21)
include(cmake/Version.cmake)
project(WeftRuntime VERSION ${WEFT_VERSION} LANGUAGES CXX)

option(WEFT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
if(NOT PROJECT_IS_TOP_LEVEL AND NOT Weft_IS_TOP_LEVEL)
  # An enclosing project builds only what it uses, and installs none of it.
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

include(cmake/Precompile.cmake)
include(cmake/UnityBuild.cmake)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
find_package(Threads REQUIRED)

function(weft_set_runtime_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES
    CXX_EXTENSIONS OFF
    POSITION_INDEPENDENT_CODE ON
  )
  # Making keys is too slow unoptimized, whatever the build type. The encoder's
  # arithmetic is exact only if every operation is rounded as it is written.
  target_compile_options(${target} PRIVATE
    $<$<NOT:$<CONFIG:Release>>:-O2> -fno-fast-math -ffp-contract=off
    -fexceptions -Wall -Wextra
  )
endfunction()

add_library(WeftRuntime STATIC)
add_library(Weft::Runtime ALIAS WeftRuntime)
weft_set_runtime_options(WeftRuntime)
set_target_properties(WeftRuntime PROPERTIES EXPORT_NAME Runtime)
target_include_directories(WeftRuntime PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:include>
)
target_include_directories(WeftRuntime PRIVATE lib)
target_link_libraries(WeftRuntime PUBLIC
  OpenSSL::Crypto Threads::Threads ${CMAKE_DL_LIBS})
weft_precompile(WeftRuntime)

# A layer is lib/NAME with its headers under include/weft. It includes only the
# layers that are listed before it, which test/CheckLayers.cmake checks.
add_subdirectory(lib/support)
add_subdirectory(lib/contract)
add_subdirectory(lib/ring)
add_subdirectory(lib/bigint)
add_subdirectory(lib/rlwe)
add_subdirectory(lib/ckks)
add_subdirectory(lib/store)
add_subdirectory(lib/engine)
add_subdirectory(lib/api)
add_subdirectory(lib/cpu)
add_subdirectory(lib/cuda)

include(cmake/Install.cmake)

if(WEFT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
