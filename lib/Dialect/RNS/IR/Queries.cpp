// Questions that passes and emitters ask about rns values.

#include "weft/Dialect/RNS/IR/RNSOps.h"
#include "weft/detail/NumberTheory.h"

namespace weft::rns {

SmallVector<uint64_t> getResidues(Attribute scalar, ArrayRef<uint64_t> primes,
                                  BasisRef basis) {
  SmallVector<uint64_t> residues;
  for (auto [limb, prime] : llvm::enumerate(basis)) {
    auto q = static_cast<int64_t>(primes[prime]);
    auto integer = dyn_cast<IntegerAttr>(scalar);
    residues.push_back(
        rt::reduceSigned(integer ? integer.getValue().srem(q)
                                 : cast<DenseI64ArrayAttr>(scalar)[limb],
                         q));
  }
  return residues;
}

Attribute getIntegerScalar(MLIRContext *context, const APInt &value) {
  unsigned width = llvm::alignTo(value.getSignificantBits(), 64);
  return IntegerAttr::get(IntegerType::get(context, width),
                          value.sextOrTrunc(width));
}

static void visitSources(Value value, BasisRef wanted,
                         function_ref<void(Value, BasisRef)> visit) {
  Operation *view = value.getDefiningOp();
  if (!isView(view))
    return visit(value, wanted);
  for (Value part : view->getOperands())
    if (Basis shared = intersect(getBasis(part), wanted); !shared.empty())
      visitSources(part, shared, visit);
}

void forEachSource(Value value, function_ref<void(Value, BasisRef)> visit) {
  visitSources(value, getBasis(value), visit);
}

bool isPlaintext(Value value) {
  bool found = false;
  forEachSource(value, [&](Value source, BasisRef) {
    found |= source.getDefiningOp<EncodeOp>() != nullptr;
  });
  return found;
}

StringRef whyNotAKernel(ArrayRef<Operation *> ops,
                        function_ref<bool(Operation *)> contains) {
  auto isInternal = [&](Value value) {
    return value.getDefiningOp() && contains(value.getDefiningOp());
  };

  Operation *transform = nullptr;
  for (Operation *op : ops) {
    if (!op->hasTrait<Fusible>())
      return "can hold only point-wise operations and the lower stratum";
    PolyType type = getPolyType(op->getResult(0));
    if (type.getGadget() ||
        type.getBasis() != getBasis(ops.front()->getResult(0)))
      return "must compute over one explicit basis";
    if (isTransform(op) && std::exchange(transform, op))
      return "can hold only one transform";

    bool readsInternal = llvm::any_of(op->getOperands(), isInternal);
    if (readsInternal && isa<ConvertOp, DotOp>(op))
      return "can convert and accumulate only its arguments";
    if (readsInternal && isa<AutomorphismOp>(op) &&
        llvm::any_of(op->getUsers(), contains))
      return "can permute only as it loads or stores";
  }
  if (!transform)
    return {};

  // Registers do not last through a transform.
  SmallPtrSet<Operation *, 16> before = {transform};
  for (Operation *op : llvm::reverse(ops))
    if (before.contains(op))
      for (Value operand :
           llvm::make_filter_range(op->getOperands(), isInternal))
        before.insert(operand.getDefiningOp());
  for (Operation *op : ops)
    for (Value operand : op->getOperands())
      if (Operation *source = operand.getDefiningOp(); !before.contains(op) &&
                                                       source != transform &&
                                                       before.contains(source))
        return "cannot use a value on both sides of its transform";
  return {};
}

} // namespace weft::rns
