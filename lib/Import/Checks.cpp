// Checks a source program's attributes, argument types, shapes and loop counts.

#include "Normalization.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "weft/Analysis/SourceOps.h"
#include "weft/Approximation/Approximation.h"
#include "weft/Dialect/CKKS/IR/Annotations.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Interpreter/Clear.h"
#include "weft/Interpreter/ClearOps.h"
#include "weft/Support/Loops.h"
#include "llvm/ADT/StringSet.h"

#include <cmath>

namespace weft {

/// The most elements of a tensor, so that a mistyped shape cannot exhaust
/// memory.
constexpr int64_t kMaxElements = int64_t{1} << 26;
constexpr int64_t kMaxGivenDegree = 1023;

static LogicalResult normalizeDegree(Operation *op, StringRef name,
                                     int64_t least) {
  Attribute attr = op->getDiscardableAttr(name);
  if (!attr)
    return success();
  auto degree = dyn_cast<IntegerAttr>(attr);
  if (!degree || degree.getValue().slt(least) ||
      degree.getValue().sgt(kMaxGivenDegree))
    return emitError(op->getLoc()) << name << " must be an integer from "
                                   << least << " to " << kMaxGivenDegree;
  op->setDiscardableAttr(
      name, Builder(op).getI64IntegerAttr(degree.getValue().getSExtValue()));
  return success();
}

LogicalResult normalizeDomain(Operation *op) {
  if (failed(normalizeDegree(op, kDegreeAttr, 1)) ||
      failed(normalizeDegree(op, kCallDegreeAttr, 0)))
    return failure();
  Builder builder(op);
  Attribute lower = op->removeDiscardableAttr(kDomainLowerAttr);
  Attribute upper = op->removeDiscardableAttr(kDomainUpperAttr);
  if (!lower || !upper) {
    if (lower || upper)
      emitWarning(op->getLoc(), "ignoring half a domain; give both "
                                "domain_lower and domain_upper");
    return success();
  }
  std::optional<Range> range =
      Range::fromAttr(builder.getArrayAttr({lower, upper}));
  if (!range)
    return emitError(op->getLoc(), "domain_lower and domain_upper must be "
                                   "finite numbers, in that order");
  op->setDiscardableAttr(kDomainLowerAttr, builder.getF64FloatAttr(range->low));
  op->setDiscardableAttr(kDomainUpperAttr,
                         builder.getF64FloatAttr(range->high));
  return success();
}

LogicalResult checkColumns(Location loc, Attribute attr) {
  auto names = dyn_cast<ArrayAttr>(attr);
  if (!names || names.empty() ||
      !llvm::all_of(names, llvm::IsaPred<StringAttr>))
    return emitError(loc, R"(he.columns must be a list of strings, such as )"
                          R"(["age", "weight"])");
  llvm::StringSet<> seen;
  for (StringRef name : names.getAsValueRange<StringAttr>()) {
    // Such a name could never match a table's header, whose fields are trimmed.
    if (name.empty() || name != name.trim())
      return emitError(loc, "a name in he.columns cannot be empty, or start or "
                            "end with a space");
    if (!seen.insert(name).second)
      return emitError(loc, "he.columns names '") << name << "' twice";
  }
  return success();
}

LogicalResult checkColumnCount(Location loc, const ckks::Port &input) {
  int64_t count = input.shape.empty() ? 1 : input.shape.back();
  if (ShapedType::isDynamic(count))
    return success();
  int64_t resolutions = std::ssize(input.getSpec().columnResolutions);
  if (resolutions != 0 && input.shape.empty())
    return emitError(loc, "he.resolution of a scalar cannot be a list");
  if (resolutions != 0 && resolutions != count)
    return emitError(loc, "he.resolution has ")
           << resolutions
           << " number(s), but the argument's last dimension has size "
           << count;
  if (input.columns.empty() || std::ssize(input.columns) == count)
    return success();
  return emitError(loc, "he.columns has ")
         << input.columns.size()
         << " name(s), but the argument's last dimension has size " << count;
}

LogicalResult checkResolution(Location loc, Attribute attr) {
  // -1 for anything but a finite number.
  auto read = [](Attribute each) {
    std::optional<Range> number =
        Range::fromAttr(ArrayAttr::get(each.getContext(), {each, each}));
    return number ? number->low : -1;
  };
  if (auto list = dyn_cast<ArrayAttr>(attr)) {
    if (list.empty() ||
        llvm::any_of(list, [&](Attribute each) { return read(each) < 0; }))
      return emitError(loc, "a list in he.resolution must have a positive "
                            "finite number, or 0, for each column");
    return success();
  }
  if (read(attr) <= 0)
    return emitError(loc, "he.resolution must be a positive finite number");
  return success();
}

static LogicalResult checkShape(Value value) {
  auto tensor = dyn_cast<ShapedType>(value.getType());
  if (!tensor)
    return success();
  if (!tensor.hasStaticShape())
    return emitError(value.getLoc(), "dynamic shapes are not supported: ")
           << tensor << " needs a static size in every dimension";
  double size = 1;
  for (int64_t extent : tensor.getShape())
    size *= extent;
  if (size == 0 || size > kMaxElements)
    return emitError(value.getLoc(),
                     "a tensor needs from 1 to 2^26 elements, unlike ")
           << tensor;
  return success();
}

static LogicalResult checkArgument(func::FuncOp function,
                                   BlockArgument argument) {
  if (failed(checkShape(argument)))
    return failure();
  if (ckks::isCiphertext(argument))
    return success();
  bool secret = isSecret(function, argument.getArgNumber());
  if (llvm::any_of(function.getArguments(), ckks::isCiphertext))
    return emitError(argument.getLoc(),
                     "in a function on ciphertexts, every argument must be "
                     "one; make this a ciphertext or a constant");
  Type element = argument.getType();
  if (auto tensor = dyn_cast<RankedTensorType>(element))
    element = tensor.getElementType();
  // PyTorch exports an unused integer count of batches with each batch
  // normalization. It is taken as a float, which may be any number.
  if (element.isIntOrIndex() && !secret && argument.use_empty()) {
    Type real = Float64Type::get(function.getContext());
    auto tensor = dyn_cast<TensorType>(argument.getType());
    argument.setType(tensor ? tensor.clone(real) : real);
    function.setFunctionType(function.getFunctionType().clone(
        function.front().getArgumentTypes(), function.getResultTypes()));
  }
  if (isa<FloatType>(element) ||
      (element.isSignlessIntOrIndex() && getWidth(argument) <= 64))
    return success();
  return emitError(argument.getLoc())
         << (secret ? "a secret" : "a public argument")
         << " must be a float, a signless integer of up to 64 bits or a tensor "
            "of those, not "
         << argument.getType();
}

/// The total iterations of the largest nest of loops with constant bounds that
/// starts at `op`, or 1. This refuses a huge nest early. Nests with other
/// bounds are counted during conversion, which is slow.
static double countIterations(Operation *op) {
  auto getConstant = [](std::optional<OpFoldResult> bound) {
    return bound ? getConstantIntValue(*bound) : std::nullopt;
  };
  if (!isSourceLoop(op))
    return 1;
  auto loop = cast<LoopLikeOpInterface>(op);
  std::optional<int64_t> first = getConstant(loop.getSingleLowerBound());
  std::optional<int64_t> end = getConstant(loop.getSingleUpperBound());
  std::optional<int64_t> step = getConstant(loop.getSingleStep());
  if (!first || !end || !step || *step <= 0 || *end <= *first)
    return 1;
  double inner = 1;
  for (Operation &nested : getLoopBody(op))
    inner = std::max(inner, countIterations(&nested));
  return std::ceil((double(*end) - *first) / *step) * inner;
}

LogicalResult checkValues(func::FuncOp function) {
  for (BlockArgument argument : function.getArguments())
    if (failed(checkArgument(function, argument)))
      return failure();
  for (Operation &op : function.front())
    if (countIterations(&op) > kMaxSteps)
      return emitTooManySteps(&op);
  WalkResult walk = function.walk<WalkOrder::PreOrder>([](Operation *op) {
    for (Value result : op->getResults())
      if (failed(checkShape(result)))
        return WalkResult::interrupt();
    return WalkResult::advance();
  });
  return failure(walk.wasInterrupted());
}

} // namespace weft
