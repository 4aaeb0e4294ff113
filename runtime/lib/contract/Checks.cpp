#include "Checks.h"

#include "support/Messages.h"
#include "weft/Error.h"
#include "weft/contract/Kernel.h"
#include "weft/contract/Names.h"
#include "weft/contract/NumberTheory.h"
#include "weft/contract/OneHot.h"
#include "weft/contract/Security.h"

#include <algorithm>
#include <bit>

namespace weft::detail {
namespace {

using std::to_string;

/// Far more primes than the compiler gives a ring. The limit bounds the time
/// that it takes to check an untrusted file.
constexpr size_t kMaxRingPrimes = 1024;

void checkDegree(unsigned logN) {
  if (logN < 1 || logN > kMaxLogN)
    throw Error("a ring of degree 2^" + to_string(logN) +
                " is not supported; the degree must be from 2 to 2^" +
                to_string(kMaxLogN));
}

template <class T> bool hasRepeats(std::vector<T> values) {
  std::ranges::sort(values);
  return std::ranges::adjacent_find(values) != values.end();
}

} // namespace

std::string describe(Scale scale) {
  return describe(scale.high) +
         (scale.low == 0 ? "" : " + " + describe(scale.low));
}

void checkPrime(uint64_t q, unsigned logN) {
  checkDegree(logN);
  constexpr unsigned bits = maxPrimeBits(Arithmetic::Int64);
  if (q >> bits != 0 || q % (uint64_t{2} << logN) != 1 || !isPrime(q))
    throw Error("the modulus " + to_string(q) + " must be a prime below 2^" +
                to_string(bits) + " that is 1 modulo 2^" + to_string(logN + 1));
}

void checkPrimes(const Ring &ring) {
  checkDegree(ring.logN);
  if (ring.primes.size() > kMaxRingPrimes)
    throw Error("a ring has at most " + to_string(kMaxRingPrimes) + " primes");
  for (uint64_t q : ring.primes)
    checkPrime(q, ring.logN);
  if (hasRepeats(ring.primes))
    throw Error("the ring lists a prime twice");
}

void checkBasis(const Ring &ring, const Basis &basis) {
  auto isUnknown = [&](uint32_t prime) { return prime >= ring.primes.size(); };
  if (basis.empty() || hasRepeats(basis) ||
      std::ranges::any_of(basis, isUnknown))
    throw Error("the basis " + describe(basis) +
                " must name some of the ring's " +
                counted(ring.primes.size(), "prime") + ", each once");
}

void checkEncoding(const Ring &ring, const Basis &basis, size_t slots,
                   Scale scale) {
  checkDegree(ring.logN);
  checkBasis(ring, basis);
  size_t capacity = size_t{1} << (ring.logN - 1);
  if (!std::has_single_bit(slots) || slots > capacity)
    throw Error("the number of slots, " + to_string(slots) +
                ", must be a power of two no larger than " +
                to_string(capacity));
  if (!std::isnormal(scale.high + scale.low))
    throw Error("the scale " + describe(scale) +
                " must be finite and not zero");
}

void checkTensorSpec(const TensorSpec &spec) {
  if (!(spec.low <= spec.high))
    throw Error("the range [" + describe(spec.low) + ", " +
                describe(spec.high) + "] holds no number");
  uint64_t count = 1;
  for (int64_t extent : spec.shape)
    if (extent < 0 || __builtin_mul_overflow(count, extent, &count) ||
        count > UINT32_MAX)
      throw Error("a tensor must have fewer than 2^32 elements");
  auto isResolution = [](double x) { return x >= 0 && std::isfinite(x); };
  if (!isResolution(spec.resolution) ||
      !std::ranges::all_of(spec.columnResolutions, isResolution))
    throw Error("a resolution must be a positive number");
  if (!spec.columnResolutions.empty() &&
      (spec.shape.empty() ||
       std::ssize(spec.columnResolutions) != spec.shape.back()))
    throw Error("a table must have a resolution for each column");
  if (!spec.columns.empty() &&
      (spec.shape.empty() || std::ssize(spec.columns) != spec.shape.back()))
    throw Error("a table must have a name for each column");
  if (!spec.featureRanges.empty() &&
      (spec.featureAxis >= spec.shape.size() ||
       std::ssize(spec.featureRanges) != spec.shape[spec.featureAxis]))
    throw Error("a tensor must have a range for each feature");
  if (spec.isOneHot &&
      (spec.isComplex || getOneHotLength(spec.low, spec.high) == 0 ||
       spec.resolution != 1 || !spec.columnResolutions.empty()))
    throw Error("a one-hot input must hold whole numbers");
  if (spec.finish > Finish::Round)
    throw Error("a result has an unknown last function");
  if ((spec.isBatched || spec.finish == Finish::Softmax ||
       spec.finish == Finish::LogSoftmax) &&
      (spec.shape.empty() || count == 0))
    throw Error("a batch or a softmax needs a dimension");
}

void checkInputCount(const Signature &signature, size_t count) {
  if (count != signature.inputs.size())
    throw Error("the program " + quote(signature.name) + " takes " +
                counted(signature.inputs.size(), "input") + ", but got " +
                to_string(count));
}

void checkFinite(std::string_view noun, size_t index, Complex value) {
  if (!std::isfinite(value.real()) || !std::isfinite(value.imag()))
    throw Error(std::string(noun) + " " + to_string(index) + " is " +
                describe(value) + ", which is not finite");
}

} // namespace weft::detail
