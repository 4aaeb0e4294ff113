#include "Composition.h"

namespace weft::packed {

/// Work on a tensor's elements counts as cheap up to this many of them. No
/// tensor of a program has more, but the loop nest of a convolution may.
constexpr double kManyElements = 1 << 26;
/// A fused layer may visit a point for each element of the tensor that it
/// saves, up to this many.
constexpr double kFewPoints = 1 << 20;

namespace {

/// An index that must lie in [0, `size`). A point where it does not is skipped.
struct BoundedIndex : LinearIndex {
  int64_t size;
};
using Indices = SmallVector<BoundedIndex, 0>;

/// The joined loops of two contractions, while equations eliminate them.
struct JointLoops {
  JointLoops(const ShapedContraction &first, const ShapedContraction &second);

  /// Eliminates a loop for each equation. None if every way to do so leaves a
  /// condition that a contraction cannot express, or more than `maxPoints`.
  std::optional<JointLoops> solve() const;
  bool isEmpty() const { return llvm::is_contained(bounds, 0); }
  /// Removes the loops that run once, which include the eliminated ones.
  void dropUnitLoops();

  SmallVector<int64_t> bounds;
  /// The points of the larger contraction.
  double maxPoints;
  /// The loops, in the order in which to try eliminating them.
  SmallVector<unsigned> order;
  /// Each of these must be zero.
  Indices equations;
  /// The counters of each contraction's own loops, and the three tensors'
  /// indices.
  Indices firstLoops, secondLoops, input, middle, output;

private:
  auto getAll() {
    return llvm::concat<BoundedIndex>(equations, firstLoops, secondLoops, input,
                                      middle, output);
  }
  /// Replaces `loop` with `value` everywhere, and gives it a new bound.
  void substitute(unsigned loop, const LinearIndex &value, int64_t bound);
  void narrow(const BoundedIndex &index);
  bool isImplied(const BoundedIndex &condition) const;
  bool removeConditions();
};

} // namespace

/// The results of `map`, as indices of a tensor of `shape`. The map's loops
/// begin at `offset` among `bounds`. A loop that runs once gets no factor.
static Indices getIndices(AffineMap map, ArrayRef<int64_t> shape,
                          ArrayRef<int64_t> bounds, size_t offset = 0) {
  Indices indices;
  for (auto [own, size] : llvm::zip_equal(*getLinearIndices(map), shape)) {
    BoundedIndex index{{own.constant, SmallVector<int64_t>(bounds.size())},
                       size};
    for (auto [loop, factor] : llvm::enumerate(own.factors))
      index.factors[offset + loop] = bounds[offset + loop] == 1 ? 0 : factor;
    indices.push_back(std::move(index));
  }
  return indices;
}

static AffineMap getMap(const Indices &indices, size_t loops,
                        MLIRContext *context) {
  return getLinearMap(SmallVector<LinearIndex>(indices.begin(), indices.end()),
                      loops, context);
}

/// The loops that move `index`.
static SmallVector<unsigned> getLoops(const LinearIndex &index) {
  return llvm::filter_to_vector(
      llvm::seq<unsigned>(index.factors.size()),
      [&](unsigned loop) { return index.factors[loop] != 0; });
}

static bool staysInside(const BoundedIndex &index, ArrayRef<int64_t> bounds) {
  auto [least, greatest] = index.getExtremes(bounds);
  return least >= 0 && greatest < index.size;
}

static size_t countMoved(const Indices &indices, unsigned loop) {
  return llvm::count_if(indices, [&](const BoundedIndex &index) {
    return index.factors[loop] != 0;
  });
}

//===----------------------------------------------------------------------===//
// JointLoops
//===----------------------------------------------------------------------===//

JointLoops::JointLoops(const ShapedContraction &first,
                       const ShapedContraction &second)
    : maxPoints(std::max(first.countPoints(), second.countPoints())) {
  // The loops of the copy come last and are eliminated first, so that the other
  // contraction keeps its form.
  bool keepsSecond = first.isCopy();
  bounds = (keepsSecond ? second : first).bounds;
  size_t kept = bounds.size();
  bounds.append((keepsSecond ? first : second).bounds);
  order = llvm::to_vector(llvm::seq<unsigned>(bounds.size()));
  std::ranges::rotate(order, order.begin() + kept);

  size_t firstAt = keepsSecond ? kept : 0, secondAt = keepsSecond ? 0 : kept;
  auto getCounters = [&](const ShapedContraction &layer, size_t offset) {
    return getIndices(AffineMap::getMultiDimIdentityMap(
                          layer.bounds.size(), layer.reads.getContext()),
                      layer.bounds, bounds, offset);
  };
  firstLoops = getCounters(first, firstAt);
  secondLoops = getCounters(second, secondAt);
  input = getIndices(first.reads, first.inputShape, bounds, firstAt);
  middle = getIndices(first.writes, first.outputShape, bounds, firstAt);
  output = getIndices(second.writes, second.outputShape, bounds, secondAt);
  equations = getIndices(second.reads, second.inputShape, bounds, secondAt);
  for (auto [equation, written] : llvm::zip_equal(equations, middle))
    equation.addMultiple(written, -1);
}

void JointLoops::substitute(unsigned loop, const LinearIndex &value,
                            int64_t bound) {
  bounds[loop] = bound;
  for (BoundedIndex &index : getAll()) {
    index.addMultiple(value, std::exchange(index.factors[loop], 0));
    if (bound == 1)
      index.factors[loop] = 0;
  }
}

std::optional<JointLoops> JointLoops::solve() const {
  JointLoops rest = *this;
  if (equations.empty())
    return rest.removeConditions() &&
                   llvm::product_of(rest.bounds, 1.0) <= maxPoints
               ? std::optional(rest)
               : std::nullopt;
  LinearIndex equation = rest.equations.pop_back_val();
  auto [least, greatest] = equation.getExtremes(bounds);
  if (least > 0 || greatest < 0) {
    rest.bounds.push_back(0);
    return rest;
  }
  if (least == greatest)
    return rest.solve();
  for (unsigned loop : order) {
    int64_t factor = equation.factors[loop];
    if (std::abs(factor) != 1)
      continue;
    LinearIndex value{0, SmallVector<int64_t>(bounds.size())};
    value.addMultiple(equation, -factor);
    value.factors[loop] = 0;
    JointLoops next = rest;
    next.substitute(loop, value, /*bound=*/1);
    if (std::optional<JointLoops> solution = next.solve())
      return solution;
  }
  return std::nullopt;
}

/// If one loop alone moves `index`, cuts that loop to the part where the index
/// is in bounds.
void JointLoops::narrow(const BoundedIndex &index) {
  SmallVector<unsigned> loops = getLoops(index);
  if (loops.empty() && !staysInside(index, bounds))
    bounds.push_back(0);
  if (loops.size() != 1)
    return;
  unsigned loop = loops.front();
  int64_t factor = index.factors[loop];
  int64_t from = -index.constant, to = index.size - 1 - index.constant;
  if (factor < 0)
    std::swap(from, to);
  int64_t first = std::max<int64_t>(0, llvm::divideCeilSigned(from, factor));
  int64_t end = std::min(bounds[loop], llvm::divideFloorSigned(to, factor) + 1);
  LinearIndex shifted{first, SmallVector<int64_t>(bounds.size())};
  shifted.factors[loop] = 1;
  substitute(loop, shifted, std::max<int64_t>(0, end - first));
}

/// Whether a point that breaks `condition` is outside the loops, the input or
/// the output anyway.
bool JointLoops::isImplied(const BoundedIndex &condition) const {
  auto [least, greatest] = condition.getExtremes(bounds);
  bool holdsBelow = least >= 0, holdsAbove = greatest < condition.size;
  for (const BoundedIndex &index :
       llvm::concat<const BoundedIndex>(input, output)) {
    if (index.factors != condition.factors)
      continue;
    int64_t shift = index.constant - condition.constant;
    holdsBelow |= shift <= 0;
    holdsAbove |= condition.size + shift >= index.size;
  }
  return holdsBelow && holdsAbove;
}

/// Whether the bounds of the eliminated loops, and those of the middle tensor,
/// can be left out.
bool JointLoops::removeConditions() {
  for (const BoundedIndex &index : getAll()) {
    narrow(index);
    if (isEmpty())
      return true;
  }
  return llvm::all_of(
      llvm::concat<BoundedIndex>(firstLoops, secondLoops, middle),
      [&](const BoundedIndex &condition) { return isImplied(condition); });
}

void JointLoops::dropUnitLoops() {
  for (size_t loop = bounds.size(); loop-- > 0;) {
    if (bounds[loop] != 1)
      continue;
    bounds.erase(bounds.begin() + loop);
    for (BoundedIndex &index : getAll())
      index.factors.erase(index.factors.begin() + loop);
  }
}

//===----------------------------------------------------------------------===//
// ShapedContraction
//===----------------------------------------------------------------------===//

ShapedContraction ShapedContraction::getIdentity(MLIRContext *context,
                                                 ArrayRef<int64_t> shape) {
  return {Contraction::getIdentity(context, shape), llvm::to_vector(shape),
          llvm::to_vector(shape)};
}

bool ShapedContraction::isScaling() const {
  return inputShape == outputShape && isCopy() &&
         countPoints() == llvm::product_of(outputShape, 1.0) &&
         llvm::all_of_zip(
             getIndices(reads, inputShape, bounds),
             getIndices(writes, outputShape, bounds),
             [&](const BoundedIndex &from, const BoundedIndex &to) {
               return from.constant == to.constant &&
                      from.factors == to.factors && staysInside(to, bounds);
             });
}

/// About how many points packing will visit. It fills in a loop as a tile if no
/// weight varies along it, and it has an index of each tensor to itself.
static double countVisited(const ShapedContraction &layer,
                           ArrayRef<int64_t> weightShape) {
  ArrayRef<int64_t> bounds = layer.bounds;
  Indices reads = getIndices(layer.reads, layer.inputShape, bounds);
  Indices writes = getIndices(layer.writes, layer.outputShape, bounds);
  auto loops = llvm::to_vector(llvm::seq<unsigned>(bounds.size()));
  std::ranges::sort(
      loops, {}, [&](unsigned loop) { return std::pair(-bounds[loop], loop); });
  double visited = 1;
  SmallPtrSet<const BoundedIndex *, 8> taken;
  for (unsigned loop : loops) {
    auto moves = [&](const BoundedIndex &index) {
      return index.factors[loop] > 0 && !taken.contains(&index);
    };
    const BoundedIndex *from = llvm::find_if(reads, moves);
    const BoundedIndex *to = llvm::find_if(writes, moves);
    if (weightShape[loop] == 1 && from != reads.end() && to != writes.end() &&
        countMoved(reads, loop) == 1 && countMoved(writes, loop) == 1)
      taken.insert({from, to});
    else
      visited *= bounds[loop];
  }
  return visited;
}

std::optional<ShapedContraction>
ShapedContraction::fuseWith(const ShapedContraction &next) const {
  std::optional<JointLoops> joint = isCopy() || next.isCopy()
                                        ? JointLoops(*this, next).solve()
                                        : std::nullopt;
  if (!joint)
    return std::nullopt;
  ShapedContraction fused{{{0}, {}, {}, {}}, inputShape, next.outputShape};
  if (joint->isEmpty())
    return fused;

  joint->dropUnitLoops();
  fused.bounds = joint->bounds;
  auto toMap = [&](const Indices &indices) {
    return getMap(indices, fused.bounds.size(), reads.getContext());
  };
  fused.reads = toMap(joint->input);
  fused.writes = toMap(joint->output);
  AffineMap own = toMap(joint->firstLoops), other = toMap(joint->secondLoops);
  // A factor for each channel folds into a convolution's weights. One for each
  // pixel would make them as many as the multiply-adds.
  SmallVector<int64_t> weightShape =
      getCommonShape(weights.getReindexedShape(own, fused.bounds),
                     next.weights.getReindexedShape(other, fused.bounds));
  if (countVisited(fused, weightShape) >
      std::max(countVisited(*this, weights.shape) +
                   countVisited(next, next.weights.shape),
               std::min(llvm::product_of(outputShape, 1.0), kFewPoints)))
    return std::nullopt;
  CompactTensor more = weights.reindex(own, fused.bounds);
  CompactTensor fewer = next.weights.reindex(other, fused.bounds);
  if (more.elements.size() < fewer.elements.size())
    std::swap(more, fewer);
  fused.weights = more.combine(fewer, std::multiplies());
  return fused;
}

std::optional<CompactTensor>
ShapedContraction::apply(const CompactTensor &x) const {
  CompactTensor result = CompactTensor::getSplat(outputShape.size(), 0);
  if (x.getSplat() == 0.0)
    return result;
  Indices from = getIndices(reads, inputShape, bounds);
  Indices to = getIndices(writes, outputShape, bounds);

  // Only the loops along which something changes are run.
  SmallVector<int64_t> run = weights.shape;
  auto runLoopsOf = [&](const LinearIndex &index) {
    for (unsigned loop : getLoops(index))
      run[loop] = bounds[loop];
  };
  for (auto [index, size] : llvm::zip_equal(from, x.shape))
    if (size != 1 || !staysInside(index, bounds))
      runLoopsOf(index);
  for (auto [index, size] : llvm::zip_equal(to, result.shape)) {
    SmallVector<unsigned> loops = getLoops(index);
    bool isUniform = loops.size() == 1 && run[loops[0]] == 1 &&
                     countMoved(to, loops[0]) == 1 &&
                     bounds[loops[0]] == index.size &&
                     staysInside(index, bounds);
    size = isUniform ? 1 : index.size;
    if (!isUniform)
      runLoopsOf(index);
  }
  double elements = std::max(llvm::product_of(inputShape, 1.0),
                             llvm::product_of(outputShape, 1.0));
  double limit =
      std::max({std::min(elements, kManyElements),
                double(weights.elements.size()), double(x.elements.size())});
  if (llvm::product_of(run, 1.0) > limit)
    return std::nullopt;

  double repeats = 1;
  for (auto [loop, bound] : llvm::enumerate(bounds))
    if (run[loop] == 1 && countMoved(to, loop) == 0)
      repeats *= bound;
  result.elements.resize(llvm::product_of(result.shape));
  SmallVector<int64_t> read, written;
  forEachPoint(run, [&](ArrayRef<int64_t> point) {
    auto locate = [&](const Indices &indices, SmallVector<int64_t> &values) {
      values.clear();
      return llvm::all_of(indices, [&](const BoundedIndex &index) {
        int64_t value = values.emplace_back(index(point));
        return value >= 0 && value < index.size;
      });
    };
    if (locate(from, read) && locate(to, written))
      result.elements[result.getPosition(written)] +=
          repeats * weights[point] * x[read];
  });
  return CompactTensor::compress(result.shape, result.elements);
}

} // namespace weft::packed
