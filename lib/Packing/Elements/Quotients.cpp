#include "Quotients.h"

#include <random>

namespace weft::packing {

/// Sums that are nested more deeply than this are not looked into.
constexpr unsigned kMostNesting = 8;
/// The cells into which a total's interval is cut, to bound a function of it.
constexpr unsigned kCells = 4096;

namespace {

/// Tells equal elements from others, however their sums are written: a layer
/// norm may compute x - mean(x) twice. An element's fingerprint is its value
/// when each leaf is a random complex number.
class Fingerprints {
public:
  // NOLINTNEXTLINE: plans must be reproducible.
  explicit Fingerprints(const Graph &graph) : graph(graph) {}

  Complex of(Scalar x, unsigned depth = kMostNesting) {
    Complex factor = x.step != 0 ? x.number * draw(steps, x.step) : x.number;
    if (!x.isSecret())
      return factor;
    const Graph::Node &node = graph.nodes[x.node];
    if (node.isLeaf || depth == 0 || nodes.contains(x.node))
      return factor * draw(nodes, x.node);
    Complex sum;
    for (Scalar term : graph.getTerms(node))
      sum += of(term, depth - 1);
    return factor * (nodes[x.node] = sum);
  }

private:
  Complex draw(DenseMap<uint32_t, Complex> &drawn, uint32_t key) {
    auto [entry, isNew] = drawn.try_emplace(key);
    if (isNew)
      entry->second = {uniform(generator), uniform(generator)};
    return entry->second;
  }

  const Graph &graph;
  DenseMap<uint32_t, Complex> nodes, steps;
  std::mt19937_64 generator;
  std::uniform_real_distribution<double> uniform{-1, 1};
};

/// A term of a total: `weight` times the `power` of an element.
struct Term {
  Complex fingerprint;
  double weight;
  unsigned power;
};

class QuotientFinder {
public:
  explicit QuotientFinder(Graph &graph) : graph(graph), fingerprints(graph) {}

  std::optional<double> bound(const Scalars &values, const Scalars &inverses) {
    Interval totals = Interval::getEmpty();
    std::optional<Term> least;
    for (auto [x, inverse] : llvm::zip_equal(values, inverses)) {
      if (!x.isSecret())
        continue;
      std::optional<Scalar> total = findTotal(inverse);
      const Term *term = total ? findTerm(*total, x) : nullptr;
      if (!term || (least && least->power != term->power))
        return std::nullopt;
      least = std::ranges::min(least.value_or(*term), *term, {}, &Term::weight);
      totals = totals.hull(graph.getInterval(*total));
    }
    return boundOver(totals, *least);
  }

private:
  /// The sum that `inverse` is a function of. All elements must have the same
  /// function.
  std::optional<Scalar> findTotal(Scalar inverse) {
    Links own;
    for (Graph::Node node; (node = graph.nodes[inverse.node]).isLeaf;) {
      const Site &site = graph.sites[node.first];
      if (site.kind != Site::Kind::Map || site.degree != 0 || inverse.step != 0)
        return std::nullopt;
      own.emplace_back(node.first, inverse.number);
      inverse = site.operands.front()[node.second];
    }
    if (links.empty())
      links = own;
    if (own.empty() || own != links)
      return std::nullopt;
    return inverse;
  }

  /// Returns false at a term that may be negative.
  bool collect(Scalar x, unsigned depth, std::vector<Term> &terms) {
    if (x.number < 0 || x.step != 0)
      return false;
    if (!x.isSecret())
      return true;
    const Graph::Node &node = graph.nodes[x.node];
    if (!node.isLeaf && depth != 0)
      return llvm::all_of(graph.getTerms(node), [&](Scalar term) {
        return collect(graph.multiply(x.getWeight(), term), depth - 1, terms);
      });
    Term term{fingerprints.of({1, 0, x.node}), x.number, 1};
    if (node.isLeaf && graph.sites[node.first].kind == Site::Kind::Product)
      if (ArrayRef<Scalars> factors = graph.sites[node.first].operands;
          factors[0][node.second] == factors[1][node.second]) {
        terms.push_back(
            {fingerprints.of(factors[0][node.second]), x.number, 2});
      }
    terms.push_back(term);
    return graph.getInterval(x).low >= 0;
  }

  const Term *findTerm(Scalar total, Scalar x) {
    auto [entry, isNew] = termsOfTotals.try_emplace(total);
    std::vector<Term> &terms = entry->second;
    auto getKey = [](const Term &term) { return term.fingerprint.real(); };
    if (isNew && !collect(total, kMostNesting, terms))
      return nullptr;
    if (isNew)
      std::ranges::sort(terms, {}, getKey);
    Complex wanted = fingerprints.of(x);
    double tolerance = 0x1p-40 * std::abs(wanted);
    auto found =
        std::ranges::lower_bound(terms, wanted.real() - tolerance, {}, getKey);
    return found != terms.end() &&
                   std::abs(found->fingerprint - wanted) <= tolerance
               ? &*found
               : nullptr;
  }

  std::optional<double> boundOver(Interval totals, const Term &term) const {
    double start = std::max(totals.low, 0x1p-100 * std::min(totals.high, 1.0));
    double most = 0;
    Interval cell = {std::max(totals.low, 0.0), start};
    for (unsigned i = 1; i <= kCells + 1; ++i) {
      Interval value = cell;
      for (auto [site, factor] : llvm::reverse(links))
        value = getIntervals(graph.sites[site].function, value).back() * factor;
      if (!value.isFinite())
        return std::nullopt;
      most = std::max(most, value.bound() * std::pow(cell.high / term.weight,
                                                     1.0 / term.power));
      cell = {cell.high,
              start * std::pow(totals.high / start, 1.0 * i / kCells)};
    }
    return most;
  }

  Graph &graph;
  Fingerprints fingerprints;
  /// The maps that lead from a total to its inverse, last first, each with the
  /// number that its result is multiplied by.
  using Links = SmallVector<std::pair<uint32_t, double>, 2>;
  Links links;
  std::map<Scalar, std::vector<Term>> termsOfTotals;
};

} // namespace

std::optional<double> boundQuotients(Graph &graph, ArrayRef<Scalars> factors) {
  std::optional<double> bound =
      QuotientFinder(graph).bound(factors[0], factors[1]);
  return bound ? bound : QuotientFinder(graph).bound(factors[1], factors[0]);
}

} // namespace weft::packing
