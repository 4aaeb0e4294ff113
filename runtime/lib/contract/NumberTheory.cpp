#include "weft/contract/NumberTheory.h"

#include "weft/contract/Modulus.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>

namespace weft::detail {

static bool passesMillerRabin(uint64_t n) {
  // Miller-Rabin is exact below 2^64 with these witnesses.
  constexpr std::array<uint64_t, 12> witnesses = {2,  3,  5,  7,  11, 13,
                                                  17, 19, 23, 29, 31, 37};
  if (n < 2)
    return false;
  for (uint64_t witness : witnesses)
    if (n % witness == 0)
      return n == witness;

  int twos = std::countr_zero(n - 1);
  return std::ranges::all_of(witnesses, [&](uint64_t witness) {
    uint64_t x = powMod(witness, (n - 1) >> twos, n);
    if (x == 1)
      return true;
    for (int i = 0; i < twos; ++i, x = mulMod(x, x, n))
      if (x == n - 1)
        return true;
    return false;
  });
}

bool isPrime(uint64_t n) {
  if (n % 2 == 0)
    return n == 2;
  // A search for parameters asks about the same candidates again and again. The
  // entry for an odd n holds n if that is prime, and n - 1 if it is not. So an
  // entry that is still zero rightly says that 1 is not prime.
  constexpr unsigned kHashBits = 16;
  static std::array<std::atomic<uint64_t>, 1 << kHashBits> known;
  std::atomic<uint64_t> &entry =
      known[n * 0x9e3779b97f4a7c15 >> (64 - kHashBits)];
  uint64_t verdict = entry.load(std::memory_order_relaxed);
  if ((verdict | 1) != n) {
    verdict = passesMillerRabin(n) ? n : n - 1;
    entry.store(verdict, std::memory_order_relaxed);
  }
  return verdict == n;
}

uint64_t minimalRoot(uint64_t q, unsigned logN) {
  uint64_t n = uint64_t{1} << logN;
  uint64_t root = 1;
  for (uint64_t base = 2; powMod(root, n, q) != q - 1; ++base)
    root = powMod(base, (q - 1) / (2 * n), q);

  // The primitive roots are the odd powers of any one of them.
  Modulus modulus(q);
  Multiplier square = modulus.prepare(mulMod(root, root, q));
  uint64_t smallest = root;
  for (uint64_t i = 1; i < n; ++i) {
    root = modulus.mul(root, square);
    smallest = std::min(smallest, root);
  }
  return smallest;
}

} // namespace weft::detail
