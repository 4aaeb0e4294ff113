#include "Fit.h"

#include "Goldschmidt.h"
#include "Piecewise.h"

#include <numeric>

namespace weft::approx {

constexpr unsigned kMaxDegree = ckks::kMaxCoefficients - 1;

Tolerance getErrorScale(const SampledFunction &sampled) {
  if (std::optional<Power> power = Power::match(sampled);
      power && power->exponent < 0)
    return {1, power->offset};
  Interval image = sampled.getImage();
  return {std::max({image.width(), 0x1p-20 * image.bound(), 1e-200})};
}

static Interval addMargin(const SampledFunction &sampled) {
  Interval domain = sampled.getDomain();
  return widen(sampled.getFormula(), domain, kMargin * domain.width());
}

static Circuit makeCircuit(ChebyshevSeries series) {
  Circuit circuit;
  circuit.result = circuit.apply(std::move(series), Circuit::getInput());
  return circuit;
}

/// One polynomial within `tolerance`. Degrees that would cost more than
/// `toBeat` are not tried.
static std::optional<Circuit> buildPolynomial(const SampledFunction &sampled,
                                              ArrayRef<double> probes,
                                              Tolerance tolerance,
                                              double toBeat) {
  unsigned maxDegree = kMaxDegree;
  while (maxDegree > 1 && getCostOfDegree(maxDegree / 2 + 1) > toBeat)
    maxDegree /= 2;
  FitProblem problem{sampled, addMargin(sampled), tolerance, probes};
  std::optional<ChebyshevSeries> series = fitWithin(problem, maxDegree);
  if (!series)
    return std::nullopt;
  // Round the number of terms up to a multiple of the baby steps. That lowers
  // the error, and takes no more ciphertext products.
  unsigned degree = series->getDegree();
  unsigned full = degree | ((1U << llvm::Log2_32_Ceil(degree + 1) / 2) - 1);
  if (full != degree)
    if (ChebyshevFit better = fitDegree(problem, full); better.error <= 1)
      series = better.series;
  return makeCircuit(std::move(*series));
}

static std::optional<Circuit> buildSmooth(const SampledFunction &sampled,
                                          Tolerance tolerance) {
  std::optional<Circuit> best;
  if (std::optional<Power> power = Power::match(sampled))
    best = buildPower(*power, sampled.getDomain(), tolerance);
  double toBeat = best ? best->getCost() : INFINITY;
  std::optional<Circuit> single =
      buildPolynomial(sampled, sampled.getProbes(), tolerance, toBeat);
  return single && single->getCost() <= toBeat ? single : best;
}

namespace {

/// The point `x` at which two smooth pieces of a function meet.
struct Breakpoint {
  double x;
  /// The change of value at `x`, which is zero at a kink.
  double jump;
  /// The change of slope at `x`.
  double bend;
};

class CircuitFitter {
public:
  CircuitFitter(const SampledFunction &sampled,
                std::vector<SampledFunction> parts, FitRequest request)
      : sampled(sampled), domain(sampled.getDomain()), pieces(std::move(parts)),
        request(request), scale(getErrorScale(sampled)),
        tolerance(scale * request.error), probes(sampled.getProbes()) {
    for (size_t i = 1; i < pieces.size(); ++i)
      addBreakpoint(pieces[i - 1], pieces[i]);
    grid = probes;
    llvm::append_range(grid, getChebyshevGrid(domain, 4096));
    crowdAround(domain.low);
    crowdAround(domain.high);
    for (const Breakpoint &breakpoint : breakpoints)
      crowdAround(breakpoint.x);
  }

  std::optional<Approximant> findCheapest() {
    if (pieces.size() == 1)
      return tighten([&](double factor) {
        return buildSmooth(pieces.front(), tolerance * factor);
      });
    std::optional<Approximant> joined = joinPieces();
    if (!gaps.empty())
      return joined;
    double toBeat = joined ? joined->circuit.getCost() : INFINITY;
    std::optional<Approximant> single = tighten([&](double factor) {
      return buildPolynomial(sampled, probes, tolerance * factor, toBeat);
    });
    return single && single->circuit.getCost() <= toBeat ? single : joined;
  }

  Approximant fitOne(unsigned degree) {
    const SampledFunction &whole =
        pieces.size() == 1 ? pieces.front() : sampled;
    FitProblem problem{whole, addMargin(whole), {}, probes, gaps.empty()};
    return assessOne(fitDegree(problem, degree).series);
  }

