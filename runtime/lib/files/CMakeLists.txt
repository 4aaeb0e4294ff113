target_sources(WeftRuntime PRIVATE
  Npy.cpp
  Number.cpp
  Shapes.cpp
  TensorFile.cpp
  Text.cpp
  TextLines.cpp
)
