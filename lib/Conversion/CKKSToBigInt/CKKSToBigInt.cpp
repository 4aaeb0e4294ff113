// The original scheme of Cheon, Kim, Kim and Song, as in Jung et al., "HEAAN
// Demystified", 2020.

#include "weft/Conversion/CKKSToBigInt/CKKSToBigInt.h"
#include "BigIntegers.h"
#include "weft/Analysis/PublicRanges.h"
#include "weft/Conversion/RNSCommon/BodyLowering.h"
#include "weft/Dialect/CKKS/IR/Publics.h"
#include "weft/Dialect/CKKS/IR/RotationKeys.h"
#include "weft/Support/Loops.h"
#include "weft/contract/NumberTheory.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

namespace weft {
namespace {

using Ciphertext = SmallVector<BigPoly, 3>;

/// Sums are built lazily and written out by recursion, so one is cut off after
/// this many operations.
constexpr unsigned kMaxPendingOps = 1024;

class BigLowering final : public BodyLowering {
public:
  BigLowering(func::FuncOp function, ckks::PlanAttr plan, Ring &ring,
              FlatSymbolRefAttr gadget, bool usesGarner,
              std::vector<Range> publics)
      : BodyLowering(function, plan), big(builder, ring, usesGarner),
        topBits(ring.bigBits), gadget(gadget), publics(std::move(publics)) {}

  BigIntegers big;
  uint64_t keySwitches = 0;

private:
  unsigned getBits(Value ciphertext) const {
    return getLevelBits(plan, ckks::getCiphertextType(ciphertext).getLevel());
  }

  rns::PolyType getPolyType(Value ciphertext) const override {
    return big.getPassedType(getBits(ciphertext));
  }

  Parts getParts(Value ciphertext) override {
    Parts parts;
    for (BigPoly &part : take(ciphertext))
      parts.push_back(big.toPassed(std::move(part)));
    return parts;
  }

  void setParts(Value ciphertext, Parts parts) override {
    for (Value part : parts)
      values[ciphertext].push_back(big.fromPassed(part, getBits(ciphertext)));
  }

  /// Whether a value has one use, in its own block. Only then may it stay a
  /// lazy sum, which its user extends.
  static bool isUsedOnce(Value value) {
    return value.hasOneUse() &&
           value.user_begin()->getBlock() == value.getParentBlock() &&
           !isa<ckks::PickOp>(*value.user_begin());
  }

  Ciphertext take(Value ciphertext) {
    Ciphertext &c = values.find(ciphertext)->second;
    return isUsedOnce(ciphertext) ? std::move(c) : c;
  }

  Ciphertext multiply(Ciphertext x, Ciphertext y) {
    unsigned bits = x[0].bits;
    auto transform = [&](Ciphertext &c) {
      return std::array{big.toResidues(std::move(c[0])),
                        big.toResidues(std::move(c[1]))};
    };
    std::array a = transform(x);
    std::array b = transform(y);
    auto mul = [&](int i, int j) { return big.multiply(a[i], b[j]); };
    return {{bits, 0, mul(0, 0)},
            {bits, 0, big.add(mul(0, 1), mul(1, 0))},
            {bits, 0, mul(1, 1)}};
  }

  /// A key switch: multiplies `x` by a key modulo Q^2, and divides by Q. The
  /// result decrypts to `x` times the secret that the key switches from.
  Ciphertext switchKeys(Operation *op, BigPoly x, uint32_t galois) {
    keySwitches += countRuns(op);
    unsigned bits = x.bits;
    Residues residues = big.toResidues(std::move(x));
    Ciphertext c;
    for (unsigned part = 0; part < 2; ++part) {
      auto key = [=, this](rns::PolyType type) -> Value {
        return rns::KeyOp::create(builder, type, gadget.getValue(), galois,
                                  /*digit=*/0, part);
      };
      c.push_back(
          {bits, topBits, big.multiply(residues, {key, 2.0 * topBits - 1})});
    }
    return c;
  }

  Ciphertext relinearize(Operation *op, Ciphertext c) {
    Ciphertext switched =
        switchKeys(op, c.pop_back_val(), rt::KeySpec::kRelinearization);
    return add(std::move(c), std::move(switched));
  }

