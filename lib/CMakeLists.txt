# Each library depends only on those above it.

weft_add_library(WeftParams
  Params/Basis.cpp
  Params/Gadget.cpp
  Params/LevelChain.cpp
  Params/Ring.cpp
  Params/Scale.cpp
  Params/Target.cpp
  LINK WeftRuntime LLVMSupport)

weft_add_library(WeftIR
  Support/Slots.cpp
  Support/Syntax.cpp
  Dialect/CKKS/IR/Annotations.cpp
  Dialect/CKKS/IR/CKKSDialect.cpp
  Dialect/CKKS/IR/CKKSOps.cpp
  Dialect/RNS/IR/Folders.cpp
  Dialect/RNS/IR/Queries.cpp
  Dialect/RNS/IR/RNSDialect.cpp
  Dialect/RNS/IR/RNSOps.cpp
  LINK WeftParams MLIRArithDialect MLIRFuncDialect MLIRIR)

weft_add_library(WeftAnalysis
  Analysis/Cost.cpp
  Analysis/Ranges.cpp
  Interpreter/Clear.cpp
  Interpreter/Precision.cpp
  Interpreter/Simulator.cpp
  LINK WeftIR MLIRLinalgDialect MLIRTensorDialect)

weft_add_library(WeftPasses
  Conversion/CKKSToRNS/CKKSToRNS.cpp
  Conversion/Prepare.cpp
  Conversion/TensorToCKKS/PackedBuilder.cpp
  Conversion/TensorToCKKS/TensorToCKKS.cpp
  Dialect/CKKS/Transforms/AssignLevels.cpp
  Dialect/CKKS/Transforms/Bsgs.cpp
  Dialect/CKKS/Transforms/LevelBuilder.cpp
  Dialect/CKKS/Transforms/ManageLevels.cpp
  Dialect/CKKS/Transforms/Planner.cpp
  Dialect/CKKS/Transforms/ScalePolicy.cpp
  Dialect/CKKS/Transforms/SelectParams.cpp
  LINK WeftAnalysis MLIRPass MLIRTransforms)
