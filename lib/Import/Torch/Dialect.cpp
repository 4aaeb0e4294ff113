#include "weft/Import/TorchDialect.h"

#include "Expansions.h"
#include "Import/Normalization.h"
#include "mlir/IR/OpImplementation.h"
#include "llvm/ADT/StringSwitch.h"

namespace weft {

/// Parses `(%x, ... : type, ...)`.
static ParseResult parseGroup(OpAsmParser &parser, OperationState &state) {
  SmallVector<OpAsmParser::UnresolvedOperand> operands;
  SmallVector<Type> types;
  return failure(parser.parseLParen() || parser.parseOperandList(operands) ||
                 parser.parseColonTypeList(types) || parser.parseRParen() ||
                 parser.resolveOperands(operands, types, parser.getNameLoc(),
                                        state.operands));
}

/// Parses `dimension(0) inclusive(true) ins(...) outs(...) region -> types`,
/// and the like. An attribute dictionary may stand before any of the keywords.
static ParseResult parseStructured(OpAsmParser &parser, OperationState &state) {
  for (StringRef keyword; keyword != "outs";) {
    Attribute value;
    if (parser.parseOptionalAttrDict(state.attributes) ||
        parser.parseKeyword(&keyword))
      return failure();
    if (keyword == "ins" || keyword == "outs"
            ? failed(parseGroup(parser, state))
            : parser.parseLParen() ||
                  parser.parseAttribute(value, keyword, state.attributes) ||
                  parser.parseRParen())
      return failure();
  }
  return failure(parser.parseRegion(*state.addRegion()) ||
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
    return ParseOpHook(name == "tm_tensor.yield" ? parseYield
                                                 : parseStructured);
  }
};
} // namespace

void registerTorchDialect(DialectRegistry &registry) {
  registry.insert<TorchDialect>();
}

LogicalResult expandTorchOps(ModuleOp module) {
  using Expansion = LogicalResult (*)(Operation *);
  WalkResult walk = module.walk([](Operation *op) -> WalkResult {
    auto expand = llvm::StringSwitch<Expansion>(op->getName().getStringRef())
                      .Case("tm_tensor.scan", expandScan)
                      .Case("tm_tensor.scatter", expandScatter)
                      .Case("tm_tensor.sort", expandSort)
                      .Case("tm_tensor.topk", expandTopK)
                      .Default(nullptr);
    return expand ? expand(op) : success();
  });
  return failure(walk.wasInterrupted());
}

} // namespace weft
