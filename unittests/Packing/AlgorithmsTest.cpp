// Lowers random contractions between random layouts, and compares every slot of
// the result with the contraction's definition.

#include "weft/Packing/Layers/Algorithms.h"

#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/CKKS/IR/Slots.h"
#include "weft/Packing/Layers/LayoutRules.h"
#include "weft/Packing/Layouts.h"

#include <gtest/gtest.h>

#include <random>

namespace weft::packing {
namespace {

using packed::Contraction;
using packed::TensorType;
using Shape = SmallVector<int64_t>;

/// Runs the operations of a block, given the slots of its arguments.
void evaluate(Block &block, DenseMap<Value, Slots> &values) {
  for (Operation &op : block) {
    Value result = op.getResult(0);
    if (!ckks::isCiphertext(result)) {
      values[result] = *getConstantSlots(result);
      continue;
    }
    Slots y(ckks::getCiphertextType(result).getSlots());
    Slots x = op.getNumOperands() == 0 ? y : values.at(op.getOperand(0));
    if (auto rotate = dyn_cast<ckks::RotateOp>(op))
      x = rotateSlots<Complex>(x, rotate.getSteps());
    // A resize repeats its input, and a sum adds up its segments.
    for (size_t i = 0; i < std::max(x.size(), y.size()); ++i)
      y[i % y.size()] += x[i % x.size()];
    if (op.getNumOperands() == 2)
      for (auto [a, b] : llvm::zip_equal(y, values.at(op.getOperand(1))))
        a = isa<ckks::AddOp>(op) ? a + b : a * b;
    values[result] = std::move(y);
  }
}

class AlgorithmsTest : public testing::Test {
protected:
  AlgorithmsTest() {
    context.loadDialect<packed::PackedDialect, ckks::CKKSDialect>();
  }

  int64_t draw(int64_t low, int64_t high) {
    return low + random() % (high - low + 1);
  }

  AffineExpr d(unsigned index) { return getAffineDimExpr(index, &context); }

  packed::CompactTensor drawWeights(const Shape &shape) {
    packed::CompactTensor weights{shape, {}};
    for (int64_t left = llvm::product_of(shape); left > 0; --left)
      weights.elements.push_back(draw(-9, 9));
    return weights;
  }

  /// A convolution over (o, p, q, i, k, l), from `input` to `output`. Some are
  /// depthwise, some are poolings, and some of each kind are transposed.
  Contraction drawConvolution(Shape &input, Shape &output) {
    int64_t channels = draw(1, 5);
    bool isDepthwise = draw(0, 3) == 0, isPooling = draw(0, 2) == 0;
    int64_t pixels = isPooling ? 2 : 9, taps = isPooling ? 13 : 3;
    Shape bounds = {
        isDepthwise ? channels : draw(1, 6), draw(1, pixels), draw(1, pixels),
        isDepthwise ? 1 : channels,          draw(1, taps),   draw(1, taps)};
    SmallVector<AffineExpr> reads = {d(isDepthwise ? 0 : 3)},
                            writes = {d(0), d(1), d(2)};
    input = {channels};
    output = {bounds[0], bounds[1], bounds[2]};
    for (unsigned axis : {1, 2}) {
      int64_t stride = draw(1, 3), dilation = draw(0, 3) == 0 ? 2 : 1;
      int64_t padding = std::max<int64_t>(0, draw(isPooling ? -4 : 0, 2));
      reads.push_back(d(axis) * stride + d(axis + 3) * dilation - padding);
      input.push_back(std::max<int64_t>(
          1, (bounds[axis] - 1) * stride + (bounds[axis + 3] - 1) * dilation +
                 1 - 2 * padding + (draw(0, 3) == 0)));
    }
    if (draw(0, 3) == 0) {
      std::swap(reads, writes);
      std::swap(input, output);
    }
    packed::CompactTensor weights =
        drawWeights({bounds[0], 1, 1, bounds[3], isPooling ? 1 : bounds[4],
                     isPooling ? 1 : bounds[5]});
    return {bounds, AffineMap::get(6, 0, reads, &context),
            AffineMap::get(6, 0, writes, &context), weights};
  }

  /// A 3x3 convolution with padding, whose result has this side.
  Contraction getConvolution(int64_t inputs, int64_t outputs, int64_t side,
                             int64_t stride) {
    return {{outputs, side, side, inputs, 3, 3},
            AffineMap::get(
                6, 0,
                {d(3), d(1) * stride + d(4) - 1, d(2) * stride + d(5) - 1},
                &context),
            AffineMap::get(6, 0, {d(0), d(1), d(2)}, &context),
            {{outputs, 1, 1, inputs, 3, 3},
             std::vector<double>(outputs * inputs * 9, 1)}};
  }

