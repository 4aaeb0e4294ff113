# The extension module of the Python package. build/python becomes a folder for
# PYTHONPATH, with links to the package's sources.

# One wheel serves Python 3.12 and later, through the stable ABI.
find_package(Python 3.11 COMPONENTS Interpreter Development.Module
             OPTIONAL_COMPONENTS Development.SABIModule)
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT nanobind_ROOT AND NOT SKBUILD)
  message(STATUS "Python or nanobind not found: leaving out the Python package")
  return()
endif()
find_package(nanobind CONFIG REQUIRED)

set(CMAKE_UNITY_BUILD OFF)
nanobind_add_module(weft-python STABLE_ABI NB_SUPPRESS_WARNINGS
  bindings/Compiler.cpp bindings/Module.cpp bindings/Runtime.cpp)
target_link_libraries(weft-python PRIVATE WeftCompiler)
target_compile_definitions(weft-python PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
target_compile_options(weft-python PRIVATE -Wall -Wextra)
weft_set_link_options(weft-python)
# torch-mlir brings another LLVM into the process, whose symbols must never meet
# this one's.
target_link_options(weft-python PRIVATE LINKER:--exclude-libs,ALL)
set(package ${CMAKE_CURRENT_BINARY_DIR}/weft)
set_target_properties(weft-python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
  INSTALL_RPATH_USE_LINK_PATH ON)

file(MAKE_DIRECTORY ${package})
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/weft CONFIGURE_DEPENDS
     weft/[a-z]* weft/*.py weft/*.pyi)
foreach(name IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/weft/${name} ${package}/${name}
       SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS weft-python LIBRARY DESTINATION weft COMPONENT python)
  install(TARGETS he-lsp-server he-opt he-run he-translate
          RUNTIME DESTINATION weft/bin COMPONENT python)
elseif(WEFT_BUILD_TESTS)
  add_test(NAME WeftPythonTests
    COMMAND ${Python_EXECUTABLE} -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/tests)
  set_tests_properties(WeftPythonTests PROPERTIES COST 100 ENVIRONMENT
    "PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1;OMP_NUM_THREADS=1"
    ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin)
endif()
