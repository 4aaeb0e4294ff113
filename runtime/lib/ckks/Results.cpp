#include "Results.h"

#include "contract/Specs.h"
#include "support/Messages.h"
#include "weft/Error.h"

#include <algorithm>

namespace weft::detail {
namespace {

/// The fewest slots that decryption reads. The modulus holds twice a result's
/// bound, so in this many slots a random ciphertext has a standard deviation of
/// over 13 times the bound, and cannot pass every check.
constexpr size_t kLeastSlots = 256;

/// A slot is wrong beyond doubt if it is off by this share of the result's
/// magnitude. A smaller difference may be noise: the plan bounds that only in
/// the slots that hold the result, not in padding or repeats.
constexpr double kGarbage = 0.25;

std::string nameOf(size_t output) { return "output " + std::to_string(output); }

/// The message gives no value of a slot, which would reveal information about
/// the key.
[[noreturn]] void refuse(size_t output, const std::string &symptom) {
  throw Error(nameOf(output) + " decrypts to garbage: " + symptom +
              ". The ciphertext was altered, or a value left the range that "
              "was promised or calibrated for it");
}

/// The largest element, or else 1, or else the bound of a range below 1.
double magnitudeOf(const TensorSpec &spec, std::span<const Complex> elements) {
  double bound = std::max(std::abs(spec.low), std::abs(spec.high));
  double magnitude = bound > 0 && bound < 1 ? bound : 1;
  for (Complex element : elements)
    magnitude = std::max(magnitude, std::abs(element));
  return magnitude;
}

/// A lower bound on the `errorUnit` of the true result, given elements that may
/// be off by the planned error.
double leastUnit(const ValueSpec &spec, std::span<const Complex> elements) {
  return std::max(errorUnit(spec, {}), errorUnit(spec, elements) - spec.error);
}

void applyLogSoftmax(std::span<Complex> elements, size_t classes) {
  for (size_t first = 0; first < elements.size(); first += classes) {
    std::span row = elements.subspan(first, classes);
    double best = -INFINITY, sum = 0;
    for (Complex score : row)
      best = std::max(best, score.real());
    for (Complex score : row)
      sum += std::exp(score.real() - best);
    for (Complex &score : row)
      score = score.real() - best - std::log(sum);
  }
}

int gridExponent(const Signature &signature, const ValueSpec &spec,
                 std::span<const Complex> elements) {
  if (spec.grid != 0)
    return std::ilogb(spec.grid);
  return std::ilogb(errorUnit(spec, elements)) -
         static_cast<int>(signature.precision) - 1;
}

} // namespace

size_t countSlotsToRead(const Ring &ring, size_t slots) {
  return std::max(slots, std::min(kLeastSlots, size_t{1} << (ring.logN - 1)));
}

void checkGuard(size_t output, const GuardSpec &guard, double mean) {
  if (guard.passes(mean))
    return;
  throw Error(
      nameOf(output) + " is refused: on these inputs " +
      (guard.kind == GuardSpec::Kind::Range
           ? "a hidden value left the range that was promised or "
             "calibrated for it; he-run --target=simulate names the line"
           : "a comparison is too near to a tie to be decided; give the "
             "arguments an he.resolution, or compile with a higher "
             "--precision"));
}

UnroundedResult readResult(size_t output, const ValueSpec &spec,
                           std::span<const WipedVector<Complex>> parts) {
  double margin = kGarbage * std::max({std::abs(spec.low), std::abs(spec.high),
                                       errorUnit(spec, {})});
  auto isNear = [&](Complex a, Complex b) { return std::abs(a - b) <= margin; };
  auto isInRange = [&](double x) {
    return spec.low - margin <= x && x <= spec.high + margin;
  };

  WipedVector<Complex> slots;
  for (const WipedVector<Complex> &part : parts)
    for (size_t slot = 0; slot < spec.slots; ++slot) {
      Complex offsets = 0;
      for (size_t repeat = slot + spec.slots; repeat < part.size();
           repeat += spec.slots) {
        if (!isNear(part[repeat], part[slot]))
          refuse(output, "slots that should repeat do not");
        offsets += part[repeat] - part[slot];
      }
      // The mean of a slot's repeats has less noise than any one of them.
      slots.push_back(part[slot] + offsets * static_cast<double>(spec.slots) /
                                       static_cast<double>(part.size()));
    }

  Packing packing = packingOf(spec);
  for (size_t slot = 0; spec.isPacked && slot < slots.size(); ++slot) {
    uint32_t element = packing.elements[slot];
    if (element == Packing::kPadding && !isNear(slots[slot], 0))
      refuse(output, "slots that should be zero are not");
    if (element != Packing::kPadding &&
        !isNear(slots[slot], slots[packing.slots[element]]))
      refuse(output, "the copies of an element differ");
  }

  // A real result's imaginary parts are pure noise, which would reveal
  // information about the key, so they are dropped.
  UnroundedResult result;
  for (uint32_t slot : packing.slots) {
    Complex element = slots[slot];
    if (!isInRange(element.real()) ||
        (spec.isComplex && !isInRange(element.imag())))
      refuse(output, "an element is far outside the range [" +
                         describe(spec.low) + ", " + describe(spec.high) + "]");
    if (!spec.isComplex)
      result.noise = std::max(result.noise, std::abs(element.imag()));
    result.elements.push_back(spec.isComplex ? element : element.real());
  }
  if (!(result.noise <= kGarbage * magnitudeOf(spec, result.elements)))
    throw Error(nameOf(output) +
                " decrypts to garbage: its imaginary parts, which should be "
                "zero, are as large as the result. The ciphertext was altered, "
                "or these inputs need a higher precision or narrower ranges");
  return result;
}

void checkNoise(const Signature &signature, size_t output,
                const UnroundedResult &result) {
  // The noise was measured in the imaginary parts. The real parts have about as
  // much, and other errors besides, so it gets half of the allowed error.
  const ValueSpec &spec = outputSpec(signature, output);
  // Two bits before rounding make a whole number exact.
  unsigned bits = spec.finish == Finish::Round ? 2 : signature.precision;
  if (std::ldexp(result.noise, static_cast<int>(bits) + 1) >
      errorUnit(spec, result.elements))
    throw Error(nameOf(output) +
                " is refused: on these inputs it has too much noise for " +
                counted(bits, "bit") +
                " of precision; compile it with a higher --precision, or with "
                "narrower ranges");
}

unsigned countBitsLeft(const Signature &signature, size_t output,
                       const UnroundedResult &result) {
  const ValueSpec &spec = outputSpec(signature, output);
  double error = std::max(result.noise, spec.error);
  return static_cast<unsigned>(
      std::clamp<double>(std::log2(leastUnit(spec, result.elements) / error), 0,
                         signature.precision));
}

double errorUnit(const TensorSpec &spec, std::span<const Complex> elements) {
  return spec.finish == Finish::None ? magnitudeOf(spec, elements)
                                     : getUnitBefore(spec.finish);
}

std::vector<Complex> finishResult(const TensorSpec &spec,
                                  std::vector<Complex> elements) {
  auto apply = [&](auto function) {
    for (Complex &element : elements)
      element = function(element.real());
  };
  switch (spec.finish) {
  case Finish::None:
    break;
  case Finish::Sigmoid:
    apply([](double x) { return 1 / (1 + std::exp(-x)); });
    break;
  case Finish::Softmax:
    applyLogSoftmax(elements, spec.shape.back());
    apply([](double x) { return std::exp(x); });
    break;
  case Finish::LogSoftmax:
    applyLogSoftmax(elements, spec.shape.back());
    break;
  case Finish::Round:
    apply([](double x) { return std::round(x) + 0.0; });
  }
  return elements;
}

bool meetsPrecision(const Signature &signature, size_t output,
                    std::span<const Complex> elements) {
  const ValueSpec &spec = outputSpec(signature, output);
  if (spec.finish == Finish::Round)
    return spec.error < 0.5;
  // A polynomial's fixed degree or an agreement may leave no bits of precision
  // at all. The signature then says so, and no result is refused for that.
  return signature.precision == 0 ||
         std::ldexp(spec.error, static_cast<int>(signature.precision)) <=
             leastUnit(spec, elements);
}

std::vector<Complex> roundResult(const Signature &signature, size_t output,
                                 std::span<const Complex> elements) {
  const ValueSpec &spec = outputSpec(signature, output);
  if (!std::isfinite(magnitudeOf(spec, elements)))
    throw Error("a decrypted result is not finite");
  // Adding zero turns -0 into 0. The sign would reveal that of the noise.
  auto snap = [grid = gridExponent(signature, spec, elements)](double x) {
    return std::ldexp(std::round(std::ldexp(x, -grid)), grid) + 0.0;
  };
  std::vector<Complex> rounded;
  rounded.reserve(elements.size());
  for (Complex element : elements)
    rounded.emplace_back(snap(element.real()),
                         spec.isComplex ? snap(element.imag()) : 0);
  if (!meetsPrecision(signature, output, rounded))
    throw Error(
        nameOf(output) + " is refused: its error may reach " +
        describe(spec.error) +
        ", and on these inputs it is too small to have " +
        counted(signature.precision, "bit") +
        " of precision beside that; compile it with narrower ranges, or with "
        "inputs like these among the samples of --calibrate");
  return finishResult(spec, std::move(rounded));
}

} // namespace weft::detail
