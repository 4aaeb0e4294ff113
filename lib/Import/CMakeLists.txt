# --he-prepare: checks a source program, and brings it into one form.
weft_add_library(WeftImport
  Checks.cpp
  DeadCode.cpp
  Expand.cpp
  ForeignDialects.cpp
  Heir.cpp
  HeirDialects.cpp
  Idioms.cpp
  Inline.cpp
  LinalgBodies.cpp
  MarkSecrets.cpp
  Nests.cpp
  Prepare.cpp
  Sorts.cpp
  LINK WeftPacking MLIRTransformUtils)
add_subdirectory(Integers)
add_subdirectory(Softmax)
add_subdirectory(Torch)
