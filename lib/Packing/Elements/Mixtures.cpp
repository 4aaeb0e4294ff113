#include "Mixtures.h"

namespace weft::packing {

using Pair = std::pair<Scalar, Scalar>;

/// The terms of a sum of two, in both orders. Empty for anything else.
static SmallVector<Pair, 2> getAddends(Graph &graph, Scalar x) {
  const Graph::Node &node = graph.nodes[x.node];
  if (!x.isSecret() || x.step != 0 || node.isLeaf || node.second != 2)
    return {};
  ArrayRef<Scalar> terms = graph.getTerms(node);
  Scalar a = graph.multiply(x.getWeight(), terms[0]);
  Scalar b = graph.multiply(x.getWeight(), terms[1]);
  return {{a, b}, {b, a}};
}

/// Likewise the factors of a product of secrets. The second has the weight.
static SmallVector<Pair, 2> getFactors(Graph &graph, Scalar x) {
  const Graph::Node &node = graph.nodes[x.node];
  if (!node.isLeaf || graph.sites[node.first].kind != Site::Kind::Product)
    return {};
  Scalar a = graph.sites[node.first].operands[0][node.second];
  Scalar b = graph.sites[node.first].operands[1][node.second];
  return {{a, graph.multiply(x.getWeight(), b)},
          {b, graph.multiply(x.getWeight(), a)}};
}

static bool isMultiple(Scalar x, Scalar of) {
  return of.isSecret() && x.node == of.node && x.step == of.step;
}

/// The interval of (a + b c) m + c x.
static Interval bound(Graph &graph, double a, double b, Scalar c, Scalar m,
                      Scalar x) {
  Interval weights = graph.getInterval(c), hull = Interval::getEmpty();
  for (double end : {weights.low, weights.high})
    hull = hull.hull(graph.getInterval(m) * (a + b * end) +
                     graph.getInterval(x) * end);
  return hull;
}

static std::optional<Interval> boundMixture(Graph &graph, Scalar sum) {
  for (auto [rest, product] : getAddends(graph, sum))
    for (auto [c, factor] : getFactors(graph, product)) {
      for (auto [old, x] : getAddends(graph, factor))
        if (isMultiple(old, rest))
          return bound(graph, 1, old.number / rest.number, c, rest, x);
      for (auto [complement, m] : getFactors(graph, rest))
        for (auto [one, share] : getAddends(graph, complement))
          if (one.isKnown() && isMultiple(share, c))
            return bound(graph, one.number, share.number / c.number, c, m,
                         factor);
    }
  return std::nullopt;
}

std::optional<Interval> boundMixtures(Graph &graph, ArrayRef<Scalar> sums) {
  Interval narrow = Interval::getEmpty(), plain = narrow;
  for (Scalar sum : sums) {
    std::optional<Interval> own = boundMixture(graph, sum);
    if (!own)
      return std::nullopt;
    narrow = narrow.hull(*own);
    plain = plain.hull(graph.getInterval(sum));
  }
  if (!narrow.isFinite() || narrow.width() >= 0.99 * plain.width())
    return std::nullopt;
  return narrow;
}

} // namespace weft::packing
