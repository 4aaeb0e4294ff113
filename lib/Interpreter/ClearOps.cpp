#include "weft/Interpreter/ClearOps.h"

#include "ClearElements.h"
#include "ClearShorthands.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Matchers.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/HE/IR/HEOps.h"
#include "weft/Interpreter/Indexing.h"

namespace weft {

//===----------------------------------------------------------------------===//
// Values and attributes
//===----------------------------------------------------------------------===//

ArrayRef<int64_t> getShape(Value value) {
  auto tensor = dyn_cast<RankedTensorType>(value.getType());
  return tensor ? tensor.getShape() : ArrayRef<int64_t>();
}

size_t getSize(Value value) { return llvm::product_of(getShape(value)); }

static unsigned getElementWidth(Type type) {
  Type element = getElementTypeOrSelf(type);
  return element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
}

unsigned getWidth(Value value) { return getElementWidth(value.getType()); }

Interval getTypeRange(Type type, bool isUnsigned) {
  unsigned width = getElementWidth(type);
  double count = std::exp2(width);
  if (isUnsigned || width == 1)
    return {0, count - 1};
  return {-count / 2, count / 2 - 1};
}

bool holdsIntegers(Value value) {
  return getElementTypeOrSelf(value).isIntOrIndex();
}

static APFloat roundTo(Type type, double number,
                       llvm::RoundingMode mode = APFloat::rmNearestTiesToEven) {
  APFloat rounded(number);
  bool losesInfo = false;
  rounded.convert(cast<FloatType>(type).getFloatSemantics(), mode, &losesInfo);
  return rounded;
}

Complex roundToType(Type type, Complex number, llvm::RoundingMode mode) {
  Type element = getElementTypeOrSelf(type);
  if (auto complex = dyn_cast<ComplexType>(element))
    return {roundToType(complex.getElementType(), number.real(), mode).real(),
            roundToType(complex.getElementType(), number.imag(), mode).real()};
  // Cast directly in the common case, since APFloat would take most of the run
  // time.
  if (element.isF32() && mode == APFloat::rmNearestTiesToEven)
    return static_cast<float>(number.real());
  return roundTo(element, number.real(), mode).convertToDouble();
}

TypedAttr ClearValue::toAttr(Type type) const {
  auto tensor = dyn_cast<RankedTensorType>(type);
  Type element = getElementTypeOrSelf(type);
  auto dense = [&](const auto &elements, auto convert) -> TypedAttr {
    return DenseElementsAttr::get(
        tensor, ArrayRef(llvm::map_to_vector<1>(elements, convert)));
  };
  if (auto complex = dyn_cast<ComplexType>(element))
    return dense(floats, [part = complex.getElementType()](Complex z) {
      return std::complex(roundTo(part, z.real()), roundTo(part, z.imag()));
    });
  if (isa<FloatType>(element)) {
    auto convert = [&](Complex z) { return roundTo(element, z.real()); };
    return tensor ? dense(floats, convert)
                  : FloatAttr::get(type, convert(floats.front()));
  }
  unsigned width = element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
  auto convert = [&](int64_t n) { return APInt(64, n).trunc(width); };
  return tensor ? dense(integers, convert)
                : IntegerAttr::get(type, convert(integers.front()));
}

std::optional<ClearValue> ClearValue::fromAttr(Attribute attr) {
  if (std::optional<Slots> floats = getSlots(attr))
    return ClearValue{std::move(*floats), {}};
  if (auto scalar = dyn_cast_if_present<IntegerAttr>(attr))
    return ClearValue{{}, {scalar.getValue().getSExtValue()}};
  auto dense = dyn_cast_if_present<DenseIntElementsAttr>(attr);
  if (!dense)
    return std::nullopt;
  ClearValue value;
  for (const APInt &element : dense)
    value.integers.push_back(element.getSExtValue());
  return value;
}

ClearValue ClearValue::gather(ArrayRef<uint32_t> positions) const {
  ClearValue result;
  for (uint32_t position : positions)
    result.append(*this, position);
  return result;
}

void ClearValue::scatter(ArrayRef<uint32_t> positions, const ClearValue &from) {
  for (auto [index, position] : llvm::enumerate(positions)) {
    size_t source = from.size() == 1 ? 0 : index;
    if (from.floats.empty())
      integers[position] = from.integers[source];
    else
      floats[position] = from.floats[source];
  }
}

template <class T>
static std::vector<T> gatherBox(const std::vector<T> &elements,
                                const StridedBox &box, int64_t begin,
                                int64_t count) {
  std::vector<T> result(count);
  box.forEachRun(begin, count,
                 [to = result.data(), from = elements.data()](auto run) {
                   for (int64_t i = 0; i < run.length; ++i)
                     to[run.point + i] = from[run.position + i * run.stride];
                 });
  return result;
}

ClearValue ClearValue::gather(const StridedBox &box, int64_t begin,
                              int64_t count) const {
  if (floats.empty())
    return {{}, gatherBox(integers, box, begin, count)};
  return {gatherBox(floats, box, begin, count), {}};
}

template <class T>
static void scatterBox(std::vector<T> &elements, const StridedBox &box,
                       int64_t begin, int64_t count,
                       const std::vector<T> &source) {
  int64_t stride = source.size() == 1 ? 0 : 1;
  box.forEachRun(
      begin, count,
      [to = elements.data(), from = source.data(), stride](auto run) {
        for (int64_t i = 0; i < run.length; ++i)
          to[run.position + i * run.stride] = from[(run.point + i) * stride];
      });
}

void ClearValue::scatter(const StridedBox &box, int64_t begin, int64_t count,
                         const ClearValue &from) {
  if (from.floats.empty())
    scatterBox(integers, box, begin, count, from.integers);
  else
    scatterBox(floats, box, begin, count, from.floats);
}

ClearValue ClearValue::getZeros(Value like) {
  if (holdsIntegers(like))
    return {{}, std::vector<int64_t>(getSize(like))};
  return {Slots(getSize(like)), {}};
}

FailureOr<DenseElementsAttr> loadResource(Location loc,
                                          DenseResourceElementsAttr resource) {
  StringRef name = resource.getRawHandle().getKey();
  if (!resource.getRawHandle().getBlob())
    return emitError(loc, "the file has no data for the resource '")
           << name << "'; export the model without eliding its constants";
  ShapedType type = resource.getType();
  if (!isa<ComplexType, FloatType, IndexType, IntegerType>(
          type.getElementType()))
    return emitError(loc, "a resource must hold numbers, unlike ") << type;
  ArrayRef<char> data = resource.getData();
  // A resource stores an `i1` in a byte, but the raw buffer of a dense
  // attribute packs them as bits.
  if (type.getElementType().isInteger(1)) {
    if (std::ssize(data) == type.getNumElements())
      return DenseElementsAttr::get(
          type, ArrayRef(SmallVector<bool>(data.begin(), data.end())));
  } else if (bool isSplat = false;
             DenseElementsAttr::isValidRawBuffer(type, data, isSplat) &&
             (!isSplat || type.getNumElements() == 1)) {
    return DenseElementsAttr::getFromRawBuffer(type, data);
  }
  return emitError(loc, "the resource '")
         << name << "' has " << data.size() << " bytes, which do not fit "
         << type;
}

//===----------------------------------------------------------------------===//
// Queries
//===----------------------------------------------------------------------===//

/// Whether `op` takes a tensor that is not 0-d, and gives one of the same type.
static bool keepsTensorType(Operation *op) {
  return op->getNumOperands() != 0 && op->getNumResults() == 1 &&
         op->getOperand(0).getType() == op->getResult(0).getType() &&
         !getShape(op->getOperand(0)).empty();
}

bool isRotation(Operation *op) {
  return op->getName().getStringRef() == "tensor_ext.rotate" &&
         keepsTensorType(op) && op->getNumOperands() == 2 &&
         op->getOperand(1).getType().isSignlessIntOrIndex();
}

std::optional<int64_t> getSoftmaxDimension(Operation *op) {
  auto upstream = dyn_cast<linalg::SoftmaxOp>(op);
  bool isHeirs = op->getName().getStringRef() == "math_ext.softmax" &&
                 op->getNumOperands() == 1;
  if ((!upstream && !isHeirs) || !keepsTensorType(op) ||
      !isa<FloatType>(getElementTypeOrSelf(op->getOperand(0))))
    return std::nullopt;
  return upstream ? upstream.getDimension()
                  : getShape(op->getOperand(0)).size() - 1;
}

bool generatesElements(Operation *op) {
  return isa<tensor::GenerateOp>(op) ||
         (isa<tensor::PadOp>(op) &&
          !llvm::all_of(op->getRegion(0).getArguments(),
                        std::mem_fn(&Value::use_empty)));
}

Value getChoice(Operation *op, const ClearValues &values) {
  auto select = dyn_cast<arith::SelectOp>(op);
  if (!select && !isa<ckks::PickOp>(op))
    return nullptr;
  auto known = values.find(op->getOperand(0));
  if (known == values.end() || known->second.size() != 1)
    return nullptr;
  int64_t selector = known->second.integers.front();
  if (select)
    return selector ? select.getTrueValue() : select.getFalseValue();
  return op->getOperand(1 + llvm::mod(selector, op->getNumOperands() - 1));
}

InFlightDiagnostic emitUnsupported(Operation *op) {
  InFlightDiagnostic error = emitError(op->getLoc());
  error << "'" << op->getName() << "' is not supported here; ";
  if (isa<scf::WhileOp>(op))
    error << "how often a loop runs must be known in advance, and cannot "
             "depend on a secret: use scf.for or affine.for";
  else
    error << "write it with the element-wise operations of arith and math, "
             "structured linalg operations on tensors, tensor's slices and "
             "reshapes, scf.for, affine.for and scf.if";
  return error;
}

//===----------------------------------------------------------------------===//
// Evaluation
//===----------------------------------------------------------------------===//

static FailureOr<ClearValue> readConstant(Operation *op, Attribute constant) {
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(constant)) {
    FailureOr<DenseElementsAttr> dense = loadResource(op->getLoc(), resource);
    if (failed(dense))
      return failure();
    constant = *dense;
  }
  std::optional<ClearValue> value = ClearValue::fromAttr(constant);
  if (!value)
    return emitError(op->getLoc(), "only dense constants are supported");
  // A `#ckks.diagonal` holds only one period of its elements, so repeat it.
  for (size_t i = 0; value->size() < getSize(op->getResult(0)); ++i)
    value->append(*value, i);
  return std::move(*value);
}

