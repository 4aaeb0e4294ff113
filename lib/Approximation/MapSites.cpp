#include "MapSites.h"

#include "Fitting/Piecewise.h"
#include "weft/Dialect/CKKS/IR/Agreement.h"
#include "weft/Support/Loops.h"
#include "llvm/ADT/MapVector.h"

namespace weft::approx {

using namespace ckks;

constexpr unsigned kMaxRounds = 24;

static FailureOr<SampledFunction> explore(MapOp op, Interval domain) {
  llvm::Expected<SampledFunction> sampled =
      SampledFunction::explore(RealFunction(op).getFormula(), domain);
  if (!sampled)
    return emitError(op.getLoc())
           << toString(sampled.takeError()) << "; " << kHowToNarrow;
  return std::move(*sampled);
}

/// Samples the function of `op`, and fills in only that and its jumps. If the
/// operand lies on a lattice, the jumps are moved off its points. Otherwise an
/// exact equality is refused, since no test for ties can decide one.
static FailureOr<MapSite> exploreJumps(MapOp op, Interval domain) {
  FailureOr<SampledFunction> sampled = explore(op, domain);
  if (failed(sampled))
    return failure();
  MapSite site{op, domain, std::move(*sampled)};
  if (op.getDegree() || !mayJump(site.sampled.getFormula()) ||
      domain.width() <= 0x1p-44 * domain.bound())
    return site;
  Lattice lattice = Lattice::ofOperand(op);
  if (lattice.step < kFinestStep * domain.width())
    lattice = Lattice::any();
  SmallVector<Jump> jumps = findJumps(site.sampled, lattice);
  site.hasJump = !jumps.empty();
  if (!site.hasJump)
    return site;

  if (!lattice.isAny())
    if (std::optional<SampledFunction> exact =
            llvm::expectedToOptional(SampledFunction::explore(
                moveJumpsOffLattice(site.sampled, lattice), domain))) {
      site.sampled = std::move(*exact);
      site.step = lattice.step;
      return site;
    }

  // A circuit can only show a jump that has room on both sides, so widen the
  // domain if one lies at an end.
  double room = domain.width() / 64;
  Interval wider = domain.hull({jumps.front().x - room, jumps.back().x + room});
  if (wider.width() > domain.width()) {
    sampled = explore(op, wider);
    if (failed(sampled))
      return failure();
    site.sampled = std::move(*sampled);
    jumps = findJumps(site.sampled, Lattice::any());
  }
  if (llvm::any_of(jumps, std::mem_fn(&Jump::isSpike)))
    return emitError(
        op.getLoc(),
        "encrypted numbers are approximate, so they cannot be tested for "
        "equality; compare their distance with a threshold, or give "
        "the arguments an he.resolution");
  return site;
}

/// The maps that a `proved` promise reaches with no other map in between.
static DenseSet<Operation *> findMapsOnProofs(const Trace &trace) {
  DenseSet<Operation *> maps;
  std::vector<bool> isReached;
  for (const Trace::Step &step : trace.steps) {
    auto promise = dyn_cast_if_present<PromiseOp>(step.getOp());
    bool reaches = (promise && promise.getProved()) ||
                   llvm::any_of(step.operands, [&](Trace::Id operand) -> bool {
                     return isReached[operand];
                   });
    bool isMap = isa_and_present<MapOp>(step.getOp());
    if (reaches && isMap)
      maps.insert(step.getOp());
    isReached.push_back(reaches && !isMap);
  }
  return maps;
}

namespace {
/// Propagates ranges through the maps' exact functions, since their
/// approximants are later confined to the same images. A polynomial of a fixed
/// degree is not confined, so its own values are used instead.
class SiteFinder {
public:
  explicit SiteFinder(RangeHooks hooks) : hooks(hooks) {}

  LogicalResult visit(MapOp op, MutableArrayRef<Box> used,
                      ArrayRef<Box> unused) {
    State &state = states[op];
    Interval operand = Interval::getEmpty();
    for (const Box &slot : used)
      operand = operand.hull(slot.real);
    for (const Box &slot : unused)
      state.needsMask |= slot.real.bound() != 0 || !slot.isReal();
    if (!operand.isDefined())
      operand = {};
    if (hooks.limitOperand)
      operand = hooks.limitOperand(op, operand);
    state.operand = state.operand.hull(operand);

    if (failed(state.exploreOver(op, operand)))
      return failure();
    Interval image = state.last->sampled.getImage();
    if (auto numbers = op->getAttrOfType<DenseF64ArrayAttr>(kSeriesAttr)) {
      ChebyshevSeries series{{numbers[0], numbers[1]},
                             numbers.asArrayRef().drop_front(2)};
      if (!isEqual(series.on.hull(state.operand), series.on))
        return emitError(op.getLoc(), "the operand's range ")
               << describe(state.operand)
               << " is wider than that of its series";
      if (failed(state.exploreOver(op, state.operand)))
        return failure();
      state.fixed = assessPolynomial(state.last->sampled, std::move(series));
      image = state.fixed->image;
    } else if (op.getDegree() && countRuns(op) == 1) {
      state.fixed = fitPolynomial(state.last->sampled, *op.getDegree());
      image = state.fixed->image;
    } else if (state.fixed) {
      image = image + Interval{-state.fixed->error, state.fixed->error};
      if (state.covers(operand))
        image = image.clamp({state.fixed->image.low, state.fixed->image.high});
    }
    llvm::fill(used, Box(image, {}));
    return success();
  }

