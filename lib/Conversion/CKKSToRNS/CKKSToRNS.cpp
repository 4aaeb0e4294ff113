// The algorithms named here are those of Jung et al., "Over 100x Faster
// Bootstrapping in Fully Homomorphic Encryption through Memory-centric
// Optimization with GPUs", 2021.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "weft/Conversion/Passes.h"
#include "weft/Dialect/CKKS/IR/Annotations.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/RNS/IR/RNSOps.h"
#include "weft/Support/Slots.h"
#include "weft/detail/NumberTheory.h"
#include "llvm/ADT/TypeSwitch.h"

namespace weft {

#define GEN_PASS_DEF_CONVERTCKKSTORNS
#include "weft/Conversion/Passes.h.inc"

namespace {

/// The polynomials of a ciphertext, which decrypts as the sum of c[i] s^i.
using Parts = SmallVector<Value, 3>;

class Lowering {
public:
  Lowering(func::FuncOp function, ckks::PlanAttr plan, FlatSymbolRefAttr gadget)
      : function(function), plan(plan), gadget(gadget),
        builder(function.getLoc(), function.getContext()) {}

  LogicalResult run() {
    FailureOr<rns::SignatureAttr> signature = getSignature();
    if (failed(signature))
      return failure();

    Region region;
    Block *body = builder.createBlock(&region);
    for (BlockArgument argument : function.getArguments())
      for (int part = 0; part < 2; ++part)
        parts[argument].push_back(
            body->addArgument(getPolyType(argument), argument.getLoc()));
    for (Operation &op : function.front().without_terminator()) {
      if (op.hasTrait<OpTrait::ConstantLike>())
        continue;
      builder.setLoc(op.getLoc());
      FailureOr<Parts> result = lower(&op);
      if (failed(result))
        return failure();
      parts[op.getResult(0)] = *result;
    }

    Operation *terminator = function.front().getTerminator();
    SmallVector<Value> results;
    for (Value value : terminator->getOperands())
      results.append(parts.at(value));
    func::ReturnOp::create(builder, terminator->getLoc(), results);

    function.removeArgAttrsAttr();
    function.removeResAttrsAttr();
    function.setFunctionType(builder.getFunctionType(
        body->getArgumentTypes(), ValueRange(results).getTypes()));
    function->setAttr(rns::SignatureAttr::kAttrName, *signature);
    function.getBody().takeBody(region);
    return success();
  }

private:
  //===--------------------------------------------------------------------===//
  // Types and constants
  //===--------------------------------------------------------------------===//

  rns::PolyType getPolyType(Value ciphertext) const {
    unsigned level = ckks::getCiphertextType(ciphertext).getLevel();
    return rns::PolyType::get(plan.getContext(), plan.getBasis(level));
  }

  LogicalResult addPort(SmallVectorImpl<rns::PortAttr> &ports, Type type,
                        DictionaryAttr attrs) {
    auto ciphertext = dyn_cast<ckks::CiphertextType>(type);
    if (!ciphertext || !ciphertext.getManaged() ||
        ciphertext.getDegree() != 1 ||
        ciphertext.getLevel() >= plan.getLevels().size())
      return emitError(function.getLoc(),
                       "arguments and results must be ciphertexts "
                       "of degree 1 at a level of the plan, unlike ")
             << type;
    ckks::Layout layout(type, attrs);
    ports.push_back(rns::PortAttr::getChecked(
        [&] { return emitError(function.getLoc()); }, builder.getContext(),
        builder.getDenseI64ArrayAttr(layout.shape), ciphertext.getSlots(),
        builder.getAttr<rns::ScaleAttr>(ciphertext.getScale()),
        builder.getDenseF64ArrayAttr({layout.range.low, layout.range.high}),
        layout.isComplex));
    return success(ports.back() != nullptr);
  }

  FailureOr<rns::SignatureAttr> getSignature() {
    if (!function.getBody().hasOneBlock())
      return emitError(function.getLoc(), "expected a body of one block");
    SmallVector<rns::PortAttr> inputs;
    for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
      if (failed(addPort(inputs, type, function.getArgAttrDict(index))))
        return failure();
    SmallVector<rns::PortAttr> outputs;
    for (auto [index, type] : llvm::enumerate(function.getResultTypes()))
      if (failed(addPort(outputs, type, function.getResultAttrDict(index))))
        return failure();
    return builder.getAttr<rns::SignatureAttr>(inputs, outputs,
                                               plan.getPrecision());
  }

  /// Encodes only one period of the slots.
  Value encode(ArrayRef<Complex> slots, Scale scale, Type type) {
    while (slots.size() > 1 && slots.take_front(slots.size() / 2) ==
                                   slots.take_back(slots.size() / 2))
      slots = slots.take_front(slots.size() / 2);
    return rns::EncodeOp::create(
        builder, type, createSlotsConstant(builder, builder.getLoc(), slots),
        builder.getAttr<rns::ScaleAttr>(scale));
  }

  Attribute encodeInteger(double value, Scale scale) {
    return rns::getIntegerScalar(builder.getContext(),
                                 scale.roundedProduct(value));
  }

  //===--------------------------------------------------------------------===//
  // Operations
  //===--------------------------------------------------------------------===//

  template <class Op, class... Args> Value build(Args... args) {
    return builder.createOrFold<Op>(args...);
  }

