#include "Converter.h"

#include "LoopRoller.h"
#include "PackOperation.h"
#include "Secrets.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "weft/Dialect/CKKS/IR/Annotations.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Interpreter/Clear.h"
#include "weft/Support/Loops.h"

namespace weft {
namespace {

/// The one that a secret is or is packed into, or those of a tensor of them.
using Ciphertexts = SmallVector<Value, 1>;

class Converter {
public:
  explicit Converter(func::FuncOp function)
      : function(function), builder(function.getLoc(), function.getContext()),
        secrets(function), clear(kMaxSteps),
        packs(!ckks::isCiphertext(function.getArgument(0))) {}

  LogicalResult run(Region &region);

private:
  LogicalResult checkSecretType(Value value, Location loc);
  Packed getPacked(Value value);
  Ciphertexts encrypt(Value value);
  void assign(ValueRange targets, ValueRange sources);
  SmallVector<Value> flatten(ValueRange values);
  void unflatten(ValueRange values, ValueRange flat);

  LogicalResult convertBlock(Block &block, ValueRange targets);
  LogicalResult convert(Operation *op);
  LogicalResult convertSecret(Operation *op);
  LogicalResult convertLoop(Operation *loop);
  FailureOr<Ciphertexts> convertCKKS(Operation *op);
  void convertPromise(Operation *op);

