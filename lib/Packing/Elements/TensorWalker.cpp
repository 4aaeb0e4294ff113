#include "weft/Packing/Elements/TensorWalker.h"

#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/RegionUtils.h"
#include "weft/Analysis/Secretness.h"
#include "weft/Analysis/SourceOps.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/CKKS/IR/Ports.h"
#include "weft/Interpreter/Scalars.h"
#include "weft/Packing/Elements/Recurrences.h"
#include "weft/Support/Loops.h"

namespace weft::packing {

static SmallVector<Value> findLoopArguments(func::FuncOp function) {
  SmallVector<Value> found;
  function.walk([&](Operation *op) {
    if (isSourceLoop(op))
      llvm::append_range(found, getLoopBody(op).getArguments());
  });
  return found;
}

TensorWalker::TensorWalker(func::FuncOp function, const PackingConfig &config,
                           bool isTrial)
    : Walker(function, SmallVector<Value>(function.getArguments())),
      config(config), isTrial(isTrial), secrets(findSecrets(function)),
      varying(findLoopArguments(function)), arithmetic(graph),
      packer(graph, builder, config.target, config.capacity, isTrial) {}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

LogicalResult TensorWalker::checkType(Value value, Location loc) {
  Type type = value.getType();
  Type element = getElementTypeOrSelf(type);
  auto tensor = dyn_cast<RankedTensorType>(type);
  if ((!isa<FloatType>(element) && !element.isInteger(1)) ||
      (type != element &&
       (!tensor || !tensor.hasStaticShape() || tensor.getNumElements() == 0)))
    return emitError(loc, "in this function a secret must be a float or a "
                          "static tensor of them, not ")
           << type;
  return success();
}

TensorRef TensorWalker::get(Value value) {
  if (unknowns.contains(value))
    return tensors.at(value);
  const ClearValue &known = clear.values.at(value);
  Tensor tensor;
  for (Complex number : known.floats)
    tensor.elements.push_back({number.real()});
  bool isTruth = getElementTypeOrSelf(value).isInteger(1);
  for (int64_t number : known.integers)
    tensor.elements.push_back(
        {static_cast<double>(isTruth ? number != 0 : number)});
  tensor.isUniform =
      !varying.contains(value) && llvm::all_equal(tensor.elements);
  return makeTensor(std::move(tensor));
}

void TensorWalker::set(Value value, TensorRef tensor) {
  tensors[value] = std::move(tensor);
}

FailureOr<TensorRef> TensorWalker::roundPublic(Value value,
                                               const TensorRef &exact) {
  std::optional<rt::Function> rounding = getRoundingFunction(value.getType());
  Operation *op = value.getDefiningOp();
  if (!rounding ||
      (op && getRoundingMode(op) != llvm::RoundingMode::NearestTiesToEven))
    return emitError(
        value.getLoc(),
        "this value depends on a public argument, and the "
        "evaluator can round only to the nearest f32, f16 or bf16");
  return arithmetic.apply(*rounding, exact);
}

Scalars TensorWalker::getElements(Value value) {
  Scalars elements = get(value)->elements;
  elements.resize(getSize(value), Scalar(elements.front()));
  return elements;
}

void TensorWalker::assignUnknown(ArrayRef<Value> targets,
                                 ArrayRef<Value> sources) {
  auto copies = llvm::map_to_vector(sources, [&](Value v) { return get(v); });
  for (auto [target, copy] : llvm::zip_equal(targets, copies))
    tensors[target] = std::move(copy);
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

Layout TensorWalker::getCarriedLayout(Value value) const {
  return {MixedRadixLayout::getRowMajor(getShape(value)), config.capacity};
}

FailureOr<SmallVector<Value>> TensorWalker::getCiphertexts(ValueRange carried) {
  SmallVector<Value> ciphertexts;
  for (Value value : carried) {
    if (!isSecret(value))
      continue;
    FailureOr<Packed> packed =
        packer.packAs(getElements(value), getCarriedLayout(value));
    if (failed(packed))
      return failure();
    ciphertexts.append(packed->ciphertexts);
  }
  return ciphertexts;
}

void TensorWalker::setCiphertexts(ValueRange carried, ValueRange ciphertexts) {
  for (Value value : carried) {
    if (!isSecret(value))
      continue;
    Packed packed{getCarriedLayout(value), {}, packer.estimate.levels};
    packed.ciphertexts = ciphertexts.take_front(packed.layout.parts);
    ciphertexts = ciphertexts.drop_front(packed.layout.parts);
    tensors[value] = makeTensor({packer.addGiven(std::move(packed))});
  }
}

void TensorWalker::isolate(function_ref<void()> iteration) {
  packer.isolate(iteration);
}

LogicalResult TensorWalker::unrollSymbolically(Operation *loop,
                                               const Iterations &iterations) {
  if (failed(clear.countSteps(loop, iterations.trips)))
    return failure();
  loops.push_back(static_cast<int64_t>(iterations.trips));
  arithmetic.setLoops(loops);
  SmallVector<Reduction> reductions = findReductions(loop, secrets);
  for (const Reduction &reduction : reductions)
    deferredTerms[reduction.combiner] = {};
  SmallVector<Operation *> sums = findPromisedSums(loop);
  pausedPromises.insert_range(sums);
  for (uint64_t trip = 0; trip < iterations.trips; ++trip) {
    if (trip + 1 == iterations.trips)
      for (Operation *sum : sums)
        pausedPromises.erase(sum);
    if (failed(convertIteration(loop, iterations, trip)))
      return failure();
  }
  loops.pop_back();
  arithmetic.setLoops(loops);

  for (auto [combiner, term] : reductions) {
    Tensor terms{std::move(deferredTerms[combiner])};
    deferredTerms.erase(combiner);
    if (terms.elements.empty())
      continue;
    size_t size = getSize(term);
    Positions positions(terms.elements.size());
    for (auto [index, position] : llvm::enumerate(positions))
      position = index % size;
    Value carried = combiner->getOperand(combiner->getOperand(0) == term);
    arithmetic.start(combiner, getShape(term));
    FailureOr<TensorRef> result =
        reduce(combiner, get(carried), terms, positions, size);
    if (failed(result))
      return failure();
    set(carried, *result);
  }
  return success();
}

LogicalResult TensorWalker::estimateLoop(Operation *loop,
                                         const Iterations &iterations) {
  ValueRange carried = getLoopBody(loop).getArguments().drop_front();
  auto pack = [&] {
    FailureOr<SmallVector<Value>> ciphertexts = getCiphertexts(carried);
    if (succeeded(ciphertexts))
      setCiphertexts(carried, *ciphertexts);
    return LogicalResult(ciphertexts);
  };
  if (failed(pack()))
    return failure();
  Estimate &estimate = packer.estimate;
  Estimate before = estimate;
  if (failed(convertIteration(loop, iterations, 0)) || failed(pack()))
    return failure();
  auto others = static_cast<double>(iterations.trips - 1);
  estimate.cost += others * (estimate.cost - before.cost);
  estimate.levels += others * (estimate.levels - before.levels);
  return success();
}

LogicalResult TensorWalker::convertLoop(Operation *loop,
                                        const Iterations &iterations) {
  if (!loops.empty() || points || iterations.trips < 2 ||
      !secrets.involves(loop) ||
      shouldUnrollSymbolically(loop, iterations.trips, secrets))
    return unrollSymbolically(loop, iterations);

  // Compute the sites that the body reads from outside before the loop, so that
  // they are computed only once.
  SetVector<Value> outside;
  getUsedValuesDefinedAbove(loop->getRegions(), outside);
  for (Value value : outside)
    if (isSecret(value) && failed(packer.prepare(get(value)->elements)))
      return failure();
  return isTrial ? estimateLoop(loop, iterations) : roll(loop, iterations);
}

//===----------------------------------------------------------------------===//
// The function
//===----------------------------------------------------------------------===//

LogicalResult TensorWalker::run(Region &region) {
  FailureOr<ckks::Ports> ports = ckks::Ports::get(function);
  if (failed(ports))
    return failure();
  Block *body = builder.createBlock(&region);
  for (BlockArgument argument : function.getArguments()) {
    if (!isa<FloatType>(getElementTypeOrSelf(argument)))
      return emitError(argument.getLoc(), "an argument must hold floats, not ")
             << argument.getType();
    if (failed(checkType(argument, argument.getLoc())))
      return failure();
    Range range = Range::fromAttr(
                      function.getArgAttr(argument.getArgNumber(), kRangeAttr))
                      .value_or(Range());
    double resolution = ports->inputs[argument.getArgNumber()].resolution;
    Scalars elements;
    if (isSecret(argument)) {
      Packed packed{{config.arguments[inputs.size()], config.capacity}, {}};
      auto type =
          ckks::CiphertextType::get(builder.getContext(), packed.layout.slots);
      for (uint32_t part = 0; part < packed.layout.parts; ++part)
        packed.ciphertexts.push_back(
            body->addArgument(type, argument.getLoc()));
      inputs.push_back(packed.layout);
      elements = packer.addGiven(std::move(packed));
      graph.sites.back().range = range;
      graph.sites.back().resolution = resolution;
    }
    while (elements.size() < getSize(argument)) {
      elements.push_back({1, graph.publics.input(graph.publicInputs.size())});
      graph.publicInputs.push_back({range.low, range.high});
      graph.publicResolutions.push_back(resolution);
    }
    FailureOr<TensorRef> tensor = makeTensor({std::move(elements)});
    if (!isSecret(argument) && isNarrow(argument.getType()))
      tensor = roundPublic(argument, *tensor);
    if (failed(tensor))
      return failure();
    set(argument, *tensor);
  }
  for (Operation &op : function.front().without_terminator())
    if (failed(convert(&op)))
      return failure();

  Operation *terminator = function.front().getTerminator();
  SmallVector<Value> results;
  for (Value value : terminator->getOperands()) {
    if (!isa<FloatType>(getElementTypeOrSelf(value)))
      return emitError(terminator->getLoc(),
                       "this function must return floats, not ")
             << value.getType();
    builder.setLoc(value.getLoc());
    if (failed(checkType(value, value.getLoc())))
      return failure();
    FailureOr<Packed> packed =
        packer.packResult(getElements(value), getShape(value));
    if (failed(packed))
      return failure();
    results.append(packed->ciphertexts);
    outputs.push_back(std::move(packed->layout));
  }
  if (!isTrial)
    func::ReturnOp::create(builder, terminator->getLoc(), results);
  return success();
}

} // namespace weft::packing
