#include "weft/Dialect/CKKS/IR/Ports.h"

#include "weft/Dialect/CKKS/IR/CKKSOps.h"

namespace weft::ckks {

using Kind = rt::LayoutStep::Kind;

/// Appends `expr` as instructions of the runtime's stack machine. Fails on an
/// expression that the machine cannot compute.
static LogicalResult appendPostfix(AffineExpr expr, rt::SlotLayout &steps) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr)) {
    steps.push_back({Kind::Constant, constant.getValue()});
    return success();
  }
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!binary) {
    steps.push_back({Kind::Slot});
    return success();
  }
  if (failed(appendPostfix(binary.getLHS(), steps)))
    return failure();
  AffineExprKind kind = expr.getKind();
  if (kind == AffineExprKind::Add) {
    if (failed(appendPostfix(binary.getRHS(), steps)))
      return failure();
    steps.push_back({Kind::Add});
    return success();
  }
  auto constant = dyn_cast<AffineConstantExpr>(binary.getRHS());
  if (!constant || kind == AffineExprKind::CeilDiv ||
      (kind != AffineExprKind::Mul && constant.getValue() < 1))
    return failure();
  steps.push_back({kind == AffineExprKind::Mul   ? Kind::Mul
                   : kind == AffineExprKind::Mod ? Kind::Mod
                                                 : Kind::FloorDiv,
                   constant.getValue()});
  return success();
}

std::optional<rt::SlotLayout> toRuntime(AffineMap layout) {
  rt::SlotLayout steps;
  if (!layout)
    return steps;
  if (layout.getNumDims() != 1 || layout.getNumSymbols() != 0)
    return std::nullopt;
  for (AffineExpr result : layout.getResults())
    if (failed(appendPostfix(result, steps)))
      return std::nullopt;
  // A map without results puts a scalar in every slot.
  if (steps.empty())
    steps.push_back({Kind::Constant, 0});
  return steps;
}

std::string computePacking(rt::Packing &packing, ArrayRef<int64_t> shape,
                           AffineMap layout, uint64_t count) {
  std::optional<rt::SlotLayout> steps = toRuntime(layout);
  if (!steps)
    return "the layout must have one dimension, the slot, and only sums, "
           "products with constants, and floordiv and mod by positive ones";
  if (layout && layout.getNumResults() < shape.size())
    return "the layout needs a result for each dimension of the shape";
  return packing.compute(shape, *steps, count);
}

llvm::Expected<const rt::Packing &>
PackingCache::get(ArrayRef<int64_t> shape, AffineMap layout, uint64_t count) {
  std::scoped_lock lock(mutex);
  auto [entry, isNew] =
      packings.try_emplace({shape.vec(), layout.getAsOpaquePointer(), count});
  std::string problem =
      isNew ? computePacking(entry->second, shape, layout, count) : "";
  if (problem.empty())
    return entry->second;
  packings.erase(entry);
  return llvm::createStringError(Twine(problem));
}

static constexpr std::pair<StringLiteral, double ErrorPlan::*> kErrorFields[] =
    {{"unit", &ErrorPlan::unit},
     {"polynomials", &ErrorPlan::polynomials},
     {"fixed_degrees", &ErrorPlan::fixedDegrees},
     {"grid", &ErrorPlan::grid},
     {"total", &ErrorPlan::total}};

ErrorPlan ErrorPlan::fromAttr(DictionaryAttr attr) {
  ErrorPlan errors;
  for (auto [name, field] : kErrorFields)
    if (auto value = attr ? attr.getAs<FloatAttr>(name) : nullptr)
      errors.*field = value.getValueAsDouble();
  return errors;
}

DictionaryAttr ErrorPlan::toAttr(Builder builder) const {
  NamedAttrList fields;
  for (auto [name, field] : kErrorFields)
    if (this->*field != 0)
      fields.append(name, builder.getF64FloatAttr(this->*field));
  return fields.getDictionary(builder.getContext());
}

rt::TensorSpec Port::getSpec() const {
  rt::TensorSpec spec{ArrayRef(shape).vec(), isComplex, range.low, range.high};
  describeElements(elementAttrs, spec);
  return spec;
}

rt::TensorSpec Port::getGivenSpec() const {
  return describeOneHot(elementAttrs, shape).value_or(getSpec());
}

static void readElementAttrs(Port &port, DictionaryAttr attrs) {
  port.elementAttrs = getElementAttrs(attrs);
  rt::TensorSpec spec = port.getSpec();
  port.columns = std::move(spec.columns);
  // A list counts only if all columns have the same resolution.
  port.resolution =
      llvm::all_equal(spec.columnResolutions) ? spec.resolutionOf(0) : 0;
}

/// Reads the guards from the last results of the function, and returns the
/// number of results before them.
static unsigned readGuards(func::FuncOp function, Ports &ports) {
  unsigned count = function.getNumResults();
  for (unsigned kind = Guard::kAttrNames.size(); kind-- > 0 && count > 1;)
    if (auto threshold = function.getResultAttrOfType<FloatAttr>(
            count - 1, Guard::kAttrNames[kind]))
      ports.guards.insert(
          ports.guards.begin(),
          {{static_cast<Guard::Kind>(kind), threshold.getValueAsDouble()},
           --count});
  return count;
}

namespace {
/// Reads the ports from either a function's arguments or its results.
struct PortReader {
  DictionaryAttr getAttrs(unsigned index) const {
    return attrs ? cast<DictionaryAttr>(attrs[index])
                 : DictionaryAttr::get(function->getContext());
  }