  func::FuncOp function;
  PackedBuilder builder;
  Secrets secrets;
  ClearInterpreter clear;
  DenseMap<Value, Ciphertexts> ciphertexts;
  /// Whether this is a tensor program.
  bool packs;
};

} // namespace

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

LogicalResult Converter::checkSecretType(Value value, Location loc) {
  Type type = value.getType();
  if (getElementTypeOrSelf(type).isIntOrIndex())
    return emitError(loc, "this ")
           << type
           << " depends on a secret, but indices, loop bounds and conditions "
              "must be public";
  auto tensor = dyn_cast<RankedTensorType>(type);
  Type element = tensor ? tensor.getElementType() : type;
  if (!(packs ? isa<FloatType>(element) : isa<ckks::CiphertextType>(element)) ||
      (tensor && (!tensor.hasStaticShape() || tensor.getNumElements() == 0)))
    return emitError(loc, "in this function a secret must be a ")
           << (packs ? "float" : "ciphertext")
           << " or a static tensor of them, not " << type;
  if (getSize(value) > ckks::kMaxSlots)
    return emitError(loc, "a secret tensor can have at most ")
           << ckks::kMaxSlots << " elements, not " << getSize(value);
  return success();
}

Packed Converter::getPacked(Value value) {
  if (secrets.contains(value))
    return {ciphertexts.at(value).front(), {}};
  return {{}, clear.values.at(value).floats};
}

Ciphertexts Converter::encrypt(Value value) {
  if (secrets.contains(value))
    return ciphertexts.at(value);
  return {builder.toCiphertext(getPacked(value))};
}

void Converter::assign(ValueRange targets, ValueRange sources) {
  // A loop may swap its carried values, so all are read first.
  SmallVector<std::pair<Value, Ciphertexts>> secret;
  SmallVector<std::pair<Value, ClearValue>> known;
  for (auto [target, source] : llvm::zip_equal(targets, sources)) {
    if (secrets.contains(target))
      secret.emplace_back(target, encrypt(source));
    else
      known.emplace_back(target, clear.values.at(source));
  }
  for (auto &[target, value] : secret)
    ciphertexts[target] = std::move(value);
  for (auto &[target, value] : known)
    clear.values[target] = std::move(value);
}

/// The ciphertexts of the secrets among `values`.
SmallVector<Value> Converter::flatten(ValueRange values) {
  SmallVector<Value> flat;
  for (Value value : values)
    if (secrets.contains(value))
      llvm::append_range(flat, ciphertexts.at(value));
  return flat;
}

/// Replaces what `flatten` would return.
void Converter::unflatten(ValueRange values, ValueRange flat) {
  auto next = flat.begin();
  for (Value value : values)
    if (secrets.contains(value))
      for (Value &ciphertext : ciphertexts[value])
        ciphertext = *next++;
}

//===----------------------------------------------------------------------===//
// Operations
//===----------------------------------------------------------------------===//

FailureOr<Ciphertexts> Converter::convertCKKS(Operation *op) {
  if (isa<tensor::FromElementsOp>(op))
    return Ciphertexts(flatten(op->getOperands()));
  if (isa<tensor::ExtractOp, tensor::ExtractSliceOp>(op)) {
    FailureOr<std::vector<int64_t>> positions = getPositions(op, clear.values);
    if (failed(positions))
      return failure();
    return llvm::map_to_vector<1>(*positions, [&](int64_t position) {
      return ciphertexts.at(op->getOperand(0))[position];
    });
  }
  if (!isa_and_present<ckks::CKKSDialect>(op->getDialect()))
    return op->emitOpError("is not supported in a function on ciphertexts");

  IRMapping mapping;
  for (Value operand : op->getOperands()) {
    Operation *source = operand.getDefiningOp();
    if (secrets.contains(operand))
      mapping.map(operand, ciphertexts.at(operand).front());
    else if (source && source->hasTrait<OpTrait::ConstantLike>())
      builder.clone(*source, mapping);
    else
      mapping.map(operand, arith::ConstantOp::create(
                               builder, clear.values.at(operand).toAttr(
                                            operand.getType())));
  }
  Operation *copy = builder.clone(*op, mapping);
  copy->removeDiscardableAttr(kRangeAttr);
  return Ciphertexts{copy->getResult(0)};
}

LogicalResult Converter::convertLoop(Operation *loop) {
  FailureOr<Iterations> iterations = clear.getIterations(loop);
  if (failed(iterations))
    return failure();
  Block &body = getLoopBody(loop);
  Value counter = body.getArgument(0);
  ValueRange carried = body.getArguments().drop_front();
  assign(carried, getLoopInits(loop));

  // Where no public value changes, one iteration stands for all.
  uint64_t distinct = iterations->trips;
  if (counter.use_empty() && llvm::all_of(carried, [&](Value value) {
        return secrets.contains(value);
      }))
    distinct = std::min<uint64_t>(distinct, 1);
  if (failed(clear.countSteps(loop, distinct)))
    return failure();

  LoopRoller roller(builder, loop->getLoc(), flatten(carried));
  auto buildBody = [&](ValueRange arguments) -> FailureOr<SmallVector<Value>> {
    unflatten(carried, arguments);
    if (failed(convertBlock(body, carried)))
      return failure();
    return flatten(carried);
  };
  for (uint64_t trip = 0; trip < distinct; ++trip) {
    clear.values[counter] = iterations->getCounter(trip);
    if (failed(roller.addIteration(buildBody)))
      return failure();
  }
  FailureOr<SmallVector<Value>> last = roller.finish(iterations->trips);
  if (failed(last))
    return failure();
  unflatten(carried, *last);
  assign(loop->getResults(), carried);
  return success();
}

LogicalResult Converter::convertSecret(Operation *op) {
  if (isSourceLoop(op))
    return convertLoop(op);
  if (isa<scf::IfOp>(op)) {
    Block *branch = clear.getBranch(op);
    return branch ? convertBlock(*branch, op->getResults()) : success();
  }
  if (op->getNumResults() != 1)
    return emitUnsupported(op);
  Value result = op->getResult(0);
  if (Value choice = getChoice(op, clear.values)) {
    assign(result, choice);
    return success();
  }
  if (!packs) {
    FailureOr<Ciphertexts> converted = convertCKKS(op);
    if (succeeded(converted))
      ciphertexts[result] = std::move(*converted);
    return converted;
  }
  FailureOr<Packed> packed = packOperation(
      builder, op, [&](Value value) { return getPacked(value); }, clear.values);
  if (succeeded(packed))
    ciphertexts[result] = {packed->ciphertext};
  return packed;
}

void Converter::convertPromise(Operation *op) {
  std::optional<Range> range = Range::fromAttr(op->getAttr(kRangeAttr));
  if (!range || op->getNumResults() != 1 || !secrets.contains(op->getResult(0)))
    return;
  Value result = op->getResult(0);
  builder.setLoc(op->getLoc());
  for (Value &value : ciphertexts[result])
    value = ckks::PromiseOp::create(
        builder, value.getType(), value,
        packs ? getSize(result) : ckks::getCiphertextType(value).getSlots(),
        range->toAttr(builder));
}

LogicalResult Converter::convert(Operation *op) {
  if (!secrets.involves(op))
    return clear.run(op);
  for (Value result : op->getResults())
    if (secrets.contains(result) &&
        failed(checkSecretType(result, op->getLoc())))
      return failure();
  builder.setLoc(op->getLoc());
  if (failed(convertSecret(op)))
    return failure();
  convertPromise(op);
  return success();
}

/// Converts a block, and gives `targets` the values that it yields.
LogicalResult Converter::convertBlock(Block &block, ValueRange targets) {
  for (Operation &op : block.without_terminator())
    if (failed(convert(&op)))
      return failure();
  builder.setLoc(block.getTerminator()->getLoc());
  assign(targets, block.getTerminator()->getOperands());
  return success();
}

LogicalResult Converter::run(Region &region) {
  Block *body = builder.createBlock(&region);
  for (BlockArgument argument : function.getArguments()) {
    if (packs ? !function.getArgAttr(argument.getArgNumber(), kSecretAttr)
              : !ckks::isCiphertext(argument))
      return emitError(argument.getLoc(), "every argument must be ")
             << (packs ? "{secret.secret}" : "a ciphertext");
    if (failed(checkSecretType(argument, argument.getLoc())))
      return failure();
    ciphertexts[argument] = {body->addArgument(
        packs ? builder.getPackedType(getSize(argument)) : argument.getType(),
        argument.getLoc())};
  }
  for (Operation &op : function.front().without_terminator())
    if (failed(convert(&op)))
      return failure();

  Operation *terminator = function.front().getTerminator();
  builder.setLoc(terminator->getLoc());
  SmallVector<Value> results;
  for (Value value : terminator->getOperands()) {
    if (packs ? !isa<FloatType>(getElementTypeOrSelf(value))
              : !ckks::isCiphertext(value))
      return builder.emitError("this function must return ")
             << (packs ? "floats" : "ciphertexts") << ", not "
             << value.getType();
    if (failed(checkSecretType(value, value.getLoc())))
      return failure();
    results.push_back(encrypt(value).front());
  }
  func::ReturnOp::create(builder, results);
  return success();
}

LogicalResult convertBody(func::FuncOp function, Region &region) {
  return Converter(function).run(region);
}

} // namespace weft
