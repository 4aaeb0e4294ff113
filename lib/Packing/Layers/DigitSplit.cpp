#include "weft/Packing/Layers/DigitSplit.h"

namespace weft::packing {

using Round = DigitSplit::Round;
using Masks = DigitSplit::Masks;

double LayerOffsets::estimateCost(const LayerCosts &costs) const {
  // Rows of `width` offsets: each input takes a row's baby steps, and each
  // output a giant step for every row.
  auto ofWidth = [&](size_t width) {
    double babies = 0, giants = 0, modUps = 0;
    for (const auto &[offsets, count] : inputs) {
      size_t own = std::min(offsets.size() - (offsets.front() == 0), width - 1);
      babies += count * own;
      modUps += own == 0 ? 0 : count;
    }
    for (const auto &[offsets, count] : outputs)
      giants += count * (llvm::divideCeil(offsets.size(), width) -
                         (offsets.front() == 0 || width > 1));
    return costs.ofRotations(babies + giants, modUps + giants);
  };
  double least = ofWidth(period + 1);
  for (size_t width = 1; allowsGiantSteps && width <= period;
       width += 1 + width / 8)
    least = std::min(least, ofWidth(width));
  return least;
}

DigitSplit::DigitSplit(Masks masks) : masks(masks) {
  // All bits of each digit but its highest.
  for (uint32_t mask : masks)
    bias |= mask & mask >> 1;
}

namespace {

/// Searches for the split of all layers that have the same offsets.
class SplitSearch {
public:
  SplitSearch(const LayerOffsets &layer, const LayerCosts &costs)
      : layer(layer), costs(costs), stamps(layer.slots) {
    for (const auto &offsets : llvm::make_first_range(layer.inputs))
      llvm::append_range(allOffsets, offsets);
    llvm::sort(allOffsets);
    allOffsets.erase(llvm::unique(allOffsets), allOffsets.end());
  }

  /// Changes the split for as long as that makes it cheaper. `keyUsers` has,
  /// for each amount, how many searches have a split that rotates by it.
  void improve(std::vector<int> &keyUsers) {
    for (uint32_t key : keys)
      --keyUsers[key];
    auto getTotal = [&](const DigitSplit &candidate) {
      return numLayers * getRotationCost(candidate) +
             LayerCosts::kKey *
                 llvm::count_if(getKeys(candidate), [&](uint32_t key) {
                   return keyUsers[key] == 0;
                 });
    };
    for (double least = getTotal(split), before = INFINITY; least < before;) {
      before = least;
      for (const Masks &masks : getNeighbours(split.getMasks()))
        if (double total = getTotal(DigitSplit(masks)); total < least) {
          least = total;
          split = DigitSplit(masks);
        }
    }
    keys = getKeys(split);
    for (uint32_t key : keys)
      ++keyUsers[key];
  }

  const LayerOffsets &layer;
  unsigned numLayers = 0;
  DigitSplit split{{layer.period - 1, 0, 0, 0}};

private:
  /// The splits that give one run of bits to another round, or swap two rounds.
  std::set<Masks> getNeighbours(const Masks &masks) const {
    std::set<Masks> neighbours;
    unsigned rounds =
        layer.allowsGiantSteps ? DigitSplit::NumRounds : DigitSplit::FirstGiant;
    for (unsigned round = 0; round < rounds; ++round) {
      for (uint32_t low = 1; low < layer.period; low *= 2)
        for (uint32_t high = 2 * low; high <= layer.period; high *= 2) {
          Masks moved = masks;
          for (uint32_t &mask : moved)
            mask &= ~(high - low);
          moved[round] |= high - low;
          neighbours.insert(moved);
        }
      for (unsigned other = 0; other < round; ++other) {
        Masks swapped = masks;
        std::swap(swapped[round], swapped[other]);
        neighbours.insert(swapped);
      }
    }
    return neighbours;
  }

  /// Whether `amount` is new since `stamp` was last raised.
  bool isNew(uint32_t amount) {
    return std::exchange(stamps[amount & (layer.slots - 1)], stamp) != stamp;
  }

