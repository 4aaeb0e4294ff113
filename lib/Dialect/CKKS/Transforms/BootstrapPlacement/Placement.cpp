#include "Placement.h"

#include "Cuts.h"
#include "PlacementBuilder.h"
#include "weft/Cost/Primitives.h"
#include "weft/Params/BootstrapScales.h"
#include "llvm/ADT/SetVector.h"

#include <bit>
#include <map>
#include <set>

namespace weft::ckks {

using Id = Trace::Id;

/// The most values that share one bootstrap. Each round of merging can double
/// the bound that the bootstrap's error is relative to, which costs a bit of
/// precision.
constexpr size_t kMaxMerged = 8;
/// Sections are also tried with up to this many levels fewer than the budget.
constexpr unsigned kMaxUnusedLevels = 3;
/// A value that a guard has yet to check may exceed its bound by some bits,
/// which its bootstrap must allow for. So must that of a value whose bound is
/// an overestimate. All bootstraps share their parameters, so each such bit
/// adds this fraction to the price of bootstrapping that value.
constexpr double kPricePerExcessBit = 0.25;

/// What a step costs more, in a bootstrap's key switches, for each level higher
/// that it runs at.
static double getPricePerLevel(const Trace::Step &step) {
  // A level adds a limb or so to the two dozen of an average key switch. A
  // product with a plaintext takes about a thirtieth of a key switch.
  constexpr double kOfKeySwitch = 1.0 / 24;
  constexpr double kOfPlainProduct = kOfKeySwitch / 32;
  Operation *op = step.getOp();
  if (!op || isa<GuardOp, BootstrapOp>(op) || getFoldableFactor(op))
    return 0;
  ScaleRule rule = getScaleRule(op);
  return rule == ScaleRule::PlainProduct
             ? kOfPlainProduct
             : kOfKeySwitch *
                   (countKeySwitches(op) + (rule == ScaleRule::Product));
}

LevelBudget LevelBudget::of(PlanAttr plan) {
  ShapeAttr shape = plan.getBootstrap();
  if (!shape)
    return {0, plan.getLogN()};
  return {plan.getLevelsBetweenBootstraps(), plan.getLogN(), shape.getSlots(),
          shape.getBits()};
}

std::vector<uint32_t> findMultiplicativeDepths(const Trace &trace,
                                               ArrayRef<uint8_t> consumption) {
  std::vector<uint32_t> depths;
  for (const Trace::Step &step : trace.steps) {
    uint32_t depth = 0;
    for (Id operand : step.getLevelOperands())
      depth = std::max(depth, depths[operand]);
    depths.push_back(
        isWrittenBootstrap(step) ? 0 : depth + consumption[depths.size()]);
  }
  return depths;
}

namespace {
class Placer final : PlacementBuilder {
public:
  Placer(const Trace &trace, const ScalePolicy &policy,
         ArrayRef<uint8_t> consumption, LevelBudget budget)
      : PlacementBuilder(trace, budget.levels), policy(policy),
        consumption(consumption), budget(budget), sections(trace.steps.size()),
        isBootstrapped(trace.steps.size()) {}

  Placement run() {
    if (budget.levels == 0)
      return buildPlacement();
    std::vector<uint32_t> depths = findMultiplicativeDepths(trace, consumption);
    unsigned best = budget.levels;
    double least = cut(depths, best);
    bool hasOnePerCut =
        llvm::count(isBootstrapped, true) <= *llvm::max_element(sections);
    if (hasOnePerCut)
      return buildPlacement();
    // Some cut takes several bootstraps. In shorter sections, a value that has
    // consumed only a level or two can cross a cut without one.
    for (unsigned unused = 1;
         unused <= kMaxUnusedLevels && unused < budget.levels; ++unused)
      if (double price = cut(depths, budget.levels - unused); price < least) {
        least = price;
        best = budget.levels - unused;
      }
    cut(depths, best);
    return buildPlacement();
  }

private:
  /// Decides which values to bootstrap if a section has `length` levels, and
  /// returns their total price.
  double cut(ArrayRef<uint32_t> depths, unsigned length) {
    auto getFullPrice = [&](Id id) {
      return getPrice(id) *
             (1 + kPricePerExcessBit *
                      (policy[id].getBootstrapExcess(budget.bootstrapBits) +
                       policy[id].overestimate));
    };
    // A loop stays rolled only if its cuts repeat, so its work is left out.
    sections = findSections(
        trace, depths, length,
        [&](Id id) { return std::llround(16 * getFullPrice(id)); },
        [&](Id id) {
          return trace.loops.empty() ? 16 * getPricePerLevel(trace.steps[id])
                                     : 0;
        });
    isBootstrapped.assign(sections.size(), true);
    findRemainingDepths();
    dropUnneededBootstraps();
    findRemainingDepths();
    double total = 0;
    for (Id id = 0; id < sections.size(); ++id)
      total += isBootstrapped[id] ? getFullPrice(id) : 0;
    return total;
  }

