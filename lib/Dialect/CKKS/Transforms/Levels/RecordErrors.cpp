#include "RecordErrors.h"

#include "weft/Dialect/CKKS/IR/Agreement.h"
#include "weft/Dialect/CKKS/IR/Maps.h"
#include "weft/detail/ckks/Scheme.h"

namespace weft::ckks {

/// Simulations leave out the noise that key switches with slack may add. It
/// stays this many bits below the precision; see NoiseSlack.cpp.
constexpr int kLeastNoiseBits = 6;

/// The client sees the planned errors, so they are rounded to reveal little of
/// the weights.
static double ceilToPowerOfTwo(double x) {
  return std::exp2(std::ceil(std::log2(std::min(x, 0x1p1000))));
}

void recordErrors(func::FuncOp function, PlanAttr plan,
                  const ErrorEstimate &estimate, unsigned precision) {
  Builder builder(function);
  int bitsLeft = precision;
  bool hasAgreement = Agreement::lookup(function).has_value();
  for (auto [port, result] :
       llvm::zip_equal(SmallVector<Port, 0>(Ports::get(function)->outputs),
                       estimate.results)) {
    double noise = ceilToPowerOfTwo(
        std::max(result.errors.sum(),
                 std::ldexp(result.smallestUnit,
                            -kLeastNoiseBits - int(plan.getPrecision()))));
    ErrorPlan errors = port.errors;
    errors.grid = 4 * noise;
    // A run may be twice as noisy as any that was simulated.
    errors.total = ceilToPowerOfTwo(errors.polynomials + errors.fixedDegrees +
                                    2 * noise + errors.grid / 2);
    function.setResultAttr(port.first, ErrorPlan::kAttrName,
                           errors.toAttr(builder));
    // With an agreement, what is stated is the absolute error. As a precision
    // it must hold for the smallest result, so that none is refused for its
    // size.
    if (hasAgreement)
      bitsLeft = std::clamp(
          std::ilogb(rt::errorUnit(port.getSpec(), {}) / errors.total), 0,
          bitsLeft);
    if (errors.fixedDegrees == 0)
      continue;
    int bits = std::ilogb(result.smallestUnit / errors.total);
    if (bits < 1)
      bits = std::ilogb(result.usualUnit / errors.total);
    bitsLeft = std::clamp(bits, 0, bitsLeft);
  }
  function->setAttr(kPrecisionAttr,
                    builder.getDenseI32ArrayAttr(
                        {bitsLeft, hasAgreement ? bitsLeft : int(precision)}));
}

} // namespace weft::ckks
