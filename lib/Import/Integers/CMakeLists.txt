target_sources(WeftImport PRIVATE
  BodySlice.cpp
  Casts.cpp
  Gathers.cpp
  IntegerRanges.cpp
  Lookups.cpp
  LowerIntegers.cpp
  OneHotArguments.cpp
)
