#include "weft/Support/LoopNests.h"

namespace weft {

void LinearIndex::addMultiple(const LinearIndex &other, int64_t times) {
  constant += times * other.constant;
  for (auto [factor, added] : llvm::zip_equal(factors, other.factors))
    factor += times * added;
}

std::pair<int64_t, int64_t>
LinearIndex::getExtremes(ArrayRef<int64_t> bounds) const {
  int64_t least = constant, greatest = constant;
  for (auto [factor, bound] : llvm::zip_equal(factors, bounds))
    (factor < 0 ? least : greatest) += factor * (bound - 1);
  return {least, greatest};
}

bool isLinear(AffineMap map) {
  bool divides = false;
  map.walkExprs([&](AffineExpr expr) {
    divides |= isa<AffineBinaryOpExpr>(expr) &&
               expr.getKind() != AffineExprKind::Add &&
               expr.getKind() != AffineExprKind::Mul;
  });
  return !divides &&
         llvm::all_of(map.getResults(), std::mem_fn(&AffineExpr::isPureAffine));
}

std::optional<SmallVector<LinearIndex>> getLinearIndices(AffineMap map) {
  if (map.getNumSymbols() != 0 || !isLinear(map))
    return std::nullopt;

  SmallVector<int64_t> point(map.getNumDims());
  SmallVector<LinearIndex> indices;
  for (int64_t constant : map.compose(point))
    indices.push_back({constant, {}});
  for (int64_t &coordinate : point) {
    coordinate = 1;
    for (auto [index, value] : llvm::zip_equal(indices, map.compose(point)))
      index.factors.push_back(value - index.constant);
    coordinate = 0;
  }
  return indices;
}

AffineMap getLinearMap(ArrayRef<LinearIndex> indices, size_t loops,
                       MLIRContext *context) {
  SmallVector<AffineExpr> results;
  for (const LinearIndex &index : indices) {
    AffineExpr sum = getAffineConstantExpr(0, context);
    for (auto [loop, factor] : llvm::enumerate(index.factors))
      sum = sum + getAffineDimExpr(loop, context) * factor;
    results.push_back(sum + index.constant);
  }
  return AffineMap::get(loops, 0, results, context);
}

void forEachPoint(ArrayRef<int64_t> bounds,
                  function_ref<void(ArrayRef<int64_t>)> visit) {
  SmallVector<int64_t> point(bounds.size());
  for (int64_t left = llvm::product_of(bounds); left > 0; --left) {
    visit(point);
    for (size_t d = point.size(); d-- > 0;) {
      if (++point[d] != bounds[d])
        break;
      point[d] = 0;
    }
  }
}

} // namespace weft
