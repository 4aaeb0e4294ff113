#include "weft/Analysis/Cost.h"
#include "weft/Dialect/RNS/IR/RNSOps.h"
#include "weft/Dialect/RNS/Transforms/Passes.h"
#include "weft/Support/Loops.h"
#include "weft/Support/Remarks.h"

namespace weft::rns {

#define GEN_PASS_DEF_RNSSELECTDNUM
#include "weft/Dialect/RNS/Transforms/Passes.h.inc"

static double countLaunches(Operation *op) {
  if (isa<ModUpOp>(op))
    return Workload::kModUpLaunches;
  if (isa<ModDownOp, ModRaiseOp, RescaleOp>(op))
    return Workload::kDivisionLaunches;
  return isa<KeyProductOp>(op) ? Workload::kKeyProductLaunches : 0;
}

/// The most launches that run one after another. A loop waits for all that
/// precedes it, and so do each iteration and all that follows.
static double findLongestChain(Block &block) {
  DenseMap<Operation *, double> chains;
  double start = 0;
  double longest = 0;
  for (Operation &op : block) {
    if (std::optional<uint64_t> trips = getTripCount(&op))
      start = longest += *trips * findLongestChain(getLoopBody(&op));
    double chain = start;
    for (Value operand : op.getOperands())
      chain = std::max(chain, chains.lookup(operand.getDefiningOp()));
    longest = std::max(longest, chains[&op] = chain + countLaunches(&op));
  }
  return longest;
}

/// The work that a gadget's choice affects, and the work that no choice does.
static Workload getWorkload(ModuleOp module, GadgetOp gadget) {
  auto isOurs = [&](FlatSymbolRefAttr name) {
    return name && name.getAttr() == gadget.getSymNameAttr();
  };
  Workload workload;
  for (func::FuncOp function : module.getOps<func::FuncOp>())
    for (Block &block : function)
      workload.addChain(findLongestChain(block));
  module.walk([&](Operation *op) {
    workload.setRuns(countRuns(op));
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
    } else if (auto raise = dyn_cast<ModRaiseOp>(op)) {
      // Like a division, it converts some limbs to all the others.
      BasisRef from = getBasis(raise.getInput());
      workload.addRescale(from, subtract(getBasis(raise), from));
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
    auto *best = llvm::find_if(candidates, [&](const DnumCandidate &each) {
      return each.fits(maxKeyBytes);
    });
    if (best == candidates.end())
      return emitError(gadget.getLoc(),
                       "no dnum keeps the keys within max-key-bytes=")
             << maxKeyBytes.getValue();
    module->setAttr(RingAttr::kAttrName,
                    RingAttr::get(&getContext(), best->ring));
    gadget.setValue(best->gadget);
    remarkPassed(*this, gadget.getLoc(), "Dnum",
                 "dnum {0} with {1} special primes, of {2} candidates",
                 best->getDnum(), best->gadget.special.size(),
                 candidates.size());

    std::ranges::sort(candidates, {}, &DnumCandidate::getDnum);
    gadget.setPricesAttr(ArrayAttr::get(
        &getContext(),
        llvm::map_to_vector(
            candidates, [&](const DnumCandidate &each) -> Attribute {
              return PriceAttr::get(&getContext(), each.getDnum(),
                                    each.gadget.special.size(), each.keyBytes,
                                    std::llround(1000 * each.microseconds));
            })));
    gadget.setTarget(target);
    return success();
  }
};
} // namespace

} // namespace weft::rns
