#include "weft/Analysis/Cost.h"
#include "weft/Dialect/RNS/IR/RNSOps.h"
#include "weft/Dialect/RNS/Transforms/Passes.h"

namespace weft::rns {

#define GEN_PASS_DEF_RNSSELECTDNUM
#include "weft/Dialect/RNS/Transforms/Passes.h.inc"

/// The work that a gadget's choice affects, and the work that no choice does.
static Workload getWorkload(ModuleOp module, GadgetOp gadget) {
  auto isOurs = [&](FlatSymbolRefAttr name) {
    return name && name.getAttr() == gadget.getSymNameAttr();
  };
  Workload workload;
  module.walk([&](Operation *op) {
    if (auto up = dyn_cast<ModUpOp>(op)) {
      if (isOurs(up.getType().getGadget()))
        workload.addModUp(up.getType().getBasis());
    } else if (auto product = dyn_cast<KeyProductOp>(op)) {
      if (isOurs(product.getFirst().getType().getGadget()))
        workload.addKeyProduct(getBasis(product.getFirst()),
                               product.getGalois());
    } else if (auto down = dyn_cast<ModDownOp>(op)) {
      if (isOurs(down.getInput().getType().getGadget()))
        workload.addModDown(getBasis(down.getInput()), getBasis(down));
    } else if (auto rescale = dyn_cast<RescaleOp>(op)) {
      workload.addRescale(getBasis(rescale.getInput()), getBasis(rescale));
    } else if (op->hasTrait<Fusible>()) {
      PolyType type = getPolyType(op->getResult(0));
      workload.addPointwise(type.getBasis().size(), isOurs(type.getGadget()));
    }
  });
  return workload;
}

namespace {
struct SelectDnumPass : impl::RNSSelectDnumBase<SelectDnumPass> {
  using Base::Base;

  void runOnOperation() override {
    for (GadgetOp gadget : getOperation().getOps<GadgetOp>())
      if (!gadget.isSelected() && failed(select(gadget)))
        return signalPassFailure();
  }

private:
  LogicalResult select(GadgetOp gadget) {
    ModuleOp module = getOperation();
    RingAttr ring = RingAttr::lookup(module);
    std::optional<Target> parsed = parseTarget(target);
    if (!ring)
      return emitError(module.getLoc(), "expected an 'rns.ring'");
    if (!parsed)
      return emitError(module.getLoc(), "unknown target '") << target << "'";

    Workload workload = getWorkload(module, gadget);
    size_t primes = workload.getKeyBasis().size();
    if (primes != 0 && dnum > primes)
      return emitError(gadget.getLoc(), "dnum=")
             << dnum.getValue() << " exceeds the " << primes
             << " primes that keys cover";
    auto candidates = priceDnums(workload, ring.getValue(), *parsed, dnum);
    if (candidates.empty())
      return emitError(gadget.getLoc(),
                       "the ring's security leaves no room for "
                       "the special primes of key switching");
    const DnumCandidate &best = candidates.front();
    module->setAttr(RingAttr::kAttrName,
                    RingAttr::get(&getContext(), best.ring));
    gadget.setValue(best.gadget);
    return success();
  }
};
} // namespace

} // namespace weft::rns
