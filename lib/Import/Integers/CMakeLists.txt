target_sources(WeftImport PRIVATE
  Gathers.cpp
  IntegerRanges.cpp
  LowerIntegers.cpp
  Nests.cpp
)
