#include "LaterFactors.h"

#include "ScalePolicy.h"
#include "llvm/ADT/IntEqClasses.h"

#include <cmath>

namespace weft::ckks {

using Id = Trace::Id;

namespace {
/// Groups the products with plaintexts, and the values that are only sums and
/// rotations of such products. A group's members must share one mantissa.
class PlainSums {
public:
  explicit PlainSums(const Trace &trace)
      : groups(trace.steps.size()), isMember(trace.steps.size()) {
    for (auto [id, step] : llvm::enumerate(trace.steps)) {
      uint32_t &depth = depths.emplace_back();
      Operation *op = step.getOp();
      if (!op)
        continue;
      for (Id operand : step.getLevelOperands())
        depth = std::max(depth, depths[operand]);
      depth += getMultiplicativeDepth(op);

      ScaleRule rule = getScaleRule(op);
      auto deepest = llvm::make_filter_range(
          step.operands, [&](Id operand) { return depths[operand] == depth; });
      if (rule == ScaleRule::PlainProduct) {
        isMember[id] = !getFoldableFactor(op);
      } else if ((rule == ScaleRule::Same || rule == ScaleRule::Sum) &&
                 !deepest.empty() &&
                 llvm::all_of(deepest, [&](Id x) { return isMember[x]; })) {
        isMember[id] = true;
        for (Id operand : deepest)
          groups.join(id, operand);
      }
    }
    groups.compress();
  }

  llvm::IntEqClasses groups;
  std::vector<bool> isMember;
  std::vector<uint32_t> depths;
};
} // namespace

/// For each step, whether it is squared with its scale unchanged.
static std::vector<bool> findSquared(const Trace &trace) {
  std::vector<bool> isSquared(trace.steps.size());
  for (Id id = trace.steps.size(); id-- > 0;) {
    const Trace::Step &step = trace.steps[id];
    if (step.operands.empty())
      continue;
    ScaleRule rule = getScaleRule(step.getOp());
    if (rule == ScaleRule::Product ? llvm::all_equal(step.operands)
                                   : rule == ScaleRule::Same && isSquared[id])
      isSquared[step.operands.front()] = true;
  }
  return isSquared;
}

std::vector<double> findLaterFactors(const Trace &trace) {
  PlainSums sums(trace);
  std::vector<bool> isSquared = findSquared(trace);
  // For each group, the factor that all its uses so far ask for.
  DenseMap<unsigned, double> asked;
  auto ask = [&](Id id, double factor) {
    double &agreed = asked.try_emplace(sums.groups[id], factor).first->second;
    if (agreed != factor)
      agreed = 1;
  };
  for (auto [id, step] : llvm::enumerate(trace.steps))
    for (Id operand : step.operands) {
      Operation *op = step.getOp();
      // Another plaintext, a guard and a sum at a lower level can take any
      // mantissa.
      if (sums.isMember[id] || isa<GuardOp>(op) ||
          (getScaleRule(op) == ScaleRule::Sum &&
           sums.depths[operand] < sums.depths[id]))
        continue;
      // A multiple that is not squared, such as a term of the polynomial, gets
      // a multiplier of its own anyway.
      std::optional<double> factor = getFoldableFactor(op);
      if (!factor || isSquared[id])
        ask(operand, std::abs(factor.value_or(1)));
    }
  for (Id result : trace.results)
    ask(result, 1);

  std::vector<double> factors(trace.steps.size(), 1);
  for (auto [id, step] : llvm::enumerate(trace.steps))
    if (sums.isMember[id] &&
        getScaleRule(step.getOp()) == ScaleRule::PlainProduct)
      factors[id] = asked.lookup_or(sums.groups[id], 1);
  return factors;
}

} // namespace weft::ckks