  Approximant assessOne(ChebyshevSeries series) {
    gaps.clear();
    scale = {};
    return assess(makeCircuit(std::move(series)));
  }

private:
  void addBreakpoint(const SampledFunction &left,
                     const SampledFunction &right) {
    Interval before = left.getDomain();
    Interval after = right.getDomain();
    double x = Interval{before.high, after.low}.contains(0) ? 0 : after.low;
    double jump = right(after.low) - left(before.high);
    double step = 0x1p-10 * std::min(before.width(), after.width());
    double bend = (right(after.low + step) + left(before.high - step) -
                   right(after.low) - left(before.high)) /
                  step;
    if (std::abs(jump) <= tolerance.size / (8 * pieces.size()))
      jump = 0;
    if (jump != 0 || request.gapRule == GapRule::Lattice)
      gaps.push_back({x - getGap(), x + getGap()});
    breakpoints.push_back({x, jump, bend});
    probes.push_back(x);
  }

  double getGap() const { return request.gap * domain.width(); }

  void crowdAround(double x) {
    for (unsigned i = 0; i < 44 * 16; ++i)
      for (double side : {-1, 1})
        if (double near = x + side * domain.width() * std::exp2(i / -16.0);
            domain.contains(near))
          grid.push_back(near);
  }

  double getTrueValue(double x) const {
    if (pieces.empty())
      return sampled(x);
    const SampledFunction &piece =
        pieces[llvm::count_if(breakpoints, [&](const Breakpoint &breakpoint) {
          return breakpoint.x <= x;
        })];
    return piece(std::clamp(x, piece.getDomain().low, piece.getDomain().high));
  }

  Approximant assess(Circuit circuit) const {
    Approximant result{std::move(circuit), grid, {}, 0, gaps};
    for (unsigned degree : result.circuit.getDegrees())
      if (degree > 256)
        llvm::append_range(result.grid, getChebyshevGrid(domain, 8 * degree));
    Points ys = result.circuit(result.grid);
    auto [low, high] = std::ranges::minmax(ys);
    result.image = {low, high};

    // The function's own probes may have missed an extreme, as at a kink, so
    // its image is widened by its values on the grid.
    Interval truths = sampled.getImage();
    for (double x : result.grid)
      if (double truth = getTrueValue(x); std::isfinite(truth))
        truths = truths.hull({truth, truth});
    Interval inside = result.image.clamp({truths.low, truths.high});
    if (request.isConfined && !scale.origin && low < high) {
      result.circuit.moveResult(result.image, inside);
      ys = result.circuit(result.grid);
      result.image = inside;
    }
    for (auto [x, y] : llvm::zip_equal(result.grid, ys)) {
      double truth = getTrueValue(x);
      if (std::isnan(y))
        result.error = INFINITY;
      else if (llvm::none_of(gaps, [&](Interval g) { return g.contains(x); }))
        result.error =
            std::max(result.error, std::abs(y - truth) / scale.at(truth));
    }
    return result;
  }

  /// Calls `build` with ever smaller multiples of the tolerance, until the
  /// circuit's measured error meets the request. A builder only estimates its
  /// error.
  std::optional<Approximant>
  tighten(function_ref<std::optional<Circuit>(double)> build) const {
    double factor = 0.98;
    for (unsigned attempt = 0; attempt < 12; ++attempt) {
      std::optional<Circuit> circuit = build(factor);
      if (!circuit)
        break;
      Approximant result = assess(std::move(*circuit));
      if (result.error <= request.error)
        return result;
      factor *= std::clamp(0.9 * request.error / result.error, 0x1p-6, 0.8);
    }
    return std::nullopt;
  }

  /// Builds a piecewise function as a sum: each jump times a step function, and
  /// each piece applied to the operand clamped to that piece's interval. The
  /// clamping keeps a piece from being evaluated far outside its interval,
  /// where it may be undefined.
  std::optional<Approximant> joinPieces() {
    std::vector<Circuit> parts;
    for (const SampledFunction &piece : pieces) {
      std::optional<Circuit> part =
          buildSmooth(piece, tolerance * (0.125 / pieces.size()));
      if (!part)
        return std::nullopt;
      parts.push_back(std::move(*part));
    }
    return tighten([&](double factor) { return join(parts, factor); });
  }

