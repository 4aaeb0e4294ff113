#include "Sorter.h"

#include "ElementLattices.h"

#include <bit>
#include <numeric>

namespace weft::packing {

using ckks::Blur;
using rt::Function;

/// The slots of a ciphertext, which is as many pairs as cost one comparison.
constexpr int64_t kPairsAtOnce = 1 << 15;
/// The fewest keys in a group, of which only the least goes on.
constexpr int64_t kLeastGroup = 16;
/// From this many pairs on, a tournament finds the least key faster.
constexpr int64_t kManyPairs = 1 << 19;

static Interval getHull(Graph &graph, const Scalars &elements) {
  Interval hull = Interval::getEmpty();
  for (Scalar element : elements)
    hull = hull.hull(graph.getInterval(element));
  return hull;
}

static bool hasResolution(Graph &graph, Scalars keys) {
  // An infinite key is a mask or padding, and is never compared.
  std::erase_if(keys, [](Scalar key) { return std::isinf(key.number); });
  if (llvm::none_of(keys, std::mem_fn(&Scalar::isSecret)))
    return true;
  ElementLattices lattices(graph);
  approx::Lattice all = lattices(keys.front());
  for (Scalar key : keys)
    all = all.join(lattices(key));
  return all.step >= 4 * approx::kFinestStep * getHull(graph, keys).width();
}

Sorter::Sorter(Arithmetic &arithmetic, Location loc, Scalars keys,
               int64_t length)
    : arithmetic(arithmetic), graph(arithmetic.graph), loc(loc),
      keys(std::move(keys)), length(length),
      rows(std::ssize(this->keys) / length),
      isExact(hasResolution(graph, this->keys)) {}

Scalars Sorter::isPositive(Scalars elements, double gap,
                           std::optional<Blur> blur) {
  FormulaBuilder builder;
  Site site{.kind = Site::Kind::Map,
            .loc = loc,
            .function = builder.extract(builder.apply(
                Function::Less, {builder.constant(0), builder.input(0)}))};
  if (!isExact)
    std::tie(site.gap, site.blur) = std::pair(gap, blur);
  return arithmetic.map(std::move(site), std::move(elements));
}

Scalars Sorter::countRivals(Ties ties) {
  // Element (j, i) says whether key j comes before key i. Where a tie can be
  // broken, an earlier key comes before a later one unless it is greater.
  auto isTurned = [&](int64_t j, int64_t i) {
    return j < i && ties != Ties::Share &&
           (isExact || (!keys[i].isSecret() && !keys[j].isSecret()));
  };
  auto forEachPair = [&](auto visit) {
    for (int64_t rival = 0, pair = 0; rival < length; ++rival)
      for (int64_t i = 0; i < rows * length; ++i)
        visit(pair++, i - i % length + rival, i);
  };
  Scalars differences(countPairs());
  forEachPair([&](int64_t pair, int64_t j, int64_t i) {
    auto [a, b] = isTurned(j, i) ? std::pair(keys[i], keys[j])
                                 : std::pair(keys[j], keys[i]);
    if (a != b)
      differences[pair] = a.isSecret() || b.isSecret()
                              ? graph.sum({b, graph.multiply({-1}, a)})
                              : graph.apply(Function::Less, {a, b});
  });
  arithmetic.setShape({length, rows, length});
  Scalars outcomes =
      isPositive(std::move(differences), /*gap=*/0,
                 ties == Ties::Average ? Blur::Budgeted : Blur::Ignored);

  std::vector<Scalars> terms(2 * keys.size());
  forEachPair([&](int64_t pair, int64_t j, int64_t i) {
    Scalar isBefore = outcomes[pair];
    if (isTurned(j, i))
      isBefore = graph.sum({{1}, graph.multiply({-1}, isBefore)});
    terms[i].push_back(isBefore);
    if (!isExact)
      terms[keys.size() + j].push_back(isBefore);
  });
  Scalars counts;
  for (const Scalars &each : terms)
    counts.push_back(graph.sum(each));
  return counts;
}

Scalars Sorter::findLeast() {
  std::vector<Scalars> groups;
  for (auto row = keys.begin(); row != keys.end(); row += length)
    groups.emplace_back(row, row + length);
  FormulaBuilder builder;
  rt::Formula minimum = builder.extract(
      builder.apply(Function::Min, {builder.input(0), builder.input(1)}));
  arithmetic.setShape({rows});
  return (*arithmetic.combine(minimum, std::move(groups)))->elements;
}

Scalars Sorter::getWeights(int64_t first, int64_t count, Ties ties,
                           Scalars *isLater) {
  size_t size = keys.size();
  Scalars counts;
  if (first + count == 1 && countPairs() > kManyPairs &&
      (!isExact || ties == Ties::Share)) {
    // One rival is as good as any number, so the least key stands for all.
    Scalars least = findLeast();
    for (auto [i, key] : llvm::enumerate(keys))
      counts.push_back(
          graph.sum({key, graph.multiply({-1}, least[i / length])}));
    arithmetic.setShape({rows, length});
    counts = isPositive(std::move(counts), /*gap=*/0, Blur::Ignored);
    counts.resize(2 * size);
  } else {
    counts = countRivals(ties);
  }

  // A count is a whole number, but for blurred comparisons. For an index, one
  // that is halfway between two is a tie.
  bool averages = ties == Ties::Average && !isExact;
  Scalars excesses;
  auto addLimit = [&](size_t start, int64_t most) {
    for (Scalar rivals : ArrayRef(counts).slice(start, size))
      excesses.push_back(
          graph.sum({rivals, {-most - (averages ? 0.125 : 0.5)}}));
  };
  for (int64_t place = first; place < first + count; ++place)
    addLimit(0, place);
  // Without ties, a key has too many after it if it has too few before it.
  for (int64_t place = first; place < first + (isExact ? 1 : count); ++place)
    addLimit(isExact ? 0 : size, isExact ? place - 1 : length - 1 - place);
  if (first + count == 1)
    excesses.resize(size);
  arithmetic.setShape({std::ssize(excesses) / (rows * length), rows, length});
  Scalars isOver =
      isPositive(std::move(excesses), averages ? 0.75 : 0.25,
                 averages ? std::optional(Blur::Ignored) : std::nullopt);

  if (isLater)
    isLater->assign(isOver.begin(), isOver.begin() + size);

  Scalars weights;
  for (size_t i = 0, last = count * size; i < last; ++i) {
    Scalar reaches =
        first + count == 1 ? Scalar{1}
        : isExact ? isOver[i < size ? last + i : i - size]
                  : graph.sum({{1}, graph.multiply({-1}, isOver[last + i])});
    weights.push_back(graph.sum({reaches, graph.multiply({-1}, isOver[i])}));
  }
  return weights;
}

Scalars Sorter::pick(const Scalars &weights, const Scalars &payloads) {
  Scalars copies;
  // A masked key is infinite, and has the weight 0.
  for (auto [i, weight] : llvm::enumerate(weights))
    copies.push_back(weight.isZero() ? Scalar()
                                     : payloads[i % payloads.size()]);
  arithmetic.setShape({std::ssize(weights) / (rows * length), rows, length});
  TensorRef terms = *arithmetic.apply(
      Function::Mul, {makeTensor({weights}), makeTensor({std::move(copies)})});
  Scalars sums;
  for (size_t start = 0; start < weights.size(); start += length)
    sums.push_back(graph.sum(ArrayRef(terms->elements).slice(start, length)));
  arithmetic.setShape({std::ssize(sums) / rows, rows});
  return sums;
}

Scalars Sorter::confine(Scalars values, const Scalars &among) {
  Interval hull = getHull(graph, among);
  if (!hull.isFinite())
    return values;
  return arithmetic
      .promise(makeTensor({std::move(values)}), {hull.low, hull.high},
               Site::Basis::Proved)
      ->elements;
}

Scalars Sorter::refuseTies(Scalars values, double most,
                           const Scalars &weights) {
  Scalars sharers = pick(weights, {{1}});
  size_t each = values.size() / sharers.size();
  for (auto [i, value] : llvm::enumerate(values))
    value = graph.sum(
        {value, graph.multiply({3 * most}, sharers[i / each]), {-3 * most}});
  return arithmetic
      .promise(makeTensor({std::move(values)}), {0, most}, Site::Basis::Untied)
      ->elements;
}

/// The rounds of Batcher's merge exchange. In each, every key has a partner,
/// which may be itself, and the earlier of the two takes the lesser value.
static std::vector<std::vector<int64_t>> getNetwork(int64_t length) {
  std::vector<std::vector<int64_t>> rounds;
  auto top = static_cast<int64_t>(std::bit_ceil<uint64_t>(length) / 2);
  for (int64_t bit = top; bit > 0; bit /= 2)
    for (int64_t span = 2 * top; span > bit; span /= 2) {
      bool isFirst = span == 2 * top;
      int64_t distance = isFirst ? bit : span - bit;
      std::vector<int64_t> &partners = rounds.emplace_back(length);
      std::iota(partners.begin(), partners.end(), 0);
      for (int64_t i = 0; i + distance < length; ++i)
        if (((i & bit) == 0) == isFirst)
          std::swap(partners[i], partners[i + distance]);
    }
  return rounds;
}

Scalars Sorter::runNetwork(int64_t first, int64_t count) {
  Scalars values = keys;
  arithmetic.setShape({rows, length});
  for (const std::vector<int64_t> &partners : getNetwork(length)) {
    // A minimum is minus the maximum of the negations, so one site does both.
    Scalars signs, own, others;
    for (auto [i, value] : llvm::enumerate(values)) {
      int64_t index = i % length;
      signs.push_back({partners[index] > index ? -1.0 : 1.0});
      own.push_back(graph.multiply(signs[i], value));
      others.push_back(
          graph.multiply(signs[i], values[i - index + partners[index]]));
    }
    TensorRef maxima =
        *arithmetic.apply(Function::Max, {makeTensor({std::move(own)}),
                                          makeTensor({std::move(others)})});
    for (auto [i, value] : llvm::enumerate(values))
      value = graph.multiply(signs[i], (*maxima)[i]);
  }
  Scalars kept;
  for (int64_t place = first; place < first + count; ++place)
    for (int64_t row = 0; row < rows; ++row)
      kept.push_back(values[row * length + place]);
  return kept;
}

bool Sorter::prefersNetwork() const {
  // A round of the network costs about half as much as all pairs' three
  // comparisons, for each ciphertext.
  int64_t bits = llvm::Log2_64_Ceil(length), rounds = bits * (bits + 1) / 2;
  return countPairs() > kMostPairs ||
         2 * llvm::divideCeilSigned(countPairs(), kPairsAtOnce) >
             rounds * llvm::divideCeilSigned(rows * length, kPairsAtOnce);
}

Scalars Sorter::getValues(int64_t first, int64_t count) {
  Scalars values = findValues(first, count);
  for (int64_t row = 0; row < rows && length > 1; ++row) {
    auto start = keys.begin() + row * length;
    auto own = std::make_shared<const Scalars>(start, start + length);
    for (int64_t i = 0; i < count; ++i)
      if (Scalar key = values[i * rows + row]; key.isSecret())
        graph.sorted.insert({key.node, {own, first + i, key}});
  }
  return values;
}

Scalars Sorter::findValues(int64_t first, int64_t count) {
  if (length == 1 || (first + count == 1 && !isExact))
    return findLeast();
  if (first + count == 1)
    return pickLeastInGroups(keys);
  if (prefersNetwork())
    return runNetwork(first, count);
  Scalars weights = getWeights(first, count, Ties::Average);
  Scalars sums = pick(weights, keys);
  if (isExact)
    return confine(std::move(sums), keys);

  TensorRef sharers = makeTensor(
      {confine(pick(weights, {{1}}), {{1}, {static_cast<double>(length)}})});
  TensorRef means = *arithmetic.apply(Function::Div,
                                      {makeTensor({std::move(sums)}), sharers});
  FormulaBuilder builder;
  return arithmetic.map({.kind = Site::Kind::Map,
                         .loc = loc,
                         .function = builder.extract(builder.input(0)),
                         .blur = Blur::Result},
                        confine(means->elements, keys));
}

Scalars Sorter::pickLeastInGroups(const Scalars &payloads) {
  int64_t size = std::max<int64_t>(kLeastGroup,
                                   std::bit_floor(kPairsAtOnce / keys.size()));
  if (countPairs() <= 2 * kPairsAtOnce || length <= 2 * size)
    return confine(pick(getWeights(0, 1, Ties::Refuse), payloads), payloads);

  // A row's last group is filled with copies of its last element.
  int64_t groups = llvm::divideCeilSigned(length, size);
  auto fill = [&](const Scalars &elements) {
    Scalars filled;
    for (int64_t row = 0; row < rows; ++row)
      for (int64_t i = 0; i < groups * size; ++i)
        filled.push_back(elements[row * length + std::min(i, length - 1)]);
    return filled;
  };
  Sorter heats(arithmetic, loc, fill(keys), size);
  Scalars weights = heats.getWeights(0, 1, Ties::Refuse);
  Sorter finals(arithmetic, loc, confine(heats.pick(weights, heats.keys), keys),
                groups);
  return finals.pickLeastInGroups(
      confine(heats.pick(weights, fill(payloads)), payloads));
}

Scalars Sorter::getIndices(int64_t first, int64_t count) {
  if (length == 1)
    return Scalars(rows);
  Scalars indices;
  for (size_t i = 0; i < keys.size(); ++i)
    indices.push_back({static_cast<double>(i % length)});
  if (isExact && first + count == 1)
    return pickLeastInGroups(indices);
  Scalars weights = getWeights(first, count, Ties::Refuse);
  Scalars picked = pick(weights, indices);
  return isExact ? confine(std::move(picked), indices)
                 : refuseTies(std::move(picked), length - 1, weights);
}

std::optional<Scalars> Sorter::compareWith(int64_t place, Outcomes outcomes) {
  if (place != 0 && (isExact || countPairs() > kMostPairs))
    return std::nullopt;
  Scalars isLater, results;
  Scalars weights = getWeights(place, 1, Ties::Share, &isLater);
  // No key comes before the first place.
  double before = place == 0 ? outcomes.at : outcomes.before;
  for (auto [isAt, isAfter] : llvm::zip_equal(weights, isLater))
    results.push_back(
        graph.sum({{before},
                   graph.multiply({outcomes.at - before}, isAt),
                   graph.multiply({outcomes.after - before}, isAfter)}));
  return isExact ? results : refuseTies(std::move(results), 1, weights);
}

} // namespace weft::packing
