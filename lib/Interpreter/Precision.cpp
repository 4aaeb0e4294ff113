#include "weft/Interpreter/Precision.h"

#include "weft/Analysis/Trace.h"
#include "weft/Dialect/CKKS/IR/Maps.h"
#include "weft/Interpreter/Draws.h"
#include "weft/Params/Noise.h"
#include "weft/Support/Loops.h"

namespace weft::ckks {

/// A steep polynomial diverges once the noise in its operand passes some size,
/// with no warning below that. So runs have this many times the real noise, and
/// their results' noise is divided by it. That changes no estimate, except that
/// a plan near such a cliff fails.
constexpr double kNoiseGain = 4;

Errors ErrorEstimate::getRelative(ErrorUnit unit) const {
  Errors worst = promises;
  for (const Result &result : results)
    worst.merge(result.errors / result.getUnit(unit));
  return worst;
}

bool ErrorEstimate::hasOneUnit() const {
  return llvm::all_of(results, [](const Result &result) {
    return result.smallestUnit == result.usualUnit;
  });
}

static double floorToPowerOfTwo(double x) {
  return std::ldexp(1, std::ilogb(x));
}

/// The fraction of the least of these magnitudes that all but one in 2,000
/// reach, or 0 if they are too few to tell. It assumes that the chance of one
/// below m goes as m^k, and estimates k from how close the least lie (Hill,
/// 1975). So a sum of squares, which is never near zero, gets a large unit.
static double extrapolateSmallest(std::vector<double> magnitudes) {
  // Fewer samples would often lack a kind of input that is a hundredth of all.
  constexpr size_t kLeastSamples = 200;
  constexpr size_t kTail = 14;
  // The estimate of 1 / k is off by about a quarter.
  constexpr double kSafety = 1.5;
  llvm::sort(magnitudes);
  if (magnitudes.size() < kLeastSamples || !(magnitudes.front() > 0))
    return 0;
  double exponent = 0;
  for (double magnitude : ArrayRef(magnitudes).take_front(kTail))
    exponent += std::log(magnitudes[kTail] / magnitude) / kTail;
  return std::min(std::pow(magnitudes.size() / 2000.0, kSafety * exponent),
                  0.75);
}

namespace {

/// A trial is one simulated run. Its kind says what the estimate takes from it.
enum class TrialKind {
  /// Inputs like real ones. They show how large the results are, as well as
  /// their errors.
  Typical,
  /// Inputs that are chosen to provoke large errors. Only the errors count.
  Unusual,
  /// Inputs that may break a promised range. The errors count only if they keep
  /// every promise, since decryption refuses any other run.
  Outlying,
};

/// The largest errors and the extreme magnitudes that the trials show for one
/// result.
struct Extremes {
  double getSmallestMagnitude() const {
    return magnitudes.empty() ? INFINITY : *llvm::min_element(magnitudes);
  }
  double getLargestMagnitude() const {
    return magnitudes.empty() ? 0 : *llvm::max_element(magnitudes);
  }

  Errors absolute;
  /// For each typical trial, the magnitude of the result's largest element.
  std::vector<double> magnitudes;

  /// The largest error of any element of the result, and the element at the
  /// same index of each input. In an element-wise program, those caused it.
  double peak = 0;
  Slots peakElements;
  /// The sum over the trials of their mean errors.
  double sumOfMeans = 0;
};

class Estimator {
public:
  Estimator(func::FuncOp function, const Trace &trace,
            SimulationOptions options, unsigned valueBits, Effort effort)
      : function(function), options(std::move(options)), valueBits(valueBits),
        effort(effort), trace(trace), ports(trace.ports),
        samples(Samples::load(function, ports.inputs)),
        selection(samples.size() == 0 ? SlotSelection::sample(trace)
                                      : SlotSelection::all(trace)),
        drawer(ports.inputs, selection), extremes(ports.outputs.size()) {
    chooseTrialCount();
  }

  FailureOr<ErrorEstimate> run() {
    if (failed(tryAll()))
      return failure();
    if (extremes.front().getSmallestMagnitude() == INFINITY) {
      countsTies = true;
      if (failed(tryAll()))
        return failure();
    }
    for (auto [worst, port] : llvm::zip_equal(extremes, ports.outputs))
      estimate.results.push_back(summarize(worst, port));
    estimate.promises = estimate.promises * selection.tailFactor;
    return std::move(estimate);
  }

private:
  /// Chooses as many trials as fit in some tens of milliseconds, from 1 to 256.
  void chooseTrialCount() {
    PublicsAttr publics = PublicsAttr::lookup(function);
    size_t work = publics ? publics.countSteps() : 1;
    function.walk([&](Operation *op) {
      for (Value value :
           llvm::make_filter_range(op->getResults(), isCiphertext)) {
        uint32_t slots = getCiphertextType(value).getSlots();
        work += countRuns(op) * std::max(slots, 64U);
        mostSlots = std::max(mostSlots, slots);
      }
    });
    for (const Port &port : ports.inputs)
      work += port.size();
    trials = std::clamp<size_t>((size_t{1} << 21) / work, 1, 256);
    isLarge = work > size_t{1} << 26;
  }

