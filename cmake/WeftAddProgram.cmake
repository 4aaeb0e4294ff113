# weft_add_program(NAME SOURCE PATH TARGET cuda|avx512|avx2|portable
#                  [OPTIONS KEY=VALUE...])
#
# Makes the static library NAME, whose users include "NAME.h". docs/install.md
# describes it. Names that begin with _weft are not public.

cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

# These helpers read `name` from weft_add_program.
function(_weft_refuse)
  message(FATAL_ERROR "weft_add_program(${name}): " ${ARGV})
endfunction()

# Sets `result` to the absolute path of a file that exists, or that a custom
# command makes.
function(_weft_find_file result path)
  foreach(base IN ITEMS "${CMAKE_CURRENT_SOURCE_DIR}"
                        "${CMAKE_CURRENT_BINARY_DIR}")
    cmake_path(ABSOLUTE_PATH path BASE_DIRECTORY "${base}" NORMALIZE
               OUTPUT_VARIABLE file)
    get_source_file_property(generated "${file}" GENERATED)
    if(generated OR EXISTS "${file}")
      set(${result} "${file}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  _weft_refuse("'${path}' does not exist, and no custom command makes it")
endfunction()

# Adds the rule that compiles `source` into the folder `app`. That it is
# he-run's own step keeps the files of the library and of he-run alike.
function(_weft_compile source app target options)
  set(words)
  set(samples)
  foreach(option IN LISTS options)
    if(NOT option MATCHES "^([a-z][a-z-]*)=([^=]+)$")
      _weft_refuse("each of OPTIONS must be one KEY=VALUE, not '${option}'")
    endif()
    set(key "${CMAKE_MATCH_1}")
    set(value "${CMAKE_MATCH_2}")
    if(key STREQUAL "target")
      _weft_refuse("give the target as TARGET, not in OPTIONS")
    elseif(key STREQUAL "calibrate")
      string(REPLACE "," ";" paths "${value}")
      foreach(path IN LISTS paths)
        _weft_find_file(file "${path}")
        list(APPEND samples "${file}")
      endforeach()
    else()
      list(APPEND words "${option}")
    endif()
  endforeach()
  list(JOIN words " " words)
  list(TRANSFORM samples PREPEND --calibrate= OUTPUT_VARIABLE calibrate)

  add_custom_command(OUTPUT "${app}/server.weft" "${app}/client.weft"
    COMMAND Weft::he-run compile "${source}" -o "${app}" --target=${target}
            "--pipeline-options=${words}" ${calibrate}
    DEPENDS "${source}" ${samples} Weft::he-run
    COMMENT "Compiling the Weft program ${name}" VERBATIM)
endfunction()

function(_weft_set_cpu_options target options)
  # Without optimization the kernels are useless.
  set(flags -O2 -fno-fast-math -fexceptions)
  if(NOT target STREQUAL "portable")
    list(APPEND flags -mavx2 -mfma -mbmi2)
  endif()
  if(target STREQUAL "avx512")
    list(APPEND flags -mavx512f -mavx512dq -mavx512vl -mavx512bw)
    if("arithmetic=ifma" IN_LIST options)
      list(APPEND flags -mavx512ifma)
    endif()
  endif()
  target_compile_options(${name} PRIVATE ${flags})
endfunction()

# Sets `result` to those of the project's architectures that Weft supports.
function(_weft_choose_architectures result)
  set(wanted "${CMAKE_CUDA_ARCHITECTURES}")
  # Only this help text tells nvcc's default from the project's choice.
  get_property(help CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING)
  if(help STREQUAL "CUDA architectures" AND NOT DEFINED ENV{CUDAARCHS} AND
     wanted STREQUAL "$CACHE{CMAKE_CUDA_ARCHITECTURES}" AND
     wanted MATCHES "^(52|75)$")
    set(wanted 75)
    if(CMAKE_CUDA_ARCHITECTURES_NATIVE MATCHES "^[0-9]")
      set(wanted native)
    endif()
  endif()
  if(wanted MATCHES "^(all|all-major|native)$")
    string(MAKE_C_IDENTIFIER ${wanted} kind)
    string(TOUPPER ${kind} kind)
    set(wanted "${CMAKE_CUDA_ARCHITECTURES_${kind}}")
  endif()

  list(FILTER wanted INCLUDE REGEX "^(7[5-9]|[89][0-9]|[0-9][0-9][0-9])")
  if(NOT wanted)
    list(JOIN CMAKE_CUDA_ARCHITECTURES ", " given)
    _weft_refuse("CMAKE_CUDA_ARCHITECTURES is '${given}', but must name one of "
                 "75 or later")
  endif()
  set(${result} "${wanted}" PARENT_SCOPE)
endfunction()

function(_weft_set_cuda_options)
  # A function cannot enable a language.
  if(NOT CMAKE_CUDA_COMPILER_LOADED)
    _weft_refuse("TARGET cuda needs enable_language(CUDA) before this call")
  endif()
  if(NOT CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA" OR
     CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.3)
    _weft_refuse("TARGET cuda needs nvcc 12.3 or later")
  endif()
  # CMake knows nvcc's flag for C++20 only from version 3.25.2.
  if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
  endif()
  _weft_choose_architectures(architectures)
  message(STATUS "CUDA architectures of ${name}: ${architectures}")
  set_target_properties(${name} PROPERTIES CUDA_STANDARD 20
                        CUDA_ARCHITECTURES "${architectures}")
  target_compile_options(${name} PRIVATE -Xcompiler=-O2)
endfunction()

function(weft_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE;TARGET" OPTIONS)
  if(NOT name MATCHES "^[A-Za-z][A-Za-z0-9_]*$" OR
     name MATCHES "^(SOURCE|TARGET|OPTIONS)$")
    _weft_refuse("the first argument must be a name of letters, digits and "
                 "underscores that begins with a letter")
  elseif(DEFINED arg_UNPARSED_ARGUMENTS)
    list(GET arg_UNPARSED_ARGUMENTS 0 first)
    _weft_refuse("unknown argument '${first}'")
  elseif("${arg_SOURCE}" STREQUAL "")
    _weft_refuse("SOURCE must name a program or an app")
  elseif(NOT "${arg_TARGET}" MATCHES "^(cuda|avx512|avx2|portable)$")
    _weft_refuse("TARGET must be cuda, avx512, avx2 or portable, not "
                 "'${arg_TARGET}'")
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/weft-programs/${name}")
  file(MAKE_DIRECTORY "${folder}")
  _weft_find_file(app "${arg_SOURCE}")
  if(NOT IS_DIRECTORY "${app}" AND NOT app MATCHES "\\.weft$")
    _weft_compile("${app}" "${folder}/app" ${arg_TARGET} "${arg_OPTIONS}")
    set(app "${folder}/app")
    set(server "${app}/server.weft")
  elseif(DEFINED arg_OPTIONS)
    _weft_refuse("'${arg_SOURCE}' is already compiled, so it takes no OPTIONS")
  elseif(IS_DIRECTORY "${app}")
    _weft_find_file(server "${app}/server.weft")
  else()
    set(server "${app}")
  endif()

  set(stem "${folder}/${name}")
  set(code "${stem}.cpp")
  if(arg_TARGET STREQUAL "cuda")
    set(code "${stem}.cu")
  endif()
  add_custom_command(OUTPUT "${code}" "${stem}.h" "${stem}.weights"
    COMMAND Weft::he-translate --emit-${arg_TARGET} "${server}" -o "${code}"
    DEPENDS "${server}" Weft::he-translate
    COMMENT "Emitting the Weft program ${name} for ${arg_TARGET}" VERBATIM)

  add_library(${name} STATIC "${code}")
  target_include_directories(${name} INTERFACE "$<BUILD_INTERFACE:${folder}>")
  target_link_libraries(${name} PUBLIC Weft::Runtime)
  set_target_properties(${name} PROPERTIES
    CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON
    WEFT_APP "${app}" WEFT_WEIGHTS "${stem}.weights")
  if(arg_TARGET STREQUAL "cuda")
    _weft_set_cuda_options()
  else()
    _weft_set_cpu_options(${arg_TARGET} "${arg_OPTIONS}")
  endif()
endfunction()

cmake_policy(POP)
