#include "weft/detail/Weights.h"

#include "weft/Error.h"

#include <openssl/evp.h>

#include <array>
#include <bit>
#include <cstring>
#include <fstream>

namespace weft::detail {
namespace {

static_assert(std::endian::native == std::endian::little,
              "the file holds little-endian numbers as they lie in memory");

/// The start of the file. The weights follow as doubles.
struct Header {
  std::array<char, 8> magic = {'W', 'E', 'F', 'T', 'W', 'G', 'T', 'S'};
  uint64_t version = 1;
  uint64_t count = 0;
  uint64_t checksum = 0;
};
static_assert(sizeof(Header) == 32);

} // namespace

uint64_t weightsChecksum(std::span<const double> weights) {
  if (weights.empty())
    return 0;
  std::array<uint8_t, EVP_MAX_MD_SIZE> digest{};
  if (!EVP_Digest(weights.data(), weights.size_bytes(), digest.data(), nullptr,
                  EVP_sha256(), nullptr))
    throw Error("libcrypto could not compute SHA-256");
  uint64_t checksum = 0;
  std::memcpy(&checksum, digest.data(), sizeof(checksum));
  return checksum;
}

std::string serializeWeights(std::span<const double> weights) {
  Header header;
  header.count = weights.size();
  header.checksum = weightsChecksum(weights);
  std::string bytes(reinterpret_cast<const char *>(&header), sizeof(header));
  if (!weights.empty())
    bytes.append(reinterpret_cast<const char *>(weights.data()),
                 weights.size_bytes());
  return bytes;
}

std::vector<double> readWeights(const std::filesystem::path &path) {
  auto refuse = [&](const std::string &reason) {
    throw Error("cannot load weights from '" + path.string() + "': " + reason);
  };
  std::error_code failure;
  uintmax_t size = std::filesystem::file_size(path, failure);
  if (failure)
    refuse(failure.message());
  std::ifstream file(path, std::ios::binary);
  if (!file)
    refuse("the file cannot be opened");

  const Header known;
  Header header;
  if (!file.read(reinterpret_cast<char *>(&header), sizeof(header)) ||
      header.magic != known.magic)
    refuse("it is not a weights file");
  if (header.version != known.version)
    refuse("it has version " + std::to_string(header.version) +
           ", and this runtime reads version " + std::to_string(known.version));
  // The count is compared before it sizes anything.
  uintmax_t payload = size - sizeof(header);
  if (payload % sizeof(double) != 0 || payload / sizeof(double) != header.count)
    refuse("it is damaged: " + std::to_string(payload) +
           " bytes follow a header that counts " +
           std::to_string(header.count) + " weights");

  std::vector<double> weights(header.count);
  if (!file.read(reinterpret_cast<char *>(weights.data()),
                 static_cast<std::streamsize>(payload)))
    refuse("reading it failed");
  if (weightsChecksum(weights) != header.checksum)
    refuse("it is damaged: the checksum does not match");
  return weights;
}

} // namespace weft::detail
