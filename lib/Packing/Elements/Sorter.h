// Sorts by comparing all pairs at once (Mazzone et al., 2025), so that the
// depth hardly grows with the number of elements.
//
// An element can stand at place k if at most k others are less, and at most
// n - 1 - k are greater. Its *weight* for that place is then 1:
//
//   keys       7  2  7  5
//   less       2  0  2  1
//   greater    0  3  0  2
//   place 2    1  0  1  0       the value there is (7 + 7) / 2
//
// No polynomial can compare keys that are very close. It need not, since the
// keys that share a place are then close too, and their mean will do. So a tie
// never refuses a value. It refuses an index only at a place that is asked for,
// and keys with a resolution have no such ties.

#ifndef WEFT_LIB_PACKING_ELEMENTS_SORTER_H
#define WEFT_LIB_PACKING_ELEMENTS_SORTER_H

#include "weft/Packing/Elements/Arithmetic.h"

namespace weft::packing {

class Sorter {
public:
  /// The most pairs that may be compared at once.
  static constexpr int64_t kMostPairs = 1 << 22;

  /// `keys` holds rows of `length` elements. Of equal keys, the earlier comes
  /// first.
  Sorter(Arithmetic &arithmetic, Location loc, Scalars keys, int64_t length);

  /// For each of `count` places from `first` on, the key of each row there.
  Scalars getValues(int64_t first, int64_t count);
  /// Likewise the index of that key in its row.
  Scalars getIndices(int64_t first, int64_t count);

  /// The truth value for a key that is less than another, equal, or greater.
  struct Outcomes {
    bool before, at, after;
  };
  /// Compares each key with the one at `place` of its row. None if the keys
  /// have a resolution, and an ordinary comparison with that key is the way.
  std::optional<Scalars> compareWith(int64_t place, Outcomes outcomes);

private:
  /// What to do about keys that are too close to compare.
  enum class Ties { Share, Average, Refuse };

  Scalars isPositive(Scalars elements, double gap,
                     std::optional<ckks::Blur> blur);
  /// For each key, how many of its row come before it, and then likewise after.
  Scalars countRivals(Ties ties);
  /// For each place, the weight of each key. `isLater` gets whether each key
  /// stands after the first place.
  Scalars getWeights(int64_t first, int64_t count, Ties ties,
                     Scalars *isLater = nullptr);
  /// For each place and row, the sum of `payloads` times their weights. There
  /// is a payload for each key, or one for all.
  Scalars pick(const Scalars &weights, const Scalars &payloads);
  /// Promises that `values` are between the least and the greatest of `among`.
  Scalars confine(Scalars values, const Scalars &among);
  /// Refuses a run in which keys share a place. `values` are from 0 to `most`,
  /// and there are equally many for each place and row.
  Scalars refuseTies(Scalars values, double most, const Scalars &weights);
  Scalars findValues(int64_t first, int64_t count);
  Scalars findLeast();
  /// Whether there are so many pairs, or so few rounds, that a sorting network
  /// of maxima is cheaper.
  bool prefersNetwork() const;
  Scalars runNetwork(int64_t first, int64_t count);
  /// The payload of each row's least key, by comparing in groups.
  Scalars pickLeastInGroups(const Scalars &payloads);

  int64_t countPairs() const { return std::ssize(keys) * length; }

  Arithmetic &arithmetic;
  Graph &graph;
  Location loc;
  Scalars keys;
  int64_t length, rows;
  /// Whether the keys have a resolution, so that every comparison is decided.
  bool isExact;
};

} // namespace weft::packing

#endif // WEFT_LIB_PACKING_ELEMENTS_SORTER_H