static FailureOr<ClearValue> moveBoxes(Operation *op,
                                       const ClearValues &values) {
  FailureOr<StridedMovement> movement = StridedMovement::get(op, values);
  if (failed(movement))
    return failure();
  const auto &[sources, read, writes] = *movement;
  ClearValue result =
      values.at(sources[read.source]).gather(read.box, 0, read.box.size());
  for (const auto &[source, box] : writes)
    result.scatter(box, 0, box.size(), values.at(sources[source]));
  return result;
}

static FailureOr<ClearValue> move(Operation *op, const ClearValues &values) {
  FailureOr<Movement> movement = Movement::get(op, values);
  if (failed(movement))
    return failure();
  const ClearValue *sources = &values.at(movement->sources.front());
  ClearValue joined;
  if (movement->sources.size() > 1) {
    for (Value source : movement->sources) {
      llvm::append_range(joined.floats, values.at(source).floats);
      llvm::append_range(joined.integers, values.at(source).integers);
    }
    sources = &joined;
  }
  return sources->gather(movement->positions);
}

static FailureOr<ClearValue> measure(tensor::DimOp op,
                                     const ClearValues &values) {
  ArrayRef<int64_t> shape = getShape(op.getSource());
  ClearValue extents;
  for (int64_t dimension : values.at(op.getIndex()).integers) {
    if (dimension < 0 || dimension >= std::ssize(shape))
      return emitError(op.getLoc(), "there is no dimension ") << dimension;
    extents.integers.push_back(shape[dimension]);
  }
  return extents;
}

