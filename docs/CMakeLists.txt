list(JOIN MLIR_INCLUDE_DIRS "|" includes)
set(generate ${CMAKE_COMMAND} -DTABLEGEN=$<TARGET_FILE:${MLIR_TABLEGEN_EXE}>
             -DINCLUDES=${includes})
set(script -P ${CMAKE_CURRENT_SOURCE_DIR}/reference/Generate.cmake)

add_custom_target(update-reference COMMAND ${generate} -DUPDATE=ON ${script}
                  COMMENT "Rewriting docs/reference" VERBATIM)
if(WEFT_BUILD_TESTS)
  add_test(NAME reference-is-current COMMAND ${generate} ${script})
endif()
