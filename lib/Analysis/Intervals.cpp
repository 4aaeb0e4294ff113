#include "weft/Analysis/Intervals.h"

#include <numbers>

namespace weft {

using rt::Function;
using std::numbers::pi;

constexpr Interval kUndefined = {NAN, NAN};

/// The interval of a function that is monotonic in each operand, and so has its
/// extremes at the ends of `a` and `b`.
static Interval atCorners(Function function, Interval a, Interval b = {}) {
  Interval result = {INFINITY, -INFINITY};
  for (double x : {a.low, a.high})
    for (double y : {b.low, b.high}) {
      double value = rt::apply(function, {x, y});
      if (std::isnan(value))
        return kUndefined;
      result = result.hull({value, value});
    }
  return result;
}

static Interval abs(Interval a) {
  return {std::abs(std::clamp(0.0, a.low, a.high)), a.bound()};
}

/// Whether `a` contains phase + k period, for some integer k.
static bool containsPeriodic(Interval a, double phase, double period) {
  return phase + period * std::ceil((a.low - phase) / period) <= a.high;
}

/// The interval of a sine or cosine, which is 1 at `crest`.
static Interval sinusoid(Function function, Interval a, double crest) {
  Interval ends = atCorners(function, a);
  return {containsPeriodic(a, crest + pi, 2 * pi) ? -1 : ends.low,
          containsPeriodic(a, crest, 2 * pi) ? 1 : ends.high};
}

static Interval power(Interval a, Interval b) {
  bool isWhole = b.width() == 0 && b.low == std::floor(b.low);
  if ((a.low < 0 && !isWhole) || (a.contains(0) && b.low < 0))
    return kUndefined;
  bool isEven = isWhole && std::fmod(b.low, 2) == 0;
  return atCorners(Function::Pow, isEven ? abs(a) : a, b);
}

static Interval remainder(Interval a, Interval b) {
  if (b.contains(0) || !a.isFinite())
    return kUndefined;
  if (atCorners(Function::Trunc, atCorners(Function::Div, a, b)).width() == 0)
    return atCorners(Function::Rem, a, b);
  return a.hull({}).clamp({-b.bound(), b.bound()});
}

static Interval choose(Interval condition, Interval a, Interval b) {
  if (!condition.isDefined())
    return kUndefined;
  if (!condition.contains(0))
    return a;
  if (condition.width() == 0)
    return b;
  return a.isDefined() && b.isDefined() ? a.hull(b) : kUndefined;
}

static Interval applyToDefined(Function function, Interval a, Interval b) {
  switch (function) {
  case Function::Abs:
  case Function::Cosh:
    return atCorners(function, abs(a));
  case Function::Log:
    return a.low > 0 ? atCorners(function, a) : kUndefined;
  case Function::Log1p:
    return a.low > -1 ? atCorners(function, a) : kUndefined;
  case Function::Atanh:
    return a.bound() < 1 ? atCorners(function, a) : kUndefined;
  case Function::Sin:
    return sinusoid(function, a, pi / 2);
  case Function::Cos:
    return sinusoid(function, a, 0);
  case Function::Tan:
    return containsPeriodic(a, pi / 2, pi) ? kUndefined
                                           : atCorners(function, a);
  case Function::Div:
    return b.contains(0) ? kUndefined : atCorners(function, a, b);
  case Function::Rem:
    return remainder(a, b);
  case Function::Pow:
    return power(a, b);
  case Function::Atan2:
    return a.contains(0) && b.low <= 0 ? Interval{-pi, pi}
                                       : atCorners(function, a, b);
  case Function::CopySign:
    return atCorners(function, abs(a), b);
  case Function::Equal:
    if (!(a - b).contains(0))
      return {0, 0};
    return {(a - b).width() == 0 ? 1.0 : 0.0, 1};
  default:
    return atCorners(function, a, b);
  }
}

static Interval getInterval(rt::Formula::Node step, ArrayRef<Interval> steps) {
  auto [i, j, k] = step.operands;
  if (step.function == Function::Select)
    return choose(steps[i], steps[j], steps[k]);
  Interval a = steps[i];
  Interval b = countOperands(step.function) == 2 ? steps[j] : Interval();
  if (!a.isDefined() || !b.isDefined())
    return kUndefined;
  if (step.function == Function::Mul && i == j)
    return a.square();
  if (step.function == Function::Equal && i == j)
    return {1, 1};
  Interval result = applyToDefined(step.function, a, b);
  return result.isDefined() ? result : kUndefined;
}

std::vector<Interval> getIntervals(const rt::Formula &formula,
                                   ArrayRef<Interval> inputs) {
  std::vector<Interval> intervals;
  intervals.reserve(formula.steps.size());
  for (const rt::Formula::Node &step : formula.steps) {
    uint32_t index = step.operands[0];
    if (step.function == Function::Input)
      intervals.push_back(inputs[index]);
    else if (step.function == Function::Constant)
      intervals.push_back({formula.constants[index], formula.constants[index]});
    else
      intervals.push_back(getInterval(step, intervals));
  }
  return intervals;
}

} // namespace weft
