// Interval analysis of a graph's elements.

#include "weft/Packing/Elements/Graph.h"

#include <cmath>

namespace weft::packing {

using rt::Function;

constexpr Interval kUnbounded = {-INFINITY, INFINITY};
/// No ciphertext holds more than this, since `Ranges` would refuse it.
constexpr Range kFinite = {-1e90, 1e90};

/// Widens `x` by one unit in the last place. Otherwise the interval of (x +
/// mask) - mask would round to a single point.
static Interval roundOutward(Interval x) {
  if (!x.isFinite())
    return kUnbounded;
  return {x.low == 0 ? 0 : std::nextafter(x.low, -INFINITY),
          x.high == 0 ? 0 : std::nextafter(x.high, INFINITY)};
}

static Interval times(Interval a, Interval b) {
  return a.isFinite() && b.isFinite() ? roundOutward(a * b) : kUnbounded;
}

Interval Graph::bound(Scalar scalar, Intervals &known) {
  while (stepIntervals.size() <= scalar.step)
    stepIntervals.push_back(bound(publics.get().steps[stepIntervals.size()]));
  while (known.ofNodes.size() <= scalar.node)
    known.ofNodes.push_back(bound(nodes[known.ofNodes.size()], known));
  if (scalar.getWeight() == Scalar{1})
    return known.ofNodes[scalar.node];
  Interval weight = {scalar.number, scalar.number};
  if (scalar.step != 0)
    weight = times(weight, stepIntervals[scalar.step]);
  return times(weight, known.ofNodes[scalar.node]);
}

Interval Graph::bound(Node node, Intervals &known) {
  if (!node.isLeaf) {
    Interval total;
    for (Scalar term : getTerms(node))
      total = roundOutward(total + bound(term, known));
    return total;
  }
  const Site &site = sites[node.first];
  if (site.kind == Site::Kind::Given)
    return kUnbounded.clamp(site.range).clamp(kFinite);
  Scalar lhs = site.operands.front()[node.second];
  Scalar rhs = site.operands.back()[node.second];
  Interval a = bound(lhs, known), b = bound(rhs, known);
  if (!a.isFinite() || !b.isFinite())
    return kUnbounded;
  Interval result = a;
  if (site.kind == Site::Kind::Product)
    result = lhs == rhs ? roundOutward(a.square()) : times(a, b);
  else if (site.kind == Site::Kind::Map)
    result = roundOutward(getIntervals(site.function, a).back());
  else if (site.kind == Site::Kind::Maximum)
    result = Interval{std::max(a.low, b.low), std::max(a.high, b.high)} * 2;
  else if (site.kind == Site::Kind::Minimum)
    result = Interval{std::min(a.low, b.low), std::min(a.high, b.high)} * 2;
  else if (known.trustsPromises || site.basis != Site::Basis::Stated)
    result = a.clamp(site.range);
  return result.clamp(kFinite);
}

Interval Graph::bound(rt::Formula::Node step) const {
  if (step.function == Function::Input)
    return publicInputs[step.operands[0]];
  if (step.function == Function::Constant) {
    double number = publics.get().constants[step.operands[0]];
    return {number, number};
  }
  rt::Formula alone;
  SmallVector<Interval, 3> operands;
  for (uint32_t i = 0; i < countOperands(step.function); ++i) {
    alone.steps.push_back({Function::Input, {i}});
    operands.push_back(stepIntervals[std::exchange(step.operands[i], i)]);
  }
  alone.steps.push_back(step);
  return roundOutward(getIntervals(alone, operands).back());
}

std::optional<Interval> Graph::getIntervalIfFar(Scalar element) {
  if (!hasFarAddend)
    return std::nullopt;
  Interval interval = getPromisedInterval(element);
  if (interval.high > -kFar && interval.low < kFar)
    return std::nullopt;
  return interval;
}

} // namespace weft::packing
