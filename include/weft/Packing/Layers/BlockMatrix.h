// A contraction between two layouts, as diagonals between their ciphertexts.
//
// A diagonal holds the weights that move data by one amount. Take y[p] = a x[p]
// + b x[p + 1], with x and y in consecutive slots:
//
//   offset 0:   a a a a
//   offset 1:   b b b 0
//
// Every p moves data by the same amounts. So only one p is visited, and the
// others are filled in as a tile. A loop is *tiled* like this if no weight
// depends on it, and a step along it moves as many slots in the input as in the
// output. The pixels of a convolution and the rows of a batch are tiled, and
// the work then follows the weights. Any other loop is visited point by point,
// so that every pair of layouts is possible.
//
// The two layouts may differ in their slots. Offsets then count modulo the
// fewer, and a diagonal has the more. A shorter input repeats, so any of its
// copies will do. For a shorter output, the segments of the product are added
// up. So a 2x4 matrix has two diagonals:
//
//   | a b c d |      offset 0:   a f c h
//   | e f g h |      offset 1:   e b g d       by the slots of the input

#ifndef WEFT_PACKING_LAYERS_BLOCKMATRIX_H
#define WEFT_PACKING_LAYERS_BLOCKMATRIX_H

#include "weft/Dialect/Packed/IR/Contraction.h"
#include "weft/contract/Tiles.h"

namespace weft::packing {

/// The most work to spend on one contraction.
struct MatrixLimits {
  double points = 1 << 23;
  size_t diagonals = SIZE_MAX;
};

class BlockMatrix {
public:
  /// The ciphertext `input`, rotated by `offset`, is multiplied by this
  /// diagonal and added to the ciphertext `output`.
  struct Diagonal {
    uint32_t output, input, offset;
    uint32_t numTiles;
    /// The first slot of its first tile, and how many slots that tile has.
    uint32_t start, size;
  };

  /// The matrix of the points of `contraction` below `bounds`, or none if it is
  /// beyond the limits. The types must have layouts, and the weights must
  /// outlive the matrix.
  static std::optional<BlockMatrix>
  compute(const packed::Contraction &contraction, ArrayRef<int64_t> bounds,
          packed::TensorType input, packed::TensorType output,
          MatrixLimits limits = {});

  /// The slots of a diagonal.
  uint32_t getSlots() const { return std::max(inputSlots, outputSlots); }
  /// What offsets count modulo.
  uint32_t getPeriod() const { return std::min(inputSlots, outputSlots); }
  /// Whether a weight lies in the slot of the element that it multiplies. If
  /// not, it lies in the slot that it adds to.
  bool isByInput() const { return inputSlots > outputSlots; }

  /// The weights of each of `diagonals`. With `coversPadding`, they go on over
  /// rows that are padding, and so repeat after `factorSlots`. That suits a
  /// factor, since padding is zero, but not an addend.
  std::vector<rt::Tiles> getTiles(bool coversPadding) const;

  /// Whether a diagonal has one tile, which meets every element of its input
  /// ciphertext. Padding is zero, so a scalar then gives the same product.
  bool isScalar(const Diagonal &diagonal) const;

  uint32_t inputSlots = 0, outputSlots = 0;
  uint32_t outputs = 0;
  /// The period of the diagonals. It is shorter than their slots if the rows of
  /// a batch are in the highest bits, since all rows have the same weights.
  uint32_t factorSlots = 0;
  /// Whether the weights are steps of the formula over the public arguments.
  bool holdsPublicSteps = false;
  /// By output, then input, then offset.
  std::vector<Diagonal> diagonals;
  /// How many points of the loops are visited.
  double points = 0;

private:
  /// The visited points of some loops that share no index with any other loop.
  /// A point of the whole nest is a sum of one from each group.
  struct LoopGroup {
    /// Positions in the input, the output and the weights, and a tile's size.
    struct Point {
      uint32_t from = 0, to = 0, weight = 0, size = 1;
    };
    std::vector<Point> points;
    /// Which dimensions of a tile the group's tiled loops are, and for each
    /// point its count in each of those.
    SmallVector<unsigned> tileDimensions;
    std::vector<uint32_t> counts;
  };
  class Builder;

  template <class Visit> bool forEachWeight(Visit visit) const;

  ArrayRef<double> weights;
  std::vector<LoopGroup> groups;
  std::vector<uint32_t> tileStrides;
  /// How many elements each input ciphertext holds.
  std::vector<uint32_t> inputElements;
};

} // namespace weft::packing

#endif // WEFT_PACKING_LAYERS_BLOCKMATRIX_H
