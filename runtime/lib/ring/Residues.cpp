#include "Residues.h"

#include "weft/detail/support/Parallel.h"

#include <algorithm>

namespace weft::detail {
namespace {

/// The most bits that an entry of `RoundedIntegers::leading` has.
constexpr int kLeadingBits = 124;

Int128 roundToInteger(DoubleDouble x) {
  double whole = std::round(x.high);
  double rest = x.high - whole;
  if (rest == 0)
    return static_cast<Int128>(whole) + static_cast<Int128>(std::round(x.low));
  // `low` is below half a unit in the last place, so it can only break a tie.
  if (std::abs(rest) == 0.5 && rest * x.low > 0)
    whole += 2 * rest;
  return static_cast<int64_t>(whole);
}

/// Garner's algorithm. Limb i becomes digit i of d_0 + q_0 (d_1 + q_1 (...)),
/// to be read as centred. Centred digits give the centred integer.
void toMixedRadix(std::span<const Modulus> moduli,
                  std::span<SecretLimb> limbs) {
  for (size_t i = 0; i + 1 < limbs.size(); ++i) {
    parallelFor(limbs.size() - i - 1, limbs[i].size() / 4, [&](size_t later) {
      const Modulus radix = moduli[i];
      const Modulus q = moduli[i + 1 + later];
      SecretLimb &limb = limbs[i + 1 + later];
      Multiplier inverse = q.prepare(invMod(radix.value(), q.value()));
      for (size_t k = 0; k < limb.size(); ++k) {
        uint64_t digit = q.fromSigned(radix.toSigned(limbs[i][k]));
        limb[k] = q.mul(q.sub(limb[k], digit), inverse);
      }
    });
  }
}

} // namespace

RoundedIntegers::RoundedIntegers(const ScaledReals &reals) {
  double largest = 0;
  for (DoubleDouble mantissa : reals.mantissas)
    largest = std::max(largest, std::abs(mantissa.high));
  int bits = reals.exponent;
  extractExponent({largest}, bits);
  shift = std::max(0, bits - kLeadingBits);

  leading.reserve(reals.mantissas.size());
  for (DoubleDouble mantissa : reals.mantissas)
    leading.push_back(
        roundToInteger(timesPowerOfTwo(mantissa, reals.exponent - shift)));
}

std::vector<uint64_t> RoundedIntegers::residues(const Modulus &q) const {
  // Adding a multiple of q above every magnitude removes the signs.
  Uint128 bias = ((Uint128{1} << kLeadingBits) / q.value() + 1) * q.value();
  std::vector<uint64_t> result(leading.size());
  for (size_t i = 0; i < result.size(); ++i)
    result[i] = q.reduce(bias + static_cast<Uint128>(leading[i]));
  if (shift != 0) {
    Multiplier factor = q.prepare(powMod(2, shift, q.value()));
    for (uint64_t &residue : result)
      residue = q.mul(residue, factor);
  }
  return result;
}

ScaledReals composeResidues(std::span<const Modulus> moduli,
                            std::vector<SecretLimb> limbs) {
  toMixedRadix(moduli, limbs);
  std::vector<uint64_t> radices;
  std::vector<WipedVector<int64_t>> digits(limbs.size());
  for (size_t i = 0; i < limbs.size(); ++i) {
    radices.push_back(moduli[i].value());
    digits[i].resize(limbs[i].size());
    std::ranges::transform(limbs[i], digits[i].begin(),
                           [&](uint64_t d) { return moduli[i].toSigned(d); });
  }
  return composeDigits(radices, std::move(digits));
}

ScaledReals composeDigits(std::span<const uint64_t> radices,
                          std::vector<WipedVector<int64_t>> limbs) {
  // The exponent follows the highest digit in use, so that small integers
  // under a large modulus do not underflow.
  while (limbs.size() > 1 &&
         std::ranges::all_of(limbs.back(), [](int64_t d) { return d == 0; }))
    limbs.pop_back();

  // Horner's rule, with each radix's exponent kept aside.
  ScaledReals result{WipedVector<DoubleDouble>(limbs[0].size())};
  for (size_t i = limbs.size(); i-- != 0;) {
    DoubleDouble radix{1};
    if (i + 1 < limbs.size()) {
      radix = extractExponent(fromInteger(static_cast<int64_t>(radices[i])),
                              result.exponent);
    }
    DoubleDouble weight = timesPowerOfTwo({1}, -result.exponent);
    for (size_t k = 0; k < limbs[i].size(); ++k)
      result.mantissas[k] =
          result.mantissas[k] * radix + fromInteger(limbs[i][k]) * weight;
  }
  return result;
}

} // namespace weft::detail
