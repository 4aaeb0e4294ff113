// Replaces each `ckks.map` with its circuit of polynomials, and adds the
// guards.

#include "ErrorBudget.h"
#include "Guards/Assumptions.h"
#include "Guards/TieBounds.h"
#include "Lattice.h"
#include "mlir/IR/Remarks.h"
#include "weft/Analysis/Relations.h"
#include "weft/Approximation/Approximation.h"
#include "weft/Dialect/CKKS/IR/Agreement.h"

#include <numeric>

namespace weft {

using namespace approx;
using namespace ckks;

/// The value to put in a map's unused slots while its circuit runs. Their noise
/// stays in them afterwards, so the value lies well inside the domain, where
/// the circuit is flat and amplifies little. Zero is preferred for a small
/// circuit, since it needs no addition.
static double findPaddingValue(const Approximant &approximant) {
  Interval domain = approximant.getDomain();
  double step = domain.width() / 256;
  if (approximant.gaps.empty() &&
      approximant.circuit.getDegrees().size() <= 1 &&
      approximant.circuit.getDepth() <= 7 && domain.contains(-step) &&
      domain.contains(step))
    return 0;
  auto getSteepness = [&](double x) {
    Points ys = approximant.circuit({x - step, x, x + step});
    return std::abs(ys[1] - ys[0]) + std::abs(ys[2] - ys[1]);
  };
  Points candidates;
  for (double fraction : {0.47, 0.71, 0.23, 0.89, 0.11})
    candidates.push_back(std::lerp(domain.low, domain.high, fraction));
  return *std::ranges::min_element(candidates, {}, getSteepness);
}

/// Wraps a circuit's operand `x` in a promise that tells the planner how much
/// noise the circuit tolerates. The planner's random inputs seldom come near
/// enough to a jump or an end of the domain to reveal that limit. Returns `x`
/// itself where the usual noise is harmless.
static Value limitNoise(OpBuilder &builder, Location loc, Value x,
                        const Approximant &approximant, unsigned precision) {
  Interval domain = approximant.getDomain();
  double bearable = std::min(approximant.circuit.getLeeway(domain),
                             approximant.bearableNoise);
  for (Interval gap : approximant.gaps)
    bearable = std::min(bearable, gap.width() / 8);
  if (bearable == 0 ||
      std::ldexp(bearable, precision + 3) > 64 * domain.bound())
    return x;
  auto promise = PromiseOp::create(
      builder, loc, x.getType(), x, getCiphertextType(x).getSlots(),
      Range{domain.low, domain.high}.toAttr(builder));
  setBearableNoise(promise, bearable, precision);
  return promise;
}

static void replace(const MapSite &site, const Approximant &approximant,
                    unsigned precision, GuardBuilder &guards) {
  MapOp op = site.op;
  OpBuilder builder(op);
  Location loc = op.getLoc();
  CiphertextType type = op.getType();
  auto getPlain = [&](double used, double unused) {
    Slots slots;
    for (uint32_t i = 0; i < type.getSlots(); ++i)
      slots.emplace_back(isUsed(op, i) ? used : unused);
    return createSlotsConstant(builder, loc, slots);
  };
  bool hasUnused = llvm::count(op.getUsed(), true) != type.getSlots();
  auto addToUnused = [&](Value x, double addend) -> Value {
    if (!hasUnused || addend == 0)
      return x;
    return AddPlainOp::create(builder, loc, type, x, getPlain(0, addend));
  };

  Value x = op.getInput();
  if (site.needsMask)
    x = MulPlainOp::create(builder, loc, type, x, getPlain(1, 0));
  double rest = findPaddingValue(approximant);
  x = limitNoise(builder, loc, addToUnused(x, rest), approximant, precision);
  if (const ChebyshevSeries *series = approximant.circuit.getLeadingSeries();
      series && !site.needsMask)
    guards.shareSquare(
        op.getInput(), x, series->on,
        hasUnused ? rest : std::midpoint(series->on.low, series->on.high));
  Value y = approximant.circuit.emit(
      builder, loc, x, approximant.grid,
      [&](Value value, const TieTest &test) { guards.addTie(value, test); });
  y = addToUnused(y, -approximant.circuit(rest));
  op->replaceAllUsesWith(createPromise(
      builder, loc, y, {approximant.image.low, approximant.image.high},
      op.getUsed()));
  op.erase();

  SmallVector<unsigned> degrees = approximant.circuit.getDegrees();
  remark::passed(loc, remark::RemarkOpts::name("Approximated")
                          .category("convert-tensor-to-ckks"))
      << remark::add("{0} levels and degrees [{1}] on {2}",
                     approximant.circuit.getDepth(),
                     llvm::iterator_range(degrees),
                     describe(approximant.getDomain()));
}

static bool hasSeries(func::FuncOp function) {
  std::optional<Agreement> agreement = Agreement::lookup(function);
  return agreement && !agreement->errors.empty();
}

/// The allocation of a function whose maps all have their series.
static ErrorAllocation adoptSeries(const MapSites &sites,
                                   const Agreement &agreement) {
  ErrorAllocation allocation;
  for (const MapSite &site : sites.all)
    allocation.approximants[site.op] = *site.fixed;
  for (double error : agreement.errors)
    allocation.errors.push_back({.polynomials = error});
  allocation.errors.front().unit = agreement.unit;
  return allocation;
}

static LogicalResult replaceMaps(func::FuncOp function,
                                 const ApproximationOptions &options,
                                 GuardBuilder &guards) {
  FailureOr<Trace> trace = Trace::compute(function);
  if (failed(trace))
    return failure();
  auto replaceAll = [&](const MapSites &sites,
                        const ErrorAllocation &allocation) {
    for (const MapSite &site : sites.all)
      replace(site, allocation.approximants.at(site.op), options.precision,
              guards);
    Builder builder(function);
    for (auto [port, errors] :
         llvm::zip_equal(trace->ports.outputs, allocation.errors))
      function.setResultAttr(port.first, ErrorPlan::kAttrName,
                             errors.toAttr(builder));
    function->setAttr(kApproximatedAttr,
                      builder.getF64FloatAttr(std::max(
                          kMargin, 4 * getAllowedError(options.precision))));
    return success();
  };

  if (hasSeries(function)) {
    std::optional<Agreement> agreement = Agreement::lookup(function);
    FailureOr<MapSites> sites = MapSites::find(function, *trace);
    if (failed(sites))
      return failure();
    if (agreement->errors.size() != trace->ports.outputs.size() ||
        llvm::any_of(sites->all,
                     [](const MapSite &site) { return !site.fixed; }))
      return emitError(
          function.getLoc(),
          "the errors in 'ckks.agreement' do not fit this function");
    return replaceAll(*sites, adoptSeries(*sites, *agreement));
  }

  FailureOr<ErrorBudget> budget = ErrorBudget::measure(function, *trace);
  if (failed(budget))
    return failure();
  FailureOr<ErrorAllocation> allocation =
      options.guard && canBoundTies(function, *trace)
          ? boundTies(function, *budget, options.precision, guards)
          : budget->allocate(options);
  if (failed(allocation) ||
      failed(budget->loosen(function, options, *allocation)))
    return failure();
  budget->warnOfFixedDegrees(options.precision, *allocation);
  return replaceAll(budget->getSites(), *allocation);
}

template <class... Ops> static bool contains(func::FuncOp function) {
  return function
      .walk([](Operation *op) {
        return isa<Ops...>(op) ? WalkResult::interrupt()
                               : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Records what relations between values prove, as promises. The relations
/// themselves do not survive the passes that follow.
static LogicalResult promiseRelatedRanges(func::FuncOp function) {
  FailureOr<Trace> trace = Trace::compute(function);
  if (failed(trace) || Relations(*trace).empty())
    return trace;
  FailureOr<MapSites> sites = MapSites::find(function, *trace);
  if (failed(sites))
    return failure();
  OpBuilder builder(function);
  for (auto [value, range] : sites->ranges.getRelated()) {
    builder.setInsertionPointAfterValue(value);
    PromiseOp promise = createPromise(
        builder, value.getLoc(), value, {range.low, range.high},
        SmallVector<bool>(getCiphertextType(value).getSlots(), true));
    promise.setProved(true);
    value.replaceAllUsesExcept(promise, promise);
  }
  return success();
}

LogicalResult approximateAndGuard(func::FuncOp function,
                                  const ApproximationOptions &options) {
  // A function whose types already have levels is skipped, since those levels
  // leave no room for a guard.
  if (function->hasAttr(kGuardedAttr) ||
      llvm::any_of(function.getArguments(), [](Value argument) {
        return !isCiphertext(argument) ||
               getCiphertextType(argument).getManaged();
      }))
    return success();
  if (!contains<MapOp, PromiseOp, PolynomialOp>(function))
    return contains<AddOp, SubOp>(function) ? promiseRelatedRanges(function)
                                            : success();
  if (options.precision == 0 || options.precision > kMaxPrecision)
    return emitError(function.getLoc(), "the precision must be from 1 to ")
           << kMaxPrecision << " bits";
  GuardBuilder guards;
  if (failed(findLattices(function)) ||
      (options.guard &&
       failed(guardPromises(function, guards, options.precision))) ||
      failed(promiseRelatedRanges(function)) ||
      ((contains<MapOp>(function) || hasSeries(function)) &&
       failed(replaceMaps(function, options, guards))))
    return failure();
  guards.write(function);
  function->setAttr(kGuardedAttr, UnitAttr::get(function.getContext()));
  return success();
}

} // namespace weft
