target_sources(WeftImport PRIVATE
  Dialect.cpp
  Scan.cpp
  Scatter.cpp
  Sort.cpp
)
