// Propagates `he.resolution` from the arguments to the operands of maps. If an
// operand is known to be an integer, for example, a comparison of it can have
// no tie.

#ifndef WEFT_LIB_APPROXIMATION_LATTICE_H
#define WEFT_LIB_APPROXIMATION_LATTICE_H

#include "weft/Analysis/Trace.h"
#include "weft/Dialect/CKKS/IR/Slots.h"
#include "weft/contract/Formula.h"

#include <cmath>

namespace weft::approx {

/// The set of numbers `offset` + k * `step`, for every integer k. A step of 0
/// means a constant, and a step of NaN means any number at all.
struct Lattice {
  double step = 0;
  double offset = 0;
  /// The relative rounding error of the source program's narrowest float type,
  /// in which steps and thresholds may have been written. Only `ofOperand` sets
  /// it.
  double epsilon = 0;

  Lattice() = default;
  Lattice(double step, double offset) : step(step), offset(offset) {}
  explicit Lattice(Complex z)
      : step(z.imag() == 0 ? 0 : NAN), offset(z.real()) {}
  static Lattice any() { return {NAN, 0}; }

  /// The lattice of a map's operand, read from its `ckks.lattice` attribute.
  static Lattice ofOperand(ckks::MapOp op);

  bool isAny() const { return std::isnan(step); }
  bool isConstant() const { return step == 0; }

  Lattice operator+(const Lattice &other) const;
  Lattice operator-(const Lattice &other) const { return *this + other * -1.0; }
  Lattice operator*(const Lattice &other) const;
  Lattice operator*(double factor) const { return *this * Lattice(0, factor); }
  Lattice square() const { return *this * *this; }
  Lattice conjugate() const { return *this; }
  /// The coarsest lattice that contains both this one and `other`.
  Lattice join(const Lattice &other) const;
};

/// A lattice whose step is below this fraction of its range is ignored, since
/// resolving it would take too deep a circuit.
constexpr double kFinestStep = 0x1p-26;

/// The lattice of each step of `formula`, given those of its inputs.
std::vector<Lattice> evaluate(const rt::Formula &formula,
                              ArrayRef<Lattice> inputs);

/// Sets the `ckks.lattice` attribute on each map that may jump and whose
/// operand lies on a lattice.
LogicalResult findLattices(func::FuncOp function);

} // namespace weft::approx

#endif // WEFT_LIB_APPROXIMATION_LATTICE_H
