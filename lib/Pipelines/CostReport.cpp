// --he-report: prints a program's parameters, counts, memory and predicted
// time.

#include "mlir/Pass/Pass.h"
#include "weft/Analysis/Segments.h"
#include "weft/Cost/Pricing.h"
#include "weft/Cost/ProgramStatistics.h"
#include "weft/Dialect/CKKS/IR/Agreement.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Params/Representation.h"
#include "weft/Pipelines/LayerReport.h"
#include "weft/Pipelines/Pipeline.h"
#include "weft/contract/Security.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

namespace weft {

using llvm::formatv;

namespace {

/// Prints comments, so that the output of he-opt stays valid MLIR.
class CostReport {
public:
  CostReport(const rns::LoweredProgram &program, raw_ostream &os)
      : signature(program.getSignature()),
        agreement(ckks::Agreement::lookup(program.getFunction())),
        module(program.getFunction()->getParentOfType<ModuleOp>()),
        ring(rns::RingAttr::lookup(module).getValue()), statistics(program),
        gadget(statistics.gadgets.front()), os(os) {}

  void print() {
    os << "// @";
    llvm::printEscapedString(signature.name, os);
    os << '\n';
    printParameters();
    printCounts();
    printBootstrapping();
    printMemory();
    printPrices();
  }

  /// Prints what a multiplication costs in each arithmetic, if the ring leaves
  /// that choice open.
  void printArithmetics(Target target, Gpu gpu) {
    std::optional<ArithmeticPrices> prices =
        priceArithmetics(ring, target, gpu);
    if (!prices)
      return;
    os << "//\n// Predicted ms of a multiplication at the top, on "
       << getName(target) << ":\n";
    for (const auto &price : *prices)
      os << formatv("// {0} {1,-5}  {2,12:F3}\n",
                    price == *llvm::min_element(*prices) ? '*' : ' ',
                    getName(price.second), price.first / 1000);
  }

private:
  void line(StringRef label, const Twine &text) {
    os << formatv("// {0,-11} {1}\n", label, text);
  }

  void printParameters() {
    const Representation &representation = Representation::of(ring);
    line("ring", formatv("N = 2^{0}, {1}-bit words", ring.logN, ring.word));
    line("modulus",
         representation.describeModulus(ring, statistics.special,
                                        gadget.getValue().digits.size()));
    if (statistics.gadgets.size() > 1)
      for (rns::GadgetOp op : statistics.gadgets) {
        Gadget each = op.getValue();
        line(op == gadget ? "gadgets" : "",
             formatv("@{0}: Q in {1} primes, P in {2}, dnum = {3}",
                     op.getName(), each.getBasis().size(), each.special.size(),
                     each.digits.size()));
      }
    if (ring.security == 0)
      line("security", "none");
    else
      line("security", formatv("{0} bits: log PQ = {1:F0} of at most {2}",
                               ring.security, representation.getKeyBits(ring),
                               rt::maxModulusBits(ring.security, ring.logN)));
    if (!agreement) {
      line("precision", formatv("{0} bits", signature.precision));
      return;
    }
    line("agreement",
         formatv("{0:F4} expected, with scores within {1}", agreement->expected,
                 llvm::format("%g", signature.outputs.front().error)));
  }

  void printCounts() {
    if (statistics.instances != 1)
      line("instances",
           formatv("{0} in an evaluation, which all figures below are for",
                   statistics.instances));
    rns::CountsAttr counts = statistics.counts;
    line("operations", formatv("{0} key switches, {1} ModUps, {2} ModDowns, "
                               "{3} NTTs of a limb, {4} launches",
                               counts.getKeySwitches(), counts.getModUps(),
                               counts.getModDowns(), statistics.limbTransforms,
                               statistics.launches));
  }

  void printBootstrapping() {
    auto summary =
        module->getAttrOfType<ckks::SummaryAttr>(ckks::SummaryAttr::kAttrName);
    if (!summary)
      return;
    line(
        "bootstraps",
        formatv("{0} in the {1} order, right to {2} bits, with {3} levels left",
                statistics.counts.getBootstraps(),
                summary.getSlim() ? "slim" : "standard", summary.getBits(),
                summary.getLevels()));
    line("", formatv("predicted {0:F3} ms each, and {1:F3} ms for an amortized "
                     "multiplication",
                     summary.getNanoseconds() / 1e6,
                     summary.getAmortizedNanoseconds() / 1e6));
    unsigned bits = summary.getFailureBits();
    line("failure",
         formatv("at most 2^-{0} for a bootstrap, 2^{1:F1} for an evaluation",
                 bits, std::log2(statistics.getFailureProbability(bits))));
  }

