#include "ScalePolicy.h"

#include "LaterFactors.h"
#include "weft/Cost/Primitives.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/CKKS/IR/Slots.h"
#include "weft/Params/BootstrapScales.h"
#include "weft/Support/Delay.h"
#include "llvm/ADT/SetVector.h"

#include <cmath>

namespace weft::ckks {

/// The iterations of a loop share a magnitude, so that they can share their
/// code, until it has drifted by this many bits.
constexpr double kDriftBits = 3;
/// A factor gives up at most so many bits, so that its own terms stay well
/// above the size at which a value counts as rescaled.
constexpr double kMostSpareBits = 8;
/// An argument is widened only by at least so many bits.
constexpr double kLeastArgumentBits = 4;
/// The most steps between a promise and the guard that checks it.
constexpr size_t kLongestPathToGuard = 16;

std::optional<double> getFoldableFactor(Operation *op) {
  auto product = dyn_cast_if_present<MulPlainOp>(op);
  return product ? product.getFoldableFactor() : std::nullopt;
}

double ScalePolicy::Facts::getBootstrapExcess(unsigned bits) const {
  // A value far beyond its bound is still large after a bootstrap. But the sine
  // of EvalMod is zero again at half the message ratio, where a guard would
  // pass it. So the value must stay below a quarter of that ratio.
  return std::max(trustedExcess,
                  unguardedExcess - (getMessageRatioBits(bits) - 2));
}

ScalePolicy::ScalePolicy(const Trace &trace, const Ranges &promised,
                         const Ranges &trusted) {
  findMagnitudes(trace, promised);
  findExcesses(trace, trusted);
  findSpareBits(trace);
  inspectUsers(trace);
  widenArguments(trace);
  for (auto [own, factor] : llvm::zip_equal(facts, findLaterFactors(trace)))
    own.laterFactor = factor;
  delayRelinearizations(trace);
}

void ScalePolicy::delayRelinearizations(const Trace &trace) {
  auto isLinear = [](Operation *op) {
    return op->hasTrait<trait::AcceptsDegreeTwo>() || getFoldableFactor(op);
  };
  auto never = [](Operation *) { return false; };
  auto givesDegreeTwo = [](Operation *op) {
    return getScaleRule(op) == ScaleRule::Product;
  };
  DelayProblem problem{givesDegreeTwo, isLinear, never, kRelativeKeySwitchCost};
  DelayGraph graph(problem);

  // For each step that may have degree 2, the operations that use it.
  llvm::MapVector<Trace::Id, SmallVector<Operation *, 2>> users;
  auto addUser = [&](Trace::Id id, Operation *user) {
    auto *found = users.find(id);
    if (found != users.end() &&
        (found->second.empty() || found->second.back() != user))
      found->second.push_back(user);
    return found != users.end();
  };
  for (auto [id, step] : llvm::enumerate(trace.steps)) {
    bool readsProduct = false;
    for (Trace::Id operand : step.operands)
      readsProduct |= addUser(operand, step.getOp());
    if (step.getOp() && graph.addRun(step.getOp(), readsProduct))
      users.try_emplace(id);
  }
  for (Trace::Id result : trace.results)
    addUser(result, nullptr);
  for (const auto &[id, list] : users)
    graph.addUsers(trace.steps[id].getOp(), list);
  quadratic.insert_range(graph.solve());
}

void ScalePolicy::findMagnitudes(const Trace &trace, const Ranges &ranges) {
  struct Hull {
    double magnitude = 0;
    bool isReal = true;
  };
  DenseMap<Value, Hull> hulls;
  for (auto [id, step] : llvm::enumerate(trace.steps)) {
    Hull &hull = hulls[step.value];
    hull.magnitude = std::max(hull.magnitude, ranges.getMagnitude(id));
    hull.isReal &= ranges.isReal(id);
  }

  for (auto [id, step] : llvm::enumerate(trace.steps)) {
    const Hull &hull = hulls.at(step.value);
    double bits = std::log2(hull.magnitude);
    if (double own = ranges.getMagnitude(id); own != 0)
      bits -= kDriftBits * std::floor((bits - std::log2(own)) / kDriftBits);
    // A value that is always zero still has its operand's noise.
    if (hull.magnitude == 0)
      bits = step.operands.empty() ? 0 : facts[step.operands[0]].magnitude;
    facts.push_back(
        {.magnitude = bits, .context = bits, .isReal = hull.isReal});
  }
}

/// Sets `trustedExcess` and `unguardedExcess`. All iterations of a loop get the
/// same, so that the loop can stay rolled.
void ScalePolicy::findExcesses(const Trace &trace, const Ranges &trusted) {
  DenseMap<Value, std::pair<double, double>> excesses;
  for (auto [id, step] : llvm::enumerate(trace.steps)) {
    auto raise = [&](double &excess, double magnitude) {
      if (double bits = std::log2(magnitude) - facts[id].magnitude; bits > 1e-9)
        excess = std::max(excess, bits);
    };
    raise(excesses[step.value].first, trusted.getMagnitude(id));
    raise(excesses[step.value].second, trusted.getProvedMagnitude(id));
  }
  for (auto [id, step] : llvm::enumerate(trace.steps)) {
    std::tie(facts[id].trustedExcess, facts[id].unguardedExcess) =
        excesses.at(step.value);
    facts[id].vanishes = trusted.vanishes(id);
  }
  for (const Trace::Step &step : trace.steps)
    if (auto guard = dyn_cast_if_present<GuardOp>(step.getOp());
        guard && !guard.getTie())
      propagateExcessToGuard(trace, trusted, step.operands.front());
}

/// A guard may read a part or the square of the value that was promised. All
/// steps in between grow when that value breaks its promise.
void ScalePolicy::propagateExcessToGuard(const Trace &trace,
                                         const Ranges &trusted,
                                         Trace::Id input) {
  SmallVector<Trace::Id> path = {input};
  for (;;) {
    const Trace::Step &step = trace.steps[path.back()];
    if (auto promise = dyn_cast_if_present<PromiseOp>(step.getOp());
        promise && promise.getTrusted())
      break;
    if (step.operands.empty() || path.size() > kLongestPathToGuard)
      return;
    path.push_back(step.operands.front());
  }
  Trace::Id before = path.pop_back_val();
  double bits =
      std::log2(trusted.getProvedMagnitude(before)) - facts[before].magnitude;
  for (Trace::Id id : llvm::reverse(path)) {
    // A square doubles the excess. A constant that is added, or a promise, can
    // shrink the usual magnitude while the excess keeps its size.
    const Trace::Step &step = trace.steps[id];
    ScaleRule rule = getScaleRule(step.getOp());
    if (rule == ScaleRule::Product)
      bits *= 2;
    else if ((rule == ScaleRule::Same && step.plain) ||
             isa<PromiseOp>(step.getOp()))
      bits += std::max(facts[before].magnitude - facts[id].magnitude, 0.0);
    facts[id].unguardedExcess = std::max(facts[id].unguardedExcess, bits);
    before = id;
  }
}

void ScalePolicy::findSpareBits(const Trace &trace) {
  std::vector<unsigned> uses = trace.countUses();
  // For each step, log2 of the magnitude that its error is measured against.
  // For the factor a in s = a b + c, that magnitude is |s| / |b|.
  auto tolerances = llvm::map_to_vector(facts, std::mem_fn(&Facts::magnitude));
  for (Trace::Id id = trace.steps.size(); id-- > 0;) {
    ArrayRef<Trace::Id> operands = trace.steps[id].operands;
    for (auto [index, operand] : llvm::enumerate(operands)) {
      ScaleRule rule = getScaleRule(trace.steps[id].getOp());
      if (uses[operand] != 1)
        continue;
      if (rule == ScaleRule::Same || rule == ScaleRule::Sum)
        tolerances[operand] = tolerances[id];
      if (rule != ScaleRule::Product)
        continue;
      Facts &own = facts[operand];
      double other = facts[operands[1 - index]].magnitude;
      own.spareBits = std::clamp(tolerances[id] - other - own.magnitude, 0.0,
                                 kMostSpareBits);
      own.context = tolerances[operand] = own.magnitude + own.spareBits;
    }
  }
}

/// A table may have areas up to 4,000 beside ratios below 0.01, which the first
/// layer multiplies by large weights, noise included. Such an argument gets the
/// bits that those weights take away, so that no other level must be wider.
void ScalePolicy::widenArguments(const Trace &trace) {
  for (const Port &port : trace.ports.inputs) {
    if (port.getSpec().featureRanges.empty())
      continue;
    // The argument's ciphertexts, and their rotations.
    llvm::SetVector<Trace::Id> copies;
    copies.insert_range(llvm::seq(port.first, port.first + port.parts));
    double bits = 0;
    bool isOnlyWeighted = true;
    for (auto [id, step] : llvm::enumerate(trace.steps)) {
      if (llvm::none_of(step.operands, [&](Trace::Id operand) {
            return copies.contains(operand);
          }))
        continue;
      if (isa<ResizeOp, RotateOp>(step.getOp())) {
        copies.insert(id);
        continue;
      }
      std::optional<Slots> weights = isa<MulPlainOp>(step.getOp())
                                         ? getConstantSlots(step.plain)
                                         : std::nullopt;
      isOnlyWeighted &= weights && !getFoldableFactor(step.getOp());
      if (!isOnlyWeighted)
        break;
      double largest = 0;
      for (Complex weight : *weights)
        largest = std::max(largest, std::abs(weight));
      bits = std::max(bits, std::log2(largest) +
                                facts[step.operands.front()].magnitude -
                                facts[id].context);
    }
    if (!isOnlyWeighted || bits < kLeastArgumentBits)
      continue;
    for (Trace::Id id : copies) {
      facts[id].spareBits = -std::round(bits);
      facts[id].context = facts[id].magnitude + facts[id].spareBits;
    }
  }
}

void ScalePolicy::inspectUsers(const Trace &trace) {
  struct Uses {
    /// `isFactor`: a product uses the value, with no sum in between.
    /// `reachesProduct`: some product depends on it at all.
    bool isFactor = false;
    bool reachesProduct = false;
  };
  std::vector<Uses> uses(trace.steps.size());
  std::vector<unsigned> counts = trace.countUses();

  for (Trace::Id id = trace.steps.size(); id-- > 0;) {
    Operation *op = trace.steps[id].getOp();
    const Uses &next = uses[id];
    for (Trace::Id operand : trace.steps[id].operands) {
      Uses &own = uses[operand];
      ScaleRule rule = getScaleRule(op);
      bool multiplies = isProduct(op) || isa<GuardOp>(op);
      if (multiplies && !getFoldableFactor(op)) {
        own.isFactor = own.reachesProduct = true;
        continue;
      }
      own.reachesProduct |= next.reachesProduct;
      own.isFactor |= next.isFactor && rule != ScaleRule::Sum;
      if (counts[operand] == 1 && !multiplies && rule != ScaleRule::Bootstrap)
        facts[operand].context =
            std::max(facts[operand].context, facts[id].context);
      if (counts[operand] == 1 &&
          (rule == ScaleRule::Same || rule == ScaleRule::Sum))
        facts[operand].overestimate =
            std::max(facts[operand].magnitude - facts[id].magnitude +
                         facts[id].overestimate,
                     0.0);
      facts[id].rescalesFirst =
          rule == ScaleRule::Same && countKeySwitches(op) != 0 &&
          (next.isFactor || (next.reachesProduct && counts[operand] != 1));
    }
  }
}

} // namespace weft::ckks
