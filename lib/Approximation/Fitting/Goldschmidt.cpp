// Goldschmidt's iteration. If a polynomial q(z) is near z^(-1/n), then z q(z)^n
// is nearer to 1 than z was. Each stage replaces z in that way, and the product
// of all stages' q converges to z^(-1/n). With n = 2 and z = t^2, t times that
// product converges to the sign of t.

#include "Goldschmidt.h"

#include "llvm/ADT/STLExtras.h"

namespace weft::approx {

using rt::Function;

/// The largest z that a stage is given. Stages are fitted up to 1, which leaves
/// room for noise, since a polynomial grows fast outside its interval.
constexpr double kTop = 0.98;
constexpr unsigned kMaxLastDegree = 31;
constexpr double kLeastBase = 0x1p-100;
/// A tie shows as a small z in the last stage. That stage is fitted down to
/// this fraction of the least z that is no tie, so that the guard trips before
/// the fit fails.
constexpr double kTieRoom = 0.6;
/// The least z of a last stage that has a tie test. Below it, the guard would
/// need to be so sharp that it is deeper than the stage itself.
constexpr double kLeastTestedBase = 0.2;

namespace {
/// Chooses the polynomials of Goldschmidt's iteration for z^(-1/n), where n is
/// `order`: 1 for a reciprocal, and 2 for a square root or a sign. A stage is a
/// polynomial q, and replaces z by z q(z)^n, which is nearer to 1. `run` tries
/// sequences of degrees that bring every z in [`low`, kTop] to 1 within
/// `error`, has `build` make a circuit of each, and returns the cheapest.
class StageSearch {
public:
  using Builder = function_ref<Circuit(ArrayRef<ChebyshevSeries>)>;

  StageSearch(unsigned order, double error, Builder build,
              bool testsTie = false)
      : order(order), error(error), build(build), testsTie(testsTie) {}

  std::optional<Circuit> run(double low) {
    if (low >= kLeastBase)
      visit(low, order == 1 ? ArrayRef(kReciprocalDegrees) : kRootDegrees);
    return best;
  }

  /// The stages of the circuit that `run` returned.
  ArrayRef<ChebyshevSeries> getStages() const { return bestStages; }

private:
  /// The degrees of q to try. For these, z q^n has a degree that makes full use
  /// of the levels that it consumes.
  static constexpr std::array<unsigned, 1> kReciprocalDegrees = {1};
  static constexpr std::array<unsigned, 3> kRootDegrees = {15, 7, 3};

  void visit(double low, ArrayRef<unsigned> degrees) {
    if (best && build(stages).getCost() >= best->getCost())
      return;
    auto root = [&](double z) { return std::pow(z, -1.0 / order); };
    // The error falls by about exp(-2 sqrt(low)) with each degree.
    double fitted = testsTie ? kTieRoom * low : low;
    double needed = -std::log(error) / (2 * std::sqrt(fitted));
    if (needed < 2 * kMaxLastDegree && (!testsTie || low >= kLeastTestedBase))
      if (std::optional<ChebyshevSeries> last =
              fitWithin({root, {fitted, 1}, {error, 0}}, kMaxLastDegree)) {
        stages.push_back(std::move(*last));
        if (Circuit circuit = build(stages);
            !best || circuit.getCost() < best->getCost()) {
          best = std::move(circuit);
          bestStages = stages;
        }
        stages.pop_back();
      }
    if (low > 0.8)
      return;

    // While z is far below 1, only the highest degree is tried, since it is as
    // good as any.
    for (size_t i = 0; i < (low < 0x1p-24 ? 1 : degrees.size()); ++i) {
      // Fit q only down to `floor`. A fit down to a tiny z would also map some
      // large z that near to zero, where noise could change its sign. A z below
      // the fitted interval still grows.
      double floor = std::pow(0.15 / (2 * degrees[i] + 1), 2);
      auto [q, ripple] =
          fitDegree({root, {std::max(low, floor), 1}, {1, 0}}, degrees[i]);
      for (double &coefficient : q.coefficients)
        coefficient *= std::pow(kTop, 1.0 / order) / (1 + ripple);
      double next =
          std::min(low * std::pow(q(low), order),
                   kTop * std::pow((1 - ripple) / (1 + ripple), order));
      stages.push_back(std::move(q));
      visit(0.99 * next, degrees.drop_front(i));
      stages.pop_back();
    }
  }

