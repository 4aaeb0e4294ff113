#include "Report.h"

#include "Host.h"
#include "weft/Analysis/Launches.h"
#include "weft/Target/Emit.h"
#include "llvm/Support/JSON.h"

namespace weft {

static void writeParameters(llvm::json::OStream &json, ModuleOp module) {
  rns::RingAttr ring = rns::RingAttr::lookup(module);
  Gadget gadget = (*module.getOps<rns::GadgetOp>().begin()).getValue();
  auto writePrimes = [&](StringRef name, BasisRef basis) {
    json.attributeArray(name, [&] {
      for (uint32_t prime : basis)
        json.value(ring.getPrimes()[prime]);
    });
  };
  if (ring.getSecurity() == 0)
    json.attribute("security", "none");
  else
    json.attribute("security", ring.getSecurity());
  json.attribute("log_n", ring.getLogN());
  json.attribute("word", ring.getWord());
  writePrimes("q",
              subtract(makeBasis(0, ring.getPrimes().size()), gadget.special));
  writePrimes("p", gadget.special);
  json.attribute("dnum", gadget.digits.size());
}

static void writeCounts(llvm::json::OStream &json,
                        const rns::Interface &program) {
  func::FuncOp function = program.getFunction();
  auto counts =
      function->getAttrOfType<rns::CountsAttr>(rns::CountsAttr::kAttrName);
  json.attribute("key_switches", counts.getKeySwitches());
  json.attribute("mod_ups", counts.getModUps());
  json.attribute("mod_downs", counts.getModDowns());
  // The pipeline has no pass that places one.
  json.attribute("bootstraps", 0);
  json.attribute(
      "rotation_keys",
      llvm::count_if(program.getSignature().keys, [](const rt::KeySpec &key) {
        return key.galois != rt::KeySpec::kRelinearization;
      }));
  json.attribute("launches", rns::getLaunches(function.front()).size());
}

std::string formatReport(const rns::Interface &program,
                         const ExecutionOptions &options,
                         const Execution &execution,
                         std::optional<double> precisionBits) {
  auto module = program.getFunction()->getParentOfType<ModuleOp>();
  std::string text;
  llvm::raw_string_ostream os(text);
  llvm::json::OStream json(os, /*IndentSize=*/2);
  json.object([&] {
    json.attribute("target", getName(options.target));
    if (options.target != Target::Reference &&
        options.target != Target::Simulate) {
      bool fallsBack = options.target == Target::Avx512 && lacksIfma();
      json.attribute("arithmetic",
                     getName(getArithmetic(
                         module, fallsBack ? Target::Avx2 : options.target)));
    }
    writeParameters(json, module);
    json.attributeObject("counts", [&] { writeCounts(json, program); });
    json.attribute("eval_ms", execution.milliseconds);
    if (precisionBits)
      json.attribute("precision_bits", *precisionBits);
    if (!execution.digest.empty())
      json.attribute("ciphertext_sha256", execution.digest);
  });
  return text + '\n';
}

} // namespace weft