  /// The cost, in key switches, of one bootstrap that all of `members` share.
  /// Infinite if they do not fit in one ciphertext.
  double getPrice(ArrayRef<Id> members) const {
    uint32_t slots = 1;
    bool isReal = true;
    for (Id id : members) {
      slots = std::max(slots, trace.steps[id].getType().getSlots());
      isReal &= policy[id].isReal;
    }
    if (members.size() == 1)
      return countBootstrapSwitches(budget.logN, slots, isReal);
    slots *= std::bit_ceil(members.size()) / (isReal ? 2 : 1);
    if (slots > budget.slots)
      return INFINITY;
    return countBootstrapSwitches(budget.logN, slots, false) + members.size() -
           1;
  }

  bool readsBootstrapped(Id user, Id operand) const override {
    return isBootstrapped[operand] && sections[user] > sections[operand] &&
           !isWrittenBootstrap(trace.steps[user]);
  }

  /// Finds the remaining depth of each bootstrapped value, by a sweep from the
  /// results back to the inputs.
  void findRemainingDepths() {
    std::vector<uint32_t> remainingInSection(trace.steps.size());
    remainingDepths.assign(trace.steps.size(), 0);
    for (Id id = trace.steps.size(); id-- > 0;) {
      const Trace::Step &step = trace.steps[id];
      if (isWrittenBootstrap(step))
        continue;
      for (Id operand : step.getLevelOperands()) {
        uint32_t &remaining =
            (readsBootstrapped(id, operand) ? remainingDepths
                                            : remainingInSection)[operand];
        remaining =
            std::max(remaining, remainingInSection[id] + consumption[id]);
      }
    }
  }

  /// Lets a value cross a cut without a bootstrap if it has levels enough left
  /// for its users beyond the cut. So no bootstrap directly follows another.
  void dropUnneededBootstraps() {
    std::vector<uint32_t> consumed(trace.steps.size());
    for (auto [id, step] : llvm::enumerate(trace.steps)) {
      if (!isWrittenBootstrap(step)) {
        for (Id operand : step.getLevelOperands())
          if (!readsBootstrapped(id, operand))
            consumed[id] = std::max(consumed[id], consumed[operand]);
        consumed[id] += consumption[id];
      }
      isBootstrapped[id] = consumed[id] != 0 && remainingDepths[id] != 0 &&
                           consumed[id] + remainingDepths[id] > budget.levels;
    }
  }

  /// Whether computing `id` would first take a step of a later section. That is
  /// possible only behind a hand-written bootstrap, where depths restart.
  bool waitsForLaterSection(Id id) const {
    llvm::SetVector<Id> unplaced;
    unplaced.insert(id);
    for (size_t next = 0; next < unplaced.size(); ++next) {
      if (isPlaced(unplaced[next]))
        continue;
      if (sections[unplaced[next]] > sections[id])
        return true;
      unplaced.insert_range(trace.steps[unplaced[next]].operands);
    }
    return false;
  }

  /// Other values at the same cut join the group where that is cheaper.
  Group chooseGroup(Id first, Id user) override {
    std::set<Id> &others = waiting[sections[first]];
    others.erase(first);
    SmallVector<Id> members = {first};
    for (auto other = others.begin(); other != others.end() &&
                                      *other < user + kMaxAdvance &&
                                      members.size() < kMaxMerged;) {
      double apart = getPrice(members) + getPrice(*other);
      members.push_back(*other);
      if (getPrice(members) < apart && !waitsForLaterSection(*other)) {
        other = others.erase(other);
      } else {
        members.pop_back();
        ++other;
      }
    }

    unsigned levels = 0;
    for (Id id : members)
      levels = std::max(levels, remainingDepths[id]);
    return {members, levels};
  }

  Placement buildPlacement() {
    for (Id id = 0; id < sections.size(); ++id)
      if (isBootstrapped[id])
        waiting[sections[id]].insert(id);
    return build();
  }

  const ScalePolicy &policy;
  ArrayRef<uint8_t> consumption;
  LevelBudget budget;
  /// For each step of the trace, its section; see Cuts.h.
  std::vector<uint32_t> sections;
  std::vector<bool> isBootstrapped;
  /// For each bootstrapped value, the levels that are consumed after its
  /// bootstrap and before the next ones. It need not be raised any higher.
  std::vector<uint32_t> remainingDepths;
  /// By section, the steps whose bootstraps are not placed yet.
  std::map<uint32_t, std::set<Id>> waiting;
};
} // namespace

Placement placeBootstraps(const Trace &trace, const ScalePolicy &policy,
                          ArrayRef<uint8_t> consumption, LevelBudget budget) {
  return Placer(trace, policy, consumption, budget).run();
}

} // namespace weft::ckks
