#include "ClearShorthands.h"

#include "weft/Dialect/HE/IR/HEOps.h"

#include <cmath>

namespace weft {

ClearValue evaluateRotation(Operation *op, const ClearValues &values) {
  const ClearValue &x = values.at(op->getOperand(0));
  int64_t length = getShape(op->getOperand(0)).back();
  int64_t shift =
      llvm::mod(values.at(op->getOperand(1)).integers.front(), length);
  ClearValue rotated;
  for (size_t row = 0; row < x.size(); row += length)
    for (int64_t i = 0; i < length; ++i)
      rotated.append(x, row + (i + shift) % length);
  return rotated;
}

ClearValue evaluateSoftmax(Operation *op, const ClearValues &values) {
  ArrayRef<int64_t> shape =
      getShape(op->getOperand(0)).drop_front(*getSoftmaxDimension(op));
  size_t stride = llvm::product_of(shape.drop_front());
  size_t block = stride * shape.front();
  ClearValue result = values.at(op->getOperand(0));
  Slots &x = result.floats;
  for (size_t start = 0; start < x.size(); start += block)
    for (size_t first = start; first < start + stride; ++first) {
      double largest = -INFINITY;
      for (size_t i = first; i < start + block; i += stride)
        largest = std::max(largest, x[i].real());
      double sum = 0;
      for (size_t i = first; i < start + block; i += stride) {
        x[i] = std::exp(x[i].real() - largest);
        sum += x[i].real();
      }
      for (size_t i = first; i < start + block; i += stride)
        x[i] /= sum;
    }
  return result;
}

ClearValue evaluateSort(Operation *op, const ClearValues &values) {
  he::Order order = *he::Order::of(op);
  const ClearValue &x = values.at(op->getOperand(0));
  auto isLess = [&](uint32_t a, uint32_t b) {
    return x.floats.empty() ? x.integers[a] < x.integers[b]
                            : x.floats[a].real() < x.floats[b].real();
  };
  // For each element of the result, its position in the input.
  std::vector<uint32_t> sources(getSize(op->getResult(0)));
  for (int64_t row = 0; row < order.rows; ++row) {
    std::vector<uint32_t> positions(order.length);
    for (auto [i, position] : llvm::enumerate(positions))
      position = order.locate(row, i, order.length);
    llvm::sort(positions, [&](uint32_t a, uint32_t b) {
      if (isLess(a, b) || isLess(b, a))
        return isLess(a, b) != order.isDescending;
      return order.isLaterFirst ? b < a : a < b;
    });
    for (int64_t k = 0; k < order.count; ++k)
      sources[order.locate(row, k, order.count)] = positions[order.first + k];
  }
  if (isa<he::SortOp>(op))
    return x.gather(sources);
  ClearValue indices;
  for (uint32_t position : sources) {
    int64_t index = position / order.stride % order.length;
    if (holdsIntegers(op->getResult(0)))
      indices.integers.push_back(index);
    else
      indices.floats.emplace_back(index);
  }
  return indices;
}

} // namespace weft
