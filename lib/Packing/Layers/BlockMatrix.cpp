#include "weft/Packing/Layers/BlockMatrix.h"

#include "TensorAccess.h"
#include "llvm/ADT/IntEqClasses.h"

#include <numeric>

namespace weft::packing {

using Motion = TensorAccess::Motion;

namespace {

/// A loop of which only the first `period` points are visited. It has a motion
/// in the input and one in the output, unless it leaves that tensor's indices
/// alone.
struct TiledLoop {
  unsigned loop;
  int64_t period;
  std::array<std::optional<Motion>, 2> motions;
  /// The stride of the tile.
  int64_t stride;
};

} // namespace

/// Finds the tiled loops, and lists the points of the others.
class BlockMatrix::Builder {
public:
  Builder(BlockMatrix &matrix, const packed::Contraction &contraction,
          ArrayRef<int64_t> bounds, packed::TensorType input,
          packed::TensorType output)
      : sides{{{input, contraction.reads}, {output, contraction.writes}}},
        visited(bounds), matrix(matrix), bounds(bounds),
        weightShape(contraction.weights.shape) {
    // Where two loops add to one index, only the longer can be tiled.
    auto order = llvm::to_vector(llvm::seq<unsigned>(visited.size()));
    std::ranges::sort(order, {}, [&](unsigned loop) {
      return std::pair(-visited[loop], loop);
    });
    for (unsigned loop : order)
      if (std::optional<TiledLoop> found = tryTiling(loop)) {
        tiled.push_back(*found);
        visited[loop] = found->period;
      }
    // The smallest stride comes last, so that a tile is filled in order.
    std::ranges::sort(tiled, std::greater(), &TiledLoop::stride);
    for (const TiledLoop &each : tiled)
      matrix.tileStrides.push_back(each.stride);
    matrix.factorSlots = matrix.getSlots();
    for (const TiledLoop &each : tiled) {
      if (!fills(each, matrix.factorSlots))
        break;
      matrix.factorSlots = each.stride;
    }
  }

  void addGroups() {
    // Joins the loops, and then the indices of both sides, in this numbering.
    unsigned loops = visited.size(), node = loops;
    llvm::IntEqClasses classes(loops + sides[0].indices.size() +
                               sides[1].indices.size());
    for (const TensorAccess &side : sides)
      for (const LinearIndex &index : side.indices) {
        for (auto [loop, factor] : llvm::enumerate(index.factors))
          if (factor != 0 && bounds[loop] > 1)
            classes.join(loop, node);
        ++node;
      }
    classes.compress();

    std::vector<Members> members(std::max(classes.getNumClasses(), 1U));
    for (node = 0; node < loops; ++node)
      members[classes[node]].loops.push_back(node);
    for (auto [s, side] : llvm::enumerate(sides))
      for (unsigned dimension = 0; dimension < side.indices.size(); ++dimension)
        members[classes[node++]].indices.push_back(
            {unsigned(s), dimension, side.layout.getOffsets(dimension)});
    for (Members &each : members)
      matrix.groups.push_back(listPoints(each));
    // The longest group is the innermost loop of a visit.
    std::ranges::sort(matrix.groups, {}, [](const LoopGroup &group) {
      return group.points.size();
    });
  }

  /// The input and the output.
  std::array<TensorAccess, 2> sides;
  /// The bounds of the points that are visited.
  SmallVector<int64_t> visited;

private:
  struct Index {
    unsigned side, dimension;
    /// What each of its values adds to the position.
    std::vector<uint32_t> offsets;
    int64_t value = 0;
  };
  struct Members {
    SmallVector<unsigned> loops;
    SmallVector<Index, 2> indices;
  };

  std::optional<TiledLoop> tryTiling(unsigned loop) const {
    if (weightShape[loop] != 1 || tiled.size() == rt::Tiles::kMaxRank)
      return std::nullopt;
    TiledLoop result{loop, 1, {}, 0};
    for (unsigned s : {0, 1}) {
      if (!sides[s].movesWith(loop))
        continue;
      std::optional<Motion> motion = sides[s].findMotion(loop);
      if (!motion || llvm::any_of(tiled, [&](const TiledLoop &other) {
            return other.motions[s] &&
                   other.motions[s]->dimension == motion->dimension;
          }))
        return std::nullopt;
      result.motions[s] = motion;
      result.period = std::lcm(result.period, motion->period);
    }
    std::array<int64_t, 2> strides{};
    for (auto [motion, stride] : llvm::zip_equal(result.motions, strides))
      if (motion) {
        motion->jump *= result.period / motion->period;
        stride = motion->stride * (result.period / motion->period);
      }
    result.stride = strides[matrix.isByInput() ? 0 : 1];
    if (result.stride == 0 || result.stride >= matrix.getSlots() ||
        (strides[0] - strides[1]) % matrix.getPeriod() != 0 ||
        result.period >= bounds[loop])
      return std::nullopt;
    return result;
  }

