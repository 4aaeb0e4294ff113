// What a client must know of a program: its ring, keys, inputs and outputs.

#ifndef WEFT_CONTRACT_SIGNATURE_H
#define WEFT_CONTRACT_SIGNATURE_H

#include "weft/contract/Packing.h"

#include <cstdint>
#include <string>
#include <vector>

namespace weft::detail {

/// Ascending indices into `Ring::primes`.
using Basis = std::vector<uint32_t>;

/// The real number `high + low`, good to 106 bits.
struct Scale {
  double high = 1;
  double low = 0;

  bool operator==(const Scale &) const = default;
};

struct Ring {
  unsigned logN = 0;
  /// Every prime that a ciphertext or a key uses. Each is 1 modulo 2N.
  std::vector<uint64_t> primes;
  /// 128, 192 or 256, or 0 where no security is claimed.
  unsigned security = 0;
  /// 0 for an RNS ring. Otherwise coefficients are big integers modulo Q =
  /// 2^modulusBits or less, in the digits of Digits.h, and the primes only
  /// serve to multiply them.
  unsigned modulusBits = 0;
};

/// A hybrid key-switching key from a secret `from` to a secret `to`. For digit
/// j it holds (-a to + e + P g from, a) over the primes of all digits and the
/// special ones. P is the product of the special primes, and g is 1 modulo the
/// primes of digit j and 0 modulo the others, so one key serves every level.
///
/// For big integers it is one such pair modulo Q^2, with P = Q and g = 1. Its
/// one digit lists the primes modulo which the evaluator needs that pair.
struct KeySpec {
  /// The value of `galois` for the key from s^2 to s.
  static constexpr uint32_t kRelinearization = 0;
  /// The values of `galois` for the keys from s to the sparse secret of
  /// bootstrapping, and back.
  static constexpr uint32_t kToSparse = 2;
  static constexpr uint32_t kFromSparse = 4;

  /// The value of `galois` for the key from the sparse secret to
  /// s(X^(1/element)), which switches back and rotates at once.
  static constexpr uint32_t fromSparse(uint32_t element) {
    return kFromSparse * element;
  }
  static constexpr bool isFromSparse(uint32_t galois) {
    return galois % (2 * kFromSparse) == kFromSparse;
  }
  /// The Galois element of the automorphism that follows a switch with this
  /// key, or 1 if none does.
  static constexpr uint32_t elementOf(uint32_t galois) {
    if (galois == kRelinearization || galois == kToSparse)
      return 1;
    return isFromSparse(galois) ? galois / kFromSparse : galois;
  }

  /// Which key this is. An odd value g is the rotation key from s(X) to
  /// s(X^(1/g)): a rotation switches keys first and permutes after, so
  /// rotations of one value can share a ModUp. The even values are named above.
  uint32_t galois = kRelinearization;
  std::vector<Basis> digits;
  Basis special;
};

struct FeatureRange {
  double low = 0;
  double high = 0;
};

/// A function that the client applies to a result after decryption. Files hold
/// these numbers, so new ones go last.
enum class Finish : uint8_t {
  None,
  Sigmoid,
  /// These two go along the last dimension.
  Softmax,
  LogSoftmax,
  /// To the nearest integer.
  Round,
};

/// The unit of a result's error before its finish, however large the result is.
/// A logarithm of a softmax may double an error, and no other finish adds to
/// it.
constexpr double getUnitBefore(Finish finish) {
  return finish == Finish::LogSoftmax ? 0.5 : 1;
}

struct TensorSpec {
  std::vector<int64_t> shape;
  bool isComplex = false;
  /// The range of every element, or of its real and imaginary parts.
  double low = 0;
  double high = 0;
  /// The name of each index of the last dimension, as in a CSV header. May be
  /// empty.
  std::vector<std::string> columns{};
  /// If this is not 0, every element is a multiple of it: 1 for integers.
  double resolution = 0;
  /// `featureRanges` is empty, or has a narrower range for each index along the
  /// dimension `featureAxis`, such as one for each column of a table.
  uint32_t featureAxis = 0;
  std::vector<FeatureRange> featureRanges{};
  /// Whether the first dimension counts the rows of a batch.
  bool isBatched = false;
  /// Only an output has one. Its range and errors are those before it.
  Finish finish = Finish::None;
  /// In place of `resolution`: one for each index of the last dimension, or 0
  /// where it has none. These allow no rounding beyond that of a `double`.
  std::vector<double> columnResolutions{};
  /// Whether an input's elements are whole numbers that are each encrypted as a
  /// one-hot vector. See OneHot.h.
  bool isOneHot = false;

  /// The range of an element's feature, or else of the whole tensor.
  FeatureRange rangeOf(size_t element) const;
  /// The resolution of an element's column, or else of the whole tensor.
  double resolutionOf(size_t element) const;
};

/// One ciphertext of an input or output.
struct PartSpec {
  Basis basis;
  Scale scale;
  /// For big integers, log2 of the modulus; the basis then has the first
  /// primes, one for each digit. Otherwise 0.
  unsigned bits = 0;
};

/// A ciphertext that tells the client whether the program's assumptions held.
/// Only the mean of its slots counts, which is its constant coefficient.
struct GuardSpec {
  /// Files hold these numbers, so new ones go last.
  enum class Kind : uint8_t {
    /// Hidden values stay within their promised or calibrated ranges.
    Range,
    /// No comparison is too near to a tie.
    Tie,
  };

  /// A guard's modulus is this many bits wider than the range of means that
  /// pass. So a guard that has overflowed passes with a chance below 2^-40.
  static constexpr unsigned kSpareBits = 40;

  /// The mean is a sum of squares, so only noise takes it below zero.
  bool passes(double mean) const {
    return -threshold / 16 <= mean && mean <= threshold;
  }

  Kind kind = Kind::Range;
  double threshold = 0;
};

/// An encrypted input or output: a tensor in one ciphertext for each of
/// `parts`. Each ciphertext has `slots` slots, which repeat to fill the ring's
/// N/2. In an input, the slots that hold no element are zero.
struct ValueSpec : TensorSpec {
  uint32_t slots = 0;
  std::vector<PartSpec> parts;
  SlotLayout layout{};
  /// Whether an output's slots without an element are known to be zero, and all
  /// copies of an element to agree, as in an input. Decryption checks that.
  bool isPacked = false;
  /// For an output, `error` bounds the absolute error of the rounded elements,
  /// and `grid` is the spacing that they are rounded to. Both are 0 in a
  /// program of format version 1.
  double error = 0;
  double grid = 0;
  /// An output's last `guards.size()` parts are guards, and hold no elements.
  std::vector<GuardSpec> guards{};

  size_t countElementParts() const { return parts.size() - guards.size(); }
};

struct Signature {
  std::string name;
  Ring ring;
  /// The bits of precision of every result that decryption gives.
  unsigned precision = 0;
  std::vector<KeySpec> keys;
  std::vector<ValueSpec> inputs;
  std::vector<ValueSpec> outputs;
  /// The inputs that the evaluator is given in the clear.
  std::vector<TensorSpec> publicInputs{};
  /// A hash of the program's code. It is empty except in format version 1.
  std::string digest{};
  /// If a polynomial of a fixed degree has lowered `precision`, the bits that
  /// the user asked for. Otherwise 0.
  unsigned askedPrecision = 0;
};

} // namespace weft::detail

#endif // WEFT_CONTRACT_SIGNATURE_H