  /// Any digits, in any order, with any gaps between them.
  MixedRadixLayout drawLayout(ArrayRef<int64_t> shape) {
    SmallVector<MixedRadixLayout::Axis> digits;
    for (auto [dimension, size] : llvm::enumerate(shape))
      for (int64_t step = 1; step < size; step *= digits.back().extent)
        digits.push_back({unsigned(dimension), step,
                          draw(2, llvm::divideCeilSigned(size, step)), 0});
    std::shuffle(digits.begin(), digits.end(), random);
    MixedRadixLayout layout{llvm::to_vector(shape)};
    for (MixedRadixLayout::Axis digit : digits) {
      digit.stride = draw(0, 1) ? llvm::PowerOf2Ceil(layout.getSpan())
                                : layout.getSpan() + draw(0, 2);
      layout.add(digit);
    }
    return layout;
  }

  TensorType getType(ArrayRef<int64_t> shape) {
    return TensorType::get(&context, shape, packed::LayoutAttr());
  }

  TensorType drawType(ArrayRef<int64_t> shape) {
    return TensorType::get(&context, drawLayout(shape), 1 << draw(0, 10));
  }

  TensorType drawFrom(const LayoutCandidates &candidates) {
    for (TensorType type : candidates)
      EXPECT_TRUE(succeeded(TensorType::verify(
          [&] { return emitError(UnknownLoc::get(&context)); }, type.getShape(),
          type.getLayout())));
    return candidates[draw(0, candidates.size() - 1)];
  }

  /// Gives each bit to any round.
  DigitSplit drawSplit(const LayerOffsets &offsets) {
    DigitSplit::Masks masks{};
    for (uint32_t bit = 1; bit < offsets.period; bit *= 2)
      masks[draw(0, offsets.allowsGiantSteps ? 3 : 1)] |= bit;
    return DigitSplit(masks);
  }

  struct Counts {
    size_t tiles = 0, plaintexts = 0, rotations = 0;
    uint32_t longestPeriod = 0;
    std::set<uint32_t> keys;
  };

  /// All numbers are small integers, so sums are exact.
  Counts check(const Contraction &contraction, TensorType from, TensorType to,
               bool drawsSplit = true) {
    Layout in(from), out(to);
    Slots x(size_t{in.parts} * in.slots), wanted(size_t{out.parts} * out.slots);
    for (uint32_t position : in.positions)
      x[position] = draw(1, 99);
    auto locate = [](const Layout &layout, AffineMap map,
                     ArrayRef<int64_t> point) -> std::optional<uint32_t> {
      int64_t element = 0;
      for (auto [index, size] :
           llvm::zip_equal(map.compose(point), layout.mixedRadix->shape)) {
        if (index < 0 || index >= size)
          return std::nullopt;
        element = element * size + index;
      }
      return layout.positions[element];
    };
    forEachPoint(contraction.bounds, [&](ArrayRef<int64_t> point) {
      auto read = locate(in, contraction.reads, point),
           write = locate(out, contraction.writes, point);
      if (read && write)
        wanted[*write] += contraction.weights[point] * x[*read];
    });

    Block block;
    ImplicitLocOpBuilder builder(UnknownLoc::get(&context), &context);
    builder.setInsertionPointToEnd(&block);
    DenseMap<Value, Slots> values;
    for (uint32_t part = 0; part < in.parts; ++part)
      values[block.addArgument(ckks::CiphertextType::get(&context, in.slots),
                               builder.getLoc())] =
          ArrayRef(x).slice(size_t{part} * in.slots, in.slots);
    auto algorithm = PackingAlgorithm::choose(contraction, from, to, costs);
    SmallVector<Value> outputs = algorithm->lower(
        builder, block.getArguments(),
        drawsSplit ? drawSplit(algorithm->offsets)
                   : DigitSplit::choose(algorithm->offsets, costs).front());
    evaluate(block, values);
    Slots got;
    for (Value output : outputs)
      llvm::append_range(got, values.at(output));
    EXPECT_EQ(got, wanted);

    Counts counts;
    for (auto op : block.getOps<ckks::TilesOp>()) {
      rt::Tiles tiles = op.getValue().getValue();
      EXPECT_EQ(tiles.findFault(), "");
      counts.tiles += tiles.values.size();
      tiles.dropRepeats();
      counts.longestPeriod = std::max(counts.longestPeriod, tiles.slots);
      ++counts.plaintexts;
    }
    for (auto rotate : block.getOps<ckks::RotateOp>()) {
      counts.keys.insert(rotate.getSteps());
      ++counts.rotations;
    }
    return counts;
  }

  /// Checks a contraction in the densest layouts that are proposed for it.
  Counts checkDensest(const Contraction &contraction, ArrayRef<int64_t> input,
                      ArrayRef<int64_t> output, uint32_t slots) {
    TensorType from =
        proposeInputLayouts(getType(input), &contraction, slots).front();
    return check(
        contraction, from,
        proposeOutputLayouts(contraction, from, getType(output), slots).front(),
        /*drawsSplit=*/false);
  }

