// Lays out the weights of a basis conversion, as its product reads them.

#ifndef WEFT_RUNTIME_LIB_CUDA_WEIGHTS_H
#define WEFT_RUNTIME_LIB_CUDA_WEIGHTS_H

#include "weft/detail/cuda/Layout.h"
#include "weft/detail/cuda/Primes.h"

#include <span>
#include <vector>

namespace weft::detail::cuda {

/// A row's weights: one for each source, and then -Q.
struct WeightRow {
  uint64_t prime = 0;
  std::vector<uint64_t> weights;
};

/// For a group of rows of `ScalarProduct`: a `Cell` for each source and one for
/// -Q, each with a word for every row.
template <class Prime>
std::vector<typename Prime::Word>
layOutScalarWeights(std::span<const WeightRow> group) {
  std::vector<typename Prime::Word> words;
  for (size_t i = 0; i < group[0].weights.size(); ++i)
    for (const WeightRow &row : group)
      words.push_back(Prime::fromInteger(centre(row.weights[i], row.prime)));
  return words;
}

/// For a group of rows of `TensorProduct`. First comes a `Cell` with each row's
/// weight -Q. Then each step has a `Cell` for each lane, with its fragments of
/// the weights' low two bytes and of their high two.
inline std::vector<uint32_t>
layOutTensorWeights(std::span<const WeightRow> group) {
  size_t sources = group[0].weights.size() - 1;
  size_t steps = (sources + kStepSources - 1) / kStepSources;
  std::vector<uint32_t> words(4 * (1 + steps * kWarpSize));
  for (size_t r = 0; r < group.size(); ++r) {
    uint64_t p = group[r].prime;
    words[r] = static_cast<uint32_t>(centre(group[r].weights.back(), p));
    for (size_t i = 0; i < sources; ++i)
      for (unsigned j = 0; j < 4; ++j) {
        uint32_t bytes = signedBytes(static_cast<uint32_t>(
            centre((group[r].weights[i] << 8 * j) % p, p)));
        for (unsigned byte = 0; byte < 4; ++byte) {
          size_t lane = 4 * (2 * r + byte % 2) + i % 4;
          size_t cell = 1 + i / kStepSources * kWarpSize + lane;
          words[4 * cell + byte / 2 * 2 + i / 4 % 2] |=
              (bytes >> 8 * byte & 0xff) << 8 * j;
        }
      }
  }
  return words;
}

} // namespace weft::detail::cuda

#endif // WEFT_RUNTIME_LIB_CUDA_WEIGHTS_H
