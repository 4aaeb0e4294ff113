// Sequences of compressed blocks, which a server's part and the cache hold:
//
//   | u64 size | u64 compressed size | zlib stream | u64 size | ...

#ifndef WEFT_LIB_COMPILER_COMPRESSION_H
#define WEFT_LIB_COMPILER_COMPRESSION_H

#include "weft/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>
#include <vector>

namespace weft {

void appendCompressed(std::string &blocks, StringRef text);
void appendCompressed(std::string &blocks, ArrayRef<double> numbers);

/// Each removes the first block, and gives nothing if that is malformed.
std::optional<std::string> takeText(StringRef &blocks);
std::optional<std::vector<double>> takeNumbers(StringRef &blocks);

} // namespace weft

#endif // WEFT_LIB_COMPILER_COMPRESSION_H
