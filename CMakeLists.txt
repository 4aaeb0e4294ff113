cmake_minimum_required(VERSION 3.25)
include(runtime/cmake/Version.cmake)
project(Weft VERSION ${WEFT_VERSION} LANGUAGES C CXX)

if(NOT PROJECT_IS_TOP_LEVEL)
  # An enclosing project builds only what it uses, and installs none of it.
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
elseif(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The type of build" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

option(WEFT_BUILD_TESTS "Build Weft's tests" ${PROJECT_IS_TOP_LEVEL})
if(WEFT_BUILD_TESTS)
  enable_testing()
endif()

include(runtime/cmake/UnityBuild.cmake)

# The runtime comes first, so that it sees nothing of LLVM.
add_subdirectory(runtime)

include(cmake/UseMLIR.cmake)
add_subdirectory(include/weft)
add_subdirectory(lib)
add_subdirectory(tools)
include(cmake/WeftAddProgram.cmake)
include(cmake/Install.cmake)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Packages.cmake)
  add_subdirectory(docs)
endif()
if(WEFT_BUILD_TESTS)
  add_subdirectory(bench)
  add_subdirectory(scripts)
  add_subdirectory(test)
  add_subdirectory(unittests)
endif()