  LogicalResult tryAll() {
    return samples.size() == 0 ? tryDraws() : trySamples();
  }

  /// The fewest samples to simulate. For a large program, that is just enough
  /// for 16 draws of each result's noise, or one for a rough estimate.
  size_t getLeastSamples() const {
    size_t elements = isLarge ? 16 : 1;
    for (const Port &port : ports.outputs)
      elements = std::min(elements, port.size());
    return isLarge && effort == Effort::Rough
               ? 1
               : std::min<size_t>(llvm::divideCeil(16, elements), 4);
  }

  LogicalResult trySamples() {
    size_t count =
        std::max(trials, std::min(samples.size(), getLeastSamples()));
    for (size_t trial = 0; trial < count; ++trial)
      if (failed(tryInputs(samples[trial], TrialKind::Typical)))
        return failure();
    if (isLarge && effort == Effort::Rough)
      return success();
    // Encryption accepts any input within the calibrated ranges, so also try
    // some that are unlike the samples.
    for (size_t trial = 0; trial < std::min(trials, samples.size()); ++trial)
      if (failed(tryInputs(drawer.exaggerate(samples, trial),
                           TrialKind::Outlying)))
        return failure();
    for (size_t trial = 0; trial < trials / 2; ++trial)
      if (failed(
              tryInputs(drawer.stretch(samples[trial]), TrialKind::Outlying)))
        return failure();
    return success();
  }

  LogicalResult tryDraws() {
    for (size_t trial = 0; trial < trials; ++trial)
      if (failed(tryInputs(drawer.draw(Draw::Uniform), TrialKind::Typical)))
        return failure();
    if (isLarge && effort == Effort::Rough)
      return tryInputs(drawer.draw(Draw::Extreme), TrialKind::Unusual);
    for (Extremes &worst : extremes)
      if (worst.peak > 16 * worst.sumOfMeans / trials &&
          failed(climbPeak(worst)))
        return failure();

    // A short sparse input may be all zeros, which says nothing of the results.
    bool isLong = llvm::all_of(ports.inputs, [](const Port &port) {
      return port.getGivenSize() >= 8 * kSparsity;
    });
    for (size_t trial = 0; trial < std::min<size_t>(trials, 4); ++trial)
      if (failed(tryInputs(drawer.draw(Draw::Extreme), TrialKind::Unusual)) ||
          failed(tryInputs(drawer.draw(Draw::Sparse),
                           isLong ? TrialKind::Typical : TrialKind::Unusual)))
        return failure();
    return failure(
        failed(tryInputs(drawer.draw(Draw::Lowest), TrialKind::Outlying)) ||
        failed(tryInputs(drawer.draw(Draw::Highest), TrialKind::Outlying)));
  }

  /// An error far above the mean marks a narrow region where the program is
  /// steep, as 1 / x is near 0. Random inputs seldom hit the worst of it. So
  /// this tries inputs whose elements all lie ever closer to those that gave
  /// the peak.
  LogicalResult climbPeak(const Extremes &worst) {
    for (int round = 1; round <= 8; ++round)
      if (failed(tryInputs(
              drawer.drawAround(worst.peakElements, std::ldexp(1, -2 * round)),
              TrialKind::Unusual)))
        return failure();
    return success();
  }

  ErrorEstimate::Result summarize(const Extremes &worst,
                                  const Port &port) const {
    if (rt::Finish finish = port.getSpec().finish; finish != rt::Finish::None) {
      double unit =
          port.errors.unit != 0 ? port.errors.unit : rt::getUnitBefore(finish);
      return {worst.absolute * selection.tailFactor, floorToPowerOfTwo(unit),
              floorToPowerOfTwo(unit)};
    }
    double smallest =
        port.range.bound() > 0 ? std::min(port.range.bound(), 1.0) : 1.0;
    // The k elements of a result all fall below a fraction f of their usual
    // size about once in f^-k runs. So the unit for a scalar must be far below
    // the least magnitude seen, while half of that will do for a long vector.
    size_t seen = samples.size() != 0 ? samples.size() : trials;
    double fraction =
        std::min(std::pow(seen * 0x1p-16, 1.0 / port.size()), 0.5);
    if (samples.size() != 0)
      fraction = std::max(
          fraction,
          extrapolateSmallest(ArrayRef(worst.magnitudes).take_front(seen)));
    double usual = std::max(smallest, worst.getSmallestMagnitude() * fraction);
    if (!std::isfinite(usual))
      usual = smallest;
    // If the samples give results far below 1, the unit shrinks with them, so
    // that they keep their significant digits.
    if (double largest = worst.getLargestMagnitude();
        samples.size() != 0 && largest > 0x1p-24 * smallest)
      usual = std::min(usual, 4 * largest);
    if (port.errors.unit != 0)
      smallest = port.errors.unit;
    else if (samples.size() != 0)
      smallest = usual;
    if (samples.size() != 0)
      usual = smallest;
    return {worst.absolute * selection.tailFactor, floorToPowerOfTwo(smallest),
            floorToPowerOfTwo(std::max(smallest, usual))};
  }

