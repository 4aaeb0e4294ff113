// `--he-prepare`: finds the entry function, checks it, and brings it into the
// form that packing supports.

#include "Integers/Integers.h"
#include "Normalization.h"
#include "Softmax/Softmax.h"
#include "Sorts.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"
#include "weft/Approximation/Approximation.h"
#include "weft/Dialect/CKKS/IR/Annotations.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/CKKS/IR/Ports.h"
#include "weft/Dialect/HE/IR/HEOps.h"
#include "weft/Import/ForeignDialects.h"
#include "weft/Import/Passes.h"

#include <cmath>

namespace weft {

#define GEN_PASS_DEF_HEPREPARE
#include "weft/Import/Passes.h.inc"

static LogicalResult checkAttribute(Location loc, NamedAttribute attr,
                                    ArrayRef<StringRef> allowed) {
  StringRef name = attr.getName();
  if (!name.starts_with("secret.") && !name.starts_with("he."))
    return success();
  if (!llvm::is_contained(allowed, name)) {
    InFlightDiagnostic error = emitError(loc);
    error << "unknown attribute '" << name << "'";
    if (allowed.empty())
      return error << " in this place";
    error << "; expected ";
    llvm::interleave(allowed, error, " or ");
    return error;
  }
  if (name == kRangeAttr && !Range::fromAttr(attr.getValue()))
    return emitError(loc, "he.range must be two finite numbers, [low, high]");
  if (llvm::is_contained({kSecretAttr, kComplexAttr, kPackedAttr, kBatchAttr},
                         name) &&
      !isa<UnitAttr>(attr.getValue()))
    return emitError(loc) << name << " takes no value";
  if (name == kFinishAttr && !parseFinish(attr.getValue()))
    return emitError(loc, R"(he.finish must be "sigmoid", "softmax", )"
                          R"("log_softmax" or "round")");
  if (name == kColumnsAttr)
    return checkColumns(loc, attr.getValue());
  if (name == kResolutionAttr)
    return checkResolution(loc, attr.getValue());
  return success();
}

static LogicalResult checkAttributes(Location loc,
                                     ArrayRef<NamedAttribute> attrs,
                                     ArrayRef<StringRef> allowed) {
  return success(llvm::all_of(attrs, [&](NamedAttribute attr) {
    return succeeded(checkAttribute(loc, attr, allowed));
  }));
}

/// Checks the attributes of an argument or a result.
static LogicalResult checkPort(Location loc, Type type, DictionaryAttr attrs,
                               bool isArgument) {
  if (!attrs)
    return success();
  auto ciphertext = dyn_cast<ckks::CiphertextType>(type);
  SmallVector<StringRef> allowed = {kSecretAttr};
  if (isArgument || (ciphertext && ciphertext.getManaged()))
    allowed.push_back(kRangeAttr);
  if (isArgument)
    allowed.append({kColumnsAttr, kResolutionAttr});
  if (auto tensor = dyn_cast<RankedTensorType>(type);
      ciphertext || (tensor && tensor.getRank() != 0))
    allowed.push_back(kBatchAttr);
  if (!isArgument)
    allowed.push_back(kFinishAttr);
  if (ciphertext)
    allowed.append({kComplexAttr, kShapeAttr, kLayoutAttr, kPartsAttr});
  if (ciphertext && !isArgument)
    allowed.push_back(kPackedAttr);
  return checkAttributes(loc, attrs.getValue(), allowed);
}

/// Refuses unknown `he.` and `secret.` attributes on `op` and on its arguments
/// and results. A misspelt one could leave a secret in the clear.
static LogicalResult checkAllAttributes(Operation *op) {
  // A proof in the source is not taken on trust, so its range gets a guard.
  op->removeDiscardableAttr(kProvedAttr);
  SmallVector<StringRef, 2> allowed;
  if (op->getNumResults() != 0)
    allowed.push_back(kSecretAttr);
  if (op->getNumResults() == 1)
    allowed.push_back(kRangeAttr);
  if (failed(checkAttributes(op->getLoc(),
                             op->getDiscardableAttrDictionary().getValue(),
                             allowed)))
    return failure();
  auto function = dyn_cast<func::FuncOp>(op);
  if (!function)
    return success();
  auto locate = [&](unsigned argument) {
    return function.isExternal() ? function.getLoc()
                                 : function.getArgument(argument).getLoc();
  };
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
    if (failed(checkPort(locate(index), type, function.getArgAttrDict(index),
                         true)))
      return failure();
  for (auto [index, type] : llvm::enumerate(function.getResultTypes()))
    if (failed(checkPort(op->getLoc(), type, function.getResultAttrDict(index),
                         false)))
      return failure();
  FailureOr<ckks::Ports> ports = ckks::Ports::get(function);
  return success(succeeded(ports) &&
                 llvm::all_of(ports->inputs, [&](const ckks::Port &input) {
                   return succeeded(
                       checkColumnCount(locate(input.first), input));
                 }));
}

bool hasSecretArgument(func::FuncOp function) {
  return llvm::any_of(
      llvm::seq(function.getNumArguments()),
      [&](unsigned index) { return isSecret(function, index); });
}

/// Gives an argument without `he.range` the domain of an operation that reads
/// it. HEIR's programs state an input's range only where it is used.
static void adoptDomains(func::FuncOp function, const Dependence &secrets) {
  for (Operation &op : function.front()) {
    Attribute lower = op.getDiscardableAttr(kDomainLowerAttr);
    if (!lower || op.getNumOperands() == 0)
      continue;
    auto argument = dyn_cast<BlockArgument>(findDomainOperand(&op, secrets));
    if (argument && !function.getArgAttr(argument.getArgNumber(), kRangeAttr))
      function.setArgAttr(
          argument.getArgNumber(), kRangeAttr,
          Builder(function).getArrayAttr(
              {lower, op.getDiscardableAttr(kDomainUpperAttr)}));
  }
}

/// Removes `secret.secret` from operations, where HEIR's programs may repeat
/// it. Refuses it on an operation that reads no secret, since it would suggest
/// an encryption that does not happen.
static LogicalResult dropSecretMarks(func::FuncOp function,
                                     const Dependence &secrets) {
  WalkResult walk = function.walk([&](Operation *op) -> WalkResult {
    if (op->removeDiscardableAttr(kSecretAttr) && !secrets.involves(op))
      return emitError(op->getLoc(),
                       "this operation is marked secret.secret, but reads no "
                       "secret, so the evaluator would know its result; pass "
                       "the value as a secret argument");
    return WalkResult::advance();
  });
  return failure(walk.wasInterrupted());
}

/// Inlines the entry function's calls and checks its types. Its operations are
/// still those that the user wrote.
static LogicalResult checkEntry(func::FuncOp function) {
  if (!function.getBody().hasOneBlock() ||
      !isa<func::ReturnOp>(function.front().getTerminator()))
    return emitError(function.getLoc(),
                     "the entry function needs a body of one block");
  if (function.getNumResults() == 0)
    return emitError(function.getLoc(), "the entry function returns nothing");
  if (failed(inlineCalls(function)) || failed(checkValues(function)))
    return failure();
  describeIntegerPorts(function);
  Dependence secrets = findSecrets(function);
  adoptDomains(function, secrets);
  return dropSecretMarks(function, secrets);
}

/// Rewrites the entry function's operations into those that packing supports.
static LogicalResult simplify(func::FuncOp function) {
  dropRunTimeAssertions(function);
  if (failed(expandShorthands(function)) || failed(flattenBodies(function)))
    return failure();
  rewriteIntegerIdioms(function);
  simplifySorts(function);
  dropUnusedResults(function);
  return success();
}

FailureOr<func::FuncOp> findEntry(ModuleOp module, StringRef name) {
  module.getContext()
      ->loadDialect<he::HEDialect, linalg::LinalgDialect, scf::SCFDialect>();
  if (failed(checkDialects(module)) || failed(unwrapSecrets(module, name)) ||
      module
          .walk<WalkOrder::PreOrder>([](Operation *op) -> WalkResult {
            return failure(failed(checkAllAttributes(op)) ||
                           failed(normalizeDomain(op)));
          })
          .wasInterrupted() ||
      failed(expandTorchOps(module)))
    return failure();

  if (module->hasAttr("rns.ring"))
    return emitError(module.getLoc(),
                     "this module is already lowered to rns; give the source "
                     "program, or pass this to he-translate");
  auto functions = module.getOps<func::FuncOp>();
  auto found = llvm::find_if(functions, [&](func::FuncOp function) {
    return name.empty() ? hasSecretArgument(function)
                        : function.getName() == name;
  });
  if (found == functions.end() && !name.empty())
    return emitError(module.getLoc(), "there is no function named '")
           << name << "'";
  if (found == functions.end() || !hasSecretArgument(*found)) {
    Location loc = found != functions.end() ? (*found).getLoc()
                   : functions.empty()      ? module.getLoc()
                                            : (*functions.begin()).getLoc();
    return emitError(loc, "no secret argument: mark one with {secret.secret}, "
                          "or with --secret=N");
  }
  if (failed(checkEntry(*found)))
    return failure();
  return *found;
}

static void assumeMissingRanges(func::FuncOp function) {
  FailureOr<ckks::Ports> ports = ckks::Ports::get(function);
  for (const ckks::Port &port : ports->inputs) {
    BlockArgument argument = function.getArgument(port.first);
    if (port.isPublic() || function.getArgAttr(port.first, kRangeAttr))
      continue;
    emitWarning(argument.getLoc(),
                "this argument has no he.range; assuming [-1, 1]");
    function.setArgAttr(argument.getArgNumber(), kRangeAttr,
                        Range().toAttr(Builder(function)));
  }
}

/// Turns an `he.range` on a ciphertext operation into a `ckks.promise`. An
/// attribute would be lost in folding.
static void materializePromise(Operation *op) {
  std::optional<Range> range = Range::fromAttr(op->getAttr(kRangeAttr));
  if (!range || !ckks::isCiphertext(op->getResult(0)))
    return;
  op->removeAttr(kRangeAttr);
  OpBuilder builder(op->getContext());
  builder.setInsertionPointAfter(op);
  Value value = op->getResult(0);
  auto promise = ckks::PromiseOp::create(
      builder, op->getLoc(), value.getType(), value,
      ckks::getCiphertextType(value).getSlots(), range->toAttr(builder));
  value.replaceAllUsesExcept(promise, promise);
}

namespace {
struct PreparePass : impl::HEPrepareBase<PreparePass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<ckks::CKKSDialect, he::HEDialect, linalg::LinalgDialect,
                    scf::SCFDialect>();
  }

  void runOnOperation() override {
    FailureOr<func::FuncOp> function = findEntry(getOperation(), entry);
    if (failed(function) || failed(simplify(*function)))
      return signalPassFailure();
    for (Operation &op : llvm::make_early_inc_range(*getOperation().getBody()))
      if (&op != *function)
        op.erase();
    if (!calibrate.empty() && failed(loadSamples(*function, calibrate)))
      return signalPassFailure();
    assumeMissingRanges(*function);
    if (failed(lowerIntegers(*function)))
      return signalPassFailure();
    rewriteIdioms(*function);
    expandSoftmaxes(*function);
    function->walk(materializePromise);
  }
};
} // namespace

} // namespace weft
