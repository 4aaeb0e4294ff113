// Primality, roots of unity, Galois elements and quotient estimates.

#include "weft/contract/NumberTheory.h"

#include "../Support.h"

namespace weft::detail::test {
namespace {

TEST(NumberTheory, PrimalityAgreesWithASieve) {
  std::vector<bool> isComposite(20000);
  for (size_t n = 2; n < isComposite.size(); ++n) {
    ASSERT_EQ(isPrime(n), !isComposite[n]) << n;
    // This answer comes from the cache, unless another has taken its entry.
    ASSERT_EQ(isPrime(n / 2 + 1), !isComposite[n / 2 + 1]) << n;
    for (size_t multiple = n * n; multiple < isComposite.size(); multiple += n)
      isComposite[multiple] = true;
  }
  EXPECT_FALSE(isPrime(0));
  EXPECT_FALSE(isPrime(1));
  EXPECT_TRUE(isPrime((uint64_t{1} << 61) - 1));
  // Strong pseudoprimes to the first four and the first nine prime bases.
  EXPECT_FALSE(isPrime(uint64_t{151} * 751 * 28351));
  EXPECT_FALSE(isPrime(uint64_t{149491} * 747451 * 34233211));
}

TEST(NumberTheory, MinimalRootIsTheSmallest) {
  for (unsigned logN = 1; logN <= 11; ++logN) {
    uint64_t root = 1;
    while (powMod(root, uint64_t{1} << logN, 12289) != 12288)
      ++root;
    EXPECT_EQ(minimalRoot(12289, logN), root);
  }
}

TEST(NumberTheory, ReverseBitsMovesEachBit) {
  for (unsigned bits = 0; bits <= 32; ++bits)
    for (unsigned i = 0; i < 32; ++i)
      EXPECT_EQ(reverseBits(1U << i, bits),
                i < bits ? 1U << (bits - 1 - i) : 0U);
}

TEST(NumberTheory, GaloisElementsInvert) {
  for (uint32_t galois = 1; galois < 128; galois += 2)
    EXPECT_EQ(galois * inverseElement(galois, 6) % 128, 1U);
  EXPECT_EQ(rotationElement(32, 6), 1U);
  EXPECT_EQ(inverseElement(rotationElement(3, 6), 6), rotationElement(29, 6));
}

TEST(NumberTheory, QuotientEstimateIsGoodToTwentyBits) {
  for (uint64_t q : makeRing(4, {18, 30, 50, 61}).primes) {
    for (uint64_t residue : randomResidues(200, q)) {
      int64_t y = centre(residue, q);
      EXPECT_NEAR(static_cast<double>(QuotientEstimate(q)(y)) * 0x1p-42,
                  static_cast<double>(y) / static_cast<double>(q), 0x1p-20);
    }
  }
}

} // namespace
} // namespace weft::detail::test