  /// A rotation or conjugation. The first polynomial is added to the key
  /// product before the division by Q. So both polynomials are permuted in
  /// evaluation form, where an automorphism changes no sign.
  Ciphertext permute(Operation *op, Ciphertext c, uint32_t galois) {
    if (galois == 1)
      return c;
    Residues first = big.scale(big.toResidues(std::move(c[0])),
                               APInt::getOneBitSet(topBits + 2, topBits));
    c = switchKeys(op, std::move(c[1]), galois);
    c[0].residues = big.add(std::move(c[0].residues), std::move(first));
    for (BigPoly &part : c)
      part.residues = big.permute(std::move(part.residues), galois);
    return c;
  }

  Ciphertext add(Ciphertext a, Ciphertext b) {
    if (a.size() < b.size())
      std::swap(a, b);
    for (auto [lhs, rhs] : llvm::zip(a, b))
      lhs = big.add(std::move(lhs), std::move(rhs));
    return a;
  }

  Ciphertext scale(Ciphertext c, const APInt &factor) {
    for (BigPoly &part : c)
      part = big.scale(std::move(part), factor);
    return c;
  }

  Ciphertext negate(Ciphertext c) {
    return scale(std::move(c), APInt::getAllOnes(64));
  }

  Ciphertext multiplyBy(const Residues &plaintext, Ciphertext c) {
    for (BigPoly &part : c) {
      unsigned bits = part.bits;
      part = {bits, 0,
              big.multiply(plaintext, big.toResidues(std::move(part)))};
    }
    return c;
  }

  /// A bound on a plaintext's slots, and so on its coefficients. None if it
  /// cannot be encoded.
  std::optional<double> getMagnitude(Value plain) const {
    double largest = 0;
    if (auto pick = plain.getDefiningOp<ckks::PickOp>()) {
      for (Value choice : pick.getChoices()) {
        std::optional<double> magnitude = getMagnitude(choice);
        if (!magnitude)
          return std::nullopt;
        largest = std::max(largest, *magnitude);
      }
      return largest;
    }
    if (!ckks::isEncodable(plain))
      return std::nullopt;
    for (uint32_t step : ckks::getUsedPublicSteps(plain))
      largest = std::max({largest, -publics[step].low, publics[step].high});
    for (Complex slot : getConstantSlots(plain).value_or(Slots()))
      largest = std::max(largest, std::abs(slot));
    return largest;
  }

  FailureOr<Ciphertext> lowerPlain(Operation *op, Ciphertext c) {
    Value plain = op->getOperand(1);
    Scale plainScale = getPlainScale(op);
    Residues plaintext;
    if (std::optional<double> splat = getRealSplat(plain)) {
      APInt integer = plainScale.roundedProduct(*splat);
      if (isa<ckks::MulPlainOp>(op))
        return scale(std::move(c), integer);
      plaintext = big.constant(integer);
    } else if (std::optional<double> magnitude = getMagnitude(plain)) {
      // One more bit covers the rounding.
      plaintext = {[=, this](Type type) {
                     return plaintexts.encode(plain, plainScale, type);
                   },
                   std::max(plainScale.log2() + std::log2(*magnitude), 0.0) +
                       1};
    } else {
      return op->emitOpError("needs a constant plaintext");
    }

    if (isa<ckks::MulPlainOp>(op))
      return multiplyBy(plaintext, std::move(c));
    Ciphertext addend = {{c[0].bits, 0, std::move(plaintext)}};
    return add(std::move(c),
               isa<ckks::SubPlainOp>(op) ? negate(addend) : addend);
  }

