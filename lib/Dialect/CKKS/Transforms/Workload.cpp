#include "Workload.h"

#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/detail/NumberTheory.h"

namespace weft::ckks {

Workload getWorkload(func::FuncOp function, const LevelChain &chain) {
  Workload workload;
  DenseSet<Value> decomposed;
  DenseMap<Value, double> chains;
  for (Operation &op : function.front()) {
    if (!isa<CKKSDialect>(op.getDialect()) || isa<ZeroOp>(op))
      continue;
    BasisRef from =
        chain.levels[getCiphertextType(op.getOperand(0)).getLevel()];
    BasisRef to = chain.levels[getCiphertextType(op.getResult(0)).getLevel()];
    bool switchesKeys = isa<RotateOp, ConjugateOp, RelinearizeOp>(op);
    double launches = std::max(chains.lookup(op.getOperand(0)),
                               chains.lookup(op.getOperands().back()));
    if (switchesKeys)
      launches += Workload::kModUpLaunches + Workload::kKeyProductLaunches;
    if (switchesKeys || isa<RescaleOp>(op))
      launches += Workload::kDivisionLaunches;
    workload.addChain(chains[op.getResult(0)] = launches);

    if (switchesKeys) {
      if (decomposed.insert(op.getOperand(0)).second)
        workload.addModUp(from);
      uint32_t galois =
          isa<ConjugateOp>(op) ? rt::conjugationElement(chain.ring.logN) : 0;
      if (auto rotate = dyn_cast<RotateOp>(op))
        galois = rt::rotationElement(rotate.getSteps(), chain.ring.logN);
      workload.addKeyProduct(from, galois);
    }
    for (int part = 0; part < 2; ++part) {
      if (switchesKeys)
        workload.addModDown(from, to);
      else if (isa<RescaleOp>(op))
        workload.addRescale(from, to);
      else
        workload.addPointwise(to.size());
    }
  }
  return workload;
}

} // namespace weft::ckks
