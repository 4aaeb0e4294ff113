#include "weft/Interpreter/Simulator.h"

#include "weft/Analysis/SlotEvaluator.h"
#include "weft/Dialect/CKKS/IR/Maps.h"
#include "weft/Interrupt.h"
#include "weft/Params/Noise.h"
#include "weft/contract/OneHot.h"

#include <bit>
#include <random>

namespace weft::ckks {

/// A complex product without the checks for infinities that make `operator*`
/// slow.
static Complex times(Complex a, Complex b) {
  return {a.real() * b.real() - a.imag() * b.imag(),
          a.real() * b.imag() + a.imag() * b.real()};
}

static Complex times(Complex a, double b) { return a * b; }

SimulatedSlot SimulatedSlot::operator+(const SimulatedSlot &other) const {
  return SimulatedSlot(exact + other.exact, noise + other.noise,
                       rounding + other.rounding);
}

SimulatedSlot SimulatedSlot::operator-(const SimulatedSlot &other) const {
  return SimulatedSlot(exact - other.exact, noise - other.noise,
                       rounding - other.rounding);
}

SimulatedSlot SimulatedSlot::operator*(const SimulatedSlot &other) const {
  Complex otherValue = other.value();
  return SimulatedSlot(times(exact, other.exact),
                       times(exact, other.noise) + times(noise, otherValue),
                       times(exact, other.rounding) +
                           times(rounding, otherValue));
}

SimulatedSlot SimulatedSlot::conjugate() const {
  return SimulatedSlot(std::conj(exact), std::conj(noise), std::conj(rounding));
}

void applyExactly(MapOp op, MutableArrayRef<SimulatedSlot> slots) {
  RealFunction function(op);
  for (SimulatedSlot &slot : slots)
    slot = SimulatedSlot(function(slot.exact.real()));
}

namespace {

using Vector = std::vector<SimulatedSlot>;

/// Complex normal numbers, read from a table because a program needs millions.
class Gaussians {
public:
  explicit Gaussians(uint64_t seed) : random(seed) {}

  /// Starts a sequence unrelated to those before it.
  void restart() {
    position = random();
    stride = random() | 1;
  }

  uint64_t getPosition() const { return position; }
  Complex next() { return table[(position += stride) % kSize]; }

private:
  static constexpr size_t kSize = kMaxSlots;

  static const Complex *getTable() {
    static const Slots table = makeTable();
    return table.data();
  }

  static Slots makeTable() {
    std::mt19937_64 random; // NOLINT: plans must be reproducible.
    std::normal_distribution<double> normal;
    Slots table(kSize);
    for (Complex &entry : table)
      entry = Complex{normal(random), normal(random)};
    return table;
  }

  const Complex *table = getTable();
  std::mt19937_64 random;
  uint64_t position = 0;
  uint64_t stride = 1;
};

class Simulator {
public:
  Simulator(func::FuncOp function, const Trace &trace,
            const SlotSelection &selection, const SimulationOptions &options)
      : function(function), trace(trace), selection(selection),
        options(options), gaussians(options.seed), slots(trace.getMostSlots()),
        model(options.logN, slots),
        evaluator(
            trace, selection,
            [this](uint32_t step) { return SimulatedSlot(publics[step]); },
            [this](MapOp map, MutableArrayRef<SimulatedSlot> slots,
                   ArrayRef<SimulatedSlot>) {
              this->options.applyMap(map, slots);
              return success();
            }) {
    // Noise is multiplied by the secret key, which is large in some slots. That
    // gives it a heavier tail than a normal distribution, unless a slot has
    // copies in the ring that average it out.
    int copies = std::clamp(static_cast<int>(model.getCopies()), 1, 8);
    gaussians.restart();
    for (uint32_t i = 0; i < slots; ++i) {
      double power = 0;
      for (int copy = 0; copy < copies; ++copy)
        power += std::norm(gaussians.next()) / 2;
      secretGain.push_back(std::sqrt(power / copies));
    }
  }

  FailureOr<Simulation> run(ArrayRef<Slots> inputs) {
    std::vector<double> publicElements;
    for (auto [port, input] : llvm::zip_equal(trace.ports.inputs, inputs))
      if (port.isPublic())
        for (Complex element : input)
          publicElements.push_back(element.real());
    getPublicFormula(function).evaluate(publicElements, publics);
    auto specs = llvm::map_to_vector<0>(trace.ports.inputs,
                                        std::mem_fn(&Port::getGivenSpec));
    LogicalResult evaluated = evaluator.run(
        [&](size_t input, size_t position) {
          return SimulatedSlot(
              specs[input].isOneHot
                  ? rt::getEncodedElement(specs[input], inputs[input],
                                          selection.inputs[input][position])
                  : inputs[input][position]);
        },
        std::bind_front(&Simulator::observe, this),
        std::bind_front(&Simulator::observeTerm, this));
    if (stops())
      return std::move(simulation);
    if (failed(evaluated))
      return failure();
    for (size_t index = 0; index < trace.ports.outputs.size(); ++index)
      simulation.outputs.push_back(evaluator.getSlots().getOutput(index));
    for (const Guard &guard : trace.ports.guards)
      if (!selection.skips(trace.results[guard.result]) &&
          failed(
              checkGuard(guard, evaluator.getSlots().getResult(guard.result))))
        return failure();
    return std::move(simulation);
  }

private:
  bool stops() const {
    return options.onBrokenPromise == OnBrokenPromise::Stop &&
           !simulation.keptPromises;
  }