  void printMemory() {
    line("keys", formatv("{0} keys, {1} bytes", signature.keys.size(),
                         statistics.memory.keys));
    line("peak memory", statistics.memory.str());
  }

  void printPrices() {
    std::optional<uint64_t> nanoseconds = gadget.getNanoseconds();
    if (!nanoseconds || !gadget.getPrices() || gadget.getPrices()->empty())
      return;
    line("predicted", formatv("{0:F3} ms on {1}", *nanoseconds / 1e6,
                              gadget.getTarget().value_or("?")));
    auto prices =
        llvm::to_vector(gadget.getPricesAttr().getAsRange<rns::PriceAttr>());
    const rns::PriceAttr *marked = std::ranges::find(
        prices, *nanoseconds, &rns::PriceAttr::getNanoseconds);
    os << "//\n";
    if (marked == prices.end()) {
      os << "// With one gadget for all levels:\n";
      marked =
          std::ranges::min_element(prices, {}, &rns::PriceAttr::getNanoseconds);
    }
    os << "//   dnum  special primes        keys  predicted ms\n";
    for (rns::PriceAttr price : prices)
      os << formatv("// {0} {1,4}  {2,14}  {3,10}  {4,12:F3}\n",
                    price == *marked ? '*' : ' ', price.getDnum(),
                    price.getSpecial(), rns::formatBytes(price.getKeyBytes()),
                    price.getNanoseconds() / 1e6);
  }

  const rt::Signature &signature;
  std::optional<ckks::Agreement> agreement;
  ModuleOp module;
  Ring ring;
  rns::ProgramStatistics statistics;
  rns::GadgetOp gadget;
  raw_ostream &os;
};

struct CostReportPass : PassWrapper<CostReportPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CostReportPass)

  explicit CostReportPass(const PipelineOptions &options)
      : target(parseTarget(options.target)), gpu(parseGpu(options.gpu)) {
    buildCKKSPipeline(toCKKS, options,
                      [layers = layers](func::FuncOp function) {
                        layers->readLayers(function);
                      });
    buildRNSPipeline(toRNS, options);
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    toCKKS.getDependentDialects(registry);
    toRNS.getDependentDialects(registry);
  }

  void runOnOperation() override {
    markAllAnalysesPreserved();
    if (failed(report(getOperation())))
      signalPassFailure();
  }

private:
  LogicalResult report(ModuleOp module) {
    *layers = {};
    if (rns::RingAttr::lookup(module))
      return print(module);
    // A pass can run a pipeline only on IR nested in its own operation, so the
    // copy is put inside the module while it is compiled.
    OwningOpRef<ModuleOp> copy = module.clone();
    module.push_back(*copy);
    if (failed(runPipeline(toCKKS, *copy)))
      return failure();
    layers->readLevels(*copy);
    return failure(failed(runPipeline(toRNS, *copy)) || failed(print(*copy)));
  }

  LogicalResult print(ModuleOp module) const {
    FailureOr<rns::LoweredProgram> program = rns::LoweredProgram::get(module);
    if (failed(program))
      return failure();
    func::FuncOp function = program->getFunction();
    if (module.getOps<rns::GadgetOp>().empty() ||
        !function->hasAttr(rns::CountsAttr::kAttrName) ||
        !function->hasAttr(rns::ArenaAttr::kAttrName))
      return emitError(
          module.getLoc(),
          "--he-report needs a source program, or the output of --he-pipeline");
    if (failed(rns::checkSegments(function)))
      return failure();
    CostReport report(*program, llvm::outs());
    report.print();
    if (target && gpu)
      report.printArithmetics(*target, *gpu);
    layers->readTimes(*program);
    layers->print(llvm::outs());
    llvm::outs().flush();
    return success();
  }

  std::optional<Target> target;
  std::optional<Gpu> gpu;
  /// Shared with `toCKKS`, whose copies go with those of this pass.
  std::shared_ptr<LayerReport> layers = std::make_shared<LayerReport>();
  OpPassManager toCKKS{ModuleOp::getOperationName()};
  OpPassManager toRNS{ModuleOp::getOperationName()};
};

} // namespace

std::unique_ptr<Pass> createCostReportPass(const PipelineOptions &options) {
  return std::make_unique<CostReportPass>(options);
}

} // namespace weft