  /// The rotations of one ciphertext in two rounds, which form a tree: it has a
  /// branch for each step of `trunk`, and that has one for each step of `twig`.
  struct Tree {
    double trunks = 0, twigs = 0;
    /// How many of the `trunks` have a twig.
    double forks = 0;
  };

  Tree countTree(const DigitSplit &candidate, ArrayRef<uint32_t> offsets,
                 Round trunk, Round twig) {
    auto count = [&](auto getAmount) {
      ++stamp;
      isNew(0);
      return llvm::count_if(offsets, [&](uint32_t offset) {
        return isNew(getAmount(candidate.getStep(trunk, offset),
                               candidate.getStep(twig, offset)));
      });
    };
    Tree tree;
    if (candidate.getMasks()[trunk] != 0)
      tree.trunks = count([](int32_t a, int32_t) { return a; });
    if (candidate.getMasks()[twig] != 0) {
      tree.twigs = count([](int32_t a, int32_t b) { return b ? a + b : 0; });
      tree.forks = count([](int32_t a, int32_t b) { return b ? a : 0; });
    }
    return tree;
  }

  double getRotationCost(const DigitSplit &candidate) {
    std::array<double, DigitSplit::NumRounds> rotations{};
    double modUps = 0;
    for (const auto &[offsets, count] : layer.inputs) {
      Tree tree = countTree(candidate, offsets, DigitSplit::FirstBaby,
                            DigitSplit::SecondBaby);
      rotations[DigitSplit::FirstBaby] += count * tree.trunks;
      rotations[DigitSplit::SecondBaby] += count * tree.twigs;
      modUps += count * (tree.forks + (tree.trunks + tree.twigs != 0));
    }
    for (const auto &[offsets, count] : layer.outputs) {
      Tree tree = countTree(candidate, offsets, DigitSplit::SecondGiant,
                            DigitSplit::FirstGiant);
      rotations[DigitSplit::SecondGiant] += count * tree.trunks;
      rotations[DigitSplit::FirstGiant] += count * tree.twigs;
      modUps += count * (tree.trunks + tree.twigs);
    }
    return costs.ofRotations(llvm::sum_of(rotations), modUps) +
           LayerCosts::kRound * (rotations.size() - llvm::count(rotations, 0));
  }

  SmallVector<uint32_t> getKeys(const DigitSplit &candidate) {
    SmallVector<uint32_t> amounts;
    ++stamp;
    isNew(0);
    for (auto [round, mask] : llvm::enumerate(candidate.getMasks()))
      for (uint32_t offset :
           ArrayRef(allOffsets).take_front(mask == 0 ? 0 : allOffsets.size()))
        if (uint32_t step = candidate.getStep(Round(round), offset);
            isNew(step))
          amounts.push_back(step & (layer.slots - 1));
    return amounts;
  }

  const LayerCosts &costs;
  std::vector<uint32_t> allOffsets;
  /// The amounts that `split` has added to the users of keys.
  SmallVector<uint32_t> keys;
  std::vector<uint32_t> stamps;
  uint32_t stamp = 0;
};

} // namespace

std::vector<DigitSplit> DigitSplit::choose(ArrayRef<LayerOffsets> layers,
                                           const LayerCosts &costs) {
  std::vector<SplitSearch> searches;
  std::map<LayerOffsets, size_t> searchOf;
  uint32_t slots = 1;
  for (const LayerOffsets &layer : layers) {
    auto [entry, isNew] = searchOf.try_emplace(layer, searches.size());
    if (isNew)
      searches.emplace_back(layer, costs);
    ++searches[entry->second].numLayers;
    slots = std::max(slots, layer.slots);
  }
  // In the first sweep, a layer sees the keys of the layers before it. In the
  // second, it sees those of all others.
  std::vector<int> keyUsers(slots);
  for (int sweep = 0; sweep < 2; ++sweep)
    for (SplitSearch &search : searches)
      search.improve(keyUsers);
  std::vector<DigitSplit> splits;
  for (const LayerOffsets &layer : layers)
    splits.push_back(searches[searchOf.at(layer)].split);
  return splits;
}

} // namespace weft::packing
