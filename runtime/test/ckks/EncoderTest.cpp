// Encoding and decoding: their rounding, their range of scales and their slots.

#include "ckks/Encoder.h"
#include "../Support.h"
#include "ring/Polynomial.h"

#include <cmath>
#include <numbers>

namespace weft::detail::test {
namespace {

/// Decodes what `encode` gave, after the automorphism `galois`.
WipedVector<Complex> decodeShort(const Ring &ring, const Limbs &limbs,
                                 size_t slots, Scale scale,
                                 uint32_t galois = 1) {
  size_t degree = size_t{1} << ring.logN;
  std::vector<SecretLimb> full(limbs.size(), SecretLimb(degree));
  for (size_t i = 0; i < limbs.size(); ++i)
    for (uint32_t k = 0; k < degree; ++k)
      full[i][k] = limbs[i][automorphismSource(k, galois, ring.logN) /
                            (degree / limbs[i].size())];
  return decode(composeSubring(ring, wholeBasis(ring), full, 2 * slots), scale);
}

TEST(Encoder, CoefficientsAreTheNearestIntegers) {
  Ring ring = makeRing(8, {50});
  for (size_t n = 1; n <= 128; n *= 2) {
    std::vector<Complex> slots = randomSlots(n);
    std::vector<int64_t> actual =
        coefficientsOf(ring, 0, encode(ring, {0}, slots, {1e9})[0]);
    ASSERT_EQ(actual.size(), 2 * n);
    for (size_t k = 0; k < 2 * n; ++k) {
      long double sum = 0;
      for (size_t j = 0; j < n; ++j) {
        long double angle = std::numbers::pi_v<long double> *
                            (powMod(5, j, 4 * n) * k % (4 * n)) / (2 * n);
        sum += slots[j].real() * std::cos(angle) +
               slots[j].imag() * std::sin(angle);
      }
      ASSERT_EQ(actual[k], std::llround(sum * 1e9 / n)) << n << " " << k;
    }
  }
}

TEST(Encoder, RealSlotsGiveMirroredLimbsEvenOnTies) {
  Ring ring = makeRing(8, {30});
  // With slots of 0 and 1 at a small scale, many coefficients are near ties.
  for (unsigned pattern = 0; pattern < 256; ++pattern)
    for (double scale : {4.0, 2 * std::numbers::sqrt2, 1e6}) {
      std::vector<Complex> slots(8);
      for (size_t i = 0; i < slots.size(); ++i)
        slots[i] = pattern >> i & 1;
      std::vector<uint64_t> limb = encode(ring, {0}, slots, {scale})[0];
      ASSERT_TRUE(std::equal(limb.begin(), limb.end(), limb.rbegin()));
    }
}

TEST(Encoder, LowWordOfTheScaleBreaksTies) {
  Ring ring = makeRing(3, {61});
  std::vector<Complex> slot = {{1, -1}};
  auto rounded = [&](Scale scale) {
    return coefficientsOf(ring, 0, encode(ring, {0}, slot, scale)[0]);
  };
  EXPECT_EQ(rounded({2.5, 0x1p-70}), (std::vector<int64_t>{3, -3}));
  EXPECT_EQ(rounded({2.5, -0x1p-70}), (std::vector<int64_t>{2, -2}));
  EXPECT_EQ(rounded({0x1p58, -2.75})[0], (int64_t{1} << 58) - 3);
}

TEST(Encoder, ReducesCoefficientsBeyondAnyWord) {
  Ring ring = makeRing(6, {25, 61});
  // The last product, near 2^1200, is also beyond a double.
  for (int power : {40, 70, 130, 600}) {
    std::vector<Complex> slots(8, std::ldexp(-3, power));
    Limbs limbs = encode(ring, {0, 1}, slots,
                         {std::ldexp(1, power), std::ldexp(1, power - 80)});
    for (size_t i = 0; i < 2; ++i) {
      uint64_t q = ring.primes[i];
      uint64_t sum =
          addMod(powMod(2, 2 * power, q), powMod(2, 2 * power - 80, q), q);
      EXPECT_EQ(limbs[i], std::vector(16, mulMod(sum, q - 3, q))) << power;
    }
  }
}

TEST(Encoder, RoundTripsAtExtremeScales) {
  Ring ring = makeRing(7, std::vector(30, 61U));
  for (auto [valueBits, scaleBits] :
       {std::pair{0, 70}, {370, -300}, {-530, 600}, {0, 600}, {1000, 600}}) {
    for (size_t n : {1, 4, 64}) {
      std::vector<Complex> slots = randomSlots(n);
      for (Complex &slot : slots)
        slot *= std::ldexp(1, valueBits);
      Scale scale{std::ldexp(n == 4 ? -1.3 : 1.7, scaleBits)};
      Limbs limbs = encode(ring, wholeBasis(ring), slots, scale);
      EXPECT_LE(largestDifference(decodeShort(ring, limbs, n, scale), slots),
                std::ldexp(1, valueBits - 60))
          << valueBits << " " << scaleBits << " " << n;
    }
  }
}

TEST(Encoder, KeepsAHundredBitsInTheLargestRing) {
  Ring ring = makeRing(17, {61, 61});
  std::vector<Complex> slots = randomSlots(1 << 16);
  for (size_t i = 0; i < slots.size(); i += 2)
    slots[i] *= 0x1p-80;
  Limbs limbs = encode(ring, {0, 1}, slots, {0x1p115});
  EXPECT_LT(largestDifference(decodeShort(ring, limbs, slots.size(), {0x1p115}),
                              slots),
            0x1p-100);
}

TEST(Encoder, SlotsRepeatAcrossTheRing) {
  Ring ring = makeRing(7, {60});
  std::vector<Complex> slots = randomSlots(4);
  std::vector<Complex> repeated(64);
  for (size_t i = 0; i < repeated.size(); ++i)
    repeated[i] = slots[i % 4];
  Limbs few = encode(ring, {0}, slots, {0x1p50});
  Limbs all = encode(ring, {0}, repeated, {0x1p50});
  for (size_t i = 0; i < 128; ++i)
    ASSERT_EQ(all[0][i], few[0][i / 16]);
}

TEST(Encoder, DecodingIgnoresOtherCoefficients) {
  Ring ring = makeRing(6, {60});
  std::vector<uint64_t> limb = randomResidues(64, ring.primes[0]);
  for (size_t i = 0; i < 64; i += 8)
    limb[i] = i == 0 ? 12 : 0;
  Ntt::get(ring.primes[0], 6).forward(limb);
  EXPECT_EQ(decodeShort(ring, {limb}, 4, {8}), WipedVector<Complex>(4, 1.5));
}

TEST(Encoder, AutomorphismsRotateAndConjugate) {
  Ring ring = makeRing(7, {30, 30});
  for (size_t n : {1, 2, 16, 64}) {
    std::vector<Complex> slots = randomSlots(n);
    Limbs limbs = encode(ring, {0, 1}, slots, {0x1p50});
    auto error = [&](uint32_t galois, auto expectedSlot) {
      std::vector<Complex> expected(n);
      for (size_t i = 0; i < n; ++i)
        expected[i] = expectedSlot(i);
      return largestDifference(decodeShort(ring, limbs, n, {0x1p50}, galois),
                               expected);
    };
    for (size_t steps : {1, 5, 63})
      EXPECT_LT(error(rotationElement(steps, 7),
                      [&](size_t i) { return slots[(i + steps) % n]; }),
                0x1p-45);
    EXPECT_LT(error(conjugationElement(7),
                    [&](size_t i) { return std::conj(slots[i]); }),
              0x1p-45);
  }
}

// A recorded value that depends on every coefficient. At this scale the last
// bit of the arithmetic shows, so it changes if a compiler contracts products.
TEST(Encoder, GivesTheSameBitsEverywhere) {
  Ring ring = makeRing(11, {61});
  Limbs limbs = encode(ring, {0}, randomSlots(1024), {0x1.234p150, 0x1p90});
  EXPECT_EQ(limbs[0][0], 1020593504813982777U);
}

TEST(Encoder, RefusesWhatItCannotEncode) {
  Ring ring = makeRing(4, {30});
  auto encoding = [&](const std::vector<Complex> &slots, const Basis &basis,
                      double scale) {
    return [=] { encode(ring, basis, slots, {scale}); };
  };
  for (size_t n : {0, 3, 16})
    EXPECT_TRUE(refuses(encoding(randomSlots(n), {0}, 1), {"power of two"}));
  EXPECT_TRUE(refuses(encoding({1, NAN}, {0}, 1), {"slot 1", "not finite"}));
  EXPECT_TRUE(refuses(encoding({1}, {1}, 1), {"basis [1]"}));
  EXPECT_TRUE(refuses(encoding({1}, {0}, 0), {"scale 0"}));
  EXPECT_TRUE(refuses(encoding({1}, {0}, INFINITY), {"scale infinity"}));
}

} // namespace
} // namespace weft::detail::test
