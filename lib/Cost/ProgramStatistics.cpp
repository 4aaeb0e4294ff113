#include "weft/Cost/ProgramStatistics.h"

#include "mlir/IR/Matchers.h"
#include "weft/Analysis/Launches.h"
#include "weft/Cost/LaunchWork.h"
#include "weft/Cost/Primitives.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/CKKS/IR/Instances.h"
#include "weft/Dialect/CKKS/IR/Publics.h"
#include "weft/detail/engine/Engine.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

namespace weft::rns {

std::string formatBytes(uint64_t bytes) {
  return llvm::formatv("{0:F1} MB", bytes / 1e6);
}

std::string Footprint::str() const {
  return llvm::formatv("{0}: keys {1}, plaintexts {2}, arena {3}",
                       formatBytes(total()), formatBytes(keys),
                       formatBytes(plaintexts), formatBytes(arena));
}

/// A plaintext is stored once, without its repeats, over the primes that it is
/// used at.
static uint64_t countStoredWords(func::FuncOp function, unsigned logN) {
  DenseMap<std::pair<Attribute, Attribute>, Basis> stored;
  uint64_t words = 0;
  function.walk([&](EncodeOp op) {
    Attribute constant;
    matchPattern(op.getSlots(), m_Constant(&constant));
    Basis &basis = stored[{constant, op.getScale()}];
    Basis added = subtract(op.getType().getBasis(), basis);
    basis = unite(basis, added);
    uint64_t slots = op.getSlots().getType().getNumElements();
    words += added.size() *
             rt::countPlaintextWords(
                 slots, ckks::getTiles(op.getSlots()) != nullptr, logN);
  });
  return words;
}

static uint64_t countKeyBytes(const rt::Signature &signature,
                              const Ring &ring) {
  uint64_t bytes = 0;
  for (const rt::KeySpec &key : signature.keys) {
    size_t limbs = key.special.size();
    for (const rt::Basis &digit : key.digits)
      limbs += digit.size();
    bytes += getKeyBytes(ring, key.digits.size(), limbs);
  }
  return bytes;
}

static Footprint getFootprint(const LoweredProgram &program) {
  func::FuncOp function = program.getFunction();
  Ring ring = RingAttr::lookup(function).getValue();
  auto arena = function->getAttrOfType<ArenaAttr>(ArenaAttr::kAttrName);
  return {countKeyBytes(program.getSignature(), ring),
          countStoredWords(function, ring.logN) * (ring.word / 8),
          arena.getLimbs() * getLimbBytes(ring) * ckks::getInstances(function)};
}

ProgramStatistics::ProgramStatistics(const LoweredProgram &program)
    : instances(ckks::getInstances(program.getFunction())),
      memory(getFootprint(program)) {
  func::FuncOp function = program.getFunction();
  llvm::append_range(gadgets,
                     function->getParentOfType<ModuleOp>().getOps<GadgetOp>());
  GadgetOp top = gadgets.front();
  special = top.getAdded() ? Basis(top.getAdded()->getIndices())
                           : top.getValue().special;
  auto one = function->getAttrOfType<CountsAttr>(CountsAttr::kAttrName);
  counts = CountsAttr::get(one.getContext(), instances * one.getKeySwitches(),
                           instances * one.getModUps(),
                           instances * one.getModDowns(),
                           instances * one.getBootstraps());
  rotationKeys =
      llvm::count_if(program.getSignature().keys, [](const rt::KeySpec &key) {
        return rt::KeySpec::elementOf(key.galois) != 1;
      });

  for (ArrayRef<KernelOp> kernels : getLaunches(function.front())) {
    uint64_t runs = countRuns(kernels.front());
    launches += runs;
    limbTransforms += instances * runs * LaunchWork(kernels).transforms;
  }
}

double ProgramStatistics::getFailureProbability(unsigned failureBits) const {
  return std::min(1.0, static_cast<double>(counts.getBootstraps()) *
                           std::exp2(-static_cast<double>(failureBits)));
}

} // namespace weft::rns