  /// A slot that is outside the range of a promise.
  struct Breach {
    PromiseOp op;
    size_t slot;
    double value;
    double extent = 0;

    LogicalResult report() {
      if (op.getUntied())
        return emitError(op.getLoc(),
                         "on these inputs a tie leaves this index undecided; "
                         "give the arguments an he.resolution");
      Range range = *Range::fromAttr(op.getRange());
      return emitError(op.getLoc(), "the ")
             << (op.getCalibrated() ? "calibrated" : "promised") << " range ["
             << range.low << ", " << range.high << "] is broken: element "
             << slot << " is " << value
             << (op.getCalibrated()
                     ? "; add inputs like these to the samples of --calibrate"
                     : "");
    }
  };

  LogicalResult checkGuard(const Guard &guard, ArrayRef<SimulatedSlot> terms) {
    double sum = 0;
    for (const SimulatedSlot &term : terms)
      sum += term.exact.real();
    if (guard.passes(sum / terms.size()))
      return success();
    if (guard.kind == Guard::Kind::Tie) {
      simulation.metTie = true;
      return success();
    }
    simulation.keptPromises = false;
    if (options.onBrokenPromise != OnBrokenPromise::Fail)
      return success();
    return worstBreach
               ? worstBreach->report()
               : emitError(function.getLoc(), "on these inputs a value "
                                              "leaves its promised range");
  }

  void addNoise(Vector &result, CiphertextType type, double deviation) {
    if (!type.getManaged())
      return;
    deviation *= options.noiseGain * std::exp2(-type.getScale().log2());
    gaussians.restart();
    for (auto [slot, gain] : llvm::zip(result, secretGain))
      slot.noise += gaussians.next() * (deviation * gain);
  }

  /// A bootstrap adds random noise, and its sine also shrinks each slot a
  /// little. The shrinking is modelled as if every slot were at its bound: that
  /// is the worst case, and it adds up over many bootstraps.
  void addBootstrapError(Vector &result, BootstrapOp op) {
    double error = std::ldexp(1, -static_cast<int>(options.bootstrapBits));
    double bound = op.getBound() ? op.getBound()->convertToDouble() : 1;
    double deviation =
        error * bound / 8 * std::exp2(op.getType().getScale().log2());
    addNoise(result, op.getType(), std::hypot(deviation, model.rounding()));
    for (SimulatedSlot &slot : result)
      slot.noise -= slot.exact * (options.noiseGain * error / 2);
  }

  /// A random sign for the rounding error of a constant. Constants that agree
  /// in their leading bits get the same sign.
  double getRoundingSign(double constant) const {
    uint64_t leading = std::bit_cast<uint64_t>(constant) >> 47;
    return std::popcount((leading + options.seed) * 0x9e3779b97f4a7c15) % 2 ? -1
                                                                            : 1;
  }

  /// The error of encoding a plaintext. A real splat has the same error in each
  /// slot. Any other plaintext has a random one.
  struct EncodingError {
    double common = 0;
    double deviation = 0;
  };

  EncodingError getEncodingError(Value plain, Scale scale,
                                 uint32_t count) const {
    std::optional<double> splat = getRealSplat(plain);
    if (!splat)
      return {0, NoiseModel::encoding(count) * std::exp2(-scale.log2())};
    double error = scale.roundingError(*splat);
    if (options.assumesWorstRounding &&
        std::log2(std::abs(error)) + scale.log2() > -40)
      error = getRoundingSign(*splat) * std::exp2(-scale.log2() - 1);
    return {error, 0};
  }

  /// The error of the plaintext in a product with one.
  EncodingError getEncodingError(const Trace::Step &product) const {
    CiphertextType type = product.getType();
    return getEncodingError(
        product.plain,
        type.getScale() / trace.steps[product.operands[0]].getType().getScale(),
        type.getSlots());
  }