  FailureOr<Ciphertext> compute(Operation *op) {
    unsigned bits = getBits(op->getResult(0));
    if (auto zero = dyn_cast<ckks::ZeroOp>(op))
      return Ciphertext(zero.getType().getDegree() + 1, big.zero(bits));

    Ciphertext c = take(op->getOperand(0));
    auto second = [&] { return take(op->getOperand(1)); };
    using namespace ckks;
    return llvm::TypeSwitch<Operation *, FailureOr<Ciphertext>>(op)
        .Case([&](AddOp) { return add(std::move(c), second()); })
        .Case([&](SubOp) { return add(std::move(c), negate(second())); })
        .Case([&](NegateOp) { return negate(std::move(c)); })
        .Case([&](MulOp) { return multiply(std::move(c), second()); })
        .Case<AddPlainOp, SubPlainOp, MulPlainOp>(
            [&](auto) { return lowerPlain(op, std::move(c)); })
        .Case([&](RelinearizeOp) { return relinearize(op, std::move(c)); })
        .Case([&](RotateOp rotate) {
          return permute(
              op, std::move(c),
              rt::rotationElement(ckks::getRingSteps(rotate), plan.getLogN()));
        })
        .Case([&](ConjugateOp) {
          return permute(op, std::move(c),
                         rt::conjugationElement(plan.getLogN()));
        })
        .Case<RescaleOp, DropLevelOp>([&](auto) {
          for (BigPoly &part : c) {
            part.shift += isa<RescaleOp>(op) ? part.bits - bits : 0;
            part.bits = bits;
          }
          return std::move(c);
        })
        .Case([&](MulMonomialOp product) {
          auto monomial = [=, this](Type type) mutable {
            return plaintexts.encodeMonomial(product.getType().getSlots(),
                                             product.getPower(), type);
          };
          return multiplyBy({monomial, 0}, std::move(c));
        })
        .Case<ResizeOp, PromiseOp>([&](auto) { return std::move(c); })
        .Case<ModRaiseOp, BootstrapOp>([&](auto) {
          return op->emitOpError("cannot be lowered: representation=bigint has "
                                 "no bootstrapping");
        })
        .Default([](Operation *other) {
          return other->emitOpError("has no lowering");
        });
  }

  LogicalResult lower(Operation *op) override {
    FailureOr<Ciphertext> c = compute(op);
    if (failed(c))
      return failure();
    unsigned pending = 1;
    for (Value operand : op->getOperands())
      pending += pendingOps.lookup(operand);
    if (isUsedOnce(op->getResult(0)) && pending < kMaxPendingOps)
      pendingOps[op->getResult(0)] = pending;
    else
      for (BigPoly &part : *c)
        part = big.settle(std::move(part));
    values[op->getResult(0)] = std::move(*c);
    return success();
  }

  /// log2 of Q.
  unsigned topBits;
  FlatSymbolRefAttr gadget;
  /// The range of each step of the formula over the public arguments.
  std::vector<Range> publics;
  DenseMap<Value, Ciphertext> values;
  /// For each lazy sum, the number of operations that it holds.
  DenseMap<Value, unsigned> pendingOps;
};

} // namespace

unsigned getLevelBits(ckks::PlanAttr plan, unsigned level) {
  return std::lround(modulusBits(plan.getPrimes(), plan.getBasis(level)));
}

LogicalResult lowerToBigIntegers(func::FuncOp function, ckks::PlanAttr plan,
                                 Ring &ring, FlatSymbolRefAttr gadget,
                                 bool usesGarner) {
  FailureOr<std::vector<Range>> publics = std::vector<Range>();
  if (ckks::PublicsAttr::lookup(function)) {
    FailureOr<ckks::Trace> trace = ckks::Trace::compute(function);
    if (failed(trace))
      return failure();
    publics = ckks::getPublicRanges(function, *trace);
    if (failed(publics))
      return failure();
  }
  BigLowering lowering(function, plan, ring, gadget, usesGarner,
                       std::move(*publics));
  if (failed(lowering.run()))
    return failure();
  if (lowering.big.lacksPrimes())
    return emitError(function.getLoc(), "there are too few primes of ")
           << ring.primeBits() << " bits for products of " << ring.bigBits
           << "-bit integers at N = 2^" << ring.logN << "; use 64-bit words";
  function->setAttr(rns::CountsAttr::kAttrName,
                    rns::CountsAttr::get(function.getContext(),
                                         lowering.keySwitches, 0, 0, 0));
  return success();
}

} // namespace weft
