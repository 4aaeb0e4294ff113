// The side file that holds an emitted program's weights.

#ifndef WEFT_DETAIL_WEIGHTS_H
#define WEFT_DETAIL_WEIGHTS_H

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace weft::detail {

/// The first 8 bytes of the weights' SHA-256, or 0 if there are none.
uint64_t weightsChecksum(std::span<const double> weights);

/// The bytes of a weights file: "WEFTWGTS"; the version, count and checksum as
/// 64-bit integers; and the doubles. Every number is little-endian.
std::string serializeWeights(std::span<const double> weights);

/// Throws if the file is missing, damaged, or of a newer version.
std::vector<double> readWeights(const std::filesystem::path &path);

} // namespace weft::detail

#endif // WEFT_DETAIL_WEIGHTS_H