  /// Calls `visit(slot, error)` for the first `count` slots. With a `stride`,
  /// only one slot in so many gets a random error, of that many times the
  /// variance.
  template <class Visit>
  void forEachError(EncodingError error, size_t count, Visit visit,
                    size_t stride = 1) {
    if (error.common != 0)
      for (size_t i = 0; i < count; ++i)
        visit(i, error.common);
    if (error.deviation == 0)
      return;
    gaussians.restart();
    double deviation = error.deviation * std::sqrt(stride);
    for (size_t i = gaussians.getPosition() % stride; i < count; i += stride)
      visit(i, gaussians.next() * deviation);
  }

  /// Adds the error of a plaintext factor to its product with `input`.
  void addFactorError(ArrayRef<SimulatedSlot> input,
                      MutableArrayRef<SimulatedSlot> product,
                      EncodingError error, size_t stride = 1) {
    forEachError(
        error, product.size(),
        [in = input.data(), mask = std::bit_ceil(input.size()) - 1,
         out = product.data()](size_t i, auto each) {
          out[i].rounding += times(in[i & mask].value(), each);
        },
        stride);
  }

  LogicalResult checkPromise(PromiseOp op, const SlotSubset *subset,
                             Vector &result) {
    // A proof is about exact functions. The error budget covers the rest.
    if (op.getProved() &&
        op->getParentOfType<func::FuncOp>()->hasAttr(kApproximatedAttr))
      return success();
    Range stated = *Range::fromAttr(op.getRange());
    Range trusted = getTrustedRange(op);
    // An imaginary part of zero keeps any promise. After a bootstrap that
    // merged two ciphertexts, a real slot's imaginary part is zero only up to
    // rounding.
    auto clamp = [isReal = op.getReal()](Complex z, Range range) {
      Range imaginary =
          isReal ? Range{0, 0}
                 : Range{std::min(range.low, 0.0), std::max(range.high, 0.0)};
      return Complex(std::clamp(z.real(), range.low, range.high),
                     std::clamp(z.imag(), imaginary.low, imaginary.high));
    };
    double tolerance = getPromiseTolerance(op);
    bool fails = options.onBrokenPromise == OnBrokenPromise::Fail;
    for (auto [position, slot] : llvm::enumerate(result)) {
      size_t i = getSlot(subset, position);
      Complex &z = slot.exact;
      if (!isUsed(op, i) || z == clamp(z, stated))
        continue;
      if (fails && op.getReal() && std::abs(z.imag()) > tolerance)
        return emitError(op.getLoc(), "the slots must be real, but element ")
               << i << " has the imaginary part " << z.imag();
      Complex kept = clamp(z, stated);
      Breach breach{op, i, z.real() != kept.real() ? z.real() : z.imag()};
      bool isTrusted = std::abs(z - clamp(z, trusted)) <= tolerance;
      // A range that the user promised must hold exactly. A calibrated range
      // may be exceeded for as long as the guard would pass.
      if (fails &&
          (op.getCalibrated() ? !isTrusted : std::abs(z - kept) > tolerance))
        return breach.report();
      // `extent` is 0 at the end of the promised range, and 1 at the end of the
      // trusted range.
      double room = breach.value > stated.high ? trusted.high - stated.high
                                               : stated.low - trusted.low;
      breach.extent = std::abs(z - kept) / room;
      if (op.getTrusted() &&
          (!worstBreach || breach.extent > worstBreach->extent))
        worstBreach = breach;
      simulation.keptPromises &= isTrusted;
      simulation.metTie |= op.getUntied() && !isTrusted;
      if (options.onBrokenPromise == OnBrokenPromise::Clamp)
        z = kept;
    }
    return failure(stops());
  }

  LogicalResult checkPeriod(ResizeOp op, ArrayRef<SimulatedSlot> input) const {
    size_t period = op.getType().getSlots();
    // Sums in different orders differ by the rounding of their largest terms.
    for (size_t i = period; i < input.size(); ++i)
      if (std::abs(input[i].exact - input[i % period].exact) >
          1e-10 * largest * largestWeight)
        return emitError(op.getLoc(), "cannot resize to ")
               << period
               << " slots: the input does not repeat with that period at slot "
               << i;
    return success();
  }

  bool watchesMagnitudes() const {
    return options.onBrokenPromise == OnBrokenPromise::Fail ||
           options.onBrokenPromise == OnBrokenPromise::Ignore;
  }

  void noteMagnitudes(ArrayRef<SimulatedSlot> values) {
    for (const SimulatedSlot &slot : values)
      largest = std::max(
          {largest, std::abs(slot.exact.real()), std::abs(slot.exact.imag())});
  }

