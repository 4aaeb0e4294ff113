weft_add_unittest(WeftInterpreterTests
  ClearFunctionTest.cpp
  ClearLinalgTest.cpp
  SlotSelectionTest.cpp
  StridedBoxTest.cpp
  WeightedSumsTest.cpp
  LINK WeftInterpreter MLIRParser)
