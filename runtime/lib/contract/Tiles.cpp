#include "weft/contract/Tiles.h"

#include "weft/Error.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <optional>
#include <tuple>

namespace weft::detail {

std::string_view Tiles::findFault() const {
  size_t rank = strides.size();
  if (!std::has_single_bit(slots))
    return "the number of slots must be a power of two";
  if (rank > kMaxRank)
    return "a tile has too many dimensions";
  if (starts.size() != values.size() || counts.size() != rank * values.size())
    return "each tile needs a start, a value, and a count for each stride";
  for (size_t tile = 0; tile < values.size(); ++tile) {
    double size = 1;
    for (uint32_t count : std::span(counts).subspan(tile * rank, rank))
      size *= count;
    if (starts[tile] >= slots || size < 1 || size > slots)
      return "a tile must start within the slots, and cover from one to all of "
             "them";
    if (!std::isfinite(values[tile]))
      return "a tile's value must be finite";
  }
  return {};
}

/// The same plaintext in half of the slots, if each tile has a twin half of the
/// slots away, or is made of two such halves itself.
static std::optional<Tiles> halve(const Tiles &tiles) {
  size_t rank = tiles.strides.size();
  uint32_t half = tiles.slots / 2;
  Tiles result{half, tiles.strides};
  // For each tile, its copies in the first half less those in the second.
  std::map<std::tuple<uint32_t, std::vector<uint32_t>, double>, int> surplus;
  for (size_t tile = 0; tile < tiles.values.size(); ++tile) {
    auto own = std::span(tiles.counts).subspan(tile * rank, rank);
    std::vector<uint32_t> counts(own.begin(), own.end());
    auto repeatsAlong = [&](size_t i) {
      return counts[i] % 2 == 0 &&
             counts[i] / 2 * tiles.strides[i] % tiles.slots == half;
    };
    size_t dimension = 0;
    while (dimension < rank && !repeatsAlong(dimension))
      ++dimension;
    uint32_t start = tiles.starts[tile];
    if (dimension < rank) {
      counts[dimension] /= 2;
    } else {
      surplus[{start % half, counts, tiles.values[tile]}] +=
          start < half ? 1 : -1;
      if (start >= half)
        continue;
    }
    result.starts.push_back(start % half);
    result.counts.insert(result.counts.end(), counts.begin(), counts.end());
    result.values.push_back(tiles.values[tile]);
  }
  if (std::ranges::any_of(surplus,
                          [](const auto &tile) { return tile.second != 0; }) ||
      !result.findFault().empty())
    return std::nullopt;
  return result;
}

void Tiles::dropRepeats() {
  while (slots > 1) {
    std::optional<Tiles> halved = halve(*this);
    if (!halved)
      return;
    *this = std::move(*halved);
  }
}

void Tiles::appendTo(std::vector<double> &weights) const {
  weights.push_back(strides.size());
  weights.push_back(values.size());
  for (const std::vector<uint32_t> *list : {&strides, &starts, &counts})
    weights.insert(weights.end(), list->begin(), list->end());
  weights.insert(weights.end(), values.begin(), values.end());
}

Tiles Tiles::read(std::span<const double> weights, uint64_t offset,
                  uint32_t slots) {
  auto take = [&](uint64_t count) {
    if (offset > weights.size() || count > weights.size() - offset)
      throw Error("a plaintext lies beyond the program's weights");
    offset += count;
    return weights.subspan(offset - count, count);
  };
  auto takeIntegers = [&](uint64_t count) {
    std::vector<uint32_t> integers;
    for (double number : take(count)) {
      if (!(number >= 0 && number <= UINT32_MAX) ||
          number != std::floor(number))
        throw Error("the weights are not this program's: a tile's place is not "
                    "a whole number");
      integers.push_back(number);
    }
    return integers;
  };

  std::vector<uint32_t> sizes = takeIntegers(2);
  uint64_t rank = sizes[0];
  uint64_t count = sizes[1];
  Tiles tiles{slots};
  tiles.strides = takeIntegers(rank);
  tiles.starts = takeIntegers(count);
  tiles.counts = takeIntegers(rank * count);
  std::ranges::copy(take(count), std::back_inserter(tiles.values));
  if (std::string_view fault = tiles.findFault(); !fault.empty())
    throw Error("the weights are not this program's: " + std::string(fault));
  return tiles;
}

} // namespace weft::detail
