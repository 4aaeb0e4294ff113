#include "weft/Packing/Layers/LayoutRules.h"

#include <numeric>

namespace weft::packing {

using packed::MixedRadixLayout;
using Axis = MixedRadixLayout::Axis;

namespace {

/// Builds a layout in which each axis within a ciphertext has some bits of the
/// slot number to itself.
class LayoutBuilder {
public:
  LayoutBuilder(ArrayRef<int64_t> shape, uint32_t slots)
      : layout{llvm::to_vector(shape)}, slots(slots), freeBits(slots - 1) {}

  /// Adds as much of an axis as fits within a ciphertext, unless its bits are
  /// taken.
  void tryAdd(Axis axis) {
    axis.extent = std::min({axis.extent, countLeft(axis.dimension, axis.step),
                            llvm::divideCeilSigned(slots, axis.stride)});
    if (axis.extent < 2)
      return;
    // A stride such as 3 takes all bits up to those of its last position.
    uint64_t bits = llvm::NextPowerOf2((axis.extent - 1) * axis.stride) -
                    (axis.stride & -axis.stride);
    if ((bits & ~freeBits) != 0 || !extendsDigits(axis))
      return;
    freeBits &= ~bits;
    layout.add(axis);
  }

  /// Places the digits that have no axis yet, and returns the layout.
  MixedRadixLayout finish() {
    SmallVector<Axis> missing;
    for (unsigned dimension = layout.shape.size(); dimension-- > 0;)
      findMissingDigits(dimension, missing);
    for (Axis &digit : missing)
      placeInSlots(digit);
    int64_t stride = slots;
    for (Axis &digit : missing) {
      digit.stride = stride;
      layout.add(digit);
      stride *= digit.extent;
    }
    return std::move(layout);
  }

private:
  /// The values that index / `step` takes in a dimension.
  int64_t countLeft(unsigned dimension, int64_t step) const {
    return llvm::divideCeilSigned(layout.shape[dimension], step);
  }

  /// Whether `axis` can be a digit of its index beside those that have an axis.
  bool extendsDigits(const Axis &axis) const {
    return llvm::all_of(layout.axes, [&](const Axis &other) {
      return other.dimension != axis.dimension ||
             other.step % (axis.step * axis.extent) == 0 ||
             axis.step % (other.step * other.extent) == 0;
    });
  }

  void findMissingDigits(unsigned dimension,
                         SmallVectorImpl<Axis> &missing) const {
    auto own = llvm::filter_to_vector(layout.axes, [&](const Axis &axis) {
      return axis.dimension == dimension;
    });
    std::ranges::sort(own, {}, &Axis::step);
    int64_t step = 1;
    for (const Axis &axis : own) {
      missing.push_back({dimension, step, axis.step / step, 0});
      step = axis.step * axis.extent;
    }
    missing.push_back({dimension, step, countLeft(dimension, step), 0});
  }

  /// Moves as much of `digit` as fits into the highest free bits, where
  /// rotations wrap around. The rest stays in `digit`.
  void placeInSlots(Axis &digit) {
    while (freeBits != 0 && digit.extent > 1) {
      unsigned end = std::bit_width(freeBits);
      unsigned room = std::countl_one(freeBits << (64 - end));
      // A digit below the top one can only be cut into its factors.
      bool isTop = digit.extent == countLeft(digit.dimension, digit.step);
      unsigned wanted = llvm::Log2_64_Ceil(digit.extent);
      unsigned bits =
          wanted <= room ? wanted
          : isTop        ? room
                         : std::min<unsigned>(
                               room, llvm::countr_zero<uint64_t>(digit.extent));
      if (bits == 0)
        return;
      int64_t extent = std::min(digit.extent, int64_t{1} << bits);
      layout.add(
          {digit.dimension, digit.step, extent, int64_t{1} << (end - bits)});
      freeBits &= (uint64_t{1} << (end - bits)) - 1;
      digit.step *= extent;
      digit.extent = llvm::divideCeilSigned(digit.extent, extent);
    }
  }