  /// Refits each polynomial of a fixed degree in a loop whose operand has
  /// outgrown its domain, as happens when its own error feeds back. Returns one
  /// map that was refitted, or null.
  FailureOr<MapOp> refit() {
    MapOp changed;
    for (auto &[op, state] : states) {
      if (!op.getDegree() || countRuns(op) == 1 || state.covers(state.operand))
        continue;
      Interval domain = state.operand;
      if (state.fixed) {
        Interval old = state.fixed->getDomain();
        domain = old.hull(domain);
        domain =
            domain + Interval{domain.low - old.low, domain.high - old.high};
      }
      FailureOr<SampledFunction> sampled = explore(op, domain);
      if (failed(sampled))
        return failure();
      state.fixed = fitPolynomial(*sampled, *op.getDegree());
      changed = op;
    }
    return changed;
  }

  FailureOr<std::vector<MapSite>> takeSites(const Trace &trace) {
    std::vector<bool> reachesMap = trace.findSources([&](Trace::Id id) {
      return isa_and_present<MapOp>(trace.steps[id].getOp());
    });
    DenseSet<Operation *> feeders;
    for (auto [id, step] : llvm::enumerate(trace.steps))
      if (reachesMap[id])
        feeders.insert(step.getOp());
    DenseSet<Operation *> onProofs = findMapsOnProofs(trace);

    std::vector<MapSite> sites;
    for (auto &[op, state] : states) {
      if (failed(state.exploreOver(op, state.operand)))
        return failure();
      MapSite &site = sites.emplace_back(std::move(*state.last));
      site.needsMask = state.needsMask;
      site.feedsMap = feeders.contains(op);
      site.restsOnProof = onProofs.contains(op);
      site.fixed = std::move(state.fixed);
    }
    return sites;
  }

private:
  static bool isEqual(Interval a, Interval b) {
    return a.low == b.low && a.high == b.high;
  }

  struct State {
    Interval operand = Interval::getEmpty();
    bool needsMask = false;
    /// The site as explored over the operand's range in the map's latest run.
    std::optional<MapSite> last;
    std::optional<Approximant> fixed;

    LogicalResult exploreOver(MapOp op, Interval range) {
      if (last && isEqual(last->operand, range))
        return success();
      last = exploreJumps(op, range);
      return success(last.has_value());
    }

    bool covers(Interval range) const {
      return fixed &&
             isEqual(fixed->getDomain().hull(range), fixed->getDomain());
    }
  };

  RangeHooks hooks;
  llvm::MapVector<MapOp, State, DenseMap<MapOp, unsigned>,
                  std::vector<std::pair<MapOp, State>>>
      states;
};
} // namespace

double MapSites::getGap(const MapSite &site, unsigned precision) const {
  double width = site.sampled.getDomain().width();
  if (site.step != 0)
    return 0.375 * site.step / width;
  if (std::optional<APFloat> gap = MapOp(site.op).getGap())
    return gap->convertToDouble() / width;
  // A single tie refuses a whole run. The gap is narrow enough that, for
  // operands spread evenly over their ranges, only one run in several hundred
  // is refused.
  double comparisons = 1;
  for (const MapSite &other : all)
    if (MapOp op = other.op; other.hasJump && other.step == 0 && !op.getGap() &&
                             op.getBlur() != Blur::Budgeted)
      comparisons += llvm::count(op.getUsed(), true) * countRuns(op);
  return std::min(std::exp2(-(precision + 1.0)),
                  std::max(0x1p-9 / comparisons, 0x1p-20));
}

FailureOr<MapSites> MapSites::find(func::FuncOp function, const Trace &trace,
                                   RangeHooks hooks) {
  SiteFinder finder(hooks);
  for (unsigned round = 1;; ++round) {
    FailureOr<Ranges> ranges = Ranges::compute(
        function, trace, std::bind_front(&SiteFinder::visit, &finder),
        hooks.observePromise);
    if (failed(ranges))
      return failure();
    FailureOr<MapOp> changed = finder.refit();
    if (failed(changed))
      return failure();
    if (*changed && round == kMaxRounds)
      return emitError(
                 changed->getLoc(),
                 "in this loop, the error of a polynomial of this degree "
                 "widens its own range without end; raise the degree, or ")
             << kHowToNarrow;
    if (*changed)
      continue;
    FailureOr<std::vector<MapSite>> sites = finder.takeSites(trace);
    if (failed(sites))
      return failure();
    return MapSites{std::move(*sites), std::move(*ranges)};
  }
}

} // namespace weft::approx