  /// Whether a loop copies a whole dimension, whose top digit has the highest
  /// bits below `slots` in both tensors.
  bool fills(const TiledLoop &each, uint32_t slots) const {
    int64_t bound = bounds[each.loop];
    if (each.stride *
            llvm::PowerOf2Ceil(llvm::divideCeilSigned(bound, each.period)) !=
        slots)
      return false;
    return llvm::all_of_zip(
        sides, each.motions,
        [&](const TensorAccess &side, const std::optional<Motion> &motion) {
          return motion && motion->period == each.period &&
                 motion->stride == each.stride &&
                 side.slots == matrix.getSlots() &&
                 side.layout.shape[motion->dimension] == bound &&
                 side.staysWithin(motion->dimension, bounds);
        });
  }

  /// Moves `indices` to the first point of `each`'s tile that lies within both
  /// tensors. Returns how many points do.
  int64_t clip(const TiledLoop &each, int64_t coordinate,
               MutableArrayRef<Index> indices) const {
    auto getJump = [&](const Index &index) {
      const std::optional<Motion> &motion = each.motions[index.side];
      return motion && motion->dimension == index.dimension ? motion->jump : 0;
    };
    int64_t first = 0;
    int64_t end =
        llvm::divideCeilSigned(bounds[each.loop] - coordinate, each.period);
    for (const Index &index : indices)
      if (int64_t jump = getJump(index)) {
        first = std::max(first, llvm::divideCeilSigned(-index.value, jump));
        end = std::min(end, llvm::divideCeilSigned(
                                std::ssize(index.offsets) - index.value, jump));
      }
    for (Index &index : indices)
      index.value += first * getJump(index);
    return std::max<int64_t>(end - first, 0);
  }

  LoopGroup listPoints(Members &members) const {
    LoopGroup group;
    for (auto [dimension, each] : llvm::enumerate(tiled))
      if (llvm::is_contained(members.loops, each.loop))
        group.tileDimensions.push_back(dimension);
    SmallVector<int64_t> ownBounds(visited.size(), 1);
    for (unsigned loop : members.loops)
      ownBounds[loop] = visited[loop];

    SmallVector<uint32_t> counts;
    forEachPoint(ownBounds, [&](ArrayRef<int64_t> point) {
      for (Index &index : members.indices)
        index.value = sides[index.side].indices[index.dimension](point);
      LoopGroup::Point own;
      counts.clear();
      for (unsigned dimension : group.tileDimensions) {
        const TiledLoop &each = tiled[dimension];
        own.size *=
            counts.emplace_back(clip(each, point[each.loop], members.indices));
      }
      for (const Index &index : members.indices) {
        if (own.size == 0 || index.value < 0 ||
            index.value >= std::ssize(index.offsets))
          return;
        (index.side == 0 ? own.from : own.to) += index.offsets[index.value];
      }
      for (auto [size, coordinate] : llvm::zip_equal(weightShape, point))
        own.weight = size == 1 ? own.weight : own.weight * size + coordinate;
      group.points.push_back(own);
      llvm::append_range(group.counts, counts);
    });
    return group;
  }