  LayerCosts costs{Target::Avx2};
  MLIRContext context{MLIRContext::Threading::DISABLED};
  std::mt19937_64 random{1}; // NOLINT: the test must be reproducible.
};

TEST_F(AlgorithmsTest, AnyTwoLayoutsGiveTheContraction) {
  for (int trial = 0; trial < 100 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    Shape input, output;
    Contraction contraction = drawConvolution(input, output);
    TensorType from = drawType(input);
    check(contraction, from, drawType(output));
    check(Contraction::getIdentity(&context, input), from, from);
    check(contraction, from,
          drawFrom(proposeOutputLayouts(contraction, from, getType(output),
                                        1 << draw(0, 10))));
  }
}

TEST_F(AlgorithmsTest, ProposedLayoutsGiveTheContraction) {
  for (int trial = 0; trial < 400 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    Shape input, output;
    Contraction contraction = drawConvolution(input, output);
    uint32_t slots = 1 << draw(0, 12);
    TensorType from =
        drawFrom(proposeInputLayouts(getType(input), &contraction, slots));
    check(contraction, from,
          drawFrom(
              proposeOutputLayouts(contraction, from, getType(output), slots)),
          /*drawsSplit=*/trial % 4 != 0);
  }
}

TEST_F(AlgorithmsTest, TilesFollowTheWeightsAndNotThePixels) {
  for (int64_t stride : {1, 2})
    for (int64_t side : {8, 30})
      EXPECT_EQ(checkDensest(getConvolution(2, 4, side / stride, stride),
                             {2, side, side}, {4, side / stride, side / stride},
                             4096)
                    .tiles,
                72U);
}

TEST_F(AlgorithmsTest, AConvolutionRotatesByItsTapsAndChannels) {
  Counts counts =
      checkDensest(getConvolution(16, 16, 8, 1), {16, 8, 8}, {16, 8, 8}, 4096);
  EXPECT_EQ(counts.plaintexts, 9U * 16);
  EXPECT_LE(counts.rotations, 8U + 15 + 3);
  EXPECT_LE(counts.keys.size(), 8U + 3 + 3);
}

TEST_F(AlgorithmsTest, AMatrixHasTheDiagonalsOfItsShorterSide) {
  for (auto [rows, columns] : {std::pair(4, 256), std::pair(256, 4)}) {
    Contraction product{{rows, columns},
                        AffineMap::get(2, 0, d(1)),
                        AffineMap::get(2, 0, d(0)),
                        {{rows, columns}, std::vector<double>(1024, 1)}};
    EXPECT_EQ(checkDensest(product, {columns}, {rows}, 4096).plaintexts, 4U);
  }
}

TEST_F(AlgorithmsTest, BatchesOfAnySizeGiveTheProduct) {
  for (int trial = 0; trial < 200 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    Shape input = {draw(1, 5), draw(1, 40), draw(1, 9)};
    Shape output = {input[0], input[1], draw(1, 9)};
    Contraction product{
        {input[0], input[1], output[2], input[2]},
        AffineMap::get(4, 0, {d(0), d(1), d(3)}, &context),
        AffineMap::get(4, 0, {d(0), d(1), d(2)}, &context),
        drawWeights({1, 1, output[2], draw(0, 3) == 0 ? 1 : input[2]})};
    uint32_t slots = 1 << draw(2, 12);
    TensorType from =
        drawFrom(proposeInputLayouts(getType(input), &product, slots));
    check(
        product, from,
        drawFrom(proposeOutputLayouts(product, from, getType(output), slots)));
  }
}

TEST_F(AlgorithmsTest, RowsInTheHighBitsGivePeriodicDiagonals) {
  TensorType type = TensorType::get(
      &context, MixedRadixLayout::getRowMajor({13, 4}, /*isPadded=*/true), 64);
  Contraction product{{13, 4, 4},
                      AffineMap::get(3, 0, {d(0), d(2)}, &context),
                      AffineMap::get(3, 0, {d(0), d(1)}, &context),
                      {{1, 4, 4}, std::vector<double>(16, 1)}};
  Counts counts = check(product, type, type);
  EXPECT_EQ(counts.plaintexts, 7U);
  EXPECT_EQ(counts.longestPeriod, 4U);
}

TEST_F(AlgorithmsTest, SumsAndBroadcastsTakeLogSteps) {
  TensorType whole = TensorType::get(
      &context, MixedRadixLayout::getRowMajor({4, 60}, /*isPadded=*/true), 256);
  TensorType sums =
      TensorType::get(&context, MixedRadixLayout{{4}, {{0, 1, 4, 64}}}, 256);
  Contraction sum = Contraction::getIdentity(&context, {4, 60});
  sum.writes = AffineMap::get(2, 0, d(0));
  EXPECT_EQ(check(sum, whole, sums).rotations, 6U);
  // A broadcast must not fill the padding. 60 is 111100 in binary.
  std::swap(sum.reads, sum.writes);
  EXPECT_EQ(check(sum, sums, whole).rotations, 5U + 3);
}

} // namespace
} // namespace weft::packing
