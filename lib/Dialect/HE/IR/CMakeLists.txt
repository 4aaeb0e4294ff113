# The he dialect: operations on tensors that upstream dialects lack.
weft_add_library(WeftHEDialect
  HEOps.cpp
  LINK WeftSupport)
