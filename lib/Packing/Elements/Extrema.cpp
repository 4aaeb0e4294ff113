// Maxima and minima, and what follows for an element that is part of one.

#include "weft/Packing/Elements/Arithmetic.h"

#include "Sorter.h"
#include "weft/Interpreter/Scalars.h"
#include "llvm/ADT/SetVector.h"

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

namespace {
/// Two tensors, in which each element of one is an extremum that the other's
/// element is part of.
struct Membership {
  static std::optional<Membership> match(const Graph &graph, const Tensor &lhs,
                                         const Tensor &rhs) {
    for (bool isLeft : {true, false}) {
      const Tensor &whole = isLeft ? lhs : rhs, &part = isLeft ? rhs : lhs;
      Membership found;
      size_t size = std::max(lhs.elements.size(), rhs.elements.size());
      for (size_t i = 0; i < size && found.add(graph, whole[i], part[i]);)
        ++i;
      if (found.extrema.size() != size)
        continue;
      found.isLeftGreater =
          isLeft == (found.extrema.front()->function == Function::Max);
      return found;
    }
    return std::nullopt;
  }

  bool add(const Graph &graph, Scalar whole, Scalar part) {
    auto found = graph.extrema.find(whole.node);
    if (found == graph.extrema.end())
      return false;
    const Extremum &extremum = found->second;
    auto member = std::ranges::lower_bound(extremum.members, part);
    if (extremum.value != whole || member == extremum.members.end() ||
        *member != part ||
        (!extrema.empty() && extrema.front()->function != extremum.function))
      return false;
    extrema.push_back(&extremum);
    members.push_back(member - extremum.members.begin());
    return true;
  }

  /// For each element, the extremum, and the index of the member.
  std::vector<const Extremum *> extrema;
  std::vector<size_t> members;
  bool isLeftGreater = false;
};
} // namespace

TensorRef Arithmetic::subtract(const Tensor &lhs, const Tensor &rhs) {
  TensorRef difference = add(lhs, rhs, -1);
  std::optional<Membership> related = Membership::match(graph, lhs, rhs);
  if (!related)
    return difference;
  return promise(difference,
                 related->isLeftGreater ? Range{0, kNoBound}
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
  if (function ==
      (related->isLeftGreater ? Function::Less : Function::LessEqual))
    return makeNumber(!related->isLeftGreater);

  SetVector<const Extremum *> rows(llvm::from_range, related->extrema);
  size_t length = 0;
  for (const Extremum *row : rows)
    length = std::max(length, row->members.size());
  // The least key is the extremum. Short rows are padded with keys that lose.
  Scalars keys;
  DenseMap<const Extremum *, size_t> starts;
  for (const Extremum *row : rows) {
    starts[row] = keys.size();
    for (Scalar member : row->members)
      keys.push_back(graph.multiply(
          {row->function == Function::Max ? -1.0 : 1.0}, member));
    keys.resize(starts[row] + length, {INFINITY});
  }
  Scalars marks = Sorter(*this, op->getLoc(), keys, length).markLeast();
  Tensor isEqual;
  for (auto [row, member] : llvm::zip_equal(related->extrema, related->members))
    isEqual.elements.push_back(marks[starts.at(row) + member]);
  return function == Function::Less ? add(*makeNumber(1), isEqual, -1)
                                    : makeTensor(std::move(isEqual));
}

} // namespace weft::packing
