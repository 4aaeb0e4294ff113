#include "weft/Analysis/WeightedSums.h"

#include "ClearTest.h"
#include "weft/Analysis/Ranges.h"
#include "weft/Interpreter/Simulator.h"
#include "llvm/Support/FormatVariadic.h"

namespace weft::ckks {
namespace {

constexpr size_t kSlots = 512;

class WeightedSumsTest : public ClearTest {
protected:
  WeightedSumsTest() {
    context.loadDialect<CKKSDialect, arith::ArithDialect>();
  }

  /// Appends `%{name}{k}`, the sum of the terms up to k. Term k multiplies the
  /// input, rotated by k, by `weights[k]`: in all slots if k is even, and in
  /// every fourth slot if k is odd.
  void addSum(StringRef name, ArrayRef<double> weights) {
    for (auto [k, weight] : llvm::enumerate(weights)) {
      if (k == rotations)
        body += llvm::formatv("%r{0} = ckks.rotate %x by {1} : !ct\n", k,
                              ++rotations);
      body += llvm::formatv(
          k % 2 ? "%{0}w{1} = ckks.tiles <512, strides [4], starts [0], counts "
                  "[128], values [{2:F3}]> : tensor<512xf64>\n"
                : "%{0}w{1} = arith.constant dense<{2:F3}> : tensor<512xf64>\n",
          name, k, weight);
      body += llvm::formatv("%{0}{2}{1} = ckks.mul_plain %r{1}, %{0}w{1} : "
                            "!ct, tensor<512xf64>\n",
                            name, k, k == 0 ? "" : "p");
      if (k != 0)
        body += llvm::formatv("%{0}{1} = ckks.add %{0}{2}, %{0}p{1} : !ct\n",
                              name, k, k - 1);
    }
  }

  Trace finish(StringRef first, StringRef second) {
    function = parse(
        "!ct = !ckks.ct<512>\n"
        "func.func @f(%x: !ct {he.range = [1.0, 2.0]}) -> (!ct, !ct) {\n" +
        body +
        llvm::formatv("return {0}, {1} : !ct, !ct\n}", first, second).str());
    return *Trace::compute(function);
  }

  std::vector<double> drawWeights(size_t count) {
    std::vector<double> weights(count);
    for (double &weight : weights)
      weight = draw(-64, 64) / 8.0;
    return weights;
  }

  std::string body;
  size_t rotations = 0;
  func::FuncOp function;
};

std::vector<size_t> countTerms(const Trace &trace) {
  std::vector<size_t> counts;
  for (const WeightedSum &sum : findWeightedSums(trace))
    counts.push_back(sum.terms.size());
  return counts;
}

TEST_F(WeightedSumsTest, EndsAtAPartialSumWithAnotherUse) {
  addSum("a", drawWeights(30));
  EXPECT_EQ(countTerms(finish("%a29", "%a9")), (std::vector<size_t>{10, 20}));
}

TEST_F(WeightedSumsTest, LeavesOutShortSumsAndSplitsLongOnes) {
  addSum("a", drawWeights(300));
  addSum("b", drawWeights(7));
  EXPECT_EQ(countTerms(finish("%a299", "%b6")), (std::vector<size_t>{256, 44}));
}

TEST_F(WeightedSumsTest, SimulatesEachSlot) {
  std::array weights = {drawWeights(300), drawWeights(40)};
  addSum("a", weights[0]);
  addSum("b", weights[1]);
  finish("%a299", "%b39");
  Slots x(kSlots);
  for (Complex &element : x)
    element = draw(4, 8) / 4.0;
  SmallVector<Slots> results = simulate(function, {x}, {10, {}})->getExact();
  for (auto [result, own] : llvm::zip_equal(results, weights))
    for (size_t slot = 0; slot < kSlots; ++slot) {
      Complex sum = 0;
      for (auto [k, weight] : llvm::enumerate(own))
        if (k % 2 == 0 || slot % 4 == 0)
          sum += weight * x[(slot + k + 1) % kSlots];
      ASSERT_EQ(result[slot], sum) << "in slot " << slot;
    }
}

TEST_F(WeightedSumsTest, BoundsAPartialSumThatExceedsTheResult) {
  addSum("a", {100, 0, -100, 0, 0, 0, 0, 1});
  Trace trace = finish("%a7", "%x");
  Ranges ranges = *Ranges::compute(function, trace);
  WeightedSum sum = findWeightedSums(trace).at(0);
  EXPECT_EQ(ranges.getMagnitude(sum.terms[1].partialSum), 200);
  EXPECT_EQ(ranges.getMagnitude(sum.terms[2].products[0]), 200);
  EXPECT_EQ(ranges.getMagnitude(sum.getResult()), 102);
}

} // namespace
} // namespace weft::ckks
