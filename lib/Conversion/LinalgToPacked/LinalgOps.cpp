// Turns a `linalg` operation into layers: its body on whole tensors, and then
// the sum, the maximum or the running sum of each output.

#include "LayerFinder.h"
#include "Reductions.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "weft/Interpreter/Scalars.h"

namespace weft::packed {

using rt::Function;

/// How the points of the loops make one result.
struct LayerFinder::Output {
  enum Kind { Elementwise, Sum, Extreme, Scan };

  Kind kind;
  OpResult result;
  OpOperand *init;
  /// What each point writes, or combines with the running value.
  Value term;
  Operation *combiner = nullptr;
  /// If the term is one operand's element times public weights, that operand,
  /// the weights, and the operations that multiply. A layer then reads the
  /// operand directly, and no tensor has an element for every point.
  OpOperand *operand = nullptr;
  SmallVector<Value> weights = {};
  SmallVector<Operation *> products = {};
};

/// The loops with several iterations that do not move an index of `map`.
static SmallVector<unsigned> findReducedLoops(AffineMap map,
                                              ArrayRef<int64_t> bounds) {
  return llvm::filter_to_vector(
      llvm::seq<unsigned>(bounds.size()), [&](unsigned loop) {
        return bounds[loop] > 1 && !map.isFunctionOfDim(loop);
      });
}

/// The layer that takes the points of the loops to `output`.
static ShapedContraction getWriter(linalg::LinalgOp op, OpOperand *output,
                                   ArrayRef<int64_t> bounds) {
  ShapedContraction writer =
      ShapedContraction::getIdentity(op.getContext(), bounds);
  writer.writes = op.getMatchingIndexingMap(output);
  writer.outputShape = llvm::to_vector(getShape(output->get()));
  return writer;
}

/// Whether the points write each element of the output exactly once.
static bool isOneToOne(const ShapedContraction &writer) {
  return writer.isCopy() &&
         writer.countPoints() == llvm::product_of(writer.outputShape, 1.0);
}

/// Whether each element of `init` has its own points, which differ only in the
/// reduced loops.
static bool hasOwnWindows(linalg::LinalgOp op, OpOperand *init,
                          ArrayRef<int64_t> bounds) {
  SmallVector<int64_t> starts(bounds);
  for (unsigned loop :
       findReducedLoops(op.getMatchingIndexingMap(init), bounds))
    starts[loop] = 1;
  return isOneToOne(getWriter(op, init, starts));
}

bool LayerFinder::ignoresPadding(OpOperand &use, double padding) const {
  auto op = dyn_cast<linalg::LinalgOp>(use.getOwner());
  if (!op || op->getNumResults() != 1 || !op.isDpsInput(&use))
    return false;
  Value element = op.getMatchingBlockArgument(&use);
  std::optional<Reduction> reduction = Reduction::match(op, 0);
  return reduction && reduction->term == element && element.hasOneUse() &&
         isIdentityOfExtreme(*getFunction(reduction->combiner), padding);
}

FailureOr<LayerFinder::Output> LayerFinder::classify(linalg::LinalgOp op,
                                                     OpResult result) {
  OpOperand *init = op.getDpsInitOperand(result.getResultNumber());
  Value old = op.getMatchingBlockArgument(init);
  Value yielded = op.getMatchingYieldValue(init)->get();
  Output output{Output::Elementwise, result, init, yielded};
  std::optional<Reduction> reduction =
      Reduction::match(op, result.getResultNumber());
  std::optional<Function> function =
      reduction ? getFunction(reduction->combiner) : std::nullopt;
  bool isExtreme = function == Function::Max || function == Function::Min;
  // A reduction over one element writes each output once, but is still one.
  bool isRunning = !old.use_empty() && secrets.contains(old) &&
                   !secrets.contains(init->get());
  auto sum = yielded.getDefiningOp<arith::AddFOp>();
  if (function == Function::Add && secrets.contains(reduction->term)) {
    output = {Output::Sum, result, init, reduction->term, reduction->combiner};
  } else if (isOneToOne(getWriter(op, init, bounds)) && !isRunning) {
    output.kind = Output::Elementwise;
  } else if (isExtreme && hasOwnWindows(op, init, bounds)) {
    output = {Output::Extreme, result, init, reduction->term,
              reduction->combiner};
  } else if (sum && old.hasOneUse() && *old.user_begin() == sum &&
             hasOwnWindows(op, init, bounds) &&
             findReducedLoops(op.getMatchingIndexingMap(init), bounds).size() <=
                 1) {
    output = {Output::Scan, result, init, sum->getOperand(sum.getLhs() == old),
              sum};
  } else {
    return decline(op, "must be element-wise, or a sum, a maximum, a minimum "
                       "or a running sum");
  }
  if (output.combiner &&
      !output.combiner->getDiscardableAttrDictionary().empty())
    return decline(op, "has an attribute on its running value");
  if (!secrets.contains(output.term) ||
      output.term.getParentBlock() != op.getBlock())
    return decline(op, "must compute each element from a secret tensor");
  if (output.kind != Output::Sum && output.kind != Output::Extreme)
    return output;

  Output direct = output;
  Value factor = output.term;
  while (auto product = factor.getDefiningOp<arith::MulFOp>()) {
    bool isRight = secrets.contains(product.getRhs());
    if (output.kind != Output::Sum || !product->hasOneUse() ||
        !product->getDiscardableAttrDictionary().empty() ||
        secrets.contains(product->getOperand(!isRight)))
      return output;
    direct.products.push_back(product);
    direct.weights.push_back(product->getOperand(!isRight));
    factor = product->getOperand(isRight);
  }
  auto element = dyn_cast<BlockArgument>(factor);
  if (!element || element.getOwner() != op.getBlock() || !element.hasOneUse() ||
      !op.isDpsInput(op.getMatchingOpOperand(element)))
    return output;
  direct.operand = op.getMatchingOpOperand(element);
  return direct;
}

LogicalResult LayerFinder::convertLinalg(linalg::LinalgOp op) {
  if (!op.hasPureTensorSemantics() ||
      !llvm::all_of(op.getIndexingMapsArray(), getLinearIndices))
    return decline(op, "must have linear indexing maps");
  bounds = op.getStaticLoopRanges();
  if (llvm::is_contained(bounds, 0))
    return decline(op, "has no points");
  // This checks the bounds of every index. No point is listed, so there may be
  // any number of them.
  FailureOr<IterationDomain> domain =
      IterationDomain::get(op, /*logMaxPoints=*/63);
  if (failed(domain))
    return failure();

  SmallVector<Output, 1> outputs;
  for (OpResult result : op->getResults()) {
    // PyTorch's maximum has an index as its second result, which is seldom
    // used.
    OpOperand *init = op.getDpsInitOperand(result.getResultNumber());
    Value old = op.getMatchingBlockArgument(init);
    if (result.use_empty() && old.hasOneUse() &&
        op.getMatchingYieldValue(init)->get() == old)
      continue;
    FailureOr<Output> output = classify(op, result);
    if (failed(output))
      return failure();
    outputs.push_back(std::move(*output));
  }
  if (failed(runPublicPart(op, *domain)) || failed(runSecretPart(op, outputs)))
    return failure();
  return success(llvm::all_of(outputs, [&](const Output &output) {
    return output.result.use_empty() ||
           succeeded(define(output.result, convertOutput(op, output)));
  }));
}

/// Gives each public scalar of a body its value at the points of `publicShape`.
LogicalResult LayerFinder::runPublicPart(linalg::LinalgOp op,
                                         const IterationDomain &domain) {
  Block &block = *op.getBlock();
  publicShape.assign(bounds.size(), 1);
  SmallVector<std::pair<Value, StridedBox>> boxes;
  for (OpOperand &operand : op->getOpOperands()) {
    Value element = op.getMatchingBlockArgument(&operand);
    if (!element.use_empty() && !secrets.contains(element))
      boxes.emplace_back(element, domain.getBox(operand));
  }
  for (auto index : block.getOps<linalg::IndexOp>())
    boxes.emplace_back(index, domain.getIndexBox(index.getDim()));
  for (const StridedBox &box : llvm::make_second_range(boxes))
    for (auto [size, stride, bound] :
         llvm::zip_equal(publicShape, box.strides, bounds))
      size = stride == 0 ? size : bound;
  if (llvm::product_of(publicShape, 1.0) > kMaxBodyElements)
    return decline(op, "has too many different weights");

  for (auto &[value, box] : boxes) {
    box.shape = publicShape;
    ClearValue points;
    if (auto element = dyn_cast<BlockArgument>(value))
      points = clear.values.at(op.getMatchingOpOperand(element)->get())
                   .gather(box, 0, box.size());
    else
      llvm::append_range(points.integers, box.getPositions());
    clear.values[value] = std::move(points);
  }
  for (Operation &inner : block.without_terminator())
    if (!secrets.involves(&inner) && failed(runInClear(&inner)))
      return failure();
  return success();
}

/// Gives each secret scalar of a body its tensor, but for those that a
/// reduction takes care of.
LogicalResult LayerFinder::runSecretPart(linalg::LinalgOp op,
                                         ArrayRef<Output> outputs) {
  for (OpOperand &operand : op->getOpOperands()) {
    Value element = op.getMatchingBlockArgument(&operand);
    if (element.use_empty() || !secrets.contains(operand.get()) ||
        llvm::any_of(outputs, [&](const Output &output) {
          return output.operand == &operand ||
                 (output.combiner && output.init == &operand);
        }))
      continue;
    if (!tensors.contains(operand.get()))
      return decline(op, "must read its secrets from tensors");
    bool isInPlace = getWriter(op, &operand, bounds).isScaling();
    tensors[element] =
        isInPlace ? take(operand.get())
                  : layers.read(share(operand.get()),
                                op.getMatchingIndexingMap(&operand), bounds);
  }
  for (Operation &inner : op.getBlock()->without_terminator()) {
    const Output *owner = llvm::find_if(outputs, [&](const Output &output) {
      return output.combiner == &inner ||
             llvm::is_contained(output.products, &inner);
    });
    if (owner == outputs.end()
            ? secrets.involves(&inner) && failed(convert(&inner))
            : owner->kind == Output::Scan &&
                  failed(define(inner.getResult(0), convertScan(op, *owner))))
      return failure();
  }
  return success();
}

LayerFinder::Result LayerFinder::convertOutput(linalg::LinalgOp op,
                                               const Output &output) {
  if (!output.operand && !tensors.contains(output.term))
    return decline(op, "must compute each element from a secret tensor");
  if (output.kind == Output::Extreme)
    return convertExtreme(op, output);
  if (output.kind != Output::Elementwise)
    return convertSum(op, output);
  ShapedContraction writer = getWriter(op, output.init, bounds);
  LazyTensor points = take(output.term);
  return writer.isScaling()
             ? points
             : layers.accumulate(points, writer.writes, writer.outputShape);
}

LayerFinder::Result LayerFinder::convertSum(linalg::LinalgOp op,
                                            const Output &output) {
  ShapedContraction sum = getWriter(op, output.init, bounds);
  if (output.operand)
    sum.reads = op.getMatchingIndexingMap(output.operand);
  Value terms = output.operand ? output.operand->get() : output.term;
  if (!tensors.contains(terms))
    return decline(op, "must read its secrets from tensors");
  Result total;
  if (output.weights.size() == 1 && holdsPublicSteps(output.weights.front())) {
    sum.weights = readPublicSteps(output.weights.front(), publicShape);
    total = contractWithPublicSteps(op, share(terms), sum, sum.outputShape);
  } else {
    for (Value weight : output.weights) {
      FailureOr<CompactTensor> known = getPublic(op, weight, publicShape);
      if (failed(known))
        return failure();
      sum.weights = known->combine(sum.weights, std::multiplies());
    }
    total = layers.contract(share(terms), sum, sum.outputShape);
  }
  if (failed(total))
    return failure();
  Value start = output.init->get();
  if (holdsPublicSteps(start))
    return layers.addPublicSteps(std::move(*total),
                                 readPublicSteps(start, sum.outputShape));
  Result init = getOperand(op, start, sum.outputShape);
  if (failed(init))
    return failure();
  return layers.add(std::move(*total), std::move(*init));
}

LayerFinder::Result LayerFinder::convertExtreme(linalg::LinalgOp op,
                                                const Output &output) {
  Function extreme = *getFunction(output.combiner);
  AffineMap writes = op.getMatchingIndexingMap(output.init);
  Value terms = output.operand ? output.operand->get() : output.term;
  Windows windows{
      bounds,
      *getLinearIndices(output.operand
                            ? op.getMatchingIndexingMap(output.operand)
                            : builder.getMultiDimIdentityMap(bounds.size())),
      findReducedLoops(writes, bounds)};
  bool isShared = !terms.hasOneUse();
  if (auto pad = terms.getDefiningOp<tensor::PadOp>();
      pad && !tensors.contains(terms)) {
    for (auto [index, low] : llvm::zip(windows.indices, pad.getStaticLow()))
      index.constant -= low;
    terms = pad.getSource();
    isShared |= !terms.hasOneUse();
  }
  if (!tensors.contains(terms) || !windows.isRegular(tensors.at(terms).shape))
    return decline(op, "must take each maximum or minimum over a box, which "
                       "is not all padding");
  if (isShared)
    layers.compute(tensors.at(terms));
  if (!output.operand &&
      failed(checkComputable(output.combiner, tensors.at(terms))))
    return failure();

  Value init = output.init->get();
  LazyTensor pooled = poolExtremes(layers, extreme, take(terms), windows,
                                   writes, getShape(init));
  if (!secrets.contains(init) &&
      llvm::all_of(clear.values.at(init).floats, [&](Complex start) {
        return isIdentityOfExtreme(extreme, start.real());
      }))
    return pooled;
  Result start = getOperand(op, init, getShape(init));
  if (failed(start))
    return failure();
  return getExtreme(layers, extreme, std::move(pooled), std::move(*start));
}

/// The running sum at each point.
LayerFinder::Result LayerFinder::convertScan(linalg::LinalgOp op,
                                             const Output &output) {
  if (!tensors.contains(output.term))
    return decline(op, "must compute each element from a secret tensor");
  AffineMap map = op.getMatchingIndexingMap(output.init);
  Result start = getOperand(op, output.init->get(), getShape(output.result));
  LazyTensor &terms = tensors.at(output.term);
  if (failed(start) || failed(checkComputable(output.combiner, terms)))
    return failure();
  // The total reads the terms too.
  if (!output.result.use_empty())
    layers.compute(terms);
  LazyTensor sums = take(output.term);
  for (unsigned loop : findReducedLoops(map, bounds))
    sums = getRunningSums(layers, std::move(sums), loop);
  return layers.add(std::move(sums), layers.read(*start, map, bounds));
}

} // namespace weft::packed
