#include "StoredModule.h"

#include "Compression.h"
#include "mlir/IR/Matchers.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/CKKS/IR/Publics.h"
#include "weft/Dialect/CKKS/IR/Slots.h"
#include "weft/Target/Tables.h"
#include "weft/contract/Names.h"
#include "weft/contract/Security.h"
#include "weft/contract/Tiles.h"

namespace weft {

// These names are part of the file format. The operations belong to no dialect,
// since no pass ever sees them.
constexpr StringLiteral kTilesReference = "weights.tiles";
constexpr StringLiteral kSlotsReference = "weights.slots";
constexpr StringLiteral kOffsetAttr = "offset";

static void replaceConstantsByReferences(ModuleOp module,
                                         const Tables &tables) {
  IRRewriter rewriter(module.getContext());
  module.walk([&](Operation *op) {
    Attribute constant;
    if (!matchPattern(op, m_Constant(&constant)))
      return;
    auto entry = tables.slotsOfConstants.find(constant);
    if (entry == tables.slotsOfConstants.end())
      return;
    const rt::PlaintextSpec &spec = entry->second;
    if (spec.isPublic || spec.diagonal.slots != 0)
      return;
    Type element = rewriter.getF64Type();
    OperationState reference(op->getLoc(),
                             spec.isTiled ? kTilesReference : kSlotsReference);
    reference.addAttribute(kOffsetAttr,
                           rewriter.getI64IntegerAttr(spec.offset));
    reference.addTypes(RankedTensorType::get(
        {spec.slots}, spec.isComplex ? ComplexType::get(element) : element));
    rewriter.setInsertionPoint(op);
    rewriter.replaceOp(op, rewriter.create(reference));
  });
}

/// The constant that a reference stands for.
static Value createConstant(OpBuilder &builder, Operation *reference,
                            ArrayRef<double> weights) {
  auto offset = reference->getAttrOfType<IntegerAttr>(kOffsetAttr);
  auto type = reference->getNumResults() == 1
                  ? dyn_cast<RankedTensorType>(reference->getResultTypes()[0])
                  : nullptr;
  if (!offset || !type || type.getRank() != 1 || type.getDimSize(0) < 1 ||
      type.getDimSize(0) > int64_t{1} << rt::kMaxLogN)
    throw Error("a reference to its weights is malformed");
  rt::PlaintextSpec spec{.offset = offset.getValue().getLimitedValue(),
                         .slots = static_cast<uint32_t>(type.getDimSize(0)),
                         .isComplex = isa<ComplexType>(type.getElementType()),
                         .scale = {}};
  if (reference->getName().getStringRef() == kSlotsReference)
    return createSlotsConstant(builder, reference->getLoc(),
                               rt::readSlots(spec, weights));
  return ckks::createTiles(builder, reference->getLoc(),
                           rt::Tiles::read(weights, spec.offset, spec.slots),
                           /*holdsPublicSteps=*/false);
}

static void replaceReferencesByConstants(ModuleOp module,
                                         ArrayRef<double> weights) {
  module.getContext()->loadDialect<arith::ArithDialect, ckks::CKKSDialect>();
  SmallVector<Operation *> references;
  module.walk([&](Operation *op) {
    if (StringRef name = op->getName().getStringRef();
        name == kTilesReference || name == kSlotsReference)
      references.push_back(op);
  });
  IRRewriter rewriter(module.getContext());
  for (Operation *reference : references) {
    rewriter.setInsertionPoint(reference);
    rewriter.replaceOp(reference, createConstant(rewriter, reference, weights));
  }
}

std::string StoredModule::encode(ParsedModule &module) {
  Tables tables = module.require(
      buildTables(module.require(rns::LoweredProgram::get(module.get()))));
  OwningOpRef<ModuleOp> copy = module.get().clone();
  replaceConstantsByReferences(*copy, tables);
  std::string text;
  llvm::raw_string_ostream os(text);
  // A local scope spares the printer a whole pass in search of aliases.
  copy->print(os, OpPrintingFlags().assumeVerified().useLocalScope());

  std::string blocks;
  appendCompressed(blocks, tables.weights);
  appendCompressed(blocks, text);
  return blocks;
}

StoredModule::StoredModule(const rt::StoredFile &file)
    : file(file), part(rt::loadServer(file)) {}

template <class T> T StoredModule::require(std::optional<T> block) const {
  if (!block)
    file.refuse("it is damaged: its program cannot be decompressed");
  return std::move(*block);
}

std::string StoredModule::getDigest() const {
  return rt::toHex(rt::parameterHash(file.signature)) +
         rt::toHex(rt::Sha256::of(part.module));
}

std::vector<double> StoredModule::readWeights() const {
  if (isPlainText())
    return {};
  StringRef blocks = part.module;
  return require(takeNumbers(blocks));
}

std::unique_ptr<ParsedModule> StoredModule::parse() const {
  std::vector<double> weights;
  std::string text;
  if (StringRef blocks = part.module; isPlainText()) {
    text = blocks;
  } else {
    weights = require(takeNumbers(blocks));
    text = require(takeText(blocks));
    if (!blocks.empty())
      file.refuse("it is damaged: it does not end after its program");
  }
  auto module = std::make_unique<ParsedModule>(
      Source::fromText(std::move(text), std::string(rt::kServerFileName)));
  try {
    replaceReferencesByConstants(module->get(), weights);
  } catch (const Error &error) {
    file.refuse(std::string("it is damaged: ") + error.what());
  }
  file.expect(
      {rt::FileKind::Server},
      module->require(rns::LoweredProgram::get(module->get())).getSignature());
  return module;
}

} // namespace weft
