// Registers the ckks dialect, and parses, prints and verifies its ciphertext
// type and its attributes.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "weft/Dialect/CKKS/IR/Agreement.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/CKKS/IR/Instances.h"
#include "weft/Dialect/CKKS/IR/Maps.h"
#include "weft/Dialect/CKKS/IR/Samples.h"
#include "weft/Dialect/Utils/Syntax.h"
#include "weft/contract/Security.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace weft;
using namespace weft::ckks;

static DenseI32ArrayAttr toAttr(MLIRContext *context, BasisRef basis) {
  return DenseI32ArrayAttr::get(context, llvm::to_vector_of<int32_t>(basis));
}

static BasisRef toBasis(DenseI32ArrayAttr level) {
  return {reinterpret_cast<const uint32_t *>(level.asArrayRef().data()),
          level.asArrayRef().size()};
}

static SmallVector<DenseI32ArrayAttr> toAttrs(MLIRContext *context,
                                              ArrayRef<Basis> levels) {
  return llvm::map_to_vector(
      levels, [&](BasisRef level) { return toAttr(context, level); });
}

static ParseResult parseLevels(AsmParser &parser,
                               SmallVectorImpl<DenseI32ArrayAttr> &levels) {
  return parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
    Basis basis;
    ParseResult result = parseBasis(parser, basis);
    levels.push_back(toAttr(parser.getContext(), basis));
    return result;
  });
}

static void printLevels(AsmPrinter &printer,
                        ArrayRef<DenseI32ArrayAttr> levels) {
  printer << '[';
  llvm::interleaveComma(levels, printer, [&](DenseI32ArrayAttr level) {
    printBasis(printer, toBasis(level));
  });
  printer << ']';
}

#include "weft/Dialect/CKKS/IR/CKKSDialect.cpp.inc"

/// Declared ahead of the generated `parseAttribute`, so that it calls this
/// overload rather than the generated one, which takes an `AsmParser`.
static OptionalParseResult generatedAttributeParser(DialectAsmParser &parser,
                                                    StringRef *mnemonic,
                                                    Type type, Attribute &attr);

#define GET_ATTRDEF_CLASSES
#include "weft/Dialect/CKKS/IR/CKKSAttrs.cpp.inc"

/// HEIR has a `ckks` dialect too. Its `#ckks.scheme_param` is parsed as an
/// opaque attribute, so that HEIR's programs load. `--he-prepare` then drops
/// it.
static OptionalParseResult generatedAttributeParser(DialectAsmParser &parser,
                                                    StringRef *mnemonic,
                                                    Type type,
                                                    Attribute &attr) {
  if (failed(parser.parseOptionalKeyword("scheme_param")))
    return generatedAttributeParser(static_cast<AsmParser &>(parser), mnemonic,
                                    type, attr);
  Builder builder = parser.getBuilder();
  attr = OpaqueAttr::get(builder.getStringAttr("ckks"),
                         parser.getFullSymbolSpec(), builder.getNoneType());
  return success();
}

#define GET_TYPEDEF_CLASSES
#include "weft/Dialect/CKKS/IR/CKKSTypes.cpp.inc"

//===----------------------------------------------------------------------===//
// Dialect
//===----------------------------------------------------------------------===//

namespace {
/// Prints a ciphertext type with a level as an alias such as `!ct_L3`, since
/// its exact scale is too long to repeat on every operation.
struct TypeAliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Type type, raw_ostream &os) const override {
    auto ciphertext = dyn_cast<CiphertextType>(type);
    if (!ciphertext || !ciphertext.getManaged())
      return AliasResult::NoAlias;
    os << "ct_L" << ciphertext.getLevel();
    return AliasResult::OverridableAlias;
  }
};
} // namespace

void CKKSDialect::initialize() {
  addAttributes<ArgumentAttr, DiagonalAttr, PlanAttr, PublicsAttr, ShapeAttr,
                SummaryAttr, TilesAttr>();
  addTypes<CiphertextType>();
  addOperations<
#define GET_OP_LIST
#include "weft/Dialect/CKKS/IR/CKKSOps.cpp.inc"
      >();
  addInterfaces<TypeAliases>();
}

