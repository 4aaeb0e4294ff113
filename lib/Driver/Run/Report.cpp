#include "Report.h"

#include "weft/Cost/ProgramStatistics.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "llvm/Support/JSON.h"

#include <cmath>

namespace weft {

static void writeParameters(llvm::json::OStream &json, ModuleOp module,
                            const rns::ProgramStatistics &statistics) {
  rns::RingAttr ring = rns::RingAttr::lookup(module);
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
  if (unsigned bits = ring.getBigBits()) {
    json.attribute("representation", "bigint");
    writePrimes("crt_primes", makeBasis(0, ring.getPrimes().size()));
    // The modulus 2^bits is written as factors of at most 2^50, which any
    // reader of JSON holds exactly.
    for (StringRef name : {"q", "p"})
      json.attributeArray(name, [&] {
        for (unsigned done = 0; done < bits; done += 50)
          json.value(uint64_t{1} << std::min(bits - done, 50U));
      });
  } else {
    writePrimes("q", subtract(makeBasis(0, ring.getPrimes().size()),
                              statistics.special));
    writePrimes("p", statistics.special);
  }
  auto gadgets = llvm::map_to_vector<1>(
      statistics.gadgets, [](rns::GadgetOp op) { return op.getValue(); });
  json.attribute("dnum", gadgets.front().digits.size());
  json.attributeArray("gadgets", [&] {
    for (const Gadget &gadget : gadgets)
      json.object([&] {
        json.attribute("primes", gadget.getBasis().size());
        json.attribute("digits", gadget.digits.size());
        json.attribute("special_primes", gadget.special.size());
      });
  });
}

static void writeCounts(llvm::json::OStream &json,
                        const rns::ProgramStatistics &statistics) {
  json.attribute("key_switches", statistics.counts.getKeySwitches());
  json.attribute("mod_ups", statistics.counts.getModUps());
  json.attribute("mod_downs", statistics.counts.getModDowns());
  json.attribute("bootstraps", statistics.counts.getBootstraps());
  json.attribute("rotation_keys", statistics.rotationKeys);
  json.attribute("launches", statistics.launches);
}

static void writeBootstrapping(llvm::json::OStream &json,
                               ckks::SummaryAttr summary,
                               const rns::ProgramStatistics &statistics) {
  json.attribute("order", summary.getSlim() ? "slim" : "standard");
  json.attribute("bits", summary.getBits());
  json.attribute("levels_left", summary.getLevels());
  json.attribute("predicted_ms", summary.getNanoseconds() / 1e6);
  json.attribute("amortized_mult_ms", summary.getAmortizedNanoseconds() / 1e6);
  unsigned bits = summary.getFailureBits();
  json.attribute("failure_probability", std::exp2(-static_cast<double>(bits)));
  json.attribute("evaluation_failure_probability",
                 statistics.getFailureProbability(bits));
}

std::string formatReport(const rns::LoweredProgram &program,
                         std::optional<unsigned> levels,
                         const Execution &execution) {
  auto module = program.getFunction()->getParentOfType<ModuleOp>();
  rns::ProgramStatistics statistics(program);
  std::string text;
  llvm::raw_string_ostream os(text);
  llvm::json::OStream json(os, /*IndentSize=*/2);
  json.object([&] {
    json.attribute("target", getName(execution.target));
    if (execution.arithmetic)
      json.attribute("arithmetic", getName(*execution.arithmetic));
    writeParameters(json, module, statistics);
    if (levels)
      json.attribute("levels", *levels);
    json.attributeArray("input_log_q", [&] {
      const rt::Signature &signature = program.getSignature();
      for (const rt::ValueSpec &input : signature.inputs) {
        const rt::PartSpec &part = input.parts.front();
        json.value(part.bits != 0
                       ? part.bits
                       : modulusBits(signature.ring.primes, part.basis));
      }
    });
    json.attribute("instances", statistics.instances);
    json.attributeObject("counts", [&] { writeCounts(json, statistics); });
    if (auto summary = module->getAttrOfType<ckks::SummaryAttr>(
            ckks::SummaryAttr::kAttrName))
      json.attributeObject("bootstrapping", [&] {
        writeBootstrapping(json, summary, statistics);
      });
    if (levels)
      json.attribute("setup_ms", execution.setupMilliseconds);
    json.attribute("eval_ms", execution.milliseconds);
    if (execution.streamMilliseconds)
      json.attribute("stream_ms", *execution.streamMilliseconds);
    json.attribute("peak_host_bytes", execution.peakHostBytes);
    if (execution.gpuBytes)
      json.attribute("gpu_bytes", *execution.gpuBytes);
    if (execution.precisionBits)
      json.attribute("precision_bits", *execution.precisionBits);
    if (!execution.digest.empty())
      json.attribute("ciphertext_sha256", execution.digest);
  });
  return text + '\n';
}

} // namespace weft