  /// Algorithm 9: a ciphertext of `poly` times the key's source secret.
  Parts switchKeys(Value poly, uint32_t galois) {
    auto digitsType =
        builder.getType<rns::DigitsType>(rns::getBasis(poly), gadget);
    Value digits = rns::ModUpOp::create(builder, digitsType, poly);
    auto raised = rns::KeyProductOp::create(builder, digits, galois);
    return {
        rns::ModDownOp::create(builder, poly.getType(), raised.getFirst()),
        rns::ModDownOp::create(builder, poly.getType(), raised.getSecond())};
  }

  /// Algorithm 5, up to the key switch.
  Parts multiply(const Parts &a, const Parts &b) {
    auto mul = [&](int i, int j) { return build<rns::MulOp>(a[i], b[j]); };
    Value constant = mul(0, 0);
    Value cross = mul(0, 1);
    Value linear = build<rns::AddOp>(cross, a == b ? cross : mul(1, 0));
    return {constant, linear, mul(1, 1)};
  }

  /// Algorithm 5, from the key switch.
  Parts relinearize(const Parts &c) {
    Parts switched = switchKeys(c[2], rt::KeySpec::kRelinearization);
    return {build<rns::AddOp>(c[0], switched[0]),
            build<rns::AddOp>(c[1], switched[1])};
  }

  /// Algorithm 6, with the automorphism last.
  Parts permute(const Parts &c, uint32_t galois) {
    if (galois == 1)
      return c;
    Parts switched = switchKeys(c[1], galois);
    return {build<rns::AutomorphismOp>(build<rns::AddOp>(c[0], switched[0]),
                                       galois),
            build<rns::AutomorphismOp>(switched[1], galois)};
  }

  /// Algorithm 7. The shorter ciphertext continues with zeros.
  template <class Op> Parts combine(Parts a, Parts b) {
    for (Parts *c : {&a, &b})
      if (c->size() < std::max(a.size(), b.size()))
        c->push_back(rns::ZeroOp::create(builder, a[0].getType()));
    for (auto [lhs, rhs] : llvm::zip_equal(a, b))
      lhs = build<Op>(lhs, rhs);
    return a;
  }

  FailureOr<Parts> lowerPlain(Operation *op, Parts c) {
    Value plain = op->getOperand(1);
    std::optional<Slots> slots = getConstantSlots(plain);
    if (!slots)
      return op->emitOpError("needs a constant plaintext");
    std::optional<double> splat = getRealSplat(plain);
    Scale scale = ckks::getCiphertextType(op->getResult(0)).getScale();
    Type type = c[0].getType();

    if (auto product = dyn_cast<ckks::MulPlainOp>(op)) {
      scale = scale / product.getInput().getType().getScale();
      Value factor = splat ? Value() : encode(*slots, scale, type);
      for (Value &part : c)
        part = splat ? build<rns::ScaleOp>(part, encodeInteger(*splat, scale))
                     : build<rns::MulOp>(factor, part);
      return c;
    }
    bool adds = isa<ckks::AddPlainOp>(op);
    if (splat)
      c[0] = build<rns::OffsetOp>(
          c[0], encodeInteger(adds ? *splat : -*splat, scale));
    else if (adds)
      c[0] = build<rns::AddOp>(c[0], encode(*slots, scale, type));
    else
      c[0] = build<rns::SubOp>(c[0], encode(*slots, scale, type));
    return c;
  }

  FailureOr<Parts> lower(Operation *op) {
    if (!isa_and_present<ckks::CKKSDialect>(op->getDialect()) ||
        !ckks::getCiphertextType(op->getResult(0)).getManaged())
      return op->emitOpError("has no level; run --ckks-manage-levels");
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
        .Case([&](RelinearizeOp) { return relinearize(c); })
        .Case([&](RotateOp rotate) {
          return permute(
              c, rt::rotationElement(rotate.getSteps(), plan.getLogN()));
        })
        .Case([&](ConjugateOp) {
          return permute(c, rt::conjugationElement(plan.getLogN()));
        })
        .Case([&](NegateOp) { return eachPart.operator()<rns::NegOp>(); })
        .Case([&](RescaleOp) { return eachPart.operator()<rns::RescaleOp>(); })
        .Case([&](DropLevelOp) { return eachPart.operator()<rns::SliceOp>(); })
        .Case<ResizeOp, PromiseOp>([&](auto) { return c; })
        .Default([](Operation *other) {
          return other->emitOpError("has no lowering");
        });
  }

  func::FuncOp function;
  ckks::PlanAttr plan;
  FlatSymbolRefAttr gadget;
  ImplicitLocOpBuilder builder;
  DenseMap<Value, Parts> parts;
};

struct CKKSToRNSPass : impl::ConvertCKKSToRNSBase<CKKSToRNSPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    ckks::PlanAttr plan = ckks::PlanAttr::lookup(module);
    if (!plan) {
      emitError(module.getLoc(),
                "expected a 'ckks.plan'; run --ckks-select-params");
      return signalPassFailure();
    }
    module->removeAttr(ckks::PlanAttr::kAttrName);
    module->setAttr(rns::RingAttr::kAttrName,
                    rns::RingAttr::get(&getContext(), plan.getRing()));

    OpBuilder builder(&getContext());
    if (!arithmetic.empty())
      module->setAttr(rns::kArithmeticAttr, builder.getStringAttr(arithmetic));
    auto gadget = rns::GadgetOp::create(builder, module.getLoc(), "gadget",
                                        nullptr, nullptr, nullptr, nullptr);
    StringAttr name = SymbolTable(module).insert(gadget, module.begin());
    for (func::FuncOp function : module.getOps<func::FuncOp>())
      if (failed(Lowering(function, plan, FlatSymbolRefAttr::get(name)).run()))
        return signalPassFailure();
  }
};

} // namespace
} // namespace weft
