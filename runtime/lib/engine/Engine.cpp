#include "weft/detail/engine/Engine.h"

#include "weft/Error.h"

#include <string>

namespace weft::detail {

void checkImage(const Image &image, Arithmetic arithmetic, unsigned logN,
                size_t kernels) {
  if (image.logN != logN)
    throw Error("the kernels were compiled for N = 2^" + std::to_string(logN) +
                ", not 2^" + std::to_string(image.logN));
  if (logN < 10 || logN > 17)
    throw Error("an engine needs an N from 2^10 to 2^17");
  for (const RowLaunch &launch : image.launches)
    if (launch.kernel >= kernels)
      throw Error("the schedule launches kernel " +
                  std::to_string(launch.kernel) + " of a program that has " +
                  std::to_string(kernels));
  unsigned bits = maxPrimeBits(arithmetic);
  for (uint64_t q : image.primes)
    if (q >> bits != 0)
      throw Error("the prime " + std::to_string(q) +
                  " is too large for this program's arithmetic, which takes "
                  "primes below 2^" +
                  std::to_string(bits));
}

} // namespace weft::detail
