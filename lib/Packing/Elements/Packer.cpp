#include "weft/Packing/Elements/Packer.h"

#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/CKKS/IR/Maps.h"
#include "weft/Packing/Elements/CandidateLayouts.h"
#include "weft/Packing/Elements/ConversionWriter.h"

namespace weft::packing {

/// Candidate layouts are aligned with at most this many of the sites that an
/// operand reads: those with the largest matrices.
constexpr size_t kMaxAlignedSources = 2;

struct Packer::Operand {
  AffineForm form;
  /// One finder for each matrix of `form`.
  std::vector<ConversionFinder> finders = {};
};

struct Packer::Choice : Option {
  /// For each operand, the conversion of each of its matrices.
  SmallVector<std::vector<LayoutConversion>, 2> conversions = {};
  SmallVector<double, 2> levels = {};
  double cost = 0;

  double getTotal() const {
    return cost + PackingCosts::kLevel * *llvm::max_element(levels);
  }
};

//===----------------------------------------------------------------------===//
// What is in ciphertexts
//===----------------------------------------------------------------------===//

void Packer::setPacked(uint32_t site, Packed value) {
  estimate.levels = std::max(estimate.levels, value.levels);
  estimate.slots = std::max(estimate.slots, value.layout.slots);
  packed.emplace(site, std::move(value));
  packedSites.push_back(site);
}

uint32_t Packer::addSite(Packed value) {
  graph.sites.push_back({Site::Kind::Given, builder.getLoc()});
  setPacked(graph.sites.size() - 1, std::move(value));
  return graph.sites.size() - 1;
}

Scalars Packer::addGiven(Packed value) {
  Scalars elements(value.layout.positions.size());
  estimate.cost += PackingCosts::kCiphertext * value.layout.parts;
  estimate.effort += elements.size();
  uint32_t site = addSite(std::move(value));
  for (auto [index, element] : llvm::enumerate(elements))
    element = graph.makeLeaf(site, index, 0);
  return elements;
}

/// Lets later sums read the packed `value` instead of computing `elements`
/// again. This is done only if all elements are distinct sums with the same
/// known factor. Undoing different factors would consume a level, and amplify
/// the noise where one is small.
void Packer::addAliases(ArrayRef<Scalar> elements, const Packed &value) {
  DenseSet<uint32_t> seen;
  for (Scalar element : elements)
    if (!element.isSecret() || graph.nodes[element.node].isLeaf ||
        element.getWeight() != Scalar{elements.front().number} ||
        aliases.contains(element.node) || !seen.insert(element.node).second)
      return;
  uint32_t site = addSite(value);
  for (auto [index, element] : llvm::enumerate(elements)) {
    aliases[element.node] =
        graph.multiply({1 / element.number}, graph.makeLeaf(site, index, 0));
    aliasedNodes.push_back(element.node);
  }
}

void Packer::isolate(function_ref<void()> iteration) {
  Graph::Mark mark = graph.getMark();
  size_t sites = packedSites.size(), nodes = aliasedNodes.size();
  ++iterations;
  iteration();
  --iterations;
  for (; packedSites.size() > sites; packedSites.pop_back())
    packed.erase(packedSites.back());
  for (; aliasedNodes.size() > nodes; aliasedNodes.pop_back())
    aliases.erase(aliasedNodes.back());
  graph.rollBack(mark);
}

//===----------------------------------------------------------------------===//
// Linear work
//===----------------------------------------------------------------------===//

FailureOr<Packer::Operand> Packer::expand(ArrayRef<Scalar> elements) {
  for (;;) {
    Scalars bottleneck;
    if (std::optional<AffineForm> form =
            SumExpander(graph, aliases, elements).expand(bottleneck)) {
      Operand operand{std::move(*form)};
      for (auto &[site, matrix] : operand.form.matrices)
        operand.finders.emplace_back(matrix, packed.at(site).layout);
      return operand;
    }
    if (bottleneck.empty())
      return builder.emitError("the linear work up to here has more than 2^26 "
                               "non-zero weights");
    if (failed(pack({bottleneck}, {})))
      return failure();
  }
}

SmallVector<Layout, 0>
Packer::getCandidateLayouts(ArrayRef<Operand> operands,
                            const Request &request) const {
  SmallVector<Layout, 0> layouts;
  auto add = [&](Layout layout) {
    if ((layout.mixedRadix || !request.needsMixedRadix) &&
        llvm::none_of(layouts,
                      [&](const Layout &old) { return old.isSame(layout); }))
      layouts.push_back(std::move(layout));
  };
  if (request.preferredLayout)
    add(*request.preferredLayout);
  if (request.isFixed)
    return layouts;

  SmallVector<int64_t> shape(request.shape);
  if (int64_t size = std::ssize(operands.front().form.constants);
      size != llvm::product_of(shape))
    shape = {size};
  for (const Operand &operand : operands) {
    auto sources =
        llvm::to_vector(llvm::make_pointer_range(operand.form.matrices));
    llvm::sort(sources, [](const auto *a, const auto *b) {
      return std::pair(b->second.size(), a) < std::pair(a->second.size(), b);
    });
    for (const auto *source : ArrayRef(sources).take_front(kMaxAlignedSources))
      for (Layout &layout :
           getAlignedCandidates(shape, source->second,
                                packed.at(source->first).layout, capacity))
        add(std::move(layout));
  }
  // The row-major layouts come last. They tend to cost most, so the earlier
  // candidates' costs stop their estimates early.
  for (unsigned number : {0, 1})
    add({getArgumentCandidate(shape, number, capacity), capacity});
  return layouts;
}

/// The conversions that bring `operands` into the layout of `option`, with
/// their cost. None once that cost would exceed `limit`.
std::optional<Packer::Choice> Packer::estimateCost(ArrayRef<Operand> operands,
                                                   const Option &option,
                                                   double limit) {
  Choice choice{option};
  // Each ciphertext of the layout will cost at least a product later on.
  choice.cost = PackingCosts::kProduct * option.layout.parts;
  for (auto [index, operand] : llvm::enumerate(operands)) {
    std::vector<LayoutConversion> &conversions =
        choice.conversions.emplace_back();
    double &levels = choice.levels.emplace_back(0);
    for (auto [matrix, finder] :
         llvm::zip_equal(operand.form.matrices, operand.finders)) {
      estimate.effort += matrix.second.size();
      std::optional<LayoutConversion> conversion =
          finder.findCheapest(option.layout, option.factorWithGarbage == index,
                              costs, limit - choice.cost);
      if (!conversion)
        return std::nullopt;
      choice.cost += conversion->cost;
      levels = std::max(levels, packed.at(matrix.first).levels +
                                    conversion->consumesLevel);
      conversions.push_back(std::move(*conversion));
    }
  }
  return choice;
}

Packer::Choice Packer::choose(ArrayRef<Operand> operands,
                              const Request &request) {
  if (auto cached = request.site ? cachedChoices.find(request.site->origin)
                                 : cachedChoices.end();
      cached != cachedChoices.end() &&
      cached->second.layout.positions.size() ==
          operands.front().form.constants.size() &&
      (!cached->second.factorWithGarbage ||
       (operands.size() == 2 && request.site->kind == Site::Kind::Product)))
    return *estimateCost(operands, cached->second, INFINITY);

  std::optional<Choice> best;
  double least = INFINITY;
  auto consider = [&](const Option &option) {
    double limit =
        best ? best->cost + least - best->getTotal() + 2 * PackingCosts::kLevel
             : INFINITY;
    std::optional<Choice> choice = estimateCost(operands, option, limit);
    if (!choice)
      return;
    double total = choice->getTotal();
    if (request.preferredLayout &&
        !option.layout.isSame(*request.preferredLayout))
      total += PackingCosts::kLevel + 2 * option.layout.parts;
    if (total < least - 1e-9) {
      least = total;
      best = std::move(choice);
    }
  };
  for (const Layout &layout : getCandidateLayouts(operands, request)) {
    consider({layout});
    // In a product, either factor may leave garbage in its padding, since the
    // other factor's zeros clear it.
    if (operands.size() == 2 && request.site->kind == Site::Kind::Product &&
        layout.positions.size() < size_t{layout.parts} * layout.slots)
      for (size_t factor : {0, 1})
        consider({layout, factor});
  }
  if (request.site && iterations != 0)
    cachedChoices.insert_or_assign(request.site->origin, *best);
  return std::move(*best);
}

/// Computes one tensor, or the two factors of a product, in one common layout.
FailureOr<SmallVector<Packed, 2>>
Packer::pack(ArrayRef<ArrayRef<Scalar>> tensors, const Request &request) {
  SmallVector<Operand, 2> operands;
  for (ArrayRef<Scalar> elements : tensors) {
    FailureOr<Operand> operand = expand(elements);
    if (failed(operand))
      return failure();
    operands.push_back(std::move(*operand));
  }

  Choice best = choose(operands, request);
  estimate.cost += best.cost;
  for (const std::vector<LayoutConversion> &conversions : best.conversions)
    estimate.moves |=
        llvm::any_of(conversions, std::mem_fn(&LayoutConversion::moves));

  SmallVector<Packed, 2> results;
  for (auto [index, operand] : llvm::enumerate(operands)) {
    Packed &result = results.emplace_back(
        Packed{best.layout, SmallVector<Value>(best.layout.parts),
               best.levels[index]});
    if (!isTrial) {
      ImplicitLocOpBuilder atSource = builder;
      atSource.setLoc(operand.form.loc.value_or(builder.getLoc()));
      ConversionWriter writer(atSource, graph, result.layout);
      for (auto [matrix, conversion] :
           llvm::zip_equal(operand.form.matrices, best.conversions[index]))
        if (failed(writer.add(conversion, packed.at(matrix.first).ciphertexts)))
          return failure();
      auto ciphertexts = writer.finish(operand.form.constants);
      if (failed(ciphertexts))
        return failure();
      result.ciphertexts = std::move(*ciphertexts);
    }
    estimate.levels = std::max(estimate.levels, result.levels);
    estimate.slots = std::max(estimate.slots, result.layout.slots);
    if (best.factorWithGarbage != index)
      addAliases(tensors[index], result);
  }
  return results;
}

//===----------------------------------------------------------------------===//
// Sites
//===----------------------------------------------------------------------===//

/// Computes one ciphertext of a site, from those of its first and last operand.
static Value writeSite(ImplicitLocOpBuilder &builder, const Site &site, Value a,
                       Value b, ArrayRef<bool> used) {
  using namespace ckks;
  Type type = a.getType();
  if (site.kind == Site::Kind::Product)
    return MulOp::create(builder, type, a, b);
  if (site.kind == Site::Kind::Promise) {
    PromiseOp promise = createPromise(builder, site.loc, a, site.range, used);
    promise.setProved(site.basis == Site::Basis::Proved);
    promise.setUntied(site.basis == Site::Basis::Untied);
    return promise;
  }
  if (site.kind == Site::Kind::Map) {
    MapOp map =
        createMap(builder, site.loc, a, site.function, used, site.degree);
    map.setBlur(site.blur);
    if (site.gap != 0)
      map.setGap(APFloat(site.gap));
    return map;
  }
  // Range analysis recognizes a + b + |a - b| as twice a maximum.
  FormulaBuilder formula;
  Value distance = createMap(
      builder, site.loc, SubOp::create(builder, type, a, b),
      formula.extract(formula.apply(rt::Function::Abs, formula.input(0))), used,
      site.degree);
  Value sum = AddOp::create(builder, type, a, b);
  if (site.kind == Site::Kind::Maximum)
    return AddOp::create(builder, type, sum, distance);
  return SubOp::create(builder, type, sum, distance);
}

LogicalResult Packer::computeSite(uint32_t number,
                                  const Layout *preferredLayout) {
  const Site &site = graph.sites[number];
  Location user = builder.getLoc();
  builder.setLoc(site.loc);
  SmallVector<ArrayRef<Scalar>, 2> tensors = {site.operands.front()};
  if (site.operands.front() != site.operands.back())
    tensors.push_back(site.operands.back());
  FailureOr<SmallVector<Packed, 2>> operands = pack(
      tensors,
      {.shape = site.shape, .preferredLayout = preferredLayout, .site = &site});
  if (failed(operands))
    return failure();

  Packed result = operands->front();
  const Layout &layout = result.layout;
  result.levels = std::max(result.levels, operands->back().levels);
  if (site.kind == Site::Kind::Product) {
    result.levels += 1;
  } else if (site.kind != Site::Kind::Promise) {
    result.levels += PackingCosts::kMapLevels;
    estimate.cost += PackingCosts::kMap * layout.parts;
  }

  SmallVector<bool, 0> used(size_t{layout.parts} * layout.slots);
  for (auto [position, element] : llvm::zip(layout.positions, tensors.front()))
    used[position] = element.isSecret();
  for (auto [part, x] : llvm::enumerate(result.ciphertexts)) {
    auto own = ArrayRef(used).slice(part * layout.slots, layout.slots);
    if (isTrial)
      x = nullptr;
    else if (!llvm::is_contained(own, true))
      x = ckks::ZeroOp::create(builder, x.getType());
    else
      x = writeSite(builder, site, x, operands->back().ciphertexts[part], own);
  }
  setPacked(number, std::move(result));
  builder.setLoc(user);
  return success();
}

/// Computes the sites that `elements` read, operands first. The search keeps
/// its own stack, since recursion could overflow on a long program.
LogicalResult Packer::computeSites(ArrayRef<Scalar> elements,
                                   const Layout *preferredLayout) {
  struct Visit {
    uint32_t site;
    const Layout *preferredLayout;
    bool isReady = false;
  };
  std::vector<Visit> stack;
  auto pushSources = [&](ArrayRef<Scalar> tensor, const Layout *wanted) {
    SumExpander expander(graph, aliases, tensor);
    for (uint32_t site : llvm::reverse(expander.getSites()))
      if (!packed.contains(site))
        stack.push_back(
            {site, graph.sites[site].operands.front().size() == tensor.size()
                       ? wanted
                       : nullptr});
  };
  for (pushSources(elements, preferredLayout); !stack.empty();) {
    Visit visit = stack.back();
    stack.pop_back();
    if (packed.contains(visit.site))
      continue;
    if (visit.isReady) {
      if (failed(computeSite(visit.site, visit.preferredLayout)))
        return failure();
      continue;
    }
    stack.push_back({visit.site, visit.preferredLayout, true});
    for (const Scalars &operand :
         llvm::reverse(graph.sites[visit.site].operands))
      pushSources(operand, visit.preferredLayout);
  }
  return success();
}

LogicalResult Packer::prepare(ArrayRef<Scalar> elements) {
  return computeSites(elements, nullptr);
}

FailureOr<Packed> Packer::packAs(ArrayRef<Scalar> elements,
                                 const Layout &layout) {
  if (failed(computeSites(elements, &layout)))
    return failure();
  auto results =
      pack({elements}, {.preferredLayout = &layout, .isFixed = true});
  return failed(results) ? FailureOr<Packed>() : std::move(results->front());
}

FailureOr<Packed> Packer::packResult(ArrayRef<Scalar> elements,
                                     ArrayRef<int64_t> shape) {
  if (failed(prepare(elements)))
    return failure();
  auto results = pack({elements}, {.shape = shape, .needsMixedRadix = true});
  return failed(results) ? FailureOr<Packed>() : std::move(results->front());
}

} // namespace weft::packing
