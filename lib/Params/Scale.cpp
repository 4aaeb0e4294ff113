#include "weft/Params/Scale.h"

#include "llvm/ADT/APSInt.h"
#include "llvm/Support/Error.h"

#include <cmath>

namespace weft {

constexpr auto kNearest = APFloat::rmNearestTiesToEven;

static APFloat convert(APFloat value, const llvm::fltSemantics &semantics) {
  bool losesInfo = false;
  value.convert(semantics, kNearest, &losesInfo);
  return value;
}

static APFloat widen(double value) {
  return convert(APFloat(value), APFloat::IEEEquad());
}

static double narrow(const APFloat &value) {
  return convert(value, APFloat::IEEEdouble()).convertToDouble();
}

Scale::Scale(double value) : Scale(widen(value)) {}

Scale::Scale(const APFloat &value) {
  APInt bits = value.bitcastToAPInt();
  words = {bits.getRawData()[0], bits.getRawData()[1]};
}

APFloat Scale::get() const {
  return {APFloat::IEEEquad(), APInt(128, ArrayRef(words))};
}

Scale Scale::product(ArrayRef<uint64_t> primes, BasisRef basis) {
  APFloat result(APFloat::IEEEquad(), 1);
  for (uint32_t prime : basis)
    result = result * APFloat(APFloat::IEEEquad(), primes[prime]);
  return Scale(result);
}

std::optional<Scale> Scale::parse(StringRef text) {
  APFloat value(APFloat::IEEEquad());
  if (llvm::errorToBool(value.convertFromString(text, kNearest).takeError()) ||
      !value.isNormal() || value.isNegative())
    return std::nullopt;
  return Scale(value);
}

std::string Scale::str() const {
  std::array<char, 64> text{};
  get().convertToHexString(text.data(), 0, /*UpperCase=*/false, kNearest);
  return text.data();
}

Scale Scale::operator*(Scale other) const { return Scale(get() * other.get()); }

Scale Scale::operator/(Scale other) const { return Scale(get() / other.get()); }

bool Scale::isCloseTo(Scale other) const {
  return std::abs(narrow(get() / other.get() - widen(1))) < 0x1p-100;
}

Scale Scale::shifted(int exponent) const {
  return Scale(scalbn(get(), exponent, kNearest));
}

Scale Scale::mantissa() const { return shifted(-ilogb(get())); }

double Scale::log2() const {
  return ilogb(get()) + std::log2(narrow(mantissa().get()));
}

APInt Scale::roundedProduct(double factor) const {
  APFloat product = get() * widen(factor);
  llvm::APSInt result(std::max(ilogb(product), 61) + 3, /*isUnsigned=*/false);
  bool isExact = false;
  product.convertToInteger(result, kNearest, &isExact);
  return result;
}

double Scale::roundingError(double factor) const {
  APFloat product = get() * widen(factor);
  APFloat rounded = product;
  rounded.roundToIntegral(kNearest);
  return narrow((rounded - product) / get());
}

bool Scale::fitsRuntime() const { return std::abs(log2()) < 800; }

rt::Scale Scale::toRuntime() const {
  double high = narrow(get());
  return {high, narrow(get() - widen(high))};
}

} // namespace weft
