// Maxima and minima, and what follows for an element that is part of one.

#include "weft/Packing/Elements/Arithmetic.h"

#include "Membership.h"
#include "Sorter.h"
#include "weft/Interpreter/Scalars.h"

namespace weft::packing {

using rt::Function;

/// The end of a range that has only one true end.
constexpr double kNoBound = 1e90;

/// Elements whose outcome is known at compile time stay out of the site.
TensorRef Arithmetic::extreme(Function function, const Tensor &a,
                              const Tensor &b) {
  size_t size = std::max(a.elements.size(), b.elements.size());
  bool isMax = function == Function::Max;
  auto settle = [&](Scalar x, Scalar y) -> std::optional<Scalar> {
    if (!x.isSecret())
      return graph.apply(function, {x, y});
    if (x == y || (y.isKnown() && isIdentityOfExtreme(function, y.number)))
      return x;
    Scalar difference = graph.sum({x, graph.multiply({-1}, y)});
    if (std::optional<Interval> far = graph.getIntervalIfFar(difference))
      return (far->low > 0) == isMax ? x : y;
    return std::nullopt;
  };
  Site site{.kind = isMax ? Site::Kind::Maximum : Site::Kind::Minimum,
            .loc = op->getLoc(),
            .operands = {Scalars(size), Scalars(size)},
            .degree = std::max(a.getPendingDegree(), b.getPendingDegree())};
  Scalars bases(size);
  for (size_t i = 0; i < size; ++i) {
    auto [x, y] =
        a[i].isSecret() ? std::pair(a[i], b[i]) : std::pair(b[i], a[i]);
    if (std::optional<Scalar> settled = settle(x, y)) {
      bases[i] = *settled;
    } else if (graph.getIntervalIfFar(x)) {
      // Both have a mask, which cancels in y + max(x - y, 0).
      bases[i] = y;
      site.operands[0][i] = graph.sum({x, graph.multiply({-1}, y)});
    } else {
      std::tie(site.operands[0][i], site.operands[1][i]) = std::pair(x, y);
    }
  }
  Scalars result(size);
  addSite(std::move(site), result);
  for (auto [element, base] : llvm::zip_equal(result, bases))
    element = element.isSecret()
                  ? graph.sum({base, graph.multiply({0.5}, element)})
                  : base;
  return makeTensor({std::move(result)});
}

TensorRef Arithmetic::subtract(const Tensor &lhs, const Tensor &rhs) {
  TensorRef difference = add(lhs, rhs, -1);
  if (isSpread(graph, lhs, rhs))
    return promise(difference, {0, kNoBound}, Site::Basis::Proved);
  std::optional<Membership> related = Membership::match(graph, lhs, rhs);
  if (!related || related->place != 0)
    return difference;
  return promise(difference,
                 related->isLeftGreaterAfter ? Range{0, kNoBound}
                                             : Range{-kNoBound, 0},
                 Site::Basis::Proved);
}

/// The greatest element equals the maximum, which a polynomial would take for a
/// tie. So the elements are compared with each other instead.
TensorRef Arithmetic::compareWithExtrema(Function function, const Tensor &lhs,
                                         const Tensor &rhs) {
  std::optional<Membership> related = Membership::match(graph, lhs, rhs);
  if (!related)
    return nullptr;
  bool isLess = function != Function::Equal;
  Sorter::Outcomes outcomes{.before = isLess && related->isLeftGreaterAfter,
                            .at = function != Function::Less,
                            .after = isLess && !related->isLeftGreaterAfter};
  if (related->place == 0 && outcomes.at == outcomes.after)
    return makeNumber(outcomes.at);

  // Short rows are padded with keys that come last.
  size_t length = llvm::max_element(related->rows, [](auto &a, auto &b) {
                    return a.size() < b.size();
                  })->size();
  Scalars keys;
  for (const Scalars &row : related->rows) {
    llvm::append_range(keys, row);
    keys.resize(keys.size() + length - row.size(), {INFINITY});
  }
  std::optional<Scalars> marks = Sorter(*this, op->getLoc(), keys, length)
                                     .compareWith(related->place, outcomes);
  if (!marks)
    return nullptr;
  Scalars results;
  for (auto [row, member] : related->members)
    results.push_back((*marks)[row * length + member]);
  return makeTensor({std::move(results)});
}

} // namespace weft::packing
