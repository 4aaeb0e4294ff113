// The algorithms named here are those of Jung et al., "Over 100x Faster
// Bootstrapping in Fully Homomorphic Encryption through Memory-centric
// Optimization with GPUs", 2021.

#include "Lowering.h"

#include "weft/Analysis/NoiseSlack.h"
#include "weft/Analysis/SmallDigits.h"
#include "weft/Conversion/RNSCommon/BodyLowering.h"
#include "weft/Dialect/CKKS/IR/RotationKeys.h"
#include "weft/contract/NumberTheory.h"
#include "llvm/ADT/TypeSwitch.h"

namespace weft {
namespace {

class Lowering final : public BodyLowering {
public:
  Lowering(func::FuncOp function, ckks::PlanAttr plan, Gadgets gadgets)
      : BodyLowering(function, plan), gadgets(gadgets),
        slack(function.front(), plan) {}

private:
  rns::PolyType getPolyType(Value ciphertext) const override {
    unsigned level = ckks::getCiphertextType(ciphertext).getLevel();
    return rns::PolyType::get(plan.getContext(), plan.getBasis(level));
  }

  Parts getParts(Value ciphertext) override { return parts.at(ciphertext); }
  void setParts(Value ciphertext, Parts c) override {
    parts[ciphertext] = std::move(c);
  }

  LogicalResult lower(Operation *op) override {
    FailureOr<Parts> result = compute(op);
    if (succeeded(result))
      setParts(op->getResult(0), *result);
    return result;
  }

  template <class Op, class... Args> Value build(Args... args) {
    return builder.createOrFold<Op>(args...);
  }

  /// ModUp: cuts a polynomial into digits, and extends each to the special
  /// primes.
  Value decompose(Value poly, FlatSymbolRefAttr gadget) {
    auto type = builder.getType<rns::DigitsType>(rns::getBasis(poly), gadget);
    return rns::ModUpOp::create(builder, type, poly, /*factor=*/nullptr);
  }

  /// A key switch (Algorithm 9): the inner product of the `digits` of a
  /// polynomial with a key, and a ModDown of each half. The result decrypts to
  /// `addend` plus that polynomial times the secret that the key switches from.
  Parts switchKeys(Operation *op, Value addend, Value digits, uint32_t galois) {
    auto raised =
        rns::KeyProductOp::create(builder, digits, galois, slack.lookup(op));
    Type type = addend.getType();
    Value first = rns::ModDownOp::create(builder, type, raised.getFirst());
    Value second = rns::ModDownOp::create(builder, type, raised.getSecond());
    return {build<rns::AddOp>(addend, first), second};
  }

  /// The tensor product of two ciphertexts, which has degree 2 (Algorithm 5).
  Parts multiply(const Parts &a, const Parts &b) {
    auto mul = [&](int i, int j) { return build<rns::MulOp>(a[i], b[j]); };
    Value constant = mul(0, 0);
    Value cross = mul(0, 1);
    Value linear = build<rns::AddOp>(cross, a == b ? cross : mul(1, 0));
    return {constant, linear, mul(1, 1)};
  }

  /// Switches the third polynomial from s^2 to s (Algorithm 5).
  Parts relinearize(Operation *op, const Parts &c) {
    Parts switched = switchKeys(op, c[0], decompose(c[2], gadgets.main),
                                rt::KeySpec::kRelinearization);
    return {switched[0], build<rns::AddOp>(c[1], switched[1])};
  }

  /// A rotation or conjugation (Algorithm 6). The automorphism comes after the
  /// key switch, so that rotations of one value can share its ModUp.
  Parts permute(Operation *op, Parts c, uint32_t galois) {
    if (galois == 1)
      return c;
    if (auto found = sparse.find(op->getOperand(0)); found != sparse.end())
      c = switchKeys(op, found->second.first, found->second.digits,
                     rt::KeySpec::fromSparse(galois));
    else
      c = switchKeys(op, c[0], decompose(c[1], gadgets.main), galois);
    for (Value &part : c)
      part = build<rns::AutomorphismOp>(part, galois);
    return c;
  }

  /// A ModRaise under sparse-secret encapsulation: switch to the sparse secret,
  /// raise the modulus, and switch back. The product with the scale's factor
  /// comes before the switch back, so that it does not multiply that switch's
  /// noise.
  FailureOr<Parts> raiseModulus(ckks::ModRaiseOp op, Parts c) {
    if (getFactor(op).isZero())
      return op.emitOpError("cannot lower the scale");
    auto factor = cast<IntegerAttr>(
        rns::getIntegerScalar(builder.getContext(), getFactor(op)));
    rns::PolyType type = getPolyType(op);
    auto raise = [&](Value part) {
      return build<rns::ScaleOp>(build<rns::ModRaiseOp>(type, part), factor);
    };
    c = switchKeys(op, c[0], decompose(c[1], gadgets.sparse),
                   rt::KeySpec::kToSparse);
    Value first = raise(c[0]);
    Value digits =
        gadgets.small
            ? rns::ModUpOp::create(builder,
                                   builder.getType<rns::DigitsType>(
                                       type.getBasis(), gadgets.small),
                                   c[1], factor)
            : decompose(raise(c[1]), gadgets.main);
    sparse[op] = {first, digits};
    return switchKeys(op, first, digits, rt::KeySpec::kFromSparse);
  }

