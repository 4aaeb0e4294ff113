// Runs ckks IR on clear slots, with modelled noise.

#ifndef WEFT_INTERPRETER_SIMULATOR_H
#define WEFT_INTERPRETER_SIMULATOR_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/CKKS/IR/Ports.h"
#include "weft/Dialect/CKKS/IR/Slots.h"
#include "weft/Params/Basis.h"

namespace weft::ckks {

class SlotSelection;
struct Trace;

/// A slot's exact value and, kept apart so that a double's own rounding cannot
/// hide them, its two kinds of error.
struct SimulatedSlot {
  Complex exact;
  /// The error from encryption, rescales and key switches. More `value_bits`
  /// reduce it.
  Complex noise;
  /// The error from encoding plaintext factors. More `plain_bits` reduce it.
  Complex rounding;

  explicit SimulatedSlot(Complex exact = 0, Complex noise = 0,
                         Complex rounding = 0)
      : exact(exact), noise(noise), rounding(rounding) {}

  Complex value() const { return exact + noise + rounding; }

  SimulatedSlot operator+(const SimulatedSlot &other) const;
  SimulatedSlot operator-(const SimulatedSlot &other) const;
  SimulatedSlot operator*(const SimulatedSlot &other) const;
  SimulatedSlot operator*(double factor) const {
    return SimulatedSlot(exact * factor, noise * factor, rounding * factor);
  }
  SimulatedSlot square() const { return *this * *this; }
  SimulatedSlot conjugate() const;
};

/// Applies the true function of a `ckks.map` to the slots, and drops their
/// errors.
void applyExactly(MapOp op, MutableArrayRef<SimulatedSlot> slots);

/// What a simulation does at a value that breaks its promise.
enum class OnBrokenPromise {
  /// Fails with a diagnostic at the promise. This suits a user's own inputs.
  Fail,
  /// Clamps the value to the promised range. This suits made-up inputs.
  Clamp,
  /// Ends early, with no outputs, if a guard would trip.
  Stop,
  Ignore,
};

struct SimulationOptions {
  unsigned logN = 0;
  /// The primes of each level of the plan. Without them, every level is taken
  /// to have four limbs.
  SmallVector<Basis> levels;
  /// The `bits` of the plan's bootstrap shape.
  unsigned bootstrapBits = 0;
  uint64_t seed = 0;
  OnBrokenPromise onBrokenPromise = OnBrokenPromise::Fail;
  /// Whether every constant is taken to have the largest rounding error that it
  /// could have. With its real error, the plan, which the client sees, would
  /// depend on the last digits of a weight.
  bool assumesWorstRounding = false;
  /// A factor on all noise.
  double noiseGain = 1;
  /// Turns the used slots of a map's operand into those of its result.
  function_ref<void(MapOp, MutableArrayRef<SimulatedSlot>)> applyMap =
      applyExactly;
  /// Sees the result of each operation, except inside a `WeightedSum`.
  function_ref<void(Value, ArrayRef<SimulatedSlot>)> observe = nullptr;
};

struct Simulation {
  /// The elements of each output.
  SmallVector<std::vector<SimulatedSlot>> outputs;
  /// Whether every value stayed within its trusted range.
  bool keptPromises = true;
  /// Whether a comparison was so near a tie that decryption would refuse.
  bool metTie = false;

  SmallVector<Slots> getExact() const;
  SmallVector<Slots> getNoisy() const;
};

/// Simulates the function on the elements of each input, secret or public.
/// Noise is added only to ciphertexts that have a level and a scale.
FailureOr<Simulation> simulate(func::FuncOp function, ArrayRef<Slots> inputs,
                               const SimulationOptions &options);
/// The same on a selection of the slots. The inputs and the outputs have only
/// the elements that it lists, but a one-hot input has all of its indices.
FailureOr<Simulation> simulate(func::FuncOp function, const Trace &trace,
                               const SlotSelection &selection,
                               ArrayRef<Slots> inputs,
                               const SimulationOptions &options);

/// The options that model the noise of a function's plan.
SimulationOptions modelPlan(PlanAttr plan);

} // namespace weft::ckks

#endif // WEFT_INTERPRETER_SIMULATOR_H
