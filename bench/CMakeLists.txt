# The scripts build the probes for the target at hand. Here they are only
# compiled, so that the compiler's warnings and clang-tidy see them.
add_library(WeftProbes OBJECT probes/CeilingsCpu.cpp probes/NttCpu.cpp)
set_target_properties(WeftProbes PROPERTIES UNITY_BUILD OFF)
target_link_libraries(WeftProbes PRIVATE WeftRuntime)
target_compile_options(WeftProbes PRIVATE
  -fexceptions -Wall -Wextra -Wno-unknown-pragmas
)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_options(WeftProbes PRIVATE
    -mavx512f -mavx512dq -mavx512vl -mavx512bw -mavx512ifma
  )
endif()
