#include "weft/Analysis/WeightedSums.h"

#include "weft/Dialect/CKKS/IR/Slots.h"

namespace weft::ckks {

std::vector<double> WeightedSum::Term::getWeights(const Trace &trace) const {
  if (auto op = trace.steps[products.front()].plain.getDefiningOp<TilesOp>())
    return op.getValue().getPeriod();
  double weight = 1;
  for (Trace::Id product : products)
    weight *= *getRealSplat(trace.steps[product].plain);
  return {weight};
}

SmallVector<Trace::Id> WeightedSum::getOperands() const {
  SmallVector<Trace::Id> operands =
      llvm::map_to_vector(terms, std::mem_fn(&Term::input));
  if (start)
    operands.push_back(*start);
  return operands;
}

std::vector<WeightedSum> findWeightedSums(const Trace &trace) {
  std::vector<unsigned> uses = trace.countUses();
  auto getSlots = [&](Trace::Id id) {
    return trace.steps[id].getType().getSlots();
  };
  auto isProduct = [&](Trace::Id id) {
    return uses[id] == 1 &&
           isa_and_present<MulPlainOp>(trace.steps[id].getOp());
  };
  auto asTerm = [&](Trace::Id id,
                    Trace::Id partialSum) -> std::optional<WeightedSum::Term> {
    if (isProduct(id) && trace.steps[id].plain.getDefiningOp<TilesOp>())
      return {{trace.steps[id].operands.front(), {id}, partialSum}};
    SmallVector<Trace::Id, 2> products;
    for (; isProduct(id) && getRealSplat(trace.steps[id].plain);
         id = trace.steps[id].operands.front())
      products.insert(products.begin(), id);
    if (products.empty())
      return std::nullopt;
    return {{id, products, partialSum}};
  };

  std::vector<WeightedSum> sums;
  // For the result of each sum so far, the sum's index.
  DenseMap<Trace::Id, size_t> ends;
  for (auto [id, step] : llvm::enumerate(trace.steps)) {
    if (!isa_and_present<AddOp>(step.getOp()))
      continue;
    Trace::Id before = step.operands[0];
    std::optional<WeightedSum::Term> term = asTerm(step.operands[1], id);
    if (!term || getSlots(before) != getSlots(id))
      continue;
    size_t index = ends.lookup_or(before, sums.size());
    if (index == sums.size() || uses[before] != 1 ||
        sums[index].terms.size() == WeightedSum::kMostTerms) {
      index = sums.size();
      if (std::optional<WeightedSum::Term> first = asTerm(before, before))
        sums.push_back({std::nullopt, {*first}});
      else
        sums.push_back({before, {}});
    }
    sums[index].terms.push_back(*term);
    ends[id] = index;
  }
  llvm::erase_if(sums, [](const WeightedSum &sum) {
    return sum.terms.size() < WeightedSum::kLeastTerms;
  });
  std::ranges::sort(sums, {}, &WeightedSum::getResult);
  return sums;
}

} // namespace weft::ckks
