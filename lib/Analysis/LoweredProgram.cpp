#include "weft/Analysis/LoweredProgram.h"

#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/CKKS/IR/Ports.h"

namespace weft::rns {

static rt::Basis toRuntime(BasisRef basis) { return basis.vec(); }

static std::vector<rt::ValueSpec> describePorts(ArrayRef<PortAttr> ports,
                                                ArrayRef<Type> types) {
  std::vector<rt::ValueSpec> specs;
  for (PortAttr port : ports) {
    specs.push_back({{port.getShape().asArrayRef().vec(), port.getComplex(),
                      port.getRange()[0], port.getRange()[1]},
                     port.getSlots(),
                     {},
                     *ckks::toRuntime(port.getMap()),
                     port.getPacked()});
    describeElements(port.getElements(), specs.back());
    if (std::optional<rt::TensorSpec> given =
            describeOneHot(port.getElements(), specs.back().shape))
      static_cast<rt::TensorSpec &>(specs.back()) = *given;
    auto errors = ckks::ErrorPlan::fromAttr(port.getErrors());
    specs.back().error = errors.total;
    specs.back().grid = errors.grid;
    if (port.getGuards())
      for (auto [kind, threshold] :
           llvm::enumerate(port.getGuards().asArrayRef()))
        if (threshold != 0)
          specs.back().guards.push_back(
              {static_cast<rt::GuardSpec::Kind>(kind), threshold});
    for (auto [index, scale] : llvm::enumerate(port.getScales())) {
      specs.back().parts.push_back(
          {toRuntime(cast<PolyType>(types.front()).getBasis()),
           scale.getValue().toRuntime(),
           port.getBits() ? static_cast<unsigned>(port.getBits()[index]) : 0});
      types = types.drop_front(2);
    }
  }
  return specs;
}

FailureOr<LoweredProgram> LoweredProgram::get(ModuleOp module) {
  auto functions = module.getOps<func::FuncOp>();
  LoweredProgram result;
  SignatureAttr ports;
  if (llvm::hasSingleElement(functions)) {
    result.function = *functions.begin();
    ports =
        result.function->getAttrOfType<SignatureAttr>(SignatureAttr::kAttrName);
  }
  if (!ports || !result.function.getBody().hasOneBlock())
    return emitError(module.getLoc(),
                     "expected one function with an "
                     "'rns.signature'; run he-opt --he-pipeline");

  RingAttr ring = RingAttr::lookup(module);
  result.signature = {
      result.function.getName().str(),
      {ring.getLogN(), ring.getPrimes().vec(), ring.getSecurity(),
       ring.getBigBits()},
      ports.getPrecision(),
      {},
      describePorts(ports.getInputs(), result.function.getArgumentTypes()),
      describePorts(ports.getOutputs(), result.function.getResultTypes())};
  result.signature.askedPrecision = ports.getAsked();
  if (StringAttr digest = ports.getDigest())
    result.signature.digest = digest.str();
  result.collectPublicInputs();
  result.collectKeys();
  return result;
}

void LoweredProgram::collectPublicInputs() {
  ckks::PublicsAttr publics = ckks::PublicsAttr::lookup(function);
  if (!publics)
    return;
  for (ckks::ArgumentAttr argument : publics.getArguments()) {
    Range range = *Range::fromAttr(argument.getRange());
    signature.publicInputs.push_back({argument.getShape().asArrayRef().vec(),
                                      /*isComplex=*/false, range.low,
                                      range.high});
    describeElements(argument.getElements(), signature.publicInputs.back());
    publicPositions.push_back(argument.getPosition());
  }
}

const rt::TensorSpec &LoweredProgram::getInput(unsigned position) const {
  size_t publicsBefore =
      llvm::lower_bound(publicPositions, position) - publicPositions.begin();
  if (isPublic(position))
    return signature.publicInputs[publicsBefore];
  return signature.inputs[position - publicsBefore];
}

void LoweredProgram::collectKeys() {
  function.walk([&](KeyOp op) {
    Key &key = keys[{op.getGadgetAttr(), op.getGalois()}];
    key.used = unite(key.used, op.getType().getBasis());
    key.digits.push_back(op.getDigit());
  });
  for (auto &[name, key] : keys) {
    Gadget gadget =
        SymbolTable::lookupNearestSymbolFrom<GadgetOp>(function, name.first)
            .getValue();
    key.index = signature.keys.size();
    rt::KeySpec &spec = signature.keys.emplace_back(
        rt::KeySpec{name.second, {}, toRuntime(gadget.special)});
    SmallVector<uint32_t> asked = std::exchange(key.digits, {});
    for (auto [number, digit] : llvm::enumerate(gadget.digits)) {
      Basis cut = intersect(digit, key.used);
      if (cut.empty() && !llvm::is_contained(asked, number))
        continue;
      key.digits.push_back(number);
      spec.digits.push_back(toRuntime(cut.empty() ? digit : cut));
    }
  }
}

rt::KeyPart LoweredProgram::getKeyPart(KeyOp op) const {
  const Key &key = keys.find({op.getGadgetAttr(), op.getGalois()})->second;
  return {key.index,
          static_cast<uint32_t>(positionOf(key.digits, op.getDigit())),
          op.getPart()};
}

} // namespace weft::rns
