target_sources(WeftImport PRIVATE
  Recognize.cpp
  Rewrite.cpp
)