/// Whether `attr` is one of the attributes that a pass leaves on a function for
/// later passes, with a value of the right type.
static bool isFunctionNote(NamedAttribute attr) {
  StringRef name = attr.getName();
  Attribute value = attr.getValue();
  if (name == Samples::kAttrName)
    return isa<ArrayAttr>(value);
  if (name == Agreement::kAttrName)
    return Agreement::fromAttr(value).has_value();
  if (auto bits = dyn_cast<DenseI32ArrayAttr>(value))
    return name == kPrecisionAttr && bits.size() == 2;
  return ((name == kApproximatedAttr || name == kEpsilonAttr) &&
          isa<FloatAttr>(value)) ||
         (name == kGuardedAttr && isa<UnitAttr>(value));
}

LogicalResult CKKSDialect::verifyOperationAttribute(Operation *op,
                                                    NamedAttribute attr) {
  if (attr.getName() == "ckks.schemeParam" && isa<ModuleOp>(op))
    return success();
  if (attr.getName() == SummaryAttr::kAttrName && isa<ModuleOp>(op) &&
      isa<SummaryAttr>(attr.getValue()))
    return success();
  if (attr.getName() == PublicsAttr::kAttrName &&
      isa<FunctionOpInterface>(op) && isa<PublicsAttr>(attr.getValue()))
    return success();
  if (isa<FunctionOpInterface>(op) && isFunctionNote(attr))
    return success();
  if (auto lattice = dyn_cast<DenseF64ArrayAttr>(attr.getValue());
      attr.getName() == kLatticeAttr && isa<MapOp>(op) && lattice &&
      lattice.size() == 2 && lattice[0] > 0)
    return success();
  if (auto series = dyn_cast<DenseF64ArrayAttr>(attr.getValue());
      attr.getName() == kSeriesAttr && isa<MapOp>(op) && series &&
      isSeries(series))
    return success();
  if (attr.getName() == kUnitAttr && isa<PromiseOp>(op) &&
      isa<FloatAttr>(attr.getValue()))
    return success();
  if (attr.getName() == kInstancesAttr) {
    auto count = dyn_cast<IntegerAttr>(attr.getValue());
    if (isa<ModuleOp>(op) && count && count.getValue().isStrictlyPositive() &&
        count.getValue().ule(kMaxInstances))
      return success();
    return op->emitError("'ckks.instances' must be an integer from 1 to ")
           << kMaxInstances << " on a module";
  }
  if (attr.getName() != PlanAttr::kAttrName)
    return op->emitError("unknown attribute ") << attr.getName();
  if (!isa<ModuleOp>(op) || !isa<PlanAttr>(attr.getValue()))
    return op->emitError("'ckks.plan' must be a #ckks.plan on a module");
  return success();
}

//===----------------------------------------------------------------------===//
// CiphertextType
//===----------------------------------------------------------------------===//

Type CiphertextType::parse(AsmParser &parser) {
  SMLoc loc = parser.getCurrentLocation();
  auto parseKey = [&](StringRef key) {
    return failure(parser.parseKeyword(key) || parser.parseEqual());
  };
  uint32_t slots = 0;
  unsigned level = 0;
  Scale scale;
  unsigned degree = 1;
  if (parser.parseLess() || parser.parseInteger(slots))
    return {};
  bool managed = succeeded(parser.parseOptionalComma());
  if (managed) {
    if (failed(parseKey("level")) || parser.parseInteger(level) ||
        parser.parseComma() || failed(parseKey("scale")) ||
        parseScale(parser, scale))
      return {};
    if (succeeded(parser.parseOptionalComma()) &&
        (failed(parseKey("degree")) || parser.parseInteger(degree)))
      return {};
  }
  if (parser.parseGreater())
    return {};
  return parser.getChecked<CiphertextType>(loc, parser.getContext(), slots,
                                           managed, level, scale, degree);
}