  std::optional<Circuit> join(ArrayRef<Circuit> parts, double factor) const {
    Circuit circuit;
    LinearCombination x = Circuit::getInput();
    // For each breakpoint b, the ramp max(x - b, 0), with an error of at most
    // `blur`. The difference of two ramps clamps x to the piece between them.
    std::vector<LinearCombination> ramps = {x - domain.low};
    double blur = 0;
    // A non-linear piece needs accurate ramps, so that its operand stays in its
    // domain. Linear pieces do not.
    bool isPiecewiseLinear = llvm::all_of(
        parts, [](const Circuit &part) { return part.getDepth() == 0; });
    for (auto [i, breakpoint] : llvm::enumerate(breakpoints)) {
      double radius =
          std::max(domain.high - breakpoint.x, breakpoint.x - domain.low);
      double size = std::max(std::abs(breakpoint.jump) +
                                 std::abs(breakpoint.bend) * radius,
                             scale.size / 8);
      double error = std::min(factor * tolerance.size / size, 0x1p-4);
      // A ramp is (x - b) times a step function, so it is small where the step
      // is wrong. That allows a gap wider than the error.
      double gap = 7 * std::sqrt(-std::log(error)) * error;
      double widest = 0.75 * getGap() / radius;
      if (request.gapRule == GapRule::Bounded ||
          (request.gapRule == GapRule::Lattice && isPiecewiseLinear) ||
          (breakpoint.jump != 0 && request.gapRule == GapRule::Tested &&
           (isPiecewiseLinear || request.needsWholeGap)))
        gap = widest;
      else if (breakpoint.jump != 0)
        gap = std::min(gap, widest);
      std::optional<Circuit> sign = buildStepFunction(
          gap, error,
          breakpoint.jump != 0 && request.gapRule == GapRule::Tested);
      if (!sign)
        return std::nullopt;
      LinearCombination step =
          circuit.call(*sign, (x - breakpoint.x) * (1 / radius));
      circuit.result = circuit.result + step * breakpoint.jump;
      bool isFlat =
          parts[i].result.terms.empty() && parts[i + 1].result.terms.empty();
      ramps.push_back(isFlat ? LinearCombination()
                             : circuit.multiply(x - breakpoint.x, step));
      blur = std::max(blur, 3 * error * radius);
    }
    ramps.emplace_back();

    for (auto [i, piece, part] : llvm::enumerate(pieces, parts)) {
      Interval own = piece.getDomain();
      LinearCombination clamped = ramps[i] - ramps[i + 1] +
                                  (i == 0 ? domain.low : breakpoints[i - 1].x);
      if (part.getDepth() != 0)
        clamped = clamped.moved(own + Interval{-blur, blur}, own);
      circuit.result = circuit.result + circuit.call(part, clamped) -
                       (i == 0 ? 0 : part(own.low));
    }
    return circuit;
  }

  const SampledFunction &sampled;
  Interval domain;
  std::vector<SampledFunction> pieces;
  FitRequest request;
  Tolerance scale;
  Tolerance tolerance;
  std::vector<Breakpoint> breakpoints;
  SmallVector<Interval, 1> gaps;
  Points probes;
  Points grid;
};

} // namespace

static std::optional<Approximant> fitConstant(const SampledFunction &sampled) {
  Interval image = sampled.getImage();
  if (image.width() != 0 &&
      sampled.getDomain().width() > 0x1p-44 * sampled.getDomain().bound())
    return std::nullopt;
  Approximant constant{{}, {sampled.getDomain().low}, image, 0, {}};
  constant.circuit.result = {image.low};
  return constant;
}

llvm::Expected<std::optional<Approximant>> fit(const SampledFunction &sampled,
                                               FitRequest request) {
  if (std::optional<Approximant> constant = fitConstant(sampled))
    return constant;
  llvm::Expected<std::vector<SampledFunction>> pieces =
      splitIntoPieces(sampled);
  if (!pieces)
    return pieces.takeError();
  // A piece that is too narrow to keep may still matter, as the top of
  // max(x, 0) does on [-1e30, 1].
  Interval image = Interval::getEmpty();
  for (const SampledFunction &piece : *pieces)
    image = image.hull(piece.getImage());
  if (!mayJump(sampled.getFormula()) &&
      image.width() < sampled.getImage().width() * (1 - 0x1p-6))
    return std::nullopt;
  return CircuitFitter(sampled, std::move(*pieces), request).findCheapest();
}

/// A fitter for a single polynomial, whatever its error.
static CircuitFitter getLenientFitter(const SampledFunction &sampled) {
  return {sampled,
          llvm::expectedToOptional(splitIntoPieces(sampled))
              .value_or(std::vector<SampledFunction>()),
          {/*error=*/0x1p-20, /*gap=*/0, /*isConfined=*/false}};
}

Approximant fitPolynomial(const SampledFunction &sampled, unsigned degree) {
  if (std::optional<Approximant> constant = fitConstant(sampled))
    return *constant;
  return getLenientFitter(sampled).fitOne(degree);
}

Approximant assessPolynomial(const SampledFunction &sampled,
                             ChebyshevSeries series) {
  if (std::optional<Approximant> constant = fitConstant(sampled))
    return *constant;
  return getLenientFitter(sampled).assessOne(std::move(series));
}

} // namespace weft::approx
