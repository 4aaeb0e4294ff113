#include "Compression.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/Error.h"

namespace weft {

namespace zlib = llvm::compression::zlib;

constexpr size_t kHeaderBytes = 2 * sizeof(uint64_t);
/// No zlib stream expands by more, which bounds what a block may allocate.
constexpr uint64_t kMaxExpansion = 1032;
/// Higher levels take much longer, for a few percent.
constexpr int kLevel = 4;

void appendCompressed(std::string &blocks, StringRef text) {
  SmallVector<uint8_t> stream;
  zlib::compress(llvm::arrayRefFromStringRef(text), stream, kLevel);
  llvm::raw_string_ostream os(blocks);
  for (uint64_t size : {text.size(), stream.size()})
    llvm::support::endian::write(os, size, llvm::endianness::little);
  os << llvm::toStringRef(stream);
}

void appendCompressed(std::string &blocks, ArrayRef<double> numbers) {
  appendCompressed(blocks,
                   StringRef(reinterpret_cast<const char *>(numbers.data()),
                             numbers.size() * sizeof(double)));
}

template <class Contents>
static std::optional<Contents> take(StringRef &blocks) {
  constexpr size_t width = sizeof(typename Contents::value_type);
  if (blocks.size() < kHeaderBytes)
    return std::nullopt;
  uint64_t size = llvm::support::endian::read64le(blocks.data());
  uint64_t compressed =
      llvm::support::endian::read64le(blocks.data() + sizeof(size));
  blocks = blocks.drop_front(kHeaderBytes);
  if (compressed > blocks.size() || size > kMaxExpansion * compressed ||
      size % width != 0)
    return std::nullopt;
  StringRef stream = blocks.take_front(compressed);
  blocks = blocks.drop_front(compressed);

  Contents contents(size / width, 0);
  size_t written = size;
  if (llvm::errorToBool(zlib::decompress(
          llvm::arrayRefFromStringRef(stream),
          reinterpret_cast<uint8_t *>(contents.data()), written)) ||
      written != size)
    return std::nullopt;
  return contents;
}

std::optional<std::string> takeText(StringRef &blocks) {
  return take<std::string>(blocks);
}

std::optional<std::vector<double>> takeNumbers(StringRef &blocks) {
  return take<std::vector<double>>(blocks);
}

} // namespace weft
