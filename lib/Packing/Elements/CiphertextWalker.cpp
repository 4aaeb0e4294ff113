// Converts a function that is already written on ciphertexts: evaluates its
// plaintexts, removes tensors of ciphertexts, and puts its loops in the form of
// Loops.h.

#include "weft/Packing/Elements/Walker.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Interpreter/Indexing.h"

namespace weft {

static bool holdsCiphertexts(Value value) {
  return isa<ckks::CiphertextType>(getElementTypeOrSelf(value));
}

/// The values that are not known at compile time: ciphertexts, and the
/// plaintexts that the evaluator computes from public arguments.
static SmallVector<Value> findUnknowns(func::FuncOp function) {
  SmallVector<Value> values(function.getArguments());
  function.walk([&](Operation *op) {
    llvm::copy_if(op->getResults(), std::back_inserter(values),
                  holdsCiphertexts);
    if (isa<ckks::PublicOp>(op))
      values.push_back(op->getResult(0));
  });
  return values;
}

namespace {

class CiphertextWalker final : public Walker {
public:
  explicit CiphertextWalker(func::FuncOp function)
      : Walker(function, findUnknowns(function)) {}

  LogicalResult run(Region &region) {
    Block *body = builder.createBlock(&region);
    for (BlockArgument argument : function.getArguments()) {
      if (!ckks::isCiphertext(argument))
        return emitError(argument.getLoc(),
                         "every argument must be a ciphertext");
      ciphertexts[argument] = {
          body->addArgument(argument.getType(), argument.getLoc())};
    }
    for (Operation &op : function.front().without_terminator())
      if (failed(convert(&op)))
        return failure();

    Operation *terminator = function.front().getTerminator();
    builder.setLoc(terminator->getLoc());
    for (Value value : terminator->getOperands())
      if (!ckks::isCiphertext(value))
        return builder.emitError("this function must return ciphertexts, not ")
               << value.getType();
    func::ReturnOp::create(builder, flatten(terminator->getOperands()));
    return success();
  }

private:
  /// What a source value has become: one ciphertext, one for each element of a
  /// tensor of ciphertexts, or the source's own `ckks.public` plaintext.
  using Ciphertexts = SmallVector<Value, 1>;

  LogicalResult checkType(Value value, Location loc) override {
    if (isa_and_present<ckks::PublicOp, ckks::PickOp>(value.getDefiningOp()))
      return success();
    Type type = value.getType();
    if (getElementTypeOrSelf(type).isIntOrIndex())
      return emitError(loc, "this ")
             << type
             << " depends on a secret, but indices, loop bounds and conditions "
                "must be public";
    auto tensor = dyn_cast<ShapedType>(type);
    if (!holdsCiphertexts(value) ||
        (tensor && (!tensor.hasStaticShape() || tensor.getNumElements() == 0)))
      return emitError(loc, "in this function a secret must be a ciphertext or "
                            "a static tensor of them, not ")
             << type;
    return success();
  }

  bool isSecret(Value value) const override { return holdsCiphertexts(value); }

  void assignUnknown(ArrayRef<Value> targets,
                     ArrayRef<Value> sources) override {
    // A source may be known although its target is not, as when a `ckks.pick`
    // chooses between a constant and a public plaintext.
    auto copies = llvm::map_to_vector(sources, [&](Value source) {
      return unknowns.contains(source) ? ciphertexts.at(source)
                                       : Ciphertexts{source};
    });
    for (auto [target, copy] : llvm::zip_equal(targets, copies))
      ciphertexts[target] = std::move(copy);
  }

  SmallVector<Value> flatten(ValueRange values) {
    SmallVector<Value> flat;
    for (Value value : values)
      if (isSecret(value))
        llvm::append_range(flat, ciphertexts.at(value));
    return flat;
  }

  FailureOr<SmallVector<Value>> getCiphertexts(ValueRange carried) override {
    return flatten(carried);
  }

  void setCiphertexts(ValueRange carried, ValueRange flat) override {
    auto next = flat.begin();
    for (Value value : carried)
      if (isSecret(value))
        for (Value &ciphertext : ciphertexts[value])
          ciphertext = *next++;
  }

  LogicalResult move(Operation *op) {
    FailureOr<Movement> movement = Movement::get(op, clear.values);
    if (failed(movement))
      return failure();
    SmallVector<Value> sources = flatten(movement->sources);
    ciphertexts[op->getResult(0)] = llvm::map_to_vector<1>(
        movement->positions, [&](uint32_t i) { return sources[i]; });
    return success();
  }

  Value copyPlain(Value plain) {
    if (Operation *source = plain.getDefiningOp();
        source && source->hasTrait<OpTrait::ConstantLike>())
      return builder.clone(*source)->getResult(0);
    return arith::ConstantOp::create(
        builder, clear.values.at(plain).toAttr(plain.getType()));
  }

  LogicalResult convertOperation(Operation *op) override {
    if (isa<ckks::PublicOp>(op)) {
      ciphertexts[op->getResult(0)] = {op->getResult(0)};
      return success();
    }
    if (isa<ckks::BootstrapSiteOp>(op))
      return op->emitOpError("must first be turned into a bootstrap; run "
                             "he-opt --ckks-manage-levels");
    if (Movement::matches(op) && op->getNumRegions() == 0)
      return move(op);
    if (!ckks::computesCiphertext(op))
      return op->emitOpError("is not supported in a function on ciphertexts");
    if (failed(ckks::verifyInterfaces(op)))
      return failure();

    IRMapping mapping;
    for (Value operand : op->getOperands()) {
      Value value = unknowns.contains(operand) ? ciphertexts.at(operand).front()
                                               : operand;
      mapping.map(operand, holdsCiphertexts(value) ? value : copyPlain(value));
    }
    Operation *copy = builder.clone(*op, mapping);
    copy->removeDiscardableAttr(kRangeAttr);
    ciphertexts[op->getResult(0)] = {copy->getResult(0)};
    return success();
  }

  void promise(Operation *op, Range range) override {
    for (Value &value : ciphertexts[op->getResult(0)])
      value = ckks::PromiseOp::create(builder, value.getType(), value,
                                      ckks::getCiphertextType(value).getSlots(),
                                      range.toAttr(builder));
  }

  DenseMap<Value, Ciphertexts> ciphertexts;
};

} // namespace

LogicalResult convertCiphertextBody(func::FuncOp function, Region &region) {
  return CiphertextWalker(function).run(region);
}

} // namespace weft
