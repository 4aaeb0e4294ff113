#include "weft/Packing/Layers/Algorithms.h"

#include "SlotSums.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/CKKS/IR/Publics.h"
#include "weft/Dialect/CKKS/IR/Slots.h"

namespace weft::packing {

using Diagonal = BlockMatrix::Diagonal;

/// The offsets of the diagonals of each input, or of each output.
static LayerOffsets::Sets collectOffsets(ArrayRef<Diagonal> diagonals,
                                         uint32_t Diagonal::*ciphertext) {
  std::vector<std::vector<uint32_t>> all;
  for (const Diagonal &diagonal : diagonals) {
    all.resize(std::max<size_t>(all.size(), diagonal.*ciphertext + 1));
    all[diagonal.*ciphertext].push_back(diagonal.offset);
  }
  LayerOffsets::Sets sets;
  for (std::vector<uint32_t> &offsets : all) {
    llvm::sort(offsets);
    offsets.erase(llvm::unique(offsets), offsets.end());
    if (!offsets.empty())
      ++sets[std::move(offsets)];
  }
  return sets;
}

namespace {

/// Builds ckks operations on ciphertexts. A null value is a zero.
class CiphertextBuilder {
public:
  explicit CiphertextBuilder(ImplicitLocOpBuilder &builder)
      : builder(builder) {}

  /// Builds each rotation only once.
  Value rotate(Value x, int64_t offset) {
    uint32_t steps = offset & (getSlots(x) - 1);
    if (steps == 0)
      return x;
    Value &rotated = rotations[{x, steps}];
    if (!rotated)
      rotated = ckks::RotateOp::create(builder, x.getType(), x, steps);
    return rotated;
  }

  Value multiply(Value x, const rt::Tiles &tiles, bool holdsPublicSteps) {
    return ckks::MulPlainOp::create(
        builder, x.getType(), x,
        ckks::createTiles(builder, builder.getLoc(), tiles, holdsPublicSteps));
  }

  Value multiply(Value x, double factor, bool isPublicStep) {
    if (isPublicStep)
      return multiply(x, {getSlots(x), {1}, {0}, {getSlots(x)}, {factor}},
                      isPublicStep);
    if (factor == 1)
      return x;
    return ckks::MulPlainOp::create(
        builder, x.getType(), x,
        createSplatConstant(builder, builder.getLoc(), getSlots(x), factor));
  }

  Value add(Value sum, Value term) {
    return sum ? ckks::AddOp::create(builder, sum.getType(), sum, term) : term;
  }

  /// Each bit of the count doubles the terms, and a set bit adds one more.
  Value addRotations(Value x, SlotSum sum) {
    Value total = x;
    for (unsigned bit = llvm::Log2_64(sum.count); bit-- > 0;) {
      total = add(total, rotate(total, (sum.count >> (bit + 1)) * sum.stride));
      if ((sum.count >> bit) % 2 != 0)
        total = add(x, rotate(total, sum.stride));
    }
    return total;
  }

  /// Repeats `x` to get more slots, or adds up its segments to get fewer.
  Value setSlots(Value x, uint32_t slots) {
    auto type = ckks::CiphertextType::get(builder.getContext(), slots);
    if (!x)
      return ckks::ZeroOp::create(builder, type);
    if (slots > getSlots(x))
      return ckks::ResizeOp::create(builder, type, x);
    return slots < getSlots(x) ? ckks::SumOp::create(builder, type, x) : x;
  }

private:
  static uint32_t getSlots(Value x) {
    return ckks::getCiphertextType(x).getSlots();
  }

  ImplicitLocOpBuilder &builder;
  DenseMap<std::pair<Value, uint32_t>, Value> rotations;
};

/// What the algorithms share: the sums of slots before and after the product
/// with the matrix, and the changes in the number of slots.
class MatrixAlgorithm : public PackingAlgorithm {
public:
  SmallVector<Value> lower(ImplicitLocOpBuilder &ops, ValueRange inputs,
                           const DigitSplit &split) const final {
    CiphertextBuilder builder(ops);
    SmallVector<Value> prepared(inputs.size());
    for (const Diagonal &diagonal : matrix.diagonals)
      if (Value &x = prepared[diagonal.input]; !x) {
        x = inputs[diagonal.input];
        for (SlotSum sum : sums.before)
          x = builder.addRotations(x, sum);
        x = builder.setSlots(x, matrix.getSlots());
      }
    SmallVector<Value> outputs = multiply(builder, prepared, split);
    for (Value &y : outputs) {
      y = builder.setSlots(y, matrix.outputSlots);
      for (SlotSum sum : sums.after)
        y = builder.addRotations(y, sum);
    }
    return outputs;
  }

protected:
  MatrixAlgorithm(BlockMatrix given, SlotSums sums)
      : matrix(std::move(given)), sums(std::move(sums)) {
    offsets = {matrix.getSlots(), matrix.getPeriod(),
               collectOffsets(matrix.diagonals, &Diagonal::input),
               collectOffsets(matrix.diagonals, &Diagonal::output)};
  }