  LogicalResult observe(Trace::Id id, Vector &result) {
    const Trace::Step &step = trace.steps[id];
    Operation *op = step.getOp();
    if (watchesMagnitudes())
      noteMagnitudes(result);
    if (!op) {
      addNoise(result, step.getType(), model.encryption());
      return success();
    }
    if (auto resize = dyn_cast<ResizeOp>(op);
        resize && watchesMagnitudes() && !selection[id] &&
        failed(checkPeriod(resize,
                           evaluator.getSlots().getOperand(step.operands[0]))))
      return failure();
    if (auto promise = dyn_cast<PromiseOp>(op);
        promise && failed(checkPromise(promise, selection[id], result)))
      return failure();
    if (step.getType().getManaged())
      for (NoiseSource source : cast<NoiseOpInterface>(op).getNoiseSources())
        addNoise(result, step, source);
    if (options.observe)
      options.observe(step.value, result);
    return success();
  }

  SlotEvaluator<SimulatedSlot>::StripObserver
  observeTerm(const WeightedSum::Term &term, ArrayRef<double> weights) {
    auto [least, most] = std::ranges::minmax(weights);
    largestWeight = std::max({largestWeight, -least, most});
    if (!trace.steps[term.input].getType().getManaged())
      return nullptr;
    EncodingError error;
    double weight = 1;
    for (Trace::Id id : term.products) {
      EncodingError own = getEncodingError(trace.steps[id]);
      double factor = getRealSplat(trace.steps[id].plain).value_or(0);
      error = {error.common * factor + weight * own.common, own.deviation};
      weight *= factor;
    }
    // Each slot of the sum still gets a random error from about one term, or
    // more.
    return [this, error](ArrayRef<SimulatedSlot> input,
                         MutableArrayRef<SimulatedSlot> sum) {
      addFactorError(input, sum, error, WeightedSum::kLeastTerms);
    };
  }

  void addNoise(Vector &result, const Trace::Step &step, NoiseSource source) {
    CiphertextType type = step.getType();
    switch (source) {
    case NoiseSource::Rounding:
      return addNoise(result, type, model.rounding());
    case NoiseSource::KeySwitch: {
      size_t limbs = type.getLevel() < options.levels.size()
                         ? options.levels[type.getLevel()].size()
                         : 4;
      return addNoise(result, type, model.keySwitch(limbs));
    }
    case NoiseSource::EncodedAddend:
      return forEachError(
          getEncodingError(step.plain, type.getScale(), type.getSlots()),
          result.size(), [&](size_t i, Complex each) {
            result[i].noise += options.noiseGain * each;
          });
    case NoiseSource::EncodedFactor:
      return addFactorError(
          evaluator.getSlots().getOperand(step.operands.front()), result,
          getEncodingError(step));
    case NoiseSource::Bootstrap:
      return addBootstrapError(result, cast<BootstrapOp>(step.getOp()));
    }
  }

  func::FuncOp function;
  const Trace &trace;
  const SlotSelection &selection;
  const SimulationOptions &options;
  Gaussians gaussians;
  uint32_t slots;
  NoiseModel model;
  std::vector<double> secretGain;
  Simulation simulation;
  /// The worst breach of a guarded promise, which is reported if the guard
  /// trips.
  std::optional<Breach> worstBreach;
  /// The largest magnitude of any slot so far.
  double largest = 0;
  /// The largest weight in a `WeightedSum` so far, or 1.
  double largestWeight = 1;
  /// The value of each step of the formula over the public arguments.
  std::vector<double> publics;
  SlotEvaluator<SimulatedSlot> evaluator;
};

} // namespace

static SmallVector<Slots>
project(ArrayRef<Vector> outputs,
        function_ref<Complex(const SimulatedSlot &)> part) {
  return llvm::map_to_vector(outputs, [&](ArrayRef<SimulatedSlot> slots) {
    Slots result;
    llvm::transform(slots, std::back_inserter(result), part);
    return result;
  });
}

SmallVector<Slots> Simulation::getExact() const {
  return project(outputs, [](const SimulatedSlot &slot) { return slot.exact; });
}

SmallVector<Slots> Simulation::getNoisy() const {
  return project(outputs,
                 [](const SimulatedSlot &slot) { return slot.value(); });
}

SimulationOptions modelPlan(PlanAttr plan) {
  return {plan.getLogN(), plan.getChain().levels,
          plan.getBootstrap() ? plan.getBootstrap().getBits() : 0};
}

FailureOr<Simulation> simulate(func::FuncOp function, ArrayRef<Slots> inputs,
                               const SimulationOptions &options) {
  FailureOr<Trace> trace = Trace::compute(function);
  if (failed(trace))
    return failure();
  return simulate(function, *trace, SlotSelection::all(*trace), inputs,
                  options);
}

FailureOr<Simulation> simulate(func::FuncOp function, const Trace &trace,
                               const SlotSelection &selection,
                               ArrayRef<Slots> inputs,
                               const SimulationOptions &options) {
  InterruptScope::check();
  return Simulator(function, trace, selection, options).run(inputs);
}

} // namespace weft::ckks
