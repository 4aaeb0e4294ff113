# --convert-linalg-to-packed: finds the layers of a tensor program.
weft_add_library(WeftLinalgToPacked
  Composition.cpp
  Elementwise.cpp
  Gathers.cpp
  LayerBuilder.cpp
  LinalgOps.cpp
  LinalgToPacked.cpp
  PublicArguments.cpp
  Reductions.cpp
  TensorOps.cpp
  LINK WeftPacking)
