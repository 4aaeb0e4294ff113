// Error attribution: measures the error that approximation adds on particular
// inputs, and finds the map that causes most of it.

#include "ErrorBudget.h"
#include "Lattice.h"
#include "weft/Approximation/Approximation.h"
#include "weft/Interpreter/Simulator.h"
#include "weft/contract/Security.h"
#include "llvm/Support/FormatVariadic.h"

namespace weft {

using namespace approx;
using namespace ckks;

/// The most bits by which the precision of approximation is raised above the
/// precision that was wanted.
constexpr unsigned kMaxExtraBits = 16;

namespace {
class ErrorAttribution {
public:
  using Outputs = SmallVector<std::vector<SimulatedSlot>>;
  using Choice = function_ref<bool(const MapSite &)>;

  ErrorAttribution(func::FuncOp function, const ErrorBudget &budget,
                   ArrayRef<Slots> inputs)
      : function(function), sites(budget.getSites()), budget(budget),
        inputs(inputs), approximants(budget.getFixed().approximants) {}

  /// Fits all maps again for `precision`. If that is out of reach, returns
  /// false and keeps the old approximants.
  bool refit(unsigned precision) {
    ScopedDiagnosticHandler silence(function.getContext(), [](Diagnostic &) {});
    FailureOr<ErrorAllocation> fitted = budget.allocate({precision});
    if (failed(fitted))
      return false;
    approximants = std::move(fitted->approximants);
    return true;
  }

  /// Simulates the function with the chosen maps approximated, and the others
  /// exact.
  Outputs run(Choice isChosen) {
    tie.reset();
    auto apply = [&](MapOp op, MutableArrayRef<SimulatedSlot> slots) {
      const MapSite &site = *llvm::find_if(
          sites.all, [&](const MapSite &site) { return site.op == op; });
      Interval domain = site.sampled.getDomain();
      Points values;
      for (const SimulatedSlot &slot : slots)
        values.push_back(
            std::clamp(slot.exact.real(), domain.low, domain.high));
      if (isChosen(site)) {
        noteTies(site, values);
        values = approximants.at(op).circuit(values);
      } else {
        llvm::transform(values, values.begin(), std::cref(site.sampled));
      }
      for (auto [slot, value] : llvm::zip_equal(slots, values))
        slot = SimulatedSlot(value);
    };
    SimulationOptions options{rt::kMaxLogN, {}};
    options.onBrokenPromise = OnBrokenPromise::Clamp;
    options.applyMap = apply;
    return simulate(function, inputs, options).value_or(Simulation()).outputs;
  }

  /// The largest error of any element, in the unit of its result.
  double getError(const Outputs &outputs, const Outputs &truths) const {
    double worst = 0;
    for (auto [index, output, truth] : llvm::enumerate(outputs, truths)) {
      Range range = sites.ranges.getOutput(index).range;
      double bound = std::max(-range.low, range.high);
      double unit = bound > 0 && bound < 1 ? bound : 1;
      for (const SimulatedSlot &slot : truth)
        unit = std::max(unit, std::abs(slot.exact));
      for (auto [a, b] : llvm::zip_equal(output, truth))
        worst = std::max(worst, std::abs(a.exact - b.exact) / unit);
    }
    return worst;
  }

  /// The line whose maps add the most error when they alone are approximated.
  /// Maps of a fixed degree are not considered. Leaves `tie` as the run of that
  /// line sets it.
  Location findCulprit(const Outputs &truth) {
    llvm::SetVector<Location> lines;
    for (const MapSite &site : sites.all)
      if (!site.fixed)
        lines.insert(site.op->getLoc());
    if (lines.empty())
      return function.getLoc();
    auto measure = [&](Location line) {
      double error = getError(run([&](const MapSite &site) {
                                return !site.fixed && site.op->getLoc() == line;
                              }),
                              truth);
      return tie ? INFINITY : error;
    };
    SmallVector<double> errors = llvm::map_to_vector(lines, measure);
    Location culprit = lines[llvm::max_element(errors) - errors.begin()];
    measure(culprit);
    return culprit;
  }

  /// A map's operand that fell in the gap around a jump during the last `run`.
  std::optional<double> tie;

private:
  void noteTies(const MapSite &site, ArrayRef<double> operands) {
    if (site.step != 0 || isBlurred(site.op))
      return;
    // Each gap is widened by an eighth at both ends. The compiled program is
    // fitted on the guards' trusted ranges, which are wider than these, and so
    // are its gaps.
    for (Interval gap : approximants.at(site.op).gaps)
      for (double x : operands)
        if ((gap + Interval{-gap.width(), gap.width()} * Interval{0.125, 0.125})
                .contains(x))
          tie = x;
  }

  func::FuncOp function;
  const MapSites &sites;
  const ErrorBudget &budget;
  ArrayRef<Slots> inputs;
  DenseMap<MapOp, Approximant> approximants;
};
} // namespace

static std::string describeBits(double error, unsigned wanted) {
  int bits = std::clamp<double>(-std::log2(error), 0, wanted);
  return llvm::formatv("{0} of {1} bits of precision", bits, wanted);
}

FailureOr<AttributedError> attributeApproximationError(func::FuncOp function,
                                                       ArrayRef<Slots> inputs,
                                                       unsigned wanted,
                                                       unsigned first) {
  FailureOr<Trace> trace = Trace::compute(function);
  if (failed(trace) || failed(findLattices(function)))
    return failure();
  FailureOr<ErrorBudget> budget = ErrorBudget::measure(function, *trace);
  if (failed(budget))
    return failure();

  ErrorAttribution attribution(function, *budget, inputs);
  double allowed = getAllowedError(wanted);
  ErrorAttribution::Outputs truth =
      attribution.run([](const MapSite &) { return false; });
  ErrorAttribution::Outputs baseline = attribution.run(
      [](const MapSite &site) { return site.fixed.has_value(); });

  double error = INFINITY;
  for (unsigned precision = first;
       precision <=
           std::min(std::max(first, wanted + kMaxExtraBits), kMaxPrecision) &&
       attribution.refit(precision);
       precision +=
       attribution.tie
           ? 3
           : std::clamp(std::ceil(std::log2(error / allowed)), 1.0, 3.0)) {
    error = attribution.getError(
        attribution.run([](const MapSite &) { return true; }), baseline);
    if (error <= allowed && !attribution.tie)
      return AttributedError{precision, attribution.findCulprit(truth)};
  }

  if (error == INFINITY)
    return emitError(function.getLoc(), "a precision of ")
           << first << " bits is out of reach";
  Location culprit = attribution.findCulprit(truth);
  if (attribution.tie)
    return emitError(culprit) << llvm::formatv(
               "on these inputs an operand of {0:E3} is at a tie, which no "
               "polynomial can decide; give the arguments an he.resolution, or "
               "move the threshold away from the values that occur",
               *attribution.tie);
  return emitError(culprit, "on these inputs precision is lost here, and the "
                            "results would have ")
         << describeBits(error, wanted) << "; " << kHowToNarrow
         << ", or lower --precision";
}

} // namespace weft