void CiphertextType::print(AsmPrinter &printer) const {
  printer << '<' << getSlots();
  if (getManaged()) {
    printer << ", level = " << getLevel() << ", scale = ";
    printScale(printer, getScale());
  }
  if (getDegree() != 1)
    printer << ", degree = " << getDegree();
  printer << '>';
}

LogicalResult
CiphertextType::verify(function_ref<InFlightDiagnostic()> emitError,
                       uint32_t slots, bool, unsigned, Scale, unsigned degree) {
  if (!llvm::isPowerOf2_32(slots) || slots > kMaxSlots)
    return emitError() << "the number of slots must be a power of two up to "
                       << kMaxSlots << ", not " << slots;
  if (degree != 1 && degree != 2)
    return emitError() << "the degree must be 1 or 2";
  return success();
}

//===----------------------------------------------------------------------===//
// TilesAttr, DiagonalAttr and ShapeAttr
//===----------------------------------------------------------------------===//

static rt::Tiles makeTiles(uint32_t slots, ArrayRef<uint32_t> strides,
                           ArrayRef<uint32_t> starts, ArrayRef<uint32_t> counts,
                           DenseF64ArrayAttr values) {
  return {slots, strides, starts, counts, values.asArrayRef()};
}

TilesAttr TilesAttr::get(MLIRContext *context, const rt::Tiles &tiles) {
  return get(context, tiles.slots, tiles.strides, tiles.starts, tiles.counts,
             DenseF64ArrayAttr::get(context, tiles.values));
}

rt::Tiles TilesAttr::getValue() const {
  return makeTiles(getSlots(), getStrides(), getStarts(), getCounts(),
                   getValues());
}

std::vector<double> TilesAttr::getPeriod() const {
  rt::Tiles tiles = getValue();
  tiles.dropRepeats();
  std::vector<double> period(tiles.slots);
  tiles.forEachSlot([&](size_t slot, double x) { period[slot] += x; });
  return period;
}

LogicalResult TilesAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                uint32_t slots, ArrayRef<uint32_t> strides,
                                ArrayRef<uint32_t> starts,
                                ArrayRef<uint32_t> counts,
                                DenseF64ArrayAttr values) {
  if (slots > kMaxSlots)
    return emitError() << "tiles may have at most " << kMaxSlots << " slots";
  StringRef fault =
      makeTiles(slots, strides, starts, counts, values).findFault();
  if (!fault.empty())
    return emitError() << fault;
  return success();
}

LogicalResult DiagonalAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                   uint32_t slots, uint32_t first, uint32_t end,
                                   bool, bool, uint32_t offset,
                                   uint32_t shift) {
  if (!llvm::isPowerOf2_32(slots) || slots > kMaxSlots || first > end ||
      end > llvm::Log2_32(slots) || std::max(offset, shift) >= slots)
    return emitError() << "a diagonal needs a power of two of slots, and its "
                          "layers, offset and shift within them";
  return success();
}

ShapeAttr ShapeAttr::get(MLIRContext *context, const BootstrapShape &shape,
                         ArrayRef<Basis> ladder) {
  return get(context, shape.isSlim, shape.bits, shape.slots, shape.toSlots,
             shape.toCoefficients, shape.babySteps, toAttrs(context, ladder));
}

LogicalResult ShapeAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                bool, unsigned bits, uint32_t slots,
                                unsigned toSlots, unsigned toCoefficients,
                                unsigned, ArrayRef<DenseI32ArrayAttr>) {
  if (!llvm::isPowerOf2_32(slots) || slots > kMaxSlots)
    return emitError() << "slots must be a power of two up to " << kMaxSlots;
  if (bits == 0 || bits > kMaxPrecision)
    return emitError() << "bits must be from 1 to " << kMaxPrecision;
  for (unsigned levels : {toSlots, toCoefficients})
    if (levels == 0 || levels > 16 || llvm::Log2_32(slots) > 8 * levels)
      return emitError() << "a transform takes from 1 to 16 levels, with at "
                            "most 8 layers in each";
  return success();
}

SmallVector<Basis> ShapeAttr::getBootstrapLevels() const {
  return llvm::map_to_vector(getLadder(), [](DenseI32ArrayAttr level) {
    return Basis(toBasis(level));
  });
}

