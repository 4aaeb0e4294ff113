# The CPU engines that interpret kernels. They are a library of their own, since
# they are slow to compile, and neither a client nor emitted code needs them.
add_library(WeftPrebuilt STATIC EXCLUDE_FROM_ALL Prebuilt.cpp Routine.cpp)
weft_set_runtime_options(WeftPrebuilt)
target_link_libraries(WeftPrebuilt PUBLIC WeftRuntime)

# Adds the engines of some arithmetics, built with the flags in `flags`.
function(weft_add_instances isa flags)
  foreach(arithmetic IN LISTS ARGN)
    set(target WeftPrebuilt${isa}${arithmetic})
    add_library(${target} OBJECT EXCLUDE_FROM_ALL Instance.cpp)
    weft_set_runtime_options(${target})
    target_include_directories(${target} PRIVATE ../../include)
    target_compile_definitions(${target} PRIVATE
      WEFT_ISA=${isa} WEFT_ARITHMETIC=${arithmetic})
    # Debug information for so much inlined code doubles the time to compile it.
    target_compile_options(${target} PRIVATE -O2 -g0 ${flags})
    target_sources(WeftPrebuilt PRIVATE $<TARGET_OBJECTS:${target}>)
  endforeach()
endfunction()

weft_add_instances(Portable "" Int32 Fp64 Ifma Int64)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_definitions(WeftPrebuilt PRIVATE WEFT_X86)
  set(flags -mavx2 -mfma -mbmi2)
  weft_add_instances(Avx2 "${flags}" Int32 Fp64 Int64)
  list(APPEND flags -mavx512f -mavx512dq -mavx512vl -mavx512bw)
  weft_add_instances(Avx512 "${flags}" Int32 Fp64)
  weft_add_instances(Avx512 "${flags};-mavx512ifma" Ifma)
endif()