  unsigned order;
  double error;
  Builder build;
  bool testsTie;
  std::vector<ChebyshevSeries> stages;
  std::vector<ChebyshevSeries> bestStages;
  std::optional<Circuit> best;
};
} // namespace

/// A circuit that approximates the sign of its input. It starts from t =
/// `shrink` times the input, and each stage replaces t with t q(t^2).
static Circuit composeSign(ArrayRef<ChebyshevSeries> stages, double shrink,
                           bool testsTie) {
  Circuit circuit;
  LinearCombination t = Circuit::getInput() * shrink;
  for (const ChebyshevSeries &q : stages) {
    if (testsTie && &q == &stages.back())
      circuit.tieTests.push_back(
          {t, 0.95 * q.on.low / kTieRoom, 1.05 * q.on.low});
    t = circuit.apply(
        ChebyshevSeries::interpolate([&](double x) { return x * q(x * x); },
                                     {-1, 1}, 2 * q.getDegree() + 1),
        t);
  }
  circuit.result = t;
  return circuit;
}

std::optional<Circuit> buildStepFunction(double gap, double error,
                                         bool testsTie) {
  gap = std::min(gap, 0.5);
  double shrink = std::sqrt(kTop);
  auto build = [&](ArrayRef<ChebyshevSeries> stages) {
    Circuit circuit = composeSign(stages, shrink, testsTie);
    circuit.result = (circuit.result + 1) * 0.5;
    return circuit;
  };
  StageSearch search(2, 2 * error, build, testsTie);
  std::optional<Circuit> circuit = search.run(std::pow(gap * shrink, 2));
  if (!circuit || !testsTie)
    return circuit;

  // The stages may decide operands well inside the gap, although an operand's
  // own error could have put it on the wrong side. So shrink the input until
  // the tie test only just passes at the edge of the gap.
  Circuit tested = composeSign(search.getStages().drop_back(), 1, false);
  double least = search.getStages().back().on.low / kTieRoom;
  while (std::pow(tested(0.98 * shrink * gap), 2) >= least)
    shrink *= 0.98;
  return build(search.getStages());
}

std::optional<Circuit> buildPower(const Power &power, Interval domain,
                                  Tolerance tolerance) {
  LinearCombination base = Circuit::getInput() * power.slope + power.intercept;
  auto [least, most] =
      std::minmax({power.slope * domain.low + power.intercept,
                   power.slope * domain.high + power.intercept});
  double unit = most / kTop;
  double factor = power.factor * std::pow(unit, power.exponent);
  double low = 0.9 * least / unit;
  double error = tolerance.size;
  if (!tolerance.origin)
    error /= std::abs(factor) * std::max(std::pow(low, power.exponent), 1.0);
  error = std::min(error, 0.25);
  // A square root needs no fit near zero: its value there is so small that the
  // absolute error holds anyway. Below the fitted range the computed root is
  // too small, never too large, and it is far off only well below that range.
  if (power.exponent > 0)
    low = std::max(low, std::min(-16 * std::log(error) * error * error, 0.25));

  unsigned order = power.exponent == -1 ? 1 : 2;
  auto build = [&](ArrayRef<ChebyshevSeries> stages) {
    constexpr Interval kBases = {kTop - 1, 1};
    auto restate = [&](RealFn f, unsigned degree) {
      return ChebyshevSeries::interpolate(
          f, {kBases.low / (1 + degree * degree), 1}, degree);
    };
    Circuit circuit;
    LinearCombination z = base * (1 / unit);
    LinearCombination product = power.exponent > 0 ? z : LinearCombination{1};
    for (const ChebyshevSeries &q : stages) {
      LinearCombination value = circuit.apply(
          restate([&](double x) { return q(x); }, q.getDegree()), z);
      product = circuit.multiply(product, value);
      if (&q == &stages.back())
        break;
      z = order == 1
              ? circuit.multiply(z, value)
              : circuit.apply(restate([&](double x) { return x * q(x) * q(x); },
                                      2 * q.getDegree() + 1),
                              z);
    }
    circuit.result = product * factor + power.offset;
    return circuit;
  };
  return StageSearch(order, error, build).run(low);
}

static std::optional<Power> raise(Power p, double exponent) {
  if (p.exponent == 1)
    return Power{1, p.factor * p.slope, p.factor * p.intercept + p.offset,
                 exponent};
  if (p.offset != 0)
    return std::nullopt;
  return Power{std::pow(p.factor, exponent), p.slope, p.intercept,
               p.exponent * exponent};
}

/// The power that results from applying `function` to two powers, if it is one.
/// A constant is represented as a power whose factor is zero.
static std::optional<Power> combine(Function function, Power a, Power b) {
  auto scale = [](Power p, double factor) {
    p.factor *= factor;
    p.offset *= factor;
    return p;
  };
  if (a.factor == 0 && (function == Function::Add || function == Function::Mul))
    std::swap(a, b);
  switch (function) {
  case Function::Sqrt:
    return raise(a, 0.5);
  case Function::Sub:
    return combine(Function::Add, a, scale(b, -1));
  case Function::Div:
    if (b.factor == 0)
      return scale(a, 1 / b.offset);
    if (std::optional<Power> inverse = raise(b, -1))
      return combine(Function::Mul, a, *inverse);
    return std::nullopt;
  default:
    break;
  }
  if (b.factor != 0)
    return std::nullopt;
  if (function == Function::Mul)
    return scale(a, b.offset);
  if (function == Function::Pow)
    return raise(a, b.offset);
  a.offset += b.offset;
  return function == Function::Add ? std::optional(a) : std::nullopt;
}

std::optional<Power> Power::match(const SampledFunction &sampled) {
  const rt::Formula &formula = sampled.getFormula();
  std::vector<Power> powers;
  for (auto [function, operands] : formula.steps) {
    std::optional<Power> power = Power();
    if (function == Function::Constant)
      power = {.factor = 0, .offset = formula.constants[operands[0]]};
    else if (function != Function::Input)
      power = combine(function, powers[operands[0]], powers[operands[1]]);
    if (!power)
      return std::nullopt;
    powers.push_back(*power);
  }

  Power p = powers.back();
  Interval base = sampled.getDomain() * Interval{p.slope, p.slope} +
                  Interval{p.intercept, p.intercept};
  if (p.exponent == -1 && base.high < 0)
    return Power{-p.factor, -p.slope, -p.intercept, -1, p.offset};
  if (p.factor == 0 || !std::isfinite(p.factor) || !(base.low >= 0) ||
      (p.exponent != -1 && std::abs(p.exponent) != 0.5))
    return std::nullopt;
  return p;
}

} // namespace weft::approx