static bool isSupported(Type type) {
  if (auto tensor = dyn_cast<RankedTensorType>(type)) {
    if (!tensor.hasStaticShape() || tensor.getNumElements() == 0)
      return false;
    type = tensor.getElementType();
  }
  if (auto complex = dyn_cast<ComplexType>(type))
    return isa<FloatType>(complex.getElementType());
  if (auto integer = dyn_cast<IntegerType>(type))
    return integer.getWidth() >= 1 && integer.getWidth() <= 64;
  return isa<FloatType, IndexType>(type);
}

FailureOr<ClearValue> evaluateInClear(Operation *op,
                                      const ClearValues &values) {
  if (op->getNumResults() != 1)
    return emitUnsupported(op);
  if (Type type = op->getResult(0).getType(); !isSupported(type))
    return emitError(op->getLoc(), "only floats, integers of up to 64 bits and "
                                   "static tensors of them are supported, not ")
           << type;
  if (Attribute constant; matchPattern(op, m_Constant(&constant)))
    return readConstant(op, constant);
  if (Value choice = getChoice(op, values))
    return values.at(choice);
  if (isa<tensor::EmptyOp>(op))
    return ClearValue::getZeros(op->getResult(0));
  if (auto dim = dyn_cast<tensor::DimOp>(op))
    return measure(dim, values);
  if (StridedMovement::matches(op))
    return moveBoxes(op, values);
  if (Movement::matches(op))
    return move(op, values);
  if (isRotation(op))
    return evaluateRotation(op, values);
  if (getSoftmaxDimension(op))
    return evaluateSoftmax(op, values);
  if (he::Order::of(op))
    return evaluateSort(op, values);
  if (actsOnElements(op))
    return evaluateElements(op, values);
  return emitUnsupported(op);
}

} // namespace weft