  /// The product with the matrix. All ciphertexts have the diagonals' slots.
  virtual SmallVector<Value> multiply(CiphertextBuilder &builder,
                                      ValueRange inputs,
                                      const DigitSplit &split) const = 0;

  /// Sets the price, given the cost and the depth of the products.
  void setPrice(double products, unsigned depth, const LayerCosts &costs) {
    auto countRotations = [](ArrayRef<SlotSum> all) {
      return llvm::sum_of(llvm::map_range(
          all, [](SlotSum sum) { return sum.countRotations(); }));
    };
    size_t inputs = llvm::sum_of(llvm::make_second_range(offsets.inputs));
    size_t sumRotations =
        inputs * countRotations(sums.before) +
        size_t{matrix.outputs} *
            (countRotations(sums.after) +
             llvm::Log2_32(matrix.getSlots() / matrix.outputSlots));
    double work = products + offsets.estimateCost(costs) + sumRotations;
    // A second level is one more limb in all of the layer's work.
    price = {work * (depth > 1 ? 1.4 : 1) +
                 depth * (PackingCosts::kLevel +
                          matrix.outputs * costs.ofLevel(matrix.outputSlots)),
             depth, matrix.diagonals.size() + matrix.outputs + sumRotations};
  }

  static Value takeBabySteps(CiphertextBuilder &builder, Value x,
                             uint32_t offset, const DigitSplit &split) {
    for (auto round : {DigitSplit::FirstBaby, DigitSplit::SecondBaby})
      x = builder.rotate(x, split.getStep(round, offset));
    return x;
  }

  /// Moves a diagonal's weights to where its product is taken, which is after
  /// the baby steps and before the giant steps.
  void align(rt::Tiles &tiles, uint32_t offset, const DigitSplit &split) const {
    int32_t shift = matrix.isByInput()
                        ? -split.getStep(DigitSplit::FirstBaby, offset) -
                              split.getStep(DigitSplit::SecondBaby, offset)
                        : split.getStep(DigitSplit::FirstGiant, offset) +
                              split.getStep(DigitSplit::SecondGiant, offset);
    for (uint32_t &start : tiles.starts)
      start = (start + shift) % tiles.slots;
  }

  BlockMatrix matrix;
  SlotSums sums;
};

/// The diagonal method of Halevi and Shoup, in baby and giant steps: one level,
/// and a plaintext for each diagonal. It suits ciphertexts that each hold
/// several channels.
class DiagonalMethod final : public MatrixAlgorithm {
public:
  DiagonalMethod(BlockMatrix given, SlotSums givenSums, const LayerCosts &costs)
      : MatrixAlgorithm(std::move(given), std::move(givenSums)) {
    size_t scalars = llvm::count_if(
        matrix.diagonals, [&](const Diagonal &own) { return isScalar(own); });
    size_t plaintexts = matrix.diagonals.size() - scalars;
    // A sum of scalar multiples grows as a product does, and needs its rescale.
    setPrice(scalars * PackingCosts::kCiphertext +
                 plaintexts * LayerCosts::ofPlaintext(matrix.factorSlots),
             plaintexts != 0 || scalars > matrix.outputs ||
                 matrix.holdsPublicSteps,
             costs);
  }

private:
  /// A sum before the diagonals leaves partial sums in the padding.
  bool isScalar(const Diagonal &diagonal) const {
    return sums.before.empty() && matrix.isScalar(diagonal);
  }

