#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectImplementation.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Support/Syntax.h"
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

#define GET_ATTRDEF_CLASSES
#include "weft/Dialect/CKKS/IR/CKKSAttrs.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "weft/Dialect/CKKS/IR/CKKSTypes.cpp.inc"

//===----------------------------------------------------------------------===//
// Dialect
//===----------------------------------------------------------------------===//

namespace {
/// Keeps exact scales, which are long, out of the operations that use them.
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
  addAttributes<PlanAttr>();
  addTypes<CiphertextType>();
  addOperations<
#define GET_OP_LIST
#include "weft/Dialect/CKKS/IR/CKKSOps.cpp.inc"
      >();
  addInterfaces<TypeAliases>();
}

LogicalResult CKKSDialect::verifyOperationAttribute(Operation *op,
                                                    NamedAttribute attr) {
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
// PlanAttr
//===----------------------------------------------------------------------===//

PlanAttr PlanAttr::get(MLIRContext *context, const LevelChain &chain,
                       unsigned valueBits, unsigned plainBits,
                       unsigned precision) {
  SmallVector<DenseI32ArrayAttr> levels;
  for (const Basis &level : chain.levels)
    levels.push_back(toAttr(context, level));
  const Ring &ring = chain.ring;
  return get(context, ring.logN, ring.word, ring.security, ring.primes, levels,
             valueBits, plainBits, precision);
}

LogicalResult PlanAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                               unsigned logN, unsigned word, unsigned security,
                               ArrayRef<uint64_t> primes,
                               ArrayRef<DenseI32ArrayAttr> levels,
                               unsigned valueBits, unsigned plainBits,
                               unsigned precision) {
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
    below = bits;
  }
  return success();
}

PlanAttr PlanAttr::lookup(Operation *op) {
  if (!isa<ModuleOp>(op))
    op = op->getParentOfType<ModuleOp>();
  return op ? op->getAttrOfType<PlanAttr>(kAttrName) : PlanAttr();
}

Ring PlanAttr::getRing() const {
  return {getLogN(), llvm::to_vector(getPrimes()), getWord(), getSecurity()};
}

BasisRef PlanAttr::getBasis(unsigned level) const {
  return toBasis(getLevels()[level]);
}

LevelChain PlanAttr::getChain() const {
  LevelChain chain{getRing(), {}};
  for (DenseI32ArrayAttr level : getLevels())
    chain.levels.emplace_back(toBasis(level));
  return chain;
}