  MixedRadixLayout layout;
  uint32_t slots;
  uint64_t freeBits;
};

/// A loop that steps through one dimension of the input and one of the output.
/// At least one of the two steps is 1.
struct Passage {
  unsigned input, output;
  int64_t inputStep, outputStep;
  /// Whether the weights vary along it, as along the channels of a depthwise
  /// convolution.
  bool hasWeights;
};

} // namespace

static SmallVector<Passage>
findPassages(const packed::Contraction &contraction) {
  SmallVector<LinearIndex> reads = *getLinearIndices(contraction.reads);
  SmallVector<LinearIndex> writes = *getLinearIndices(contraction.writes);
  // Where two loops pass through one dimension, the longer counts.
  auto loops = llvm::to_vector(llvm::seq<unsigned>(contraction.bounds.size()));
  std::ranges::sort(loops, {}, [&](unsigned loop) {
    return std::pair(-contraction.bounds[loop], loop);
  });
  SmallVector<Passage> passages;
  for (unsigned loop : loops) {
    auto moves = [&](const LinearIndex &index) {
      return index.factors[loop] != 0;
    };
    if (contraction.bounds[loop] == 1 || llvm::count_if(reads, moves) != 1 ||
        llvm::count_if(writes, moves) != 1)
      continue;
    unsigned input = llvm::find_if(reads, moves) - reads.begin();
    unsigned output = llvm::find_if(writes, moves) - writes.begin();
    Passage passage{input, output, reads[input].factors[loop],
                    writes[output].factors[loop],
                    contraction.weights.shape[loop] != 1};
    if (std::min(passage.inputStep, passage.outputStep) == 1 &&
        llvm::none_of(passages, [&](const Passage &other) {
          return other.input == input || other.output == output;
        }))
      passages.push_back(passage);
  }
  return passages;
}

/// The fewest slots that hold a tensor, or else `maxSlots`.
static uint32_t getDenseSlots(ArrayRef<int64_t> shape, uint32_t maxSlots) {
  uint64_t slots = 1;
  for (int64_t size : shape)
    slots = std::min<uint64_t>(slots * llvm::PowerOf2Ceil(size), maxSlots);
  return slots;
}

static void addCandidate(LayoutCandidates &candidates, packed::TensorType type,
                         const MixedRadixLayout &layout, uint32_t slots) {
  if (layout.getSpan() > packed::kMaxPositions / 2)
    return;
  type = packed::TensorType::get(type.getContext(), layout, slots);
  if (!llvm::is_contained(candidates, type))
    candidates.push_back(type);
}

/// Adds the padded row-major layout. The dimension that no longer fits is cut
/// by its low digits.
static void addRowMajor(LayoutCandidates &candidates, packed::TensorType type,
                        uint32_t maxSlots) {
  ArrayRef<int64_t> shape = type.getShape();
  uint32_t slots = getDenseSlots(shape, maxSlots);
  LayoutBuilder builder(shape, slots);
  int64_t stride = 1;
  for (unsigned dimension = shape.size(); dimension-- > 0 && stride < slots;) {
    int64_t step = llvm::divideCeilSigned(shape[dimension], slots / stride);
    builder.tryAdd({dimension, step, shape[dimension], stride});
    stride *= llvm::PowerOf2Ceil(shape[dimension]);
  }
  addCandidate(candidates, type, builder.finish(), slots);
}

/// Adds layouts whose slots have the top digits of some dimensions, which are
/// given innermost first. The digits take the low bits of a dense layout, the
/// high bits of one, or all bits.
static void addTiled(LayoutCandidates &candidates, packed::TensorType type,
                     ArrayRef<Axis> given, uint32_t maxSlots) {
  ArrayRef<int64_t> shape = type.getShape();
  SmallVector<Axis> tops(given);
  auto countRoom = [&](const Axis &top) -> int64_t {
    return llvm::PowerOf2Ceil(
        llvm::divideCeilSigned(shape[top.dimension], top.step));
  };
  auto countSlots = [&] {
    return llvm::product_of(llvm::map_range(tops, countRoom), int64_t{1});
  };
  while (countSlots() > maxSlots)
    std::ranges::max_element(tops.rbegin(), tops.rend(), {}, countRoom)->step *=
        2;
  // The doubling may overshoot: 70,000 rows fit in three ciphertexts of 32,768.
  for (auto [top, first] : llvm::zip_equal(tops, given))
    top.step = first.step * llvm::divideCeilSigned(shape[top.dimension],
                                                   first.step * countRoom(top));

  auto add = [&](uint32_t slots, int64_t stride) {
    LayoutBuilder builder(shape, slots);
    for (const Axis &top : tops) {
      builder.tryAdd({top.dimension, top.step, shape[top.dimension], stride});
      stride *= countRoom(top);
    }
    addCandidate(candidates, type, builder.finish(), slots);
  };
  uint32_t dense = getDenseSlots(shape, maxSlots);
  add(dense, 1);
  add(dense, dense / countSlots());
  if (countSlots() > 1)
    add(countSlots(), 1);
}

LayoutCandidates proposeInputLayouts(packed::TensorType input,
                                     const packed::Contraction *reader,
                                     uint32_t maxSlots) {
  LayoutCandidates candidates;
  // A dimension that `reader` steps through by s may also be cut by its index
  // modulo s, so that the stride leaves no gaps.
  for (bool splitsByStride : {false, true}) {
    SmallVector<Axis> tops;
    for (const Passage &passage :
         reader ? findPassages(*reader) : SmallVector<Passage>())
      if (!passage.hasWeights)
        tops.push_back(
            {passage.input, splitsByStride ? passage.inputStep : 1, 0, 0});
    std::ranges::sort(tops, std::greater(), &Axis::dimension);
    if (!tops.empty())
      addTiled(candidates, input, tops, maxSlots);
  }
  addRowMajor(candidates, input, maxSlots);
  return candidates;
}

/// The axis that keeps every `stride`-th index of `axis` where it is. None if
/// there is no such axis.
static std::optional<Axis> subsample(Axis axis, int64_t stride, bool isTop) {
  int64_t common = std::gcd(axis.step, stride), skip = stride / common;
  // A lower digit wraps around, which it must do at an index that is kept.
  if (!isTop && skip != 1 && (common != axis.step || axis.extent % skip != 0))
    return std::nullopt;
  return Axis{axis.dimension, axis.step / common,
              llvm::divideCeilSigned(axis.extent, skip), axis.stride * skip};
}

/// The axes that keep the indices of a passage in the slots where `input` has
/// them.
static SmallVector<Axis> keepAxes(const Passage &passage,
                                  ArrayRef<Passage> passages,
                                  packed::TensorType input) {
  // Whether no pixel's axis has the strides from `low` up to `high`.
  auto isGap = [&](int64_t low, int64_t high) {
    return llvm::none_of(input.getLayout().getAxes(), [&](const Axis &axis) {
      return axis.stride < high && axis.extent * axis.stride > low &&
             llvm::any_of(passages, [&](const Passage &other) {
               return other.input == axis.dimension && !other.hasWeights;
             });
    });
  };
  SmallVector<Axis> axes;
  for (Axis axis : input.getLayout().getAxes()) {
    if (axis.dimension != passage.input || axis.stride >= input.getSlots())
      continue;
    // The top digit may grow into its padding.
    bool isTop = axis.step * axis.extent >= input.getShape()[axis.dimension];
    if (isTop)
      axis.extent = llvm::divideCeil(
          llvm::NextPowerOf2((axis.extent - 1) * axis.stride), axis.stride);
    axis.dimension = passage.output;
    std::optional<Axis> kept = subsample(axis, passage.inputStep, isTop);
    if (!kept)
      continue;
    // An upsampling puts its new pixels back into the gaps, if there are any.
    int64_t factor = passage.outputStep;
    if (kept->step == 1 && kept->stride % factor == 0 &&
        (factor == 1 || isGap(kept->stride / factor, kept->stride)))
      axes.push_back(
          {kept->dimension, 1, kept->extent * factor, kept->stride / factor});
    kept->step *= factor;
    if (factor != 1 || kept->step != 1)
      axes.push_back(*kept);
  }
  return axes;
}

LayoutCandidates proposeOutputLayouts(const packed::Contraction &contraction,
                                      packed::TensorType input,
                                      packed::TensorType output,
                                      uint32_t maxSlots) {
  ArrayRef<int64_t> shape = output.getShape();
  SmallVector<Axis> kept;
  // The slots up to the last one that a tiled loop reaches.
  uint32_t tiledSlots = 1;
  SmallVector<Passage> passages = findPassages(contraction);
  for (const Passage &passage : passages)
    for (const Axis &axis : keepAxes(passage, passages, input)) {
      kept.push_back(axis);
      if (!passage.hasWeights)
        tiledSlots = std::max<uint64_t>(
            tiledSlots, llvm::NextPowerOf2((axis.extent - 1) * axis.stride));
    }

  LayoutCandidates candidates;
  uint32_t dense = getDenseSlots(shape, maxSlots);
  for (uint32_t slots : {dense, 2 * dense, input.getSlots(), tiledSlots}) {
    if (slots > maxSlots || (slots == 1 && dense > 1))
      continue;
    LayoutBuilder builder(shape, slots);
    for (const Axis &axis : kept)
      builder.tryAdd(axis);
    addCandidate(candidates, output, builder.finish(), slots);
  }
  addRowMajor(candidates, output, maxSlots);
  return candidates;
}

} // namespace weft::packing
