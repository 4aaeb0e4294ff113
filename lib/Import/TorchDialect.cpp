#include "weft/Import/TorchDialect.h"

#include "Normalization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/OpImplementation.h"

namespace weft {

/// Parses `keyword(%x, ... : type, ...)`.
static ParseResult parseGroup(OpAsmParser &parser, OperationState &state,
                              StringRef keyword) {
  SmallVector<OpAsmParser::UnresolvedOperand> operands;
  SmallVector<Type> types;
  return failure(parser.parseKeyword(keyword) || parser.parseLParen() ||
                 parser.parseOperandList(operands) ||
                 parser.parseColonTypeList(types) || parser.parseRParen() ||
                 parser.resolveOperands(operands, types, parser.getNameLoc(),
                                        state.operands));
}

/// Parses `dimension(0) inclusive(true) attr-dict ins(...) outs(...) region ->
/// types`.
static ParseResult parseScan(OpAsmParser &parser, OperationState &state) {
  for (StringRef name : {"dimension", "inclusive"}) {
    Attribute value;
    if (parser.parseKeyword(name) || parser.parseLParen() ||
        parser.parseAttribute(value, name, state.attributes) ||
        parser.parseRParen())
      return failure();
  }
  return failure(parser.parseOptionalAttrDict(state.attributes) ||
                 parseGroup(parser, state, "ins") ||
                 parseGroup(parser, state, "outs") ||
                 parser.parseRegion(*state.addRegion()) ||
                 parser.parseArrow() || parser.parseTypeList(state.types));
}

static ParseResult parseYield(OpAsmParser &parser, OperationState &state) {
  OpAsmParser::UnresolvedOperand operand;
  Type type;
  return failure(parser.parseOperand(operand) || parser.parseColonType(type) ||
                 parser.resolveOperand(operand, type, state.operands));
}

namespace {
struct TorchDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(TorchDialect)
  static StringRef getDialectNamespace() { return "tm_tensor"; }
  explicit TorchDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, resolveTypeID()) {
    allowUnknownOperations();
  }

  std::optional<ParseOpHook>
  getParseOperationHook(StringRef name) const override {
    if (name == "tm_tensor.scan")
      return ParseOpHook(parseScan);
    if (name == "tm_tensor.yield")
      return ParseOpHook(parseYield);
    return std::nullopt;
  }
};
} // namespace

void registerTorchDialect(DialectRegistry &registry) {
  registry.insert<TorchDialect>();
}

/// The one operation of a scan's region, if that combines the region's two
/// arguments into what it yields. Otherwise null.
static Operation *findCombiner(Operation *scan) {
  if (scan->getNumRegions() != 1 || !scan->getRegion(0).hasOneBlock())
    return nullptr;
  Block &body = scan->getRegion(0).front();
  if (body.getNumArguments() != 2 || body.getOperations().size() != 2 ||
      !llvm::equal(body.front().getOperands(), body.getArguments()) ||
      !llvm::equal(body.front().getResults(), body.back().getOperands()))
    return nullptr;
  return &body.front();
}

/// Writes a scan as a loop nest with two outputs: each running value, and the
/// last one.
static LogicalResult expandScan(Operation *scan) {
  auto dimension = scan->getAttrOfType<IntegerAttr>("dimension");
  auto inclusive = scan->getAttrOfType<BoolAttr>("inclusive");
  Operation *combiner = findCombiner(scan);
  std::optional<TypedAttr> start =
      combiner ? arith::getNeutralElement(combiner) : std::nullopt;
  auto type = scan->getNumOperands() == 3
                  ? dyn_cast<RankedTensorType>(scan->getOperand(0).getType())
                  : RankedTensorType();
  if (!start || !inclusive || !inclusive.getValue() || !type ||
      !type.hasStaticShape() || start->getType() != type.getElementType() ||
      !dimension || dimension.getValue().uge(type.getRank()))
    return emitError(scan->getLoc(),
                     "a scan must be an inclusive sum, product, maximum or "
                     "minimum along one dimension of a static tensor");
  unsigned along = dimension.getValue().getZExtValue();
  RankedTensorType lastType = RankedTensorType::Builder(type).dropDim(along);
  SmallVector<Type> types = {type, lastType};
  if (!llvm::equal(scan->getResultTypes(), types))
    return emitError(scan->getLoc(), "this scan must give ")
           << type << " and " << lastType;

  ImplicitLocOpBuilder b(scan->getLoc(), scan);
  SmallVector<Value> outputs = {
      tensor::EmptyOp::create(b, type, ValueRange()),
      arith::ConstantOp::create(b, DenseElementsAttr::get(lastType, *start))};
  AffineMap all = b.getMultiDimIdentityMap(type.getRank());
  SmallVector loops(type.getRank(), utils::IteratorType::parallel);
  loops[along] = utils::IteratorType::reduction;
  auto buildBody = [&](OpBuilder &inner, Location loc, ValueRange scalars) {
    IRMapping mapping;
    mapping.map(combiner->getOperand(0), scalars[2]);
    mapping.map(combiner->getOperand(1), scalars[0]);
    Value next = inner.clone(*combiner, mapping)->getResult(0);
    linalg::YieldOp::create(inner, loc, ValueRange{next, next});
  };
  auto nest = linalg::GenericOp::create(
      b, types, scan->getOperand(0), outputs,
      ArrayRef<AffineMap>{all, all, all.dropResult(along)}, loops, buildBody);
  scan->replaceAllUsesWith(nest);
  scan->erase();
  return success();
}

LogicalResult expandTorchScans(ModuleOp module) {
  return failure(module
                     .walk([](Operation *op) -> WalkResult {
                       return op->getName().getStringRef() == "tm_tensor.scan"
                                  ? expandScan(op)
                                  : success();
                     })
                     .wasInterrupted());
}

} // namespace weft
