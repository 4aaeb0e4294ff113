#include "Support.h"

#include "ring/Ntt.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <random>

namespace weft::detail::test {

Ring makeRing(unsigned logN, const std::vector<unsigned> &bits,
              unsigned security) {
  Ring ring{logN, {}, security};
  for (unsigned size : bits) {
    uint64_t q = (uint64_t{1} << size) + 1;
    do
      q -= uint64_t{2} << logN;
    while (!isPrime(q) || std::ranges::count(ring.primes, q) != 0);
    ring.primes.push_back(q);
  }
  return ring;
}

Basis wholeBasis(const Ring &ring) {
  Basis basis(ring.primes.size());
  std::iota(basis.begin(), basis.end(), 0);
  return basis;
}

ValueSpec makeSpec(uint32_t slots, const Basis &basis, double scale,
                   bool isComplex) {
  return {{{slots}, isComplex, -1, 1}, slots, {{basis, {scale}}}};
}

std::vector<Complex> randomSlots(size_t count, bool isComplex) {
  std::mt19937_64 random(count);
  auto next = [&] { return static_cast<double>(random()) * 0x1p-63 - 1; };
  std::vector<Complex> slots(count);
  for (Complex &slot : slots)
    slot = {next(), isComplex ? next() : 0};
  return slots;
}

std::vector<uint64_t> randomResidues(size_t count, uint64_t q) {
  std::mt19937_64 random(count + q);
  std::vector<uint64_t> residues(count);
  std::ranges::generate(residues, [&] { return random() % q; });
  return residues;
}

double largestDifference(std::span<const Complex> a,
                         std::span<const Complex> b) {
  if (a.size() != b.size())
    return INFINITY;
  double largest = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    double difference = std::abs(a[i] - b[i]);
    largest = std::isnan(difference) ? INFINITY : std::max(largest, difference);
  }
  return largest;
}

std::vector<int64_t> coefficientsOf(const Ring &ring, uint32_t prime,
                                    std::vector<uint64_t> limb) {
  uint64_t q = ring.primes[prime];
  Ntt::get(q, ring.logN).inverse(limb);
  std::vector<int64_t> coefficients(limb.size());
  std::ranges::transform(limb, coefficients.begin(),
                         [q](uint64_t word) { return centre(word, q); });
  return coefficients;
}

double rootMeanSquare(std::span<const int64_t> values) {
  double sum = 0;
  for (int64_t value : values)
    sum += static_cast<double>(value) * static_cast<double>(value);
  return std::sqrt(sum / static_cast<double>(values.size()));
}

testing::AssertionResult refuses(const std::function<void()> &action,
                                 const std::vector<std::string> &words) {
  try {
    action();
  } catch (const Error &error) {
    for (const std::string &word : words)
      if (std::string_view(error.what()).find(word) == std::string::npos)
        return testing::AssertionFailure()
               << "no '" << word << "' in: " << error.what();
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

TemporaryFile::TemporaryFile(const std::string &bytes) {
  std::string name = std::filesystem::temp_directory_path() / "weft-XXXXXX";
  close(mkstemp(name.data()));
  path = name;
  std::ofstream(path, std::ios::binary) << bytes;
}

TemporaryFile::~TemporaryFile() {
  std::error_code ignored;
  std::filesystem::remove(path, ignored);
}

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "weft-XXXXXX";
  path = mkdtemp(name.data());
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

} // namespace weft::detail::test
