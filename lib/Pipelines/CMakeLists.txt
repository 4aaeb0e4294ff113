# --he-pipeline, and the passes that check and report on it.
weft_add_library(WeftPipelines
  CostReport.cpp
  Dialects.cpp
  LayerReport.cpp
  PassLocation.cpp
  PassWatcher.cpp
  Pipeline.cpp
  SelfCheck.cpp
  SourceProgram.cpp
  LINK WeftCKKSToRNS WeftCKKSTransforms WeftImport WeftRNSTransforms
       WeftTensorToCKKS MLIRFuncInlinerExtension
       MLIRMLProgramDialect MLIRParser MLIRTransforms)
