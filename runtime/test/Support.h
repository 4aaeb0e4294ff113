// Rings, data and plain reference arithmetic that the runtime's tests share.

#ifndef WEFT_RUNTIME_TEST_SUPPORT_H
#define WEFT_RUNTIME_TEST_SUPPORT_H

#include "ThreadLimit.h"
#include "weft/Error.h"
#include "weft/detail/ckks/Scheme.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace weft::detail::test {

/// A ring with a prime for each entry of `bits`: the largest unused one of that
/// many bits.
Ring makeRing(unsigned logN, const std::vector<unsigned> &bits,
              unsigned security = 0);

Basis wholeBasis(const Ring &ring);

/// The spec of a vector in [-1, 1] that fills its slots.
ValueSpec makeSpec(uint32_t slots, const Basis &basis, double scale,
                   bool isComplex = false);

/// Slots whose real and imaginary parts are uniform in [-1, 1], and the same on
/// every run.
std::vector<Complex> randomSlots(size_t count, bool isComplex = true);
std::vector<uint64_t> randomResidues(size_t count, uint64_t q);

double largestDifference(std::span<const Complex> a,
                         std::span<const Complex> b);

/// The centred coefficients of a limb in evaluation form.
std::vector<int64_t> coefficientsOf(const Ring &ring, uint32_t prime,
                                    std::vector<uint64_t> limb);

double rootMeanSquare(std::span<const int64_t> values);

/// Passes if `action` throws an `Error` whose message has all the `words`.
testing::AssertionResult refuses(const std::function<void()> &action,
                                 const std::vector<std::string> &words);

/// The elements of an output as they are before rounding.
inline std::vector<Complex> decryptUnrounded(const Secret &secret,
                                             size_t output,
                                             const EncryptedTensor &tensor) {
  std::vector<Complex> elements;
  secret.decrypt(output, tensor, [&](std::span<const Complex> unrounded) {
    elements.assign(unrounded.begin(), unrounded.end());
  });
  return elements;
}

/// A file that is removed when this object is destroyed.
class TemporaryFile {
public:
  explicit TemporaryFile(const std::string &bytes);
  ~TemporaryFile();

  std::filesystem::path path;
};

/// A folder that is removed when this object is destroyed.
class TemporaryFolder {
public:
  TemporaryFolder();
  ~TemporaryFolder();

  std::filesystem::path operator/(const char *name) const {
    return path / name;
  }

  std::filesystem::path path;
};

} // namespace weft::detail::test

#endif // WEFT_RUNTIME_TEST_SUPPORT_H
