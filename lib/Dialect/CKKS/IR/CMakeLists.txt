# The ckks dialect: operations on ciphertexts.
weft_add_library(WeftCKKSDialect
  Agreement.cpp
  Annotations.cpp
  CKKSDialect.cpp
  CKKSInterfaces.cpp
  CKKSOps.cpp
  Maps.cpp
  Ports.cpp
  Publics.cpp
  Samples.cpp
  Semantics.cpp
  Slots.cpp
  LINK WeftDialectUtils)
