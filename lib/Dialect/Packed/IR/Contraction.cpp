#include "weft/Dialect/Packed/IR/Contraction.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "weft/Dialect/CKKS/IR/Publics.h"

namespace weft::packed {

CompactTensor CompactTensor::compress(ArrayRef<int64_t> shape,
                                      ArrayRef<double> elements) {
  if (elements.size() == 1)
    return getSplat(shape.size(), elements.front());
  CompactTensor whole{llvm::to_vector(shape), elements};
  SmallVector<int64_t> varying(shape);
  size_t inner = elements.size();
  for (int64_t &size : varying) {
    size_t block = std::exchange(inner, inner / size);
    bool varies = false;
    for (size_t first = 0; first < elements.size() && !varies; first += block)
      varies = elements.slice(first, block - inner) !=
               elements.slice(first + inner, block - inner);
    size = varies ? size : 1;
  }
  if (varying == whole.shape)
    return whole;
  CompactTensor compact{varying, {}};
  forEachPoint(varying, [&](ArrayRef<int64_t> point) {
    compact.elements.push_back(whole[point]);
  });
  return compact;
}

std::optional<CompactTensor> CompactTensor::fromConstant(Value value) {
  if (auto op = value.getDefiningOp<ckks::PublicOp>()) {
    std::vector<uint32_t> steps = ckks::getPublicSteps(op);
    return CompactTensor{llvm::to_vector(op.getType().getShape()),
                         {steps.begin(), steps.end()},
                         /*holdsPublicSteps=*/true};
  }
  DenseFPElementsAttr dense;
  if (!matchPattern(value, m_Constant(&dense)) ||
      !dense.getElementType().isF64())
    return std::nullopt;
  CompactTensor tensor{llvm::to_vector(dense.getType().getShape()), {}};
  llvm::append_range(tensor.elements, dense.getValues<double>());
  return tensor;
}

Value CompactTensor::createConstant(OpBuilder &builder, Location loc) const {
  if (holdsPublicSteps)
    return ckks::createPublicSlots(
        builder, loc, llvm::to_vector_of<uint32_t>(elements), ArrayRef(shape));
  auto type = RankedTensorType::get(shape, builder.getF64Type());
  return arith::ConstantOp::create(
      builder, loc, DenseElementsAttr::get(type, ArrayRef(elements)));
}

size_t CompactTensor::getPosition(ArrayRef<int64_t> indices) const {
  size_t position = 0;
  for (auto [size, index] : llvm::zip_equal(shape, indices))
    position = size == 1 ? position : position * size + index;
  return position;
}

CompactTensor CompactTensor::getReciprocals() const {
  CompactTensor result = *this;
  for (double &element : result.elements)
    element = 1 / element;
  return result;
}

std::optional<double> CompactTensor::getSplat() const {
  return !holdsPublicSteps && llvm::all_equal(elements)
             ? std::optional(elements.front())
             : std::nullopt;
}

SmallVector<int64_t>
CompactTensor::getReindexedShape(AffineMap map,
                                 ArrayRef<int64_t> bounds) const {
  SmallVector<int64_t> varying(bounds.size(), 1);
  for (auto [size, index] : llvm::zip_equal(shape, map.getResults()))
    for (auto [d, bound] : llvm::enumerate(bounds))
      if (size != 1 && index.isFunctionOfDim(d))
        varying[d] = bound;
  return varying;
}

CompactTensor CompactTensor::reindex(AffineMap map,
                                     ArrayRef<int64_t> bounds) const {
  SmallVector<LinearIndex> linear = *getLinearIndices(map);
  CompactTensor result{getReindexedShape(map, bounds), {}};
  // Often the map only renames dimensions, and each element stays where it is.
  LinearIndex position{0, SmallVector<int64_t>(bounds.size())};
  for (auto [index, size, stride] :
       llvm::zip_equal(linear, shape, computeStrides(shape)))
    position.addMultiple(index, size == 1 ? 0 : stride);
  bool isInOrder = position.constant == 0 &&
                   llvm::product_of(result.shape) == std::ssize(elements);
  for (auto [factor, size, stride] : llvm::zip_equal(
           position.factors, result.shape, computeStrides(result.shape)))
    isInOrder &= size == 1 || factor == stride;
  if (isInOrder)
    return {result.shape, elements};

  SmallVector<int64_t> indices(shape.size());
  forEachPoint(result.shape, [&](ArrayRef<int64_t> point) {
    for (auto [index, function, size] : llvm::zip_equal(indices, linear, shape))
      index = size == 1 ? 0 : std::clamp<int64_t>(function(point), 0, size - 1);
    result.elements.push_back((*this)[indices]);
  });
  return result;
}

SmallVector<int64_t> getCommonShape(ArrayRef<int64_t> a, ArrayRef<int64_t> b) {
  SmallVector<int64_t> shape;
  for (auto [first, second] : llvm::zip_equal(a, b))
    shape.push_back(std::max(first, second));
  return shape;
}

CompactTensor
CompactTensor::combine(const CompactTensor &other,
                       function_ref<double(double, double)> function) const {
  CompactTensor result{getCommonShape(shape, other.shape), {}};
  result.elements.reserve(llvm::product_of(result.shape));
  // One element of `other` meets a whole run of this tensor's, as a batch
  // norm's factor meets the weights of a channel.
  SmallVector<int64_t> runs = result.shape;
  size_t length = 1;
  for (size_t d = runs.size(); d > 0 && other.shape[d - 1] == 1; --d)
    length *= std::exchange(runs[d - 1], 1);
  forEachPoint(runs, [&](ArrayRef<int64_t> point) {
    double shared = other[point];
    for (double element : ArrayRef(elements).slice(getPosition(point), length))
      result.elements.push_back(function(element, shared));
  });
  return result;
}

Contraction Contraction::getIdentity(MLIRContext *context,
                                     ArrayRef<int64_t> shape) {
  AffineMap identity = AffineMap::getMultiDimIdentityMap(shape.size(), context);
  return {llvm::to_vector(shape), identity, identity,
          CompactTensor::getSplat(shape.size(), 1)};
}

/// Whether the indices that `maps` give, one map after another, tell each point
/// below `bounds` from all others.
static bool determinePoint(ArrayRef<AffineMap> maps, ArrayRef<int64_t> bounds) {
  SmallVector<unsigned> unknown =
      llvm::filter_to_vector(llvm::seq<unsigned>(bounds.size()),
                             [&](unsigned loop) { return bounds[loop] > 1; });
  for (AffineMap map : maps)
    for (const LinearIndex &index :
         SmallVector<LinearIndex>(*getLinearIndices(map))) {
      auto getStep = [&](unsigned loop) {
        return std::abs(index.factors[loop]);
      };
      SmallVector<unsigned> loops = llvm::filter_to_vector(unknown, getStep);
      std::ranges::sort(loops, {}, getStep);
      // An index determines its loops if they are like the digits of a number.
      int64_t span = 1;
      bool areDigits = true;
      for (unsigned loop : loops) {
        areDigits &= getStep(loop) >= span;
        span += getStep(loop) * (bounds[loop] - 1);
      }
      if (areDigits)
        llvm::erase_if(unknown, getStep);
    }
  return unknown.empty();
}

bool Contraction::isCopy() const { return determinePoint(writes, bounds); }

bool Contraction::hasDistinctEntries() const {
  return determinePoint({writes, reads}, bounds) ||
         determinePoint({reads, writes}, bounds);
}

Contraction Contraction::of(Operation *op) {
  auto contract = dyn_cast<ContractOp>(op);
  if (!contract)
    return getIdentity(op->getContext(),
                       cast<ConvertLayoutOp>(op).getType().getShape());
  return {llvm::to_vector(contract.getBounds()), contract.getReads(),
          contract.getWrites(),
          *CompactTensor::fromConstant(contract.getWeights())};
}

} // namespace weft::packed
