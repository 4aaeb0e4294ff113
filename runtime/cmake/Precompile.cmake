# Most of a small source's time would go to parsing the same headers as every
# other source, so a target parses them once.

# weft_precompile(TARGET [HEADER...]) precompiles the common parts of the
# standard library, and any further headers.
function(weft_precompile target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <bit> <chrono> <cmath> <complex> <deque> <filesystem>
    <fstream> <functional> <map> <memory> <mutex> <numeric> <optional> <random>
    <set> <span> <string> <thread> <variant> <vector> ${ARGN})
  weft_allow_ccache(${target})
endfunction()

# ccache can keep what uses a precompiled header only if that has no timestamp.
function(weft_allow_ccache target)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endfunction()