//===----------------------------------------------------------------------===//
// PlanAttr
//===----------------------------------------------------------------------===//

PlanAttr PlanAttr::get(MLIRContext *context, const LevelChain &chain,
                       unsigned valueBits, unsigned plainBits,
                       unsigned precision, ShapeAttr bootstrap) {
  const Ring &ring = chain.ring;
  return get(context, ring.logN, ring.word, ring.security, ring.primes,
             toAttrs(context, chain.levels), valueBits, plainBits, precision,
             bootstrap);
}

static LogicalResult verifyShape(function_ref<InFlightDiagnostic()> emitError,
                                 const Ring &ring, size_t levels,
                                 ShapeAttr shape) {
  if (ring.security != 0 &&
      rt::maxSparseModulusBits(ring.security, ring.logN) == 0)
    return emitError() << "bootstrapping is secure only at 128 bits, and from "
                          "N = 2^15 up";
  if (levels <= shape.getValue().getInputLevel())
    return emitError() << "the slim order needs more levels than "
                          "to_coefficients";
  if (shape.getSlots() > 1U << (ring.logN - 1))
    return emitError() << "the shape has more slots than the ring holds";
  for (DenseI32ArrayAttr level : shape.getLadder())
    if (level.empty() || toBasis(level).back() >= ring.primes.size())
      return emitError() << "each level of the ladder must have primes, all "
                            "from the list";
  return success();
}

LogicalResult PlanAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                               unsigned logN, unsigned word, unsigned security,
                               ArrayRef<uint64_t> primes,
                               ArrayRef<DenseI32ArrayAttr> levels,
                               unsigned valueBits, unsigned plainBits,
                               unsigned precision, ShapeAttr bootstrap) {
  Ring ring{logN, llvm::to_vector(primes), word, security};
  if (failed(ring.verify([&](const Twine &why) { emitError() << why; })))
    return failure();
  if (levels.empty())
    return emitError() << "a plan needs a level";
  if (std::max({valueBits, plainBits, precision}) > 128)
    return emitError()
           << "value_bits, plain_bits and precision are at most 128";
  double below = 0;
  for (auto [index, level] : llvm::enumerate(levels)) {
    if (level.empty() || toBasis(level).back() >= primes.size())
      return emitError() << "level " << index
                         << " must have primes, all from the list";
    double bits = modulusBits(primes, toBasis(level));
    if (bits <= below)
      return emitError() << "level " << index
                         << " must have a larger modulus than the one below";
    if (ring.hasPowersOfTwo() && toBasis(level).back() + 1 != level.size())
      return emitError() << "level " << index << " must have the first powers "
                         << "of two, so that the levels are nested";
    below = bits;
  }
  if (ring.hasPowersOfTwo() && bootstrap)
    return emitError() << "big integers have no bootstrapping";
  return bootstrap ? verifyShape(emitError, ring, levels.size(), bootstrap)
                   : success();
}

PlanAttr PlanAttr::lookup(Operation *op) {
  if (!isa<ModuleOp>(op))
    op = op->getParentOfType<ModuleOp>();
  return op ? op->getAttrOfType<PlanAttr>(kAttrName) : PlanAttr();
}

Ring PlanAttr::getRing() const {
  return {getLogN(), llvm::to_vector(getPrimes()), getWord(), getSecurity()};
}

size_t PlanAttr::countLevels() const {
  return getLevels().size() +
         (getBootstrap() ? getBootstrap().getLadder().size() : 0);
}

BasisRef PlanAttr::getBasis(unsigned level) const {
  if (level >= getLevels().size())
    return toBasis(getBootstrap().getLadder()[level - getLevels().size()]);
  return toBasis(getLevels()[level]);
}

unsigned PlanAttr::getLevelsBetweenBootstraps() const {
  return getLevels().size() - 1 - getBootstrap().getValue().getInputLevel();
}

LevelChain PlanAttr::getChain() const {
  LevelChain chain{getRing(), {}};
  for (DenseI32ArrayAttr level : getLevels())
    chain.levels.emplace_back(toBasis(level));
  return chain;
}
