// Compares fused random contractions with one after the other, point by point.

#include "Conversion/LinalgToPacked/Composition.h"

#include <gtest/gtest.h>

#include <random>

namespace weft::packed {
namespace {

using Shape = SmallVector<int64_t>;

class CompositionTest : public testing::Test {
protected:
  int64_t draw(int64_t low, int64_t high) {
    return low + random() % (high - low + 1);
  }

  Shape drawShape() {
    Shape shape(draw(0, 3));
    std::ranges::generate(shape, [&] { return draw(1, 6); });
    return shape;
  }

  /// Small integers, so that sums are exact. Some dimensions are broadcast.
  CompactTensor drawTensor(Shape shape) {
    for (int64_t &size : shape)
      size = draw(0, 1) ? size : 1;
    std::vector<double> elements(llvm::product_of(shape));
    std::ranges::generate(elements, [&] { return draw(-9, 9); });
    return {shape, elements};
  }

  /// Mostly an index for each loop, with some strides, offsets and sums.
  AffineMap drawMap(size_t loops, size_t rank) {
    SmallVector<LinearIndex> indices(rank, {0, Shape(loops)});
    for (auto [d, index] : llvm::enumerate(indices)) {
      index.constant = draw(0, 2) ? 0 : draw(-2, 2);
      for (auto [loop, factor] : llvm::enumerate(index.factors))
        factor = draw(0, 5) == 0 ? draw(-1, 3) : loop == d;
    }
    return getLinearMap(indices, loops, &context);
  }

  ShapedContraction drawContraction(const Shape &input) {
    Shape output = draw(0, 1) ? input : drawShape();
    Shape bounds = draw(0, 1) ? output : input;
    if (draw(0, 2) == 0)
      bounds.push_back(draw(1, 3));
    return {{bounds, drawMap(bounds.size(), input.size()),
             drawMap(bounds.size(), output.size()), drawTensor(bounds)},
            input,
            output};
  }

  static CompactTensor run(const ShapedContraction &layer,
                           const CompactTensor &x) {
    CompactTensor y{layer.outputShape,
                    std::vector<double>(llvm::product_of(layer.outputShape))};
    auto isInside = [](int64_t i, int64_t size) { return i >= 0 && i < size; };
    forEachPoint(layer.bounds, [&](ArrayRef<int64_t> point) {
      auto from = layer.reads.compose(point), to = layer.writes.compose(point);
      if (llvm::all_of_zip(from, layer.inputShape, isInside) &&
          llvm::all_of_zip(to, layer.outputShape, isInside))
        y.elements[y.getPosition(to)] += layer.weights[point] * x[from];
    });
    return y;
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  std::mt19937 random{1}; // NOLINT: the test must be reproducible.
};

TEST_F(CompositionTest, FusesToTheSameMap) {
  int fusions = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    ShapedContraction first = drawContraction(drawShape());
    ShapedContraction second = drawContraction(first.outputShape);
    std::optional<ShapedContraction> fused = first.fuseWith(second);
    if (!fused)
      continue;
    fusions += fused->countPoints() > 1;
    CompactTensor x = drawTensor(first.inputShape);
    ASSERT_EQ(run(*fused, x).elements, run(second, run(first, x)).elements)
        << "trial " << trial;
  }
  EXPECT_GT(fusions, 2000);
}

TEST_F(CompositionTest, AppliesToCompactTensors) {
  int applied = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    ShapedContraction layer = drawContraction(drawShape());
    CompactTensor x = drawTensor(layer.inputShape);
    std::optional<CompactTensor> y = layer.apply(x);
    if (!y)
      continue;
    ++applied;
    auto expand = ShapedContraction::getIdentity(&context, layer.outputShape);
    ASSERT_EQ(run(expand, *y).elements, run(layer, x).elements)
        << "trial " << trial;
  }
  EXPECT_GT(applied, 10000);
}

} // namespace
} // namespace weft::packed