  BlockMatrix &matrix;
  ArrayRef<int64_t> bounds, weightShape;
  SmallVector<TiledLoop, 2> tiled;
};

/// Identifies a diagonal, and sorts as `BlockMatrix::diagonals` do.
static uint64_t getKey(const BlockMatrix::Diagonal &diagonal, uint32_t slots) {
  return uint64_t{diagonal.output} << 32 |
         (diagonal.input * slots + diagonal.offset);
}

/// Calls `visit(diagonal, weight, chosen)` for each tile whose weight is not
/// zero, until it returns false. The diagonal has that tile alone, and `chosen`
/// has the number of its point in each group.
template <class Visit> bool BlockMatrix::forEachWeight(Visit visit) const {
  unsigned inputBits = llvm::Log2_32(inputSlots);
  unsigned outputBits = llvm::Log2_32(outputSlots);
  SmallVector<size_t> chosen(groups.size());
  auto descend = [&](auto &self, size_t depth, LoopGroup::Point outer) -> bool {
    bool isInnermost = depth + 1 == groups.size();
    for (auto [number, point] : llvm::enumerate(groups[depth].points)) {
      chosen[depth] = number;
      uint32_t from = outer.from + point.from, to = outer.to + point.to;
      uint32_t weight = outer.weight + point.weight;
      uint32_t size = outer.size * point.size;
      if (!isInnermost) {
        if (!self(self, depth + 1, {from, to, weight, size}))
          return false;
        continue;
      }
      Diagonal diagonal{to >> outputBits,
                        from >> inputBits,
                        (from - to) & (getPeriod() - 1),
                        /*numTiles=*/1,
                        (isByInput() ? from : to) & (getSlots() - 1),
                        size};
      if (weights[weight] != 0 && !visit(diagonal, weights[weight], chosen))
        return false;
    }
    return true;
  };
  return descend(descend, 0, {});
}

std::optional<BlockMatrix>
BlockMatrix::compute(const packed::Contraction &contraction,
                     ArrayRef<int64_t> bounds, packed::TensorType input,
                     packed::TensorType output, MatrixLimits limits) {
  BlockMatrix matrix;
  matrix.inputSlots = input.getSlots();
  matrix.outputSlots = output.getSlots();
  matrix.weights = contraction.weights.elements;
  matrix.holdsPublicSteps = contraction.weights.holdsPublicSteps;
  Builder builder(matrix, contraction, bounds, input, output);
  matrix.points = llvm::product_of(builder.visited, 1.0);
  if (matrix.points > limits.points)
    return std::nullopt;
  builder.addGroups();

  DenseMap<uint64_t, uint32_t> numbers;
  if (!matrix.forEachWeight([&](const Diagonal &own, double, ArrayRef<size_t>) {
        auto [entry, isNew] = numbers.try_emplace(
            getKey(own, matrix.inputSlots), matrix.diagonals.size());
        if (isNew)
          matrix.diagonals.push_back(own);
        else
          ++matrix.diagonals[entry->second].numTiles;
        return matrix.diagonals.size() <= limits.diagonals;
      }))
    return std::nullopt;
  std::ranges::sort(matrix.diagonals, {}, [&](const Diagonal &diagonal) {
    return getKey(diagonal, matrix.inputSlots);
  });
  matrix.outputs = output.countCiphertexts();
  matrix.inputElements =
      builder.sides[0].countElements(input.countCiphertexts());
  return matrix;
}

std::vector<rt::Tiles> BlockMatrix::getTiles(bool coversPadding) const {
  std::vector<rt::Tiles> all(diagonals.size(), {getSlots(), tileStrides});
  DenseMap<uint64_t, rt::Tiles *> byKey;
  for (auto [diagonal, tiles] : llvm::zip_equal(diagonals, all))
    byKey[getKey(diagonal, inputSlots)] = &tiles;
  SmallVector<uint32_t> counts(tileStrides.size());
  forEachWeight(
      [&](const Diagonal &own, double weight, ArrayRef<size_t> chosen) {
        for (auto [group, number] : llvm::zip_equal(groups, chosen))
          for (auto [i, dimension] : llvm::enumerate(group.tileDimensions))
            counts[dimension] =
                group.counts[number * group.tileDimensions.size() + i];
        for (uint32_t dimension = 0, slots = getSlots();
             coversPadding && slots != factorSlots;
             slots = tileStrides[dimension++])
          counts[dimension] = slots / tileStrides[dimension];
        rt::Tiles &tiles = *byKey.at(getKey(own, inputSlots));
        tiles.starts.push_back(own.start);
        llvm::append_range(tiles.counts, counts);
        tiles.values.push_back(weight);
        return true;
      });
  return all;
}

bool BlockMatrix::isScalar(const Diagonal &diagonal) const {
  return diagonal.numTiles == 1 &&
         diagonal.size ==
             inputElements[diagonal.input] * (getSlots() / inputSlots);
}

} // namespace weft::packing
