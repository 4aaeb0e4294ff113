// --he-report: what a run would take.

#include "mlir/Pass/Pass.h"
#include "weft/Analysis/Interface.h"
#include "weft/Analysis/Launches.h"
#include "weft/Pipelines/Pipeline.h"
#include "weft/detail/Security.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace weft {

using llvm::formatv;

static std::string formatBytes(uint64_t bytes) {
  return formatv("{0:F1} MB", bytes / 1e6);
}

/// A plaintext is stored once, without its repeats, over the primes that it is
/// used at.
static uint64_t countPlaintextWords(func::FuncOp function) {
  DenseMap<std::pair<Value, Attribute>, Basis> bases;
  for (rns::EncodeOp op : function.getOps<rns::EncodeOp>()) {
    Basis &basis = bases[{op.getSlots(), op.getScale()}];
    basis = unite(basis, op.getType().getBasis());
  }
  uint64_t words = 0;
  for (const auto &[plaintext, basis] : bases)
    words += 2 * cast<ShapedType>(plaintext.first.getType()).getNumElements() *
             basis.size();
  return words;
}

static uint64_t countKeyLimbs(const rt::Signature &signature) {
  uint64_t limbs = 0;
  for (const rt::KeySpec &key : signature.keys) {
    size_t primes = key.special.size();
    for (const rt::Basis &digit : key.digits)
      primes += digit.size();
    limbs += 2 * key.digits.size() * primes;
  }
  return limbs;
}

namespace {

/// Prints comments, so that the output of he-opt stays valid MLIR.
class Forecast {
public:
  Forecast(const rns::Interface &program, rns::GadgetOp gadget, raw_ostream &os)
      : signature(program.getSignature()), function(program.getFunction()),
        ring(rns::RingAttr::lookup(function).getValue()), gadget(gadget),
        os(os) {}

  void print() {
    os << "// @";
    llvm::printEscapedString(signature.name, os);
    os << '\n';
    printParameters();
    printCounts();
    printMemory();
    printPrices();
  }

private:
  void line(StringRef label, const Twine &text) {
    os << formatv("// {0,-11} {1}\n", label, text);
  }

  void printParameters() {
    Gadget value = gadget.getValue();
    double total = modulusBits(ring.primes);
    double special = modulusBits(ring.primes, value.special);
    line("ring", formatv("N = 2^{0}, {1}-bit words", ring.logN, ring.word));
    line("modulus",
         formatv(
             "log Q = {0:F0} in {1} primes, log P = {2:F0} in {3}, dnum = {4}",
             total - special, ring.primes.size() - value.special.size(),
             special, value.special.size(), value.digits.size()));
    if (ring.security == 0)
      line("security", "none");
    else
      line("security",
           formatv("{0} bits: log PQ = {1:F0} of at most {2}", ring.security,
                   total, rt::maxModulusBits(ring.security, ring.logN)));
    line("precision", formatv("{0} bits", signature.precision));
  }

  void printCounts() {
    size_t transforms = 0;
    function.walk([&](Operation *op) {
      if (rns::isTransform(op))
        transforms += rns::getBasis(op->getResult(0)).size();
    });
    auto counts =
        function->getAttrOfType<rns::CountsAttr>(rns::CountsAttr::kAttrName);
    line("operations", formatv("{0} key switches, {1} ModUps, {2} ModDowns, "
                               "{3} NTTs of a limb, {4} launches",
                               counts.getKeySwitches(), counts.getModUps(),
                               counts.getModDowns(), transforms,
                               rns::getLaunches(function.front()).size()));
  }

  void printMemory() {
    uint64_t wordBytes = ring.word / 8;
    uint64_t limbBytes = wordBytes << ring.logN;
    uint64_t keys = countKeyLimbs(signature) * limbBytes;
    uint64_t plaintexts = countPlaintextWords(function) * wordBytes;
    uint64_t arena =
        function->getAttrOfType<rns::ArenaAttr>(rns::ArenaAttr::kAttrName)
            .getLimbs() *
        limbBytes;
    line("keys", formatv("{0} keys, {1} bytes", signature.keys.size(), keys));
    line("peak memory",
         formatv("{0}: keys {1}, plaintexts {2}, arena {3}",
                 formatBytes(keys + plaintexts + arena), formatBytes(keys),
                 formatBytes(plaintexts), formatBytes(arena)));
  }

  void printPrices() {
    if (!gadget.getPrices())
      return;
    auto prices = gadget.getPricesAttr().getAsRange<rns::PriceAttr>();
    auto isChosen = [&](rns::PriceAttr price) {
      return price.getDnum() == gadget.getValue().digits.size();
    };
    for (rns::PriceAttr price : llvm::make_filter_range(prices, isChosen))
      line("predicted",
           formatv("{0:F3} ms on {1}", price.getNanoseconds() / 1e6,
                   gadget.getTarget().value_or("?")));
    os << "//\n//   dnum  special primes        keys  predicted ms\n";
    for (rns::PriceAttr price : prices)
      os << formatv("// {0} {1,4}  {2,14}  {3,10}  {4,12:F3}\n",
                    isChosen(price) ? '*' : ' ', price.getDnum(),
                    price.getSpecial(), formatBytes(price.getKeyBytes()),
                    price.getNanoseconds() / 1e6);
  }

  const rt::Signature &signature;
  func::FuncOp function;
  Ring ring;
  rns::GadgetOp gadget;
  raw_ostream &os;
};

struct ForecastPass : PassWrapper<ForecastPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ForecastPass)

  explicit ForecastPass(const PipelineOptions &options) {
    buildCKKSPipeline(pipeline, options);
    buildRNSPipeline(pipeline, options);
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    pipeline.getDependentDialects(registry);
  }

  void runOnOperation() override {
    markAllAnalysesPreserved();
    if (failed(report(getOperation())))
      signalPassFailure();
  }

private:
  LogicalResult report(ModuleOp module) {
    if (rns::RingAttr::lookup(module))
      return print(module);
    // A pass can run a pipeline only on what its own operation holds.
    OwningOpRef<ModuleOp> copy = module.clone();
    module.push_back(*copy);
    return failure(failed(runPipeline(pipeline, *copy)) ||
                   failed(print(*copy)));
  }

  static LogicalResult print(ModuleOp module) {
    FailureOr<rns::Interface> program = rns::Interface::get(module);
    if (failed(program))
      return failure();
    auto gadgets = module.getOps<rns::GadgetOp>();
    func::FuncOp function = program->getFunction();
    if (!llvm::hasSingleElement(gadgets) ||
        !function->hasAttr(rns::CountsAttr::kAttrName) ||
        !function->hasAttr(rns::ArenaAttr::kAttrName))
      return emitError(
          module.getLoc(),
          "--he-report needs a source program, or the output of --he-pipeline");
    Forecast(*program, *gadgets.begin(), llvm::outs()).print();
    llvm::outs().flush();
    return success();
  }

  OpPassManager pipeline{ModuleOp::getOperationName()};
};

} // namespace

std::unique_ptr<Pass> createForecastPass(const PipelineOptions &options) {
  return std::make_unique<ForecastPass>(options);
}

} // namespace weft
