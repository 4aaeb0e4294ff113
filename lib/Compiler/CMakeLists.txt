# weft/Compiler.h: compile() and the compiled app. It has no flags, and prints
# nothing.
weft_add_library(WeftCompiler
  Accuracy.cpp
  App.cpp
  AppSimulator.cpp
  Compilation.cpp
  Compiler.cpp
  Compression.cpp
  Executable.cpp
  Execute.cpp
  LoadEvaluator.cpp
  OneStepRun.cpp
  Options.cpp
  ParsedModule.cpp
  ReferenceBackend.cpp
  Report.cpp
  StoredModule.cpp
  LINK WeftHost WeftPipelines MLIRParser)
add_library(Weft::Compiler ALIAS WeftCompiler)