  SmallVector<Value> multiply(CiphertextBuilder &builder, ValueRange inputs,
                              const DigitSplit &split) const override {
    // The numbers of the diagonals, by output, second and first giant step.
    using ByFirstStep = std::map<int32_t, std::vector<size_t>>;
    std::vector<std::map<int32_t, ByFirstStep>> trees(matrix.outputs);
    for (auto [number, own] : llvm::enumerate(matrix.diagonals))
      trees[own.output][split.getStep(DigitSplit::SecondGiant, own.offset)]
           [split.getStep(DigitSplit::FirstGiant, own.offset)]
               .push_back(number);

    std::vector<rt::Tiles> tiles = matrix.getTiles(/*coversPadding=*/true);
    auto addProducts = [&](ArrayRef<size_t> numbers) {
      Value sum;
      for (size_t number : numbers) {
        const Diagonal &own = matrix.diagonals[number];
        Value x = takeBabySteps(builder, inputs[own.input], own.offset, split);
        align(tiles[number], own.offset, split);
        sum = builder.add(
            sum, isScalar(own) ? builder.multiply(x, tiles[number].values[0],
                                                  matrix.holdsPublicSteps)
                               : builder.multiply(x, tiles[number],
                                                  matrix.holdsPublicSteps));
      }
      return sum;
    };
    SmallVector<Value> outputs(matrix.outputs);
    for (auto [y, tree] : llvm::zip_equal(outputs, trees))
      for (const auto &[second, branch] : tree) {
        Value sum;
        for (const auto &[first, numbers] : branch)
          sum = builder.add(sum, builder.rotate(addProducts(numbers), first));
        y = builder.add(y, builder.rotate(sum, second));
      }
    return outputs;
  }
};

/// For ciphertexts that each hold one channel, so that every diagonal is one
/// tile. Each rotation of an input is masked once, and all output channels then
/// take scalar multiples of it. That costs a second level, and saves nearly all
/// plaintexts.
class MaskedScalars final : public MatrixAlgorithm {
public:
  static bool accepts(const BlockMatrix &matrix) {
    return matrix.outputs > 1 &&
           llvm::all_of(matrix.diagonals, [](const Diagonal &diagonal) {
             return diagonal.numTiles == 1;
           });
  }

  MaskedScalars(BlockMatrix given, SlotSums givenSums, const LayerCosts &costs)
      : MatrixAlgorithm(std::move(given), std::move(givenSums)) {
    offsets.allowsGiantSteps = false;
    DenseSet<std::tuple<uint32_t, uint32_t, uint32_t, uint32_t>> masks;
    for (const Diagonal &own : matrix.diagonals)
      masks.insert({own.input, own.offset, own.start, own.size});
    setPrice(masks.size() *
                     (LayerCosts::ofPlaintext(matrix.factorSlots) + kRescale) +
                 matrix.diagonals.size() * PackingCosts::kCiphertext,
             /*depth=*/2, costs);
  }

private:
  /// Each masked rotation is rescaled on its own.
  static constexpr double kRescale = 0.4;

  SmallVector<Value> multiply(CiphertextBuilder &builder, ValueRange inputs,
                              const DigitSplit &split) const override {
    SmallVector<Value> outputs(matrix.outputs);
    // By input, offset, and the start and counts of the mask.
    std::map<std::tuple<uint32_t, uint32_t, uint32_t, std::vector<uint32_t>>,
             Value>
        masked;
    std::vector<rt::Tiles> tiles = matrix.getTiles(/*coversPadding=*/true);
    for (auto [own, mask] : llvm::zip_equal(matrix.diagonals, tiles)) {
      double weight = std::exchange(mask.values.front(), 1);
      Value &x = masked[{own.input, own.offset, own.start, mask.counts}];
      if (!x) {
        align(mask, own.offset, split);
        x = builder.multiply(
            takeBabySteps(builder, inputs[own.input], own.offset, split), mask,
            /*holdsPublicSteps=*/false);
      }
      outputs[own.output] =
          builder.add(outputs[own.output],
                      builder.multiply(x, weight, matrix.holdsPublicSteps));
    }
    return outputs;
  }
};

} // namespace

std::unique_ptr<PackingAlgorithm>
PackingAlgorithm::choose(const packed::Contraction &contraction,
                         packed::TensorType input, packed::TensorType output,
                         const LayerCosts &costs, MatrixLimits limits) {
  std::unique_ptr<PackingAlgorithm> best;
  auto keepIfCheaper = [&](std::unique_ptr<PackingAlgorithm> algorithm) {
    if (!best || algorithm->price.cost < best->price.cost)
      best = std::move(algorithm);
  };
  auto consider = [&](ArrayRef<int64_t> bounds, const SlotSums &sums) {
    std::optional<BlockMatrix> matrix =
        BlockMatrix::compute(contraction, bounds, input, output, limits);
    if (!matrix)
      return;
    // Without the sums, a long loop has too many diagonals to be cheaper.
    limits.points = std::min(limits.points, 64 * matrix->points);
    if (MaskedScalars::accepts(*matrix))
      keepIfCheaper(std::make_unique<MaskedScalars>(*matrix, sums, costs));
    keepIfCheaper(
        std::make_unique<DiagonalMethod>(std::move(*matrix), sums, costs));
  };
  SlotSums sums = SlotSums::find(contraction, input, output);
  consider(sums.bounds, sums);
  if (sums.bounds != contraction.bounds)
    consider(contraction.bounds, {});
  return best;
}

} // namespace weft::packing
