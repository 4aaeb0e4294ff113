#include "BigPolynomial.h"

#include "support/Random.h"
#include "weft/detail/support/Parallel.h"

#include <bit>

namespace weft::detail {
namespace {

/// The prime for exact products by NTT. It is 1 modulo 2^21, and large enough
/// for any coefficient of a ternary polynomial times one of half-digits.
constexpr uint64_t kProductPrime = 0x1fffffffffe00001;

/// Multiplies polynomials over the integers by one whose coefficients are -1, 0
/// or 1, such as the secret key. It uses an NTT modulo `kProductPrime`, so the
/// coefficients of a product must be below half of that prime.
class TernaryFactor {
public:
  explicit TernaryFactor(const SmallPolynomial &ternary)
      : ntt(Ntt::get(kProductPrime, std::countr_zero(ternary.size()))),
        values(evaluate(ntt, ternary)) {}

  template <class Values> WipedVector<int64_t> times(const Values &a) const {
    const Modulus q = ntt.modulus();
    SecretLimb limb = evaluate(ntt, a);
    for (size_t i = 0; i < limb.size(); ++i)
      limb[i] = q.mul(limb[i], values[i]);
    ntt.inverse(limb);
    WipedVector<int64_t> product(limb.size());
    for (size_t i = 0; i < limb.size(); ++i)
      product[i] = q.toSigned(limb[i]);
    return product;
  }

private:
  const Ntt &ntt;
  SecretLimb values;
};

} // namespace

WipedVector<int64_t> square(const SmallPolynomial &ternary) {
  return TernaryFactor(ternary).times(ternary);
}

BigPolynomial::BigPolynomial(const Ring &ring, unsigned bits)
    : ring(&ring), radix(ring.primes), bits(bits), degree(degreeOf(ring)),
      digits(radix.count(bits), WipedVector<int64_t>(degree)) {}

BigPolynomial::BigPolynomial(const Ring &ring, unsigned bits,
                             const Limbs &limbs)
    : BigPolynomial(ring, bits) {
  for (size_t k = 0; k < digits.size(); ++k) {
    const Modulus q(ring.primes[k]);
    for (size_t i = 0; i < degree; ++i)
      digits[k][i] = q.toSigned(limbs[k][i]);
  }
  carry();
}

BigPolynomial BigPolynomial::expand(const Ring &ring, unsigned bits,
                                    const MaskSeed &seed) {
  BigPolynomial result(ring, bits);
  parallelFor(result.digits.size(), result.degree / 4, [&](size_t k) {
    RandomStream stream(Seed::fromBytes(seed), static_cast<uint32_t>(k));
    for (int64_t &digit : result.digits[k])
      digit = static_cast<int64_t>(stream.next() & result.radix.mask());
  });
  result.carry();
  return result;
}

void BigPolynomial::addAt(size_t position, Int128 value, unsigned shift) {
  unsigned skipped = shift % radix.width;
  for (size_t k = shift / radix.width; k < digits.size(); ++k, skipped = 0) {
    digits[k][position] += static_cast<int64_t>(
        static_cast<uint64_t>(value) << skipped & radix.mask());
    value >>= radix.width - skipped;
  }
}

void BigPolynomial::carry() {
  for (size_t k = 0; k + 1 < digits.size(); ++k)
    for (size_t i = 0; i < degree; ++i) {
      digits[k + 1][i] += digits[k][i] >> radix.width;
      digits[k][i] &= static_cast<int64_t>(radix.mask());
    }
  unsigned spare = 64 - radix.lastWidth(bits);
  for (int64_t &digit : digits.back())
    digit = digit << spare >> spare;
}

void BigPolynomial::addProduct(const BigPolynomial &a,
                               const SmallPolynomial &ternary) {
  TernaryFactor factor(ternary);
  unsigned half = radix.width / 2;
  int64_t mask = (int64_t{1} << half) - 1;
  // The part of each digit's product that carries into the next digit.
  std::vector<WipedVector<int64_t>> above(digits.size());
  parallelFor(digits.size(), 4 * degree, [&](size_t k) {
    WipedVector<int64_t> low = a.digits[k];
    WipedVector<int64_t> high = low;
    for (size_t i = 0; i < degree; ++i) {
      low[i] &= mask;
      high[i] >>= half;
    }
    low = factor.times(low);
    above[k] = factor.times(high);
    for (size_t i = 0; i < degree; ++i) {
      digits[k][i] += low[i] + ((above[k][i] & mask) << half);
      above[k][i] >>= half;
    }
  });
  for (size_t k = 1; k < digits.size(); ++k)
    for (size_t i = 0; i < degree; ++i)
      digits[k][i] += above[k - 1][i];
  carry();
}

void BigPolynomial::dropDigit() {
  for (size_t i = 0; i < degree; ++i)
    digits[1][i] += digits[0][i] >> (radix.width - 1);
  digits.erase(digits.begin());
  bits -= radix.width;
  carry();
}

Limbs BigPolynomial::toLimbs() const {
  Limbs limbs(digits.size());
  for (size_t k = 0; k < digits.size(); ++k) {
    const Modulus q(ring->primes[k]);
    limbs[k].reserve(degree);
    for (int64_t digit : digits[k])
      limbs[k].push_back(q.fromSigned(digit));
  }
  return limbs;
}

std::vector<uint64_t> BigPolynomial::evaluate(uint32_t prime) const {
  const Ntt &ntt = nttOf(*ring, prime);
  const Modulus q = ntt.modulus();
  std::vector<Uint128> sums(degree);
  uint64_t weight = 1;
  for (const WipedVector<int64_t> &limb : digits) {
    // The highest digit may be negative, so q is added to every digit.
    for (size_t i = 0; i < degree; ++i)
      sums[i] += Uint128{static_cast<uint64_t>(limb[i]) + q.value()} * weight;
    weight = q.mul(weight, radix.mask() + 1);
  }
  std::vector<uint64_t> result(degree);
  for (size_t i = 0; i < degree; ++i)
    result[i] = q.reduce(sums[i]);
  ntt.forward(result);
  return result;
}

ScaledReals BigPolynomial::toReals(size_t count) const {
  // `composeDigits` skips high digits that are zero. In two's complement a
  // small negative number has none, so the digits are centred first.
  std::vector centred(digits.size(), WipedVector<int64_t>(count));
  for (size_t i = 0; i < count; ++i) {
    int64_t carry = 0;
    for (size_t k = 0; k < digits.size(); ++k) {
      int64_t digit = digits[k][i * (degree / count)] + carry;
      carry = k + 1 < digits.size() && digit >> (radix.width - 1) != 0;
      centred[k][i] = digit - (carry << radix.width);
    }
  }
  return composeDigits(std::vector<uint64_t>(digits.size(), radix.mask() + 1),
                       std::move(centred));
}

} // namespace weft::detail
