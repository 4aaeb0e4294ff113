#include "Encoder.h"

#include "contract/Checks.h"
#include "ring/Embedding.h"
#include "rlwe/Representation.h"
#include "weft/Error.h"
#include "weft/contract/OneHot.h"

#include <algorithm>
#include <bit>

namespace weft::detail {
namespace {

/// The slots' real parts and then their imaginary parts, scaled by one power of
/// two to magnitudes below 1.
ScaledReals normalize(std::span<const Complex> slots) {
  double largest = 0;
  for (size_t i = 0; i < slots.size(); ++i) {
    checkFinite("slot", i, slots[i]);
    largest = std::max(
        {largest, std::abs(slots[i].real()), std::abs(slots[i].imag())});
  }
  ScaledReals reals{WipedVector<DoubleDouble>(2 * slots.size())};
  extractExponent({largest}, reals.exponent);
  for (size_t i = 0; i < slots.size(); ++i) {
    reals.mantissas[i].high = std::ldexp(slots[i].real(), -reals.exponent);
    reals.mantissas[slots.size() + i].high =
        std::ldexp(slots[i].imag(), -reals.exponent);
  }
  return reals;
}

/// The 2n coefficients that encode n slots at `scale`, rounded to integers.
RoundedIntegers toCoefficients(const Ring &ring, const Basis &basis,
                               std::span<const Complex> slots, Scale scale) {
  checkEncoding(ring, basis, slots.size(), scale);
  ScaledReals reals = normalize(slots);
  slotsToCoefficients(reals.mantissas);
  reals.exponent -= std::countr_zero(slots.size());
  DoubleDouble factor =
      extractExponent(exactSum(scale.high, scale.low), reals.exponent);
  for (DoubleDouble &mantissa : reals.mantissas)
    mantissa = mantissa * factor;
  return RoundedIntegers(reals);
}

} // namespace

Limbs encode(const Ring &ring, const Basis &basis,
             std::span<const Complex> slots, Scale scale) {
  RoundedIntegers coefficients = toCoefficients(ring, basis, slots, scale);
  // Of real slots, coefficient 2n - k is minus coefficient k. A mirrored limb
  // needs that exactly, but a tie may have rounded the two differently.
  if (std::ranges::all_of(slots, [](Complex x) { return x.imag() == 0; })) {
    size_t n = slots.size();
    coefficients.leading[n] = 0;
    for (size_t k = 1; k < n; ++k)
      coefficients.leading[2 * n - k] = -coefficients.leading[k];
  }
  return evaluateSubring(ring, basis, coefficients);
}

WipedVector<Complex> decode(ScaledReals reals, Scale scale) {
  size_t slots = reals.mantissas.size() / 2;
  coefficientsToSlots(reals.mantissas);
  int scaleExponent = 0;
  DoubleDouble divisor =
      extractExponent(exactSum(scale.high, scale.low), scaleExponent);
  auto unscaled = [&](size_t i) {
    return std::ldexp((reals.mantissas[i] / divisor).high,
                      reals.exponent - scaleExponent);
  };
  WipedVector<Complex> result(slots);
  for (size_t i = 0; i < slots; ++i)
    result[i] = {unscaled(i), unscaled(slots + i)};
  return result;
}

void addEncodedInput(const Signature &signature, size_t index,
                     std::span<const Complex> elements,
                     EncryptedTensor &tensor) {
  const ValueSpec &spec = inputSpec(signature, index);
  try {
    checkInput(spec, elements);
  } catch (const Error &error) {
    throw Error("input " + std::to_string(index) + ": " + error.what());
  }
  const Ring &ring = signature.ring;
  Packing packing = packingOf(spec);
  auto element = packing.elements.begin();
  WipedVector<Complex> slots(spec.slots);
  for (CiphertextData &part : tensor.parts) {
    for (Complex &slot : slots) {
      slot = *element == Packing::kPadding
                 ? 0
                 : getEncodedElement(spec, elements, *element);
      ++element;
    }
    representationOf(ring).addMessage(
        ring, toCoefficients(ring, part.basis, slots, part.scale), part);
  }
}

} // namespace weft::detail