  InFlightDiagnostic refuse(unsigned index) {
    bool hasPlace = isArgument && !function.isExternal();
    return emitError(hasPlace ? function.getArgument(index).getLoc()
                              : function.getLoc())
           << (isArgument ? "argument " : "result ") << index << ": ";
  }

  LogicalResult readParts(Port &port);
  LogicalResult readPort(Port &port);
  LogicalResult read(SmallVectorImpl<Port> &ports);

  func::FuncOp function;
  bool isArgument;
  ArrayRef<Type> types;
  ArrayAttr attrs;
};
} // namespace

LogicalResult PortReader::readParts(Port &port) {
  Attribute attr = getAttrs(port.first).get(kPartsAttr);
  if (!attr)
    return success();
  auto parts = dyn_cast<IntegerAttr>(attr);
  size_t left = types.size() - port.first;
  if (!parts || !parts.getType().isSignlessInteger(64) || parts.getInt() < 1 ||
      parts.getValue().ugt(left))
    return refuse(port.first)
           << "he.parts must be an i64 from 1 to " << left
           << ", which counts this ciphertext and those after it";
  port.parts = parts.getInt();
  for (unsigned index = port.first + 1; index < port.first + port.parts;
       ++index) {
    auto type = dyn_cast<CiphertextType>(types[index]);
    if (!type || type.getSlots() != port.slots)
      return refuse(index) << "each part of a tensor must be a ciphertext of "
                           << port.slots << " slots, like the first";
    for (NamedAttribute own : getAttrs(index))
      if (own.getName().strref().starts_with("he."))
        return refuse(index) << "only the first part of a tensor may have "
                             << own.getName().strref();
  }
  return success();
}

LogicalResult PortReader::readPort(Port &port) {
  DictionaryAttr own = getAttrs(port.first);
  port.range = Range::fromAttr(own.get(kRangeAttr)).value_or(Range());
  port.isComplex = own.contains(kComplexAttr);
  port.isPacked = own.contains(kPackedAttr);
  port.errors =
      ErrorPlan::fromAttr(own.getAs<DictionaryAttr>(ErrorPlan::kAttrName));
  port.parts = 1;
  auto type = dyn_cast<CiphertextType>(types[port.first]);
  if (!type) {
    if (auto tensor = dyn_cast<RankedTensorType>(types[port.first]))
      port.shape.assign(tensor.getShape());
    return success();
  }

  port.slots = type.getSlots();
  port.shape = {port.slots};
  if (auto shape = own.getAs<DenseI64ArrayAttr>(kShapeAttr))
    port.shape.assign(shape.asArrayRef());
  else if (own.contains(kShapeAttr))
    return refuse(port.first) << "he.shape must be an array<i64>";
  else if (own.contains(kLayoutAttr) || own.contains(kPartsAttr))
    return refuse(port.first) << "he.layout and he.parts need an he.shape";
  if (auto layout = own.getAs<AffineMapAttr>(kLayoutAttr))
    port.layout = layout.getValue();
  else if (own.contains(kLayoutAttr))
    return refuse(port.first) << "he.layout must be an affine_map";
  if (failed(readParts(port)))
    return failure();
  llvm::Expected<const rt::Packing &> packing =
      cast<CKKSDialect>(type.getDialect())
          .packings.get(port.shape, port.layout,
                        uint64_t{port.parts} * port.slots);
  if (!packing)
    return refuse(port.first) << toString(packing.takeError());
  port.packing = &*packing;
  return success();
}

LogicalResult PortReader::read(SmallVectorImpl<Port> &ports) {
  for (unsigned first = 0; first < types.size(); first += ports.back().parts) {
    ports.emplace_back().first = first;
    Port &port = ports.back();
    if (failed(readPort(port)))
      return failure();
    readElementAttrs(port, getAttrs(first));
    if (port.isOneHot() && !(isArgument && port.getGivenSpec().isOneHot))
      return refuse(first) << "ckks.one_hot must be on an argument, and have "
                              "an he.range with a whole number for each index "
                              "of the last dimension";
  }
  return success();
}

FailureOr<Ports> Ports::get(func::FuncOp function) {
  PortReader arguments{function, /*isArgument=*/true,
                       function.getArgumentTypes(), function.getAllArgAttrs()};
  Ports ports;
  PortReader results{
      function, /*isArgument=*/false,
      function.getResultTypes().take_front(readGuards(function, ports)),
      function.getAllResultAttrs()};
  if (failed(arguments.read(ports.inputs)) ||
      failed(results.read(ports.outputs)) ||
      failed(insertPublicPorts(function, ports.inputs)))
    return failure();
  return ports;
}

LogicalResult insertPublicPorts(func::FuncOp function,
                                SmallVectorImpl<Port> &inputs) {
  PublicsAttr publics = PublicsAttr::lookup(function);
  if (!publics)
    return success();
  for (ArgumentAttr argument : publics.getArguments()) {
    if (argument.getPosition() > inputs.size())
      return emitError(function.getLoc(), "a public argument has position ")
             << argument.getPosition() << ", beyond the function's inputs";
    Port port;
    port.shape.assign(argument.getShape().asArrayRef());
    port.range = *Range::fromAttr(argument.getRange());
    readElementAttrs(port, argument.getElements());
    inputs.insert(inputs.begin() + argument.getPosition(), port);
  }
  return success();
}

} // namespace weft::ckks
