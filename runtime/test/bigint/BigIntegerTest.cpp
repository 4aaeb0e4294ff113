// Carries, and the client's big polynomials, against GMP.

#include "../Support.h"
#include "Carries.h"
#include "cuda/CarryColumns.h"
#include "engine/CarryTable.h"
#include "rlwe/BigIntegerRepresentation.h"

#include <gmpxx.h>

#include <random>

namespace weft::detail::test {
namespace {

using conformance::OracleSummand;
using Integers = std::vector<int64_t>;

mpz_class power(unsigned bits) { return mpz_class(1) << bits; }

mpz_class centred(mpz_class x, unsigned bits) {
  x += power(bits - 1);
  mpz_fdiv_r_2exp(x.get_mpz_t(), x.get_mpz_t(), bits);
  return x - power(bits - 1);
}

Integers toDigits(mpz_class x, Digits radix, size_t count) {
  Integers digits;
  for (; digits.size() + 1 < count; x >>= radix.width)
    digits.push_back(mpz_class(x & radix.mask()).get_si());
  digits.push_back(x.get_si());
  return digits;
}

/// The parameter is the bits of the ring's primes.
class BigIntegers : public testing::TestWithParam<unsigned> {
protected:
  /// An integer in [-bound, bound): an extreme one in the first five rounds,
  /// and then a random one.
  mpz_class draw(const mpz_class &bound, unsigned round) {
    const mpz_class extremes[] = {bound - 1, -bound, 0, -1, 1};
    if (round < std::size(extremes))
      return extremes[round];
    return random.get_z_range(2 * bound) - bound;
  }

  OracleSummand toSummand(Access access, mpz_class x, size_t limbs) const {
    if (access == Access::Digits)
      return {access, toDigits(x, radix, limbs)};
    OracleSummand summand{access, {}};
    for (uint64_t q : std::span(ring.primes).first(limbs)) {
      uint64_t residue = mpz_fdiv_ui(x.get_mpz_t(), q);
      if (access == Access::Conversion) {
        mpz_class others = product(limbs) / q;
        residue =
            mulMod(residue, invMod(mpz_fdiv_ui(others.get_mpz_t(), q), q), q);
      }
      summand.words.push_back(centre(residue, q));
      if (access == Access::MixedDigits)
        x = (x - summand.words.back()) / q;
    }
    return summand;
  }

  mpz_class product(size_t limbs) const {
    mpz_class result = 1;
    for (uint64_t q : std::span(ring.primes).first(limbs))
      result *= q;
    return result;
  }

  /// Runs a carry table as a GPU's thread does, and checks that the scalar CPU
  /// code gives the same digits.
  template <class Word>
  Integers runTable(std::span<const OracleSummand> summands,
                    std::span<const uint64_t> constants) const {
    std::vector<Summand> shapes;
    std::vector<Word> sources;
    int64_t quotient = 0;
    for (const auto &[access, words] : summands) {
      shapes.emplace_back(access, words.size());
      sources.insert(sources.end(), words.begin(), words.end());
      for (size_t i = 0; access == Access::Conversion && i < words.size(); ++i)
        quotient += QuotientEstimate(ring.primes[i])(words[i]);
    }
    sources.push_back(QuotientEstimate::round(quotient));
    std::vector<Cell> table = makeCarryTable(ring.primes, shapes, constants);
    auto get = [&](uint32_t i) { return sources.at(i); };
    Integers digits, scalar;
    std::vector<Cell> grouped = cuda::groupColumns<Word>(table.data());
    CarryHeader header = CarryHeader::from(grouped[0]);
    Int128 carry = 0;
    for (uint32_t i = 0; i < cuda::countGroups<Word>(header); ++i) {
      cuda::CarryGroup<Word> group(i);
      group.sum(grouped.data(), get);
      carry = group.finish(header, carry, [&](uint32_t, int64_t digit) {
        digits.push_back(digit);
      });
    }
    carryCoefficient(table.data(), get,
                     [&](uint32_t, int64_t digit) { scalar.push_back(digit); });
    EXPECT_EQ(digits, scalar);
    return digits;
  }

  std::vector<mpz_class> toIntegers(const BigPolynomial &polynomial) const {
    Limbs limbs = polynomial.toLimbs();
    std::vector<mpz_class> result(degreeOf(ring));
    for (size_t k = limbs.size(); k-- != 0;)
      for (size_t i = 0; i < result.size(); ++i)
        result[i] =
            (result[i] << radix.width) + centre(limbs[k][i], ring.primes[k]);
    return result;
  }

