// Maxima and minima, and what follows for an element that is part of one.

#include "weft/Packing/Elements/Arithmetic.h"

#include "Sorter.h"
#include "weft/Interpreter/Scalars.h"

#include <set>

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
/// Two tensors, in which each element of one is a maximum, a minimum or a
/// sorted value of a row that the other's element is part of.
class Membership {
public:
  static std::optional<Membership> match(Graph &graph, const Tensor &lhs,
                                         const Tensor &rhs) {
    for (bool isPartLeft : {true, false})
      if (Membership found(graph, isPartLeft);
          found.add(isPartLeft ? rhs : lhs, isPartLeft ? lhs : rhs))
        return found;
    return std::nullopt;
  }

  /// Whether each element of `lhs` is a maximum, and that of `rhs` a minimum of
  /// one of the same elements.
  static bool isSpread(Graph &graph, const Tensor &lhs, const Tensor &rhs) {
    Membership finder(graph, /*isPartLeft=*/false);
    std::set<std::pair<Scalar, Scalar>> seen;
    for (size_t i = 0; i < std::max(lhs.elements.size(), rhs.elements.size());
         ++i) {
      Scalar negated = graph.multiply({-1}, lhs[i]);
      if (!finder.isMinimum(negated) || !finder.isMinimum(rhs[i]))
        return false;
      if (!seen.emplace(negated, rhs[i]).second)
        continue;
      Scalars others = finder.findKeys(rhs[i], {});
      if (llvm::none_of(finder.findKeys(negated, {}), [&](Scalar key) {
            return llvm::binary_search(others, graph.multiply({-1}, key));
          }))
        return false;
    }
    return true;
  }

  /// Rows of keys. Each whole is the key at `place` of its row, times a number.
  std::vector<Scalars> rows;
  int64_t place = 0;
  /// For each element, its row and the index of its part there.
  std::vector<std::pair<size_t, size_t>> members;
  /// Whether the left tensor exceeds the right one where the part's key comes
  /// after that place.
  bool isLeftGreaterAfter = false;

private:
  Membership(Graph &graph, bool isPartLeft)
      : graph(&graph), isPartLeft(isPartLeft) {}

  /// If `x` is a maximum or a minimum, its site.
  const Site *getExtreme(Scalar x) const {
    const Graph::Node &node = graph->nodes[x.node];
    const Site *site =
        node.isLeaf && x.step == 0 ? &graph->sites[node.first] : nullptr;
    return site && (site->kind == Site::Kind::Maximum ||
                    site->kind == Site::Kind::Minimum)
               ? site
               : nullptr;
  }

  bool isMinimum(Scalar x) const {
    const Site *site = getExtreme(x);
    return site && (site->kind == Site::Kind::Minimum) == (x.number > 0);
  }

  /// The elements that `least` is the minimum of. Those in `whole` are not
  /// taken apart.
  Scalars findKeys(Scalar least, const std::set<Scalar> &whole) const {
    std::set<Scalar> keys;
    for (Scalars stack = {least}; !stack.empty();) {
      Scalar x = stack.back();
      stack.pop_back();
      if (!isMinimum(x) || (x != least && whole.contains(x))) {
        keys.insert(x);
        continue;
      }
      for (const Scalars &operand : getExtreme(x)->operands)
        stack.push_back(graph->multiply({2 * x.number},
                                        operand[graph->nodes[x.node].second]));
    }
    return {keys.begin(), keys.end()};
  }

  bool add(const Tensor &wholes, const Tensor &parts) {
    auto sorted = graph->sorted.find(wholes[0].node);
    bool isSorted = sorted != graph->sorted.end();
    if (!isSorted && !getExtreme(wholes[0]))
      return false;
    Scalar sign = {
        (isSorted ? sorted->second.key == wholes[0] : isMinimum(wholes[0]))
            ? 1.0
            : -1.0};
    place = isSorted ? sorted->second.place : 0;
    isLeftGreaterAfter = isPartLeft == (sign.number > 0);

    size_t size = std::max(wholes.elements.size(), parts.elements.size());
    std::map<Scalar, std::set<Scalar>> compared;
    for (size_t i = 0; i < size; ++i)
      compared[graph->multiply(sign, wholes[i])].insert(
          graph->multiply(sign, parts[i]));
    std::map<Scalar, size_t> numbers;
    for (const auto &[key, own] : compared) {
      numbers[key] = rows.size();
      sorted = graph->sorted.find(key.node);
      if (sorted != graph->sorted.end() && sorted->second.key == key &&
          sorted->second.place == place)
        llvm::sort(rows.emplace_back(*sorted->second.keys));
      else if (place == 0 && isMinimum(key))
        rows.push_back(findKeys(key, own));
      else
        return false;
      if (!std::ranges::includes(rows.back(), own))
        return false;
    }
    for (size_t i = 0; i < size; ++i) {
      size_t row = numbers.at(graph->multiply(sign, wholes[i]));
      members.emplace_back(
          row, llvm::lower_bound(rows[row], graph->multiply(sign, parts[i])) -
                   rows[row].begin());
    }
    return true;
  }

  Graph *graph;
  bool isPartLeft;
};
} // namespace

TensorRef Arithmetic::subtract(const Tensor &lhs, const Tensor &rhs) {
  TensorRef difference = add(lhs, rhs, -1);
  if (Membership::isSpread(graph, lhs, rhs))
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
