// The parts of a stored file that every kind has, and the writing of them.

#ifndef WEFT_RUNTIME_LIB_STORE_FRAME_H
#define WEFT_RUNTIME_LIB_STORE_FRAME_H

#include "support/Random.h"
#include "weft/detail/store/StoredFile.h"

#include <bit>

namespace weft::detail {

static_assert(std::endian::native == std::endian::little,
              "files hold little-endian numbers as they lie in memory");

/// The start of every stored file:
///
///   | Header | signature | payload | SHA-256 of all that precedes it |
struct Header {
  /// A transfer that treats the file as text changes one of these bytes.
  static constexpr std::array<char, 8> kMagic = {'\x89', 'W',  'E',  'F',
                                                 'T',    '\r', '\n', '\x1a'};
  static constexpr uint32_t kVersion = 5;

  std::array<char, 8> magic = kMagic;
  uint32_t version = kVersion;
  FileKind kind = FileKind::Client;
  /// The size of the whole file in bytes.
  uint64_t size = 0;
  Sha256::Digest parameterHash{};
  KeyId keyId{};
  uint64_t signatureSize = 0;
};
static_assert(sizeof(Header) == 80);

template <class T> std::span<char> bytesOf(T &object) {
  static_assert(std::is_trivially_copyable_v<T>);
  return {reinterpret_cast<char *>(&object), sizeof(T)};
}

template <class T> std::string_view viewOf(const T &object) {
  static_assert(std::is_trivially_copyable_v<T>);
  return {reinterpret_cast<const char *>(&object), sizeof(T)};
}

std::string encodeSignature(const Signature &signature);
/// None unless the bytes are exactly one signature in that version of the
/// format. Fields that the version lacks keep their defaults.
std::optional<Signature> decodeSignature(std::string_view bytes,
                                         uint32_t version);

/// Writes one file from front to back, and keeps none of it.
class FileWriter {
public:
  FileWriter(const ByteSink &sink, FileKind kind, const Signature &signature,
             const KeyId &keyId, uint64_t payloadSize);

  void write(std::string_view bytes);
  /// Writes the checksum. Throws unless the whole payload has been written.
  void finish();

private:
  const ByteSink &sink;
  Sha256 checksum;
  /// The bytes still to come before the checksum.
  uint64_t left = 0;
};

/// Reads a payload from some offset on.
class PayloadReader {
public:
  explicit PayloadReader(const StoredFile &file, uint64_t offset = 0)
      : file(file), offset(offset) {}

  template <class T> T read() {
    T object;
    read(bytesOf(object));
    return object;
  }
  void read(std::span<char> into);
  std::string readText(uint64_t size);
  /// Refuses a residue that is not below `q`.
  std::vector<uint64_t> readLimb(uint64_t q, size_t degree);

  uint64_t countLeft() const { return file.payloadSize - offset; }
  /// Refuses the file unless exactly `size` bytes of the payload are left.
  void expectLeft(uint64_t size) const;

private:
  const StoredFile &file;
  uint64_t offset;
};

/// Reads and checks a secret key's file without expanding the seed, which may
/// take gigabytes.
Seed loadSecretSeed(const StoredFile &file, const Signature &program);

/// A residue takes as many whole bytes as its prime.
inline size_t residueBytes(uint64_t q) { return (std::bit_width(q) + 7) / 8; }

/// The bytes of one limb for each prime of `basis`.
uint64_t countLimbBytes(const Ring &ring, const Basis &basis);

std::string packLimb(std::span<const uint64_t> limb, uint64_t q);

} // namespace weft::detail

#endif // WEFT_RUNTIME_LIB_STORE_FRAME_H
