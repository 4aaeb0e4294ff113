#include "Membership.h"

#include <set>

namespace weft::packing {

/// The search gives up after this many keys, as for a long running maximum.
constexpr size_t kMostKeys = 1 << 22;

static bool isMinimum(const Graph &graph, Scalar x) {
  const Graph::Node &node = graph.nodes[x.node];
  return node.isLeaf && x.step == 0 &&
         graph.sites[node.first].kind ==
             (x.number > 0 ? Site::Kind::Minimum : Site::Kind::Maximum);
}

/// The elements that `least` is the minimum of, in ascending order. Those in
/// `kept` are not taken apart.
static Scalars findKeys(Graph &graph, Scalar least,
                        const std::set<Scalar> &kept = {}) {
  std::set<Scalar> seen;
  Scalars keys;
  for (Scalars stack = {least}; !stack.empty();) {
    Scalar x = stack.back();
    stack.pop_back();
    if (!seen.insert(x).second)
      continue;
    if (!isMinimum(graph, x) || (x != least && kept.contains(x))) {
      keys.push_back(x);
      continue;
    }
    const Graph::Node &leaf = graph.nodes[x.node];
    for (const Scalars &operand : graph.sites[leaf.first].operands)
      stack.push_back(graph.multiply({2 * x.number}, operand[leaf.second]));
  }
  llvm::sort(keys);
  return keys;
}

/// The place of `key` in its sorted row, if it is taken from one.
static std::optional<int64_t> findPlace(const Graph &graph, Scalar key) {
  auto found = graph.sorted.find(key.node);
  if (found != graph.sorted.end() && found->second.key == key)
    return found->second.place;
  return isMinimum(graph, key) ? std::optional(0) : std::nullopt;
}

static std::optional<Membership> matchSigned(Graph &graph, const Tensor &wholes,
                                             const Tensor &parts, Scalar sign) {
  std::optional<int64_t> place =
      findPlace(graph, graph.multiply(sign, wholes[0]));
  if (!place)
    return std::nullopt;
  size_t size = std::max(wholes.elements.size(), parts.elements.size());
  std::map<Scalar, std::set<Scalar>> compared;
  for (size_t i = 0; i < size; ++i)
    compared[graph.multiply(sign, wholes[i])].insert(
        graph.multiply(sign, parts[i]));

  Membership found{.place = *place};
  std::map<Scalar, size_t> numbers;
  size_t keys = 0;
  for (const auto &[whole, own] : compared) {
    if (findPlace(graph, whole) != place || keys > kMostKeys)
      return std::nullopt;
    numbers[whole] = found.rows.size();
    if (*place == 0 && isMinimum(graph, whole))
      found.rows.push_back(findKeys(graph, whole, own));
    else
      llvm::sort(found.rows.emplace_back(*graph.sorted.at(whole.node).keys));
    keys += found.rows.back().size();
    if (!std::ranges::includes(found.rows.back(), own))
      return std::nullopt;
  }
  for (size_t i = 0; i < size; ++i) {
    size_t row = numbers.at(graph.multiply(sign, wholes[i]));
    auto part =
        llvm::lower_bound(found.rows[row], graph.multiply(sign, parts[i]));
    found.members.emplace_back(row, part - found.rows[row].begin());
  }
  return found;
}

std::optional<Membership> Membership::match(Graph &graph, const Tensor &lhs,
                                            const Tensor &rhs) {
  for (bool isPartLeft : {true, false})
    for (double sign : {1, -1})
      if (std::optional<Membership> found = matchSigned(
              graph, isPartLeft ? rhs : lhs, isPartLeft ? lhs : rhs, {sign})) {
        found->isLeftGreaterAfter = isPartLeft == (sign > 0);
        return found;
      }
  return std::nullopt;
}

bool isSpread(Graph &graph, const Tensor &lhs, const Tensor &rhs) {
  std::set<std::pair<Scalar, Scalar>> seen;
  size_t size = std::max(lhs.elements.size(), rhs.elements.size()), keys = 0;
  for (size_t i = 0; i < size; ++i) {
    Scalar negated = graph.multiply({-1}, lhs[i]);
    if (!isMinimum(graph, negated) || !isMinimum(graph, rhs[i]) ||
        keys > kMostKeys)
      return false;
    if (!seen.emplace(negated, rhs[i]).second)
      continue;
    Scalars others = findKeys(graph, rhs[i]);
    keys += others.size();
    if (llvm::none_of(findKeys(graph, negated), [&](Scalar key) {
          return llvm::binary_search(others, graph.multiply({-1}, key));
        }))
      return false;
  }
  return true;
}

} // namespace weft::packing
