#include "weft/Analysis/SlotSelection.h"

#include "ClearTest.h"
#include "weft/Analysis/Intervals.h"
#include "weft/Analysis/SlotEvaluator.h"
#include "weft/Interpreter/Simulator.h"
#include "llvm/Support/FormatVariadic.h"

namespace weft::ckks {
namespace {

class SlotSelectionTest : public ClearTest {
protected:
  SlotSelectionTest() {
    context.loadDialect<CKKSDialect, arith::ArithDialect>();
  }

  /// A convolution along rows of 256 slots, of which the last 6 are padding,
  /// and then a square. Each tap has another weight in each half of the rows.
  Trace convolve(int rows, int taps) {
    std::string text = llvm::formatv(
        "!ct = !ckks.ct<{0}>\n!plain = tensor<{0}xf64>\n"
        "func.func @f(%x: !ct {{he.range = [-1.0, 2.0]}) -> !ct {{\n"
        "%s0 = ckks.zero : !ct\n",
        256 * rows);
    for (int k = 0; k < taps; ++k)
      text += llvm::formatv(
          "%r{0} = ckks.rotate %x by {0} : !ct\n"
          "%w{0} = ckks.tiles <{2}, strides [256, 1], starts [0, {3}], counts "
          "[{4}, {5}, {4}, {5}], values [{6}.5, {7}.25]> : !plain\n"
          "%p{0} = ckks.mul_plain %r{0}, %w{0} : !ct, !plain\n"
          "%s{1} = ckks.add %s{0}, %p{0} : !ct\n",
          k, k + 1, 256 * rows, 128 * rows, rows / 2, 250 - k / 8, draw(-9, 9),
          draw(-9, 9));
    function = parse(
        text + llvm::formatv(
                   "%y = ckks.mul %s{0}, %s{0} : !ct\nreturn %y : !ct\n}", taps)
                   .str());
    return *Trace::compute(function);
  }

  func::FuncOp function;
};

/// The interval of each selected slot of the result.
std::vector<Box> findIntervals(const Trace &trace,
                               const SlotSelection &selection) {
  SlotEvaluator<Box> evaluator(trace, selection, nullptr, nullptr);
  EXPECT_TRUE(succeeded(
      evaluator.run([](size_t, size_t) { return Box({-1, 2}, {}); })));
  return evaluator.getSlots().getResult(0);
}

TEST_F(SlotSelectionTest, GivesEachSlotTheIntervalOfItsClass) {
  // Sums of fewer than eight terms are evaluated a step at a time.
  for (int taps : {3, 24}) {
    Trace trace = convolve(/*rows=*/16, taps);
    SlotSelection classes = SlotSelection::findClasses(trace);
    const SlotSubset *subset = classes[trace.results[0]];
    ASSERT_NE(subset, nullptr);
    // Each half has an interior, and a border for each group of eight taps
    // after the first. The padding is one class.
    EXPECT_EQ(subset->members.size(), taps == 3 ? 3U : 7U);

    std::vector<Box> few = findIntervals(trace, classes);
    std::vector<Box> all = findIntervals(trace, SlotSelection::all(trace));
    for (auto [slot, box] : llvm::enumerate(all)) {
      ASSERT_EQ(few[subset->find(slot)].real.low, box.real.low) << slot;
      ASSERT_EQ(few[subset->find(slot)].real.high, box.real.high) << slot;
    }
  }
}

TEST_F(SlotSelectionTest, SimulatesASampleOfEachClassExactly) {
  Trace trace = convolve(/*rows=*/256, /*taps=*/24);
  SlotSelection sample = SlotSelection::sample(trace);
  ASSERT_EQ(sample.outputs[0].size(), 7U * 16);
  EXPECT_LE(sample.inputs[0].size(), 7U * 16 * 24 + 1);
  EXPECT_GT(sample.tailFactor, 1.5);

  Slots x(65536), sampled;
  for (Complex &element : x)
    element = draw(-4, 8) / 4.0;
  for (uint32_t element : sample.inputs[0])
    sampled.push_back(x[element]);
  Slots all = simulate(function, {x}, {17, {}})->getExact()[0];
  Slots few =
      simulate(function, trace, sample, {sampled}, {17, {}})->getExact()[0];
  for (auto [element, value] : llvm::zip_equal(sample.outputs[0], few))
    EXPECT_EQ(value, all[element]) << element;
}

TEST_F(SlotSelectionTest, KeepsEverySlotOfASmallProgram) {
  SlotSelection sample = SlotSelection::sample(convolve(16, 24));
  EXPECT_FALSE(sample.isPartial());
  EXPECT_EQ(sample.outputs[0].size(), 4096U);
  EXPECT_EQ(sample.tailFactor, 1);
}

} // namespace
} // namespace weft::ckks
