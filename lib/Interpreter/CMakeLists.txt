# Runs source, ckks and rns programs without emitting code.
weft_add_library(WeftInterpreter
  Carry.cpp
  Clear.cpp
  ClearContraction.cpp
  ClearElements.cpp
  ClearFunction.cpp
  ClearLinalg.cpp
  ClearOps.cpp
  ClearShorthands.cpp
  Draws.cpp
  Indexing.cpp
  LayerInterpreter.cpp
  Precision.cpp
  Reference.cpp
  Scalars.cpp
  Simulator.cpp
  StridedBox.cpp
  LINK WeftAnalysis WeftHEDialect WeftPackedDialect
       MLIRControlFlowDialect MLIRMathDialect)

# Eigen is only headers. Linking its target would make users of the installed
# library need it too.
find_package(Eigen3 REQUIRED NO_MODULE)
target_include_directories(WeftInterpreter SYSTEM PRIVATE
  $<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>)
