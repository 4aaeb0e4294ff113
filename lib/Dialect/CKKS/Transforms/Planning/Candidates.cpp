#include "Candidates.h"

#include "Workload.h"
#include "weft/contract/Security.h"
#include "llvm/Support/SaveAndRestore.h"

#include <array>
#include <cmath>

namespace weft::ckks {

/// How often a chain is rebuilt with more modulus. With real primes, above all
/// in a sliding chain, a program can need a little more than it did without
/// them.
constexpr int kAttempts = 3;
/// The most levels between bootstraps. With more, the larger multiplications
/// cost more than the rarer bootstraps save, even if security sets no bound.
constexpr unsigned kMaxLevels = 30;
/// A design that costs more than this factor times the best is not pursued.
constexpr double kPromising = 1.25;
/// The search for fewer levels stops after this many tries in a row gain
/// nothing. It takes several, since a loop gains only at multiples of its
/// body's depth.
constexpr unsigned kMaxMisses = 6;
/// The values of `BootstrapShape::babySteps` to try, from no bound to the one
/// with the fewest keys.
constexpr std::array kBabySteps = {0U, 5U, 3U, 1U};

const Assignment &CandidateSearch::getIdeal(unsigned levels) {
  auto [entry, isNew] = ideals.try_emplace(levels);
  if (isNew)
    entry->second = assigner.assign(widths, nullptr, getBudget(levels));
  return entry->second;
}

double CandidateSearch::offer(PlanAttr plan, Assignment assignment,
                              const Workload &workload) {
  std::optional<ProgramPrice> cost =
      priceProgram(workload, plan.getRing(), request.target, request.gadget,
                   request.maxKeyBytes);
  hasMissedGadget |= !cost;
  if (!cost)
    return INFINITY;
  if (request.maxKeyBytes != 0 && cost->keyBytes > request.maxKeyBytes) {
    leastKeyBytes =
        std::min(cost->keyBytes, leastKeyBytes.value_or(UINT64_MAX));
    return INFINITY;
  }
  double price = cost->withKeyPenalty();
  if (std::isfinite(price) && (!best || price < best->price))
    best = {plan, std::move(assignment), price, *cost};
  return price;
}

std::optional<LevelDemand> CandidateSearch::tryChain(const LevelChain &chain) {
  Assignment assignment = assigner.assign(widths, &chain);
  if (assignment.findOverflow(chain, {}))
    return std::move(assignment.demand);
  auto plan = PlanAttr::get(assignment.function->getContext(), chain,
                            widths.value, widths.plain, request.precision);
  Workload workload = getWorkload(*assignment.function, plan);
  offer(plan, std::move(assignment), workload);
  return std::nullopt;
}

/// A rescale whose divisor is too small leaves too large a scale, which each
/// product then doubles. What the program needs of the later levels then says
/// nothing. So this raises only the first such divisor, if there is one.
static bool raiseFirstDivisor(LevelDemand &demand, const LevelDemand &unmet,
                              const LevelChain &chain) {
  size_t top = chain.levels.size() - 1;
  for (auto [depth, bits] : llvm::enumerate(unmet.divisorBits))
    if (depth < top && bits > chain.divisor(top - depth).log2() + 1e-6) {
      demand.needDivisor(depth, bits);
      return true;
    }
  return false;
}

void CandidateSearch::tryDirect(unsigned word, ChainKind kind) {
  Ring ring = getRing(word);
  LevelDemand demand = getIdeal(0).demand;
  for (int attempt = 0;
       attempt < kAttempts && demand.totalBits() <= ring.spareBits();
       ++attempt) {
    std::optional<LevelChain> chain = buildChain(ring, demand.getSteps(), kind);
    if (!chain || chain->ring.spareBits() < 0)
      return;
    std::optional<LevelDemand> unmet = tryChain(*chain);
    if (!unmet)
      return;
    if (unmet->divisorBits.size() <= demand.divisorBits.size() ||
        !raiseFirstDivisor(demand, *unmet, *chain))
      demand.merge(*unmet);
  }
}

void CandidateSearch::tryGivenPrimes(unsigned word) {
  Ring ring{logN, request.primes, word, request.security};
  if (tryChain(groupPrimes(ring, {})))
    tryChain(groupPrimes(ring, getIdeal(0).demand.divisorBits));
}

std::optional<Candidate> CandidateSearch::findDirect() {
  for (unsigned word : request.words)
    if (!request.primes.empty())
      tryGivenPrimes(word);
    else
      for (ChainKind kind : request.chains)
        tryDirect(word, kind);
  return std::move(best);
}

/// Builds one chain that has, from the bottom up, the levels below a
/// bootstrap's input, the program's `levels`, and the bootstrapping levels.
static std::optional<LevelChain>
buildWholeChain(const Ring &ring, ChainKind kind, const BootstrapScales &scales,
                BootstrapSizes sizes, LevelDemand demand, unsigned levels,
                Widths widths) {
  // Size each level that the program leaves unused for one product.
  for (unsigned depth = 0; depth < levels; ++depth)
    if (depth >= demand.divisorBits.size() || demand.divisorBits[depth] == 0)
      demand.needDivisor(depth, widths.value);
  if (demand.divisorBits.size() > levels)
    return std::nullopt;
  SmallVector<double> steps = scales.getBottomLevelBits(sizes);
  steps.back() += std::max(demand.bottomBits() - llvm::sum_of(steps), 0.0);
  llvm::append_range(steps, llvm::reverse(demand.divisorBits));

  // The bootstrapping levels depend on level 0's modulus, which real primes can
  // make larger than was asked for. Rebuild until the two agree.
  size_t ownSteps = steps.size();
  for (double modulus = steps.front();;) {
    steps.truncate(ownSteps);
    steps.append(scales.getBootstrapLevelBits(sizes, modulus));
    if (llvm::sum_of(steps) > ring.spareBits() ||
        (ring.security != 0 &&
         2 * modulus + ring.primeBits() >
             rt::maxSparseModulusBits(ring.security, ring.logN)))
      return std::nullopt;
    std::optional<LevelChain> chain = buildChain(ring, steps, kind);
    if (!chain || modulusBits(chain->ring.primes, chain->levels[0]) <= modulus)
      return chain;
    modulus = modulusBits(chain->ring.primes, chain->levels[0]);
  }
}

double CandidateSearch::tryDesign(const Design &design) {
  auto [entry, isNew] = prices.try_emplace(design, INFINITY);
  if (!isNew || llvm::is_contained(skipped, design.levels))
    return entry->second;
  const Assignment &ideal = getIdeal(design.levels);
  if (ideal.bootstrapSlots == 0)
    return INFINITY;
  auto countStages = [&](unsigned layers) {
    return std::max(
        1U, llvm::divideCeil(llvm::Log2_32(ideal.bootstrapSlots), layers));
  };
  BootstrapShape shape{design.isSlim,
                       bits,
                       ideal.bootstrapSlots,
                       countStages(design.toSlotsLayers),
                       countStages(design.toCoefficientsLayers),
                       design.babySteps};
  BootstrapScales scales(shape, logN);
  LevelBudget budget{design.levels, logN, shape.slots, bits};
  LevelDemand demand = ideal.demand;
  BootstrapSizes sizes = ideal.sizes;

  for (int attempt = 0; attempt < kAttempts && scales.isReachable();
       ++attempt) {
    std::optional<LevelChain> chain =
        buildWholeChain(getRing(design.word), design.chain, scales, sizes,
                        demand, design.levels, widths);
    if (!chain)
      break;
    size_t ownLevels = shape.getInputLevel() + design.levels + 1;
    MLIRContext *context = ideal.function.get().getContext();
    auto shapeAttr = ShapeAttr::get(
        context, shape, ArrayRef(chain->levels).drop_front(ownLevels));
    chain->levels.truncate(ownLevels);
    auto plan = PlanAttr::get(context, *chain, widths.value, widths.plain,
                              request.precision, shapeAttr);

    Assignment assignment = assigner.assign(widths, &*chain, budget);
    demand.merge(assignment.demand);
    sizes.merge(assignment.sizes);
    BootstrapWriter writer(plan, sizes, request.target, /*isHoisted=*/true);
    if (!assignment.findOverflow(*chain, budget) &&
        assignment.bootstrapSlots <= shape.slots &&
        writer.findShortfall().empty()) {
      Workload workload = getWorkload(*assignment.function, writer);
      entry->second = offer(plan, std::move(assignment), workload);
      if (best && best->plan == plan)
        best->design = design;
      return entry->second;
    }
  }
  return INFINITY;
}

SmallVector<unsigned> CandidateSearch::listLevels(unsigned most) const {
  SmallVector<unsigned> list;
  unsigned fewest = assigner.getLeastLevels();
  if (!isLongAndStraight()) {
    for (unsigned levels = most; levels >= fewest;
         levels -= isLong() ? std::max(1U, levels / 5) : 1)
      list.push_back(levels);
    return list;
  }
  // More levels are worth a try only if they save a tenth of the bootstraps.
  size_t bootstraps = SIZE_MAX;
  for (unsigned levels = fewest; levels <= most; ++levels)
    if (size_t count = assigner.countBootstraps(widths, getBudget(levels));
        count <= 0.9 * bootstraps) {
      bootstraps = count;
      list.insert(list.begin(), levels);
    }
  return list;
}

bool CandidateSearch::isHopeless(unsigned levels) const {
  auto found = firstPrices.find(levels);
  return found != firstPrices.end() &&
         found->second > kPromising * *llvm::min_element(
                                          llvm::make_second_range(firstPrices));
}

void CandidateSearch::tryLevels(Design design) {
  // Other words and chains hardly change the best number of levels.
  if (isLongAndStraight() && best) {
    design.levels = best->design.levels;
    tryDesign(design);
    return;
  }
  if (fixedLevels != 0) {
    design.levels = std::max(fixedLevels, assigner.getLeastLevels());
    tryDesign(design);
    return;
  }
  // Start from the most levels that could fit. A bootstrap takes at least nine
  // for itself, none smaller than the program's.
  design.levels = std::clamp<double>(
      getRing(design.word).spareBits() / widths.value - 9, 0, kMaxLevels);
  if (assigner.getDepth() < design.levels)
    design.levels =
        std::min<size_t>(design.levels, getIdeal(0).demand.capacityBits.size());
  unsigned misses = 0;
  double least = INFINITY;
  bool isFirst = firstPrices.empty();
  for (unsigned levels : listLevels(design.levels)) {
    if (llvm::is_contained(skipped, levels) || (!isFirst && isHopeless(levels)))
      continue;
    design.levels = levels;
    double price = tryDesign(design);
    if (isFirst && std::isfinite(price))
      firstPrices[levels] = price;
    // A loop's price jumps up and down with the levels.
    if (price > kPromising * least && std::isfinite(price) &&
        assigner.getTrace().loops.empty())
      break;
    misses = price > least ? misses + 1 : 0;
    least = std::min(least, price);
    if (misses == (isLongAndStraight() ? 2 : isLong() ? 1 : kMaxMisses))
      break;
  }
}

std::optional<Design> CandidateSearch::findCheapest(unsigned word,
                                                    ChainKind kind) const {
  std::optional<Design> cheapest;
  for (const auto &[design, price] : prices)
    if (design.word == word && design.chain == kind &&
        (!cheapest || price < prices.at(*cheapest)))
      cheapest = design;
  return cheapest;
}

void CandidateSearch::refine(Design start) {
  auto getCheapest = [&] { return *findCheapest(start.word, start.chain); };
  for (bool isSlim : request.orders) {
    Design design = getCheapest();
    design.isSlim = isSlim;
    tryDesign(design);
  }
  for (unsigned Design::*layers :
       {&Design::toCoefficientsLayers, &Design::toSlotsLayers})
    for (unsigned count : {2, 3, 4, 5, 8}) {
      if (isLongAndStraight() && count == 2)
        continue;
      Design design = getCheapest();
      design.*layers = count;
      tryDesign(design);
    }
  if (request.maxKeyBytes != 0)
    for (unsigned babySteps : kBabySteps) {
      Design design = getCheapest();
      design.babySteps = babySteps;
      tryDesign(design);
    }
  if (!isLongAndStraight() || fixedLevels != 0)
    return tryLevels(getCheapest());
  // The first search skipped the levels next to the best.
  for (int step : {-1, 1})
    for (Design design = getCheapest(); design == getCheapest();) {
      design.levels += step;
      if (design.levels >= assigner.getLeastLevels() &&
          design.levels <= kMaxLevels)
        tryDesign(design);
    }
}

std::optional<Candidate>
CandidateSearch::findBootstrapped(std::optional<Design> earlier,
                                  bool keepsLevels) {
  if (earlier && isLongAndStraight() && std::isfinite(tryDesign(*earlier)))
    return std::move(best);
  if (earlier && keepsLevels) {
    llvm::SaveAndRestore keep(fixedLevels, earlier->levels);
    tryDesigns();
  }
  if (!best)
    tryDesigns();
  return std::move(best);
}

void CandidateSearch::tryDesigns() {
  // The choices of a design are nearly independent, so make them one after
  // another: first the levels for each word size and chain, then the rest.
  SmallVector<Design> starts;
  for (unsigned word : request.words)
    // A sliding chain has room for the most levels.
    for (ChainKind kind : llvm::reverse(request.chains)) {
      std::optional<Design> start;
      for (unsigned babySteps : kBabySteps) {
        tryLevels({word, kind, request.orders.front(), 4, 4, 0, babySteps});
        start = findCheapest(word, kind);
        if (!leastKeyBytes || (start && std::isfinite(prices.at(*start))))
          break;
      }
      if (start)
        starts.push_back(*start);
    }
  std::ranges::sort(starts, {},
                    [&](const Design &start) { return prices.at(start); });
  for (const Design &start :
       ArrayRef(starts).take_front(isLong() ? 1 : starts.size()))
    if (!best || prices.at(start) <= kPromising * best->price)
      refine(start);
}

} // namespace weft::ckks