  /// A sum or difference (Algorithm 7). A ciphertext of lower degree is padded
  /// with zero polynomials.
  template <class Op> Parts combine(Parts a, Parts b) {
    for (Parts *c : {&a, &b})
      if (c->size() < std::max(a.size(), b.size()))
        c->push_back(rns::ZeroOp::create(builder, a[0].getType()));
    for (auto [lhs, rhs] : llvm::zip_equal(a, b))
      lhs = build<Op>(lhs, rhs);
    return a;
  }

  Parts multiplyBy(Value plaintext, Parts c) {
    for (Value &part : c)
      part = build<rns::MulOp>(plaintext, part);
    return c;
  }

  FailureOr<Parts> lowerPlain(Operation *op, Parts c) {
    bool multiplies = isa<ckks::MulPlainOp>(op);
    bool subtracts = isa<ckks::SubPlainOp>(op);
    Scale scale = getPlainScale(op);

    if (std::optional<double> splat = getRealSplat(op->getOperand(1))) {
      Attribute integer = rns::getIntegerScalar(
          builder.getContext(),
          scale.roundedProduct(subtracts ? -*splat : *splat));
      if (multiplies)
        for (Value &part : c)
          part = build<rns::ScaleOp>(part, integer);
      else
        c[0] = build<rns::OffsetOp>(c[0], integer);
      return c;
    }

    Value plain = plaintexts.encode(op->getOperand(1), scale, c[0].getType());
    if (!plain)
      return op->emitOpError("needs a constant plaintext");
    if (multiplies)
      return multiplyBy(plain, c);
    c[0] = subtracts ? build<rns::SubOp>(c[0], plain)
                     : build<rns::AddOp>(c[0], plain);
    return c;
  }

  FailureOr<Parts> compute(Operation *op) {
    Type type = getPolyType(op->getResult(0));
    if (auto zero = dyn_cast<ckks::ZeroOp>(op))
      return Parts(zero.getType().getDegree() + 1,
                   rns::ZeroOp::create(builder, type));

    Parts c = parts.at(op->getOperand(0));
    auto second = [&] { return parts.at(op->getOperand(1)); };
    auto eachPart = [&]<class Op>() {
      for (Value &part : c)
        part = build<Op>(type, part);
      return c;
    };
    using namespace ckks;
    return llvm::TypeSwitch<Operation *, FailureOr<Parts>>(op)
        .Case([&](AddOp) { return combine<rns::AddOp>(c, second()); })
        .Case([&](SubOp) { return combine<rns::SubOp>(c, second()); })
        .Case([&](MulOp) { return multiply(c, second()); })
        .Case<AddPlainOp, SubPlainOp, MulPlainOp>(
            [&](auto) { return lowerPlain(op, c); })
        .Case([&](RelinearizeOp) { return relinearize(op, c); })
        .Case([&](RotateOp rotate) {
          return permute(
              op, c,
              rt::rotationElement(ckks::getRingSteps(rotate), plan.getLogN()));
        })
        .Case([&](ConjugateOp) {
          return permute(op, c, rt::conjugationElement(plan.getLogN()));
        })
        .Case([&](NegateOp) { return eachPart.operator()<rns::NegOp>(); })
        .Case([&](RescaleOp) { return eachPart.operator()<rns::RescaleOp>(); })
        .Case([&](DropLevelOp) { return eachPart.operator()<rns::SliceOp>(); })
        .Case([&](MulMonomialOp product) {
          return multiplyBy(
              plaintexts.encodeMonomial(product.getType().getSlots(),
                                        product.getPower(), type),
              c);
        })
        .Case([&](ModRaiseOp raise) { return raiseModulus(raise, c); })
        .Case([](BootstrapOp bootstrap) {
          return bootstrap.emitOpError(
              "must be expanded; run --ckks-expand-bootstrap");
        })
        .Case<ResizeOp, PromiseOp>([&](auto) { return c; })
        .Default([](Operation *other) {
          return other->emitOpError("has no lowering");
        });
  }

  Gadgets gadgets;
  ckks::NoiseSlack slack;
  DenseMap<Value, Parts> parts;
  /// The result of a ModRaise, still under the sparse secret. Rotations of that
  /// result start from here, so that they share its digits.
  struct Sparse {
    Value first;
    Value digits;
  };
  DenseMap<Value, Sparse> sparse;
};

} // namespace

LogicalResult lowerToPolynomials(func::FuncOp function, ckks::PlanAttr plan,
                                 Gadgets gadgets) {
  return Lowering(function, plan, gadgets).run();
}

} // namespace weft
