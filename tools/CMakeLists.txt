weft_add_tool(he-lsp-server WeftPipelines MLIRLspServerLib LLVMSupportLSP)
weft_add_tool(he-opt WeftOpt)
weft_add_tool(he-run WeftRun)
weft_add_tool(he-translate WeftTranslate)

# The build tree is laid out like an installation, so that emitted source can be
# built against its include/ and lib/.
foreach(name Error.h Interrupt.h Runtime.h contract detail)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/runtime/include/weft/${name}
       ${PROJECT_BINARY_DIR}/include/weft/${name} SYMBOLIC)
endforeach()
set_target_properties(WeftRuntime PROPERTIES
                      ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
