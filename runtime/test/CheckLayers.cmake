# Fails if a file of the runtime includes a header of a later layer, in the
# order of ../CMakeLists.txt. Run it with `cmake -P`.
cmake_minimum_required(VERSION 3.21)

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
file(STRINGS ${root}/CMakeLists.txt layers REGEX "^add_subdirectory.lib/")
list(TRANSFORM layers REPLACE ".*lib/([a-z]+).*" "\\1")

# Sets `rank` to the place in `layers` of a header such as ring/Ntt.h or
# weft/detail/ckks/Scheme.h, or to -1 if its path names no layer.
function(find_rank path)
  string(REGEX REPLACE "^weft/Runtime.h$" "api/" path ${path})
  string(REGEX MATCH "([a-z]+)/[^/]*$" ignored ${path})
  list(FIND layers "${CMAKE_MATCH_1}" found)
  set(rank ${found} PARENT_SCOPE)
endfunction()

file(GLOB files RELATIVE ${root} ${root}/lib/*/*.h ${root}/lib/*/*.cpp
  ${root}/include/weft/contract/*.h ${root}/include/weft/detail/*/*.h)
foreach(file ${files})
  find_rank(${file})
  set(own ${rank})
  if(own EQUAL -1)
    message(SEND_ERROR "${file} is in no layer")
  endif()
  file(STRINGS ${root}/${file} headers REGEX "^#include \"")
  list(TRANSFORM headers REPLACE "^#include \"([^\"]+)\".*" "\\1")
  foreach(header ${headers})
    find_rank(${header})
    if(rank GREATER own)
      message(SEND_ERROR "${file} includes ${header}, of a later layer")
    endif()
  endforeach()
endforeach()
