# Defines how the compiler's libraries and tools are built.

include(${CMAKE_CURRENT_LIST_DIR}/WeftFindMLIR.cmake)
if(NOT LLVM_ENABLE_ZLIB)
  message(FATAL_ERROR "Weft needs an LLVM that was built with zlib")
endif()

# TableGen takes its search path from the directory's properties.
include_directories(${PROJECT_SOURCE_DIR}/include)
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/include ${LLVM_INCLUDE_DIRS}
                    ${MLIR_INCLUDE_DIRS})

# To an enclosing project the compiler is a build tool, which must be quick and
# exact whatever that project's flags are.
if(NOT PROJECT_IS_TOP_LEVEL)
  add_compile_options(-O2 -DNDEBUG -fno-fast-math -fexceptions)
endif()

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=lld WEFT_HAS_LLD)

function(weft_set_flags target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-unused-parameter
                         -ffunction-sections -fdata-sections)
  # The Python module links the libraries too. Executables get the same flag, so
  # that they can share the precompiled headers.
  target_compile_options(${target} PRIVATE -fPIC -fno-semantic-interposition)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
endfunction()

# weft_add_precompiled(NAME [HEADER...]) precompiles MLIR's common headers, and
# any further ones. A folder's targets use those that `precompiled` names.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
function(weft_add_precompiled name)
  add_library(${name} OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
  weft_precompile(${name}
    <llvm/ADT/TypeSwitch.h> <llvm/Support/FormatVariadic.h>
    <llvm/Support/SourceMgr.h>
    <mlir/Dialect/Affine/IR/AffineOps.h> <mlir/Dialect/Func/IR/FuncOps.h>
    <mlir/Dialect/Linalg/IR/Linalg.h> <mlir/Dialect/Math/IR/Math.h>
    <mlir/Dialect/SCF/IR/SCF.h> <mlir/Dialect/Tensor/IR/Tensor.h>
    <mlir/IR/DialectImplementation.h> <mlir/IR/ImplicitLocOpBuilder.h>
    <mlir/IR/Matchers.h> <mlir/Pass/Pass.h> <mlir/Pass/PassManager.h> ${ARGN})
  weft_set_flags(${name})
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
  target_include_directories(${name} PRIVATE
                             ${PROJECT_SOURCE_DIR}/runtime/include)
  add_dependencies(${name} WeftGenerated)
endfunction()

# Warnings and clang-tidy skip a precompiled header. They see these ones in the
# dialects' own libraries, which use only WeftMLIRHeaders.
set(dialect_headers <weft/Dialect/CKKS/IR/CKKSOps.h>
    <weft/Dialect/Packed/IR/PackedOps.h> <weft/Dialect/RNS/IR/RNSOps.h>)
weft_add_precompiled(WeftMLIRHeaders)
weft_add_precompiled(WeftDialectHeaders ${dialect_headers} <mlir/IR/Remarks.h>)
set(precompiled WeftDialectHeaders)

# Compiles a target as a part of the compiler. A private header of another
# folder is named by its path under lib/.
function(weft_set_options target)
  weft_set_flags(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  target_precompile_headers(${target} REUSE_FROM ${precompiled})
  weft_allow_ccache(${target})
  add_dependencies(${target} WeftGenerated)
endfunction()

function(weft_set_link_options name)
  target_link_options(${name} PRIVATE LINKER:--gc-sections LINKER:--as-needed
                      $<$<BOOL:${WEFT_HAS_LLD}>:-fuse-ld=lld>)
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
  weft_set_link_options(${name})
  set_target_properties(${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
                        INSTALL_RPATH_USE_LINK_PATH ON)
  weft_set_options(${name})
  add_executable(Weft::${name} ALIAS ${name})
  install(TARGETS ${name} EXPORT WeftToolTargets
          RUNTIME DESTINATION bin COMPONENT weft)
endfunction()
