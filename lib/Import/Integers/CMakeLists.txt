target_sources(WeftImport PRIVATE
  Argmax.cpp
  Gathers.cpp
  IntegerRanges.cpp
  LowerIntegers.cpp
  Nests.cpp
)
