#include "weft/Packing/Elements/Graph.h"

#include <cfloat>
#include <cmath>

namespace weft::packing {

using rt::Function;

Graph::Graph() : nodes(1) { publics.constant(0); }

Scalar Graph::sum(ArrayRef<Scalar> addends) {
  auto first = static_cast<uint32_t>(terms.size());
  uint32_t depth = 0;
  Scalar constant;
  for (Scalar addend : addends) {
    if (!addend.isSecret()) {
      constant = apply(Function::Add, {constant, addend});
    } else {
      terms.push_back(addend);
      depth = std::max<uint32_t>(depth, nodes[addend.node].depth);
    }
  }
  hasFarAddend |= terms.size() > first && std::abs(constant.number) >= kFar;
  // An addend that is infinite, or the largest double, absorbs the secret
  // terms.
  if (std::abs(constant.number) >= DBL_MAX)
    terms.resize(first);
  if (!constant.isZero() || terms.size() == first)
    terms.push_back(constant);
  uint32_t count = terms.size() - first;
  if (count == 1) {
    Scalar only = terms.back();
    terms.pop_back();
    return only;
  }
  nodes.push_back({first, count, depth, false});
  return {1, 0, static_cast<uint32_t>(nodes.size() - 1)};
}

Scalar Graph::multiply(Scalar lhs, Scalar rhs) {
  double number = lhs.number * rhs.number;
  if (number == 0)
    return {};
  uint32_t step = lhs.step != 0 && rhs.step != 0
                      ? publics.apply(Function::Mul, {lhs.step, rhs.step})
                      : lhs.step + rhs.step;
  return {number, step, lhs.node + rhs.node};
}

Scalar Graph::apply(Function function, ArrayRef<Scalar> operands) {
  if (llvm::all_of(operands, std::mem_fn(&Scalar::isKnown))) {
    std::array<double, 3> numbers = {};
    llvm::transform(operands, numbers.begin(), std::mem_fn(&Scalar::number));
    return {rt::apply(function, numbers)};
  }
  if (function == Function::Mul) {
    // Evaluate each factor by itself. Regrouping (a x) b as (a b) x would
    // change how the product rounds.
    auto evaluate = [&](Scalar x) {
      return x.isKnown() ? x : Scalar{1, toStep(x)};
    };
    Scalar lhs = evaluate(operands[0]);
    return multiply(lhs, evaluate(operands[1]));
  }
  if (function == Function::Add && operands[0].isZero())
    return operands[1];
  SmallVector<uint32_t, 3> steps;
  for (Scalar operand : operands)
    steps.push_back(toStep(operand));
  return {1, publics.apply(function, steps)};
}

Scalar Graph::apply(const rt::Formula &function, Scalar operand) {
  if (!operand.isKnown())
    return {1, publics.call(function, toStep(operand))};
  std::vector<double> values;
  function.evaluate({&operand.number, 1}, values);
  return {values.back()};
}

Scalar Graph::makeLeaf(uint32_t site, uint32_t element, uint32_t depth) {
  nodes.push_back({site, element, depth, true});
  return {1, 0, static_cast<uint32_t>(nodes.size() - 1)};
}

uint32_t Graph::toStep(Scalar scalar) {
  if (scalar.step == 0)
    return publics.constant(scalar.number + 0.0);
  if (scalar.number == 1)
    return scalar.step;
  return publics.apply(Function::Mul,
                       {publics.constant(scalar.number), scalar.step});
}

void Graph::setLocation(Location loc) {
  if (locations.empty() || locations.rbegin()->second != loc)
    locations.insert_or_assign(nodes.size(), loc);
}

Location Graph::getLocation(uint32_t node) const {
  return std::prev(locations.upper_bound(node))->second;
}

void Graph::rollBack(Mark mark) {
  locations.erase(locations.upper_bound(mark.nodes), locations.end());
  nodes.resize(mark.nodes);
  for (Intervals *known : {&proved, &promised})
    known->ofNodes.resize(std::min(known->ofNodes.size(), mark.nodes));
  sorted.erase(sorted.lower_bound(mark.nodes), sorted.end());
  terms.resize(mark.terms);
  while (sites.size() > mark.sites)
    sites.pop_back();
}

} // namespace weft::packing
