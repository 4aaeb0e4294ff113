# Finds MLIR 22, and defines how the compiler's libraries and tools are built.

find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "Weft needs MLIR 22, not ${LLVM_PACKAGE_VERSION}")
endif()
list(APPEND CMAKE_MODULE_PATH "${MLIR_CMAKE_DIR}" "${LLVM_CMAKE_DIR}")
include(TableGen)
include(AddLLVM)
include(AddMLIR)

# TableGen takes its search path from the directory's properties.
include_directories(${PROJECT_SOURCE_DIR}/include)
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/include ${LLVM_INCLUDE_DIRS}
                    ${MLIR_INCLUDE_DIRS})

# Distributions link MLIR's static libraries against the shared libLLVM. GPU
# hosts seldom have it, so the few static parts of LLVM take its place.
get_property(imported DIRECTORY PROPERTY IMPORTED_TARGETS)
foreach(target IN LISTS imported)
  get_target_property(libraries ${target} INTERFACE_LINK_LIBRARIES)
  if(target MATCHES "^MLIR" AND "LLVM" IN_LIST libraries)
    list(TRANSFORM libraries REPLACE "^LLVM$" "LLVMRemarks;LLVMSupport")
    set_target_properties(${target} PROPERTIES
                          INTERFACE_LINK_LIBRARIES "${libraries}")
  endif()
endforeach()

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=lld WEFT_HAS_LLD)

function(weft_set_options target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-unused-parameter
                         -ffunction-sections -fdata-sections)
  add_dependencies(${target} WeftGenerated)
endfunction()

# weft_add_library(NAME SOURCE... LINK LIBRARY...)
function(weft_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LINK)
  add_library(${name} STATIC ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC ${arg_LINK})
  weft_set_options(${name})
endfunction()

# weft_add_tool(NAME LIBRARY...) builds NAME/NAME.cpp into bin/.
function(weft_add_tool name)
  add_executable(${name} ${name}/${name}.cpp)
  target_link_libraries(${name} PRIVATE ${ARGN})
  target_link_options(${name} PRIVATE LINKER:--gc-sections LINKER:--as-needed
                      $<$<BOOL:${WEFT_HAS_LLD}>:-fuse-ld=lld>)
  set_target_properties(${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
                        INSTALL_RPATH_USE_LINK_PATH ON)
  weft_set_options(${name})
  install(TARGETS ${name} RUNTIME DESTINATION bin)
endfunction()

# weft_tablegen_passes(DIRECTORY NAME) turns DIRECTORY/Passes.td into
# Passes.h.inc, which it adds to TABLEGEN_OUTPUT. NAME is that of
# register<NAME>Passes.
function(weft_tablegen_passes directory name)
  cmake_path(SET stem NORMALIZE ${CMAKE_CURRENT_BINARY_DIR}/${directory}/Passes)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${directory})
  set(LLVM_TARGET_DEFINITIONS ${directory}/Passes.td)
  mlir_tablegen(${directory}/Passes.mlir.inc -gen-pass-decls -name ${name})
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/UseWeftStatistics.cmake)
  add_custom_command(OUTPUT ${stem}.h.inc DEPENDS ${stem}.mlir.inc ${script}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${stem}.mlir.inc -DOUTPUT=${stem}.h.inc
            -P ${script} VERBATIM)
  set(TABLEGEN_OUTPUT ${TABLEGEN_OUTPUT} ${stem}.h.inc PARENT_SCOPE)
endfunction()