  Ring ring = makeRing(6, std::vector<unsigned>(130, GetParam()));
  Digits radix{ring.primes};
  gmp_randclass random{gmp_randinit_default};
};

// The conformance suite holds every engine to the oracle that is checked here.
TEST_P(BigIntegers, CarriesAreExact) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
  std::mt19937 choose(1);
  for (unsigned round = 0; round < 600; ++round) {
    unsigned w = radix.width;
    unsigned shift = std::array{0U, 1U, w - 1, w, w + 1, 1200U}[choose() % 6];
    unsigned bits = std::array{1U, w, w + 1, 3 * w - 1, 1200U}[choose() % 5];
    size_t limbs = std::array{1, 2, 9, 130}[choose() % 4];
    Access form = round % 2 == 0 ? Access::Conversion : Access::MixedDigits;

    std::vector<uint64_t> constants = {shift, bits};
    std::vector<OracleSummand> summands;
    mpz_class sum = power(shift) / 2;
    for (Access access : {form, Access::Digits, Access::Digits}) {
      mpz_class x = draw(access == form ? mpz_class(product(limbs) / 4)
                                        : power(limbs * w - 1),
                         choose() % 8);
      mpz_class factor = draw(power(1 + choose() % 200), choose() % 8);
      sum += factor * x;
      summands.push_back(toSummand(access, x, limbs));
      constants.insert(constants.end(), {factor < 0, 8});
      for (int64_t digit : toDigits(abs(factor), radix, 8))
        constants.push_back(digit);
    }

    Integers expected =
        toDigits(centred(sum >> shift, bits), radix, radix.count(bits));
    ASSERT_EQ(conformance::carryOne(ring.primes, summands, constants),
              expected);
    ASSERT_EQ(runTable<int64_t>(summands, constants), expected);
    if (GetParam() == 30) {
      ASSERT_EQ(runTable<int32_t>(summands, constants), expected);
    }
  }
}

TEST_P(BigIntegers, PolynomialsMultiplyAndRound) {
  size_t n = degreeOf(ring);
  for (unsigned bits : {radix.width + 1, 4 * radix.width, 1200U}) {
    BigPolynomial allOnes(ring, bits);
    allOnes.add(Integers(n, -1));
    for (const BigPolynomial &a :
         {BigPolynomial::expand(ring, bits, MaskSeed{1}), allOnes})
      for (const SmallPolynomial &s :
           {sampleTernary({Seed::forTesting(1), 0}, n),
            SmallPolynomial(n, 1)}) {
        std::vector<mpz_class> factor = toIntegers(a), expected(n);
        for (size_t i = 0; i < n; ++i)
          for (size_t j = 0; j < n; ++j)
            expected[(i + j) % n] += factor[i] * (i + j < n ? s[j] : -s[j]);
        expected[n / 2] -= 3 * power(17);
        for (mpz_class &x : expected)
          x = centred(x, bits);

        BigPolynomial sum(ring, bits);
        sum.add(Integers{0, -3}, 17);
        sum.addProduct(a, s);
        EXPECT_TRUE(toIntegers(sum) == expected);
        Integers residues = coefficientsOf(ring, 77, sum.evaluate(77));
        uint64_t q = ring.primes[77];
        for (size_t i = 0; i < n; ++i)
          EXPECT_EQ(residues[i],
                    centre(mpz_fdiv_ui(expected[i].get_mpz_t(), q), q));

        sum.dropDigit();
        for (mpz_class &x : expected)
          x = centred((x + power(radix.width - 1)) >> radix.width,
                      bits - radix.width);
        EXPECT_TRUE(toIntegers(sum) == expected);
      }
  }
}

// A mask that is not uniform, or a key without noise, would still decrypt.
TEST_P(BigIntegers, KeysAreNoisyAndTheirMasksFillTheModulus) {
  ring = makeRing(12, std::vector<unsigned>(8, GetParam()));
  unsigned bits = 3 * radix.width + 5;
  RlweRandomness randomness(ring, Seed::forTesting(2));
  SmallPolynomial s = sampleTernary({Seed::forTesting(3), 0}, degreeOf(ring));
  BigPolynomial mask = BigPolynomial::expand(ring, bits, randomness.maskSeed);
  BigPolynomial noise = makeBigBody(ring, bits, randomness, s);
  noise.addProduct(mask, s);
  Integers errors;
  for (const mpz_class &x : toIntegers(noise))
    errors.push_back(x.get_si());
  EXPECT_NEAR(rootMeanSquare(errors), 3.2, 0.2);

  std::vector<mpz_class> masks = toIntegers(mask);
  for (unsigned bit = 0; bit < bits; ++bit) {
    double ones = 0;
    for (const mpz_class &x : masks)
      ones += mpz_tstbit(x.get_mpz_t(), bit);
    EXPECT_NEAR(ones / degreeOf(ring), 0.5, 0.05) << "bit " << bit;
  }
}

TEST_P(BigIntegers, SignaturesAndCiphertextsAreChecked) {
  Signature good{"big", makeRing(12, {GetParam(), GetParam(), GetParam()}, 128),
                 12,    {},
                 {},    {}};
  good.ring.modulusBits = 53;
  good.inputs = good.outputs = {makeSpec(4, {0, 1}, 0x1p40)};
  good.inputs[0].parts[0].bits = good.outputs[0].parts[0].bits = 53;
  std::unique_ptr<Secret> secret = Secret::generate(good);
  std::vector<Complex> slots = randomSlots(4, /*isComplex=*/false);
  EncryptedTensor tensor = secret->makePublicKey()->encrypt(0, slots);
  EXPECT_LT(largestDifference(decryptUnrounded(*secret, 0, tensor), slots),
            0x1p-28);
  tensor.parts[0].bits = 52;
  EXPECT_TRUE(refuses([&] { secret->decrypt(0, tensor); }, {"52 bits"}));

  auto isRefused = [&](const char *words, const auto &change) {
    Signature bad = good;
    change(bad);
    return refuses([&] { Secret::generate(bad); }, {words});
  };
  EXPECT_TRUE(
      isRefused("has 108 bits", [](Signature &s) { s.ring.modulusBits = 54; }));
  EXPECT_TRUE(
      isRefused("cannot hold", [](Signature &s) { s.ring.primes.pop_back(); }));
  EXPECT_TRUE(
      isRefused("cannot hold", [](Signature &s) { s.ring.primes[2] = 40961; }));
  for (unsigned bits : {0, 20, 54})
    EXPECT_TRUE(isRefused("no big integers", [&](Signature &s) {
      s.inputs[0].parts[0].bits = bits;
    }));
  EXPECT_TRUE(isRefused("one digit", [](Signature &s) {
    s.keys = {{KeySpec::kRelinearization, {{0}, {1}}, {}}};
  }));
}

INSTANTIATE_TEST_SUITE_P(, BigIntegers, testing::Values(30, 50));

} // namespace
} // namespace weft::detail::test