  /// The error in the operand of a non-linear function, as a fraction of the
  /// unit on its promise. Decryption averages the noise over the copies of a
  /// slot, but the function sees each copy's full noise, and that of its own
  /// rescales.
  Errors measurePromise(PromiseOp op, ArrayRef<SimulatedSlot> slots) const {
    auto unit = op->getAttrOfType<FloatAttr>(kUnitAttr);
    if (!unit || valueBits == 0)
      return {};
    NoiseModel model(options.logN, mostSlots);
    Errors errors{
        4 * model.rounding() *
        std::ldexp(Range::fromAttr(op.getRange())->bound(), -int(valueBits))};
    for (const SimulatedSlot &slot : slots)
      errors.merge(
          {std::abs(slot.noise) / kNoiseGain, std::abs(slot.rounding)});
    errors.noise *= std::sqrt(model.getCopies());
    return errors / unit.getValueAsDouble();
  }

  LogicalResult tryInputs(ArrayRef<Slots> inputs, TrialKind kind) {
    // Once a run has diverged, no other can change the estimate.
    if (llvm::any_of(extremes, [](const Extremes &worst) {
          return std::isinf(worst.absolute.noise);
        }))
      return success();
    SimulationOptions trial = options;
    trial.seed = drawer.nextSeed();
    trial.onBrokenPromise = OnBrokenPromise::Stop;
    Errors promises;
    auto observe = [&](Value value, ArrayRef<SimulatedSlot> slots) {
      if (auto promise = value.getDefiningOp<PromiseOp>())
        promises.merge(measurePromise(promise, slots));
    };
    trial.observe = observe;
    FailureOr<Simulation> run =
        simulate(function, trace, selection, inputs, trial);
    // Made-up inputs may break a promise that real inputs keep. Run them again
    // with such values clamped to the promised range.
    if (succeeded(run) && !run->keptPromises && kind != TrialKind::Outlying) {
      trial.onBrokenPromise = OnBrokenPromise::Clamp;
      promises = {};
      run = simulate(function, trace, selection, inputs, trial);
    }
    if (failed(run))
      return failure();
    if ((run->metTie && !countsTies) ||
        (kind == TrialKind::Outlying && !run->keptPromises))
      return success();
    estimate.promises.merge(promises);
    for (auto [worst, output, port] :
         llvm::zip(extremes, run->outputs, ports.outputs))
      noteResult(worst, output, port.isComplex, inputs, kind);
    return success();
  }

  static void noteResult(Extremes &worst, ArrayRef<SimulatedSlot> output,
                         bool isComplex, ArrayRef<Slots> inputs,
                         TrialKind kind) {
    auto size = [&](Complex z) -> double {
      double result = isComplex ? std::abs(z) : std::abs(z.real());
      return std::isnan(result) ? INFINITY : result;
    };
    double magnitude = 0;
    for (auto [index, slot] : llvm::enumerate(output)) {
      magnitude = std::max(magnitude, size(slot.exact));
      Complex noise = slot.noise / kNoiseGain;
      worst.absolute.merge({size(noise), size(slot.rounding)});
      double error = size(noise + slot.rounding);
      worst.sumOfMeans += error / output.size();
      if (error > worst.peak) {
        worst.peak = error;
        worst.peakElements.clear();
        for (const Slots &input : inputs)
          worst.peakElements.push_back(input[index % input.size()]);
      }
    }
    if (kind == TrialKind::Typical)
      worst.magnitudes.push_back(magnitude);
  }

  func::FuncOp function;
  SimulationOptions options;
  unsigned valueBits;
  Effort effort;
  const Trace &trace;
  const Ports &ports;
  Samples samples;
  /// Made-up inputs are alike within a class of slots, so a few of each will
  /// do. Real samples are not.
  SlotSelection selection;
  InputDrawer drawer;
  size_t trials = 1;
  /// Whether one trial takes about a second, or longer.
  bool isLarge = false;
  uint32_t mostSlots = 1;
  /// Whether to count the trials in which a comparison is too near a tie.
  /// Decryption refuses such runs, so they count only if every typical trial is
  /// one.
  bool countsTies = false;
  SmallVector<Extremes, 0> extremes;
  ErrorEstimate estimate;
};

} // namespace

FailureOr<ErrorEstimate> estimateError(func::FuncOp function,
                                       SimulationOptions options,
                                       unsigned valueBits, Effort effort) {
  options.assumesWorstRounding = true;
  options.noiseGain = kNoiseGain;
  FailureOr<Trace> trace = Trace::compute(function);
  if (failed(trace))
    return failure();
  return Estimator(function, *trace, std::move(options), valueBits, effort)
      .run();
}

} // namespace weft::ckks
