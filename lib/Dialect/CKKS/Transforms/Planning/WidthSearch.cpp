#include "WidthSearch.h"

#include "weft/Dialect/CKKS/IR/Maps.h"
#include "weft/Dialect/CKKS/IR/Samples.h"
#include "weft/Params/Noise.h"

#include <cmath>

namespace weft::ckks {

/// The most bits of a value or a plaintext. The encoder is accurate to 106.
constexpr unsigned kMaxWidth = 100;
/// While the error is below this, it halves with each further bit of width,
/// since products of two errors are negligible.
constexpr double kLinearError = 0x1p-6;
/// The number of levels between bootstraps that the first estimate of the
/// widths assumes.
constexpr unsigned kUsualLevels = 12;
/// Widths are chosen for this multiple of a simulated error. It covers what
/// other primes change, so that the next simulation seldom fails.
constexpr double kMargin = 1.4;
/// For so many numbers of levels between bootstraps, at most, a ring's search
/// finds the widths that each needs.
constexpr size_t kMostLevelsFitted = 3;

/// The widths that even a program without any operation needs.
static Widths getLeastWidths(const PlanRequest &request) {
  return {request.precision + 8, request.precision + 4};
}

/// Whether two choices of widths differ by enough to favour other designs.
static bool areFar(Widths a, Widths b) {
  return std::abs(int(a.value) - int(b.value)) >= 3;
}

/// The bits by which the simulated error must at least be below the precision.
/// One is for decryption's rounding, which hides the noise, and one for runs
/// that are worse than the simulated ones. Polynomials need a third.
static int getReservedBits(const LevelAssigner &assigner) {
  return assigner.getFunction()->hasAttr(kApproximatedAttr) ? 3 : 2;
}

WidthSearch::WidthSearch(const LevelAssigner &assigner,
                         const PlanRequest &request, ErrorUnit unit,
                         bool bootstraps)
    : assigner(assigner), request(request), unit(unit), bootstraps(bootstraps),
      hasSamples(assigner.getFunction()->hasAttr(Samples::kAttrName)),
      // Made-up inputs may miss the worst errors, so they get a bit more.
      budget(std::exp2(-(request.precision +
                         (hasSamples ? getReservedBits(assigner) : 3.0)))),
      leastWidths(getLeastWidths(request)), widths(leastWidths) {}

LogicalResult WidthSearch::run(unsigned logN, unsigned last) {
  // No plan can be narrower than the initial widths, so a ring without room
  // even for those is skipped without a simulation.
  double leastBits =
      bootstraps ? 0 : assigner.assign(widths, nullptr).demand.totalBits();
  for (; !best && !isOutOfReach && logN <= last; ++logN)
    if (leastBits <= Ring{logN, {}, 64, request.security}.spareBits() &&
        failed(improve(logN)))
      return failure();
  // Try one more ring: twice the degree can pay for itself with fewer digits
  // or bootstraps.
  bool mayPay = !bootstraps || (request.security != 0 && logN <= 16);
  return best && mayPay && logN <= last ? improve(logN) : success();
}

unsigned WidthSearch::getBootstrapBits(unsigned logN) const {
  NoiseModel model(logN, assigner.getTrace().getMostSlots());
  return std::max<double>(widths.value - std::log2(model.rounding()) - 5.5,
                          request.precision + 4);
}

Errors WidthSearch::relate(const ErrorEstimate &errors) {
  hasOneUnit = errors.hasOneUnit();
  return errors.getRelative(unit);
}

LogicalResult WidthSearch::improve(unsigned logN) {
  leastWidths = getLeastWidths(request);
  if (failed(calibrate(logN)))
    return failure();
  // The places of the bootstraps decide how much precision they lose, so each
  // number of levels between them needs widths of its own. If the cheapest
  // needs widths far from those that it was chosen at, another may beat it.
  SmallVector<unsigned> tried;
  while (tried.size() < kMostLevelsFitted) {
    Widths start = widths;
    FailureOr<std::optional<Design>> design = fitWidths(logN, start, tried);
    if (failed(design))
      return failure();
    if (!bootstraps || request.levels != 0 || isOutOfReach || !*design ||
        !areFar(start, widths))
      break;
    tried.push_back((*design)->levels);
    widths = {std::min(start.value, widths.value),
              std::min(start.plain, widths.plain)};
  }
  return success();
}

unsigned WidthSearch::getMostBootstrapBits(unsigned logN) const {
  unsigned bits = kMaxBootstrapBits;
  while (bootstraps &&
         !BootstrapScales({request.orders.front(), bits,
                           assigner.getTrace().getMostSlots(), 1, 1},
                          logN)
              .isReachable())
    --bits;
  return bits;
}

FailureOr<std::optional<Design>>
WidthSearch::fitWidths(unsigned logN, Widths &start,
                       ArrayRef<unsigned> skipped) {
  unsigned mostBits = getMostBootstrapBits(logN);
  std::optional<Design> design;
  for (bool wasNarrowed = false, mayNarrow = true; !isOutOfReach;) {
    unsigned bits = request.bootstrapBits
                        ? request.bootstrapBits
                        : std::min(getBootstrapBits(logN), mostBits);
    CandidateSearch search(assigner, request, logN, widths, bits, skipped);
    std::optional<Candidate> candidate =
        bootstraps ? search.findBootstrapped(design, areFar(start, widths))
                   : search.findDirect();
    leastKeyBytes =
        std::min(leastKeyBytes, search.getLeastKeyBytes().value_or(UINT64_MAX));
    missedGadget |= search.missedGadget();
    // A narrower plan at the same price still has the smaller modulus.
    bool winsTies = wasNarrowed && hasSamples;
    if (!candidate || (best && (winsTies ? candidate->price > best->price
                                         : candidate->price >= best->price)))
      break;
    design = candidate->design;
    FailureOr<ErrorEstimate> errors =
        estimateError(*candidate->assignment.function,
                      modelPlan(candidate->plan), widths.value);
    if (failed(errors))
      return failure();
    candidate->errors = *errors;
    Errors error = relate(*errors);
    if (error.sum() <= budget) {
      best = std::move(candidate);
      if (!mayNarrow || !narrowWidths(error))
        break;
      wasNarrowed = true;
      continue;
    }
    if (wasNarrowed && !bootstraps)
      break;
    mayNarrow = !wasNarrowed;
    if (!canWiden(error, request.bootstrapBits != 0 || bits == mostBits)) {
      withinReach =
          std::floor(-std::log2(error.sum())) - getReservedBits(assigner);
      isOutOfReach = std::cmp_less(*withinReach, request.precision);
      if (!isOutOfReach)
        best = std::move(candidate);
      break;
    }
    adjustWidths(error, /*mayNarrow=*/false);
    // A polynomial has diverged, which it would in any design.
    if (!std::isfinite(error.sum())) {
      leastWidths = start = widths;
      design.reset();
    }
  }
  return design;
}

bool WidthSearch::canWiden(Errors error, bool isCapped) {
  // A polynomial that diverges shows as noise too, even where only its
  // rounded coefficients are to blame.
  bool mayBeRounding = !(error.sum() < 1) && widths.plain < widths.value;
  return !(error.noise > budget) || mayBeRounding ||
         (request.scaleBits == 0 &&
          !(bootstraps && isCapped && std::exchange(wasCapped, true)));
}

bool WidthSearch::narrowWidths(Errors error) {
  Widths before = widths;
  if (request.scaleBits != 0)
    return false;
  if (bootstraps) {
    adjustWidths(error * kMargin, /*mayNarrow=*/true);
    return widths.value < before.value;
  }
  // Each bit that a width gives up doubles its part of the error.
  auto narrow = [&](unsigned &width, double &part, unsigned least) {
    for (; width > least && error.sum() + part <= budget; --width)
      part *= 2;
  };
  // The first widths include a margin. Without samples it stays, but for one
  // bit if many levels save it.
  if (hasSamples) {
    narrow(widths.value, error.noise, leastWidths.value);
    narrow(widths.plain, error.rounding, leastWidths.plain);
  } else if (best->plan.getLevels().size() > kUsualLevels) {
    narrow(widths.value, error.noise,
           std::max(leastWidths.value, widths.value - 1));
  }
  return widths.value < before.value || widths.plain < before.plain;
}

void WidthSearch::adjustWidths(Errors error, bool mayNarrow) {
  // Rounded coefficients can make a composite polynomial diverge. Such an
  // error says only that some bits are missing, not how many.
  double mostBits = mayNarrow || error.sum() < 1 ? kMaxWidth : 3;
  auto adjust = [&](unsigned &width, double part, double share,
                    unsigned least) {
    double step =
        std::clamp<double>(std::ceil(std::log2(part / (share * budget))),
                           mayNarrow ? -1.0 * kMaxWidth : 0, mostBits);
    width = std::max<int>(width + step, least);
  };
  // Between the bootstraps of a long program, every level must suit a product
  // of ciphertexts. Wider plaintexts then cost nothing.
  double ofNoise =
      bootstraps && isLongAndStraight(assigner.getTrace()) ? 0.875 : 0.5;
  adjust(widths.value, error.noise, ofNoise, leastWidths.value);
  adjust(widths.plain, error.rounding, 1 - ofNoise, leastWidths.plain);
  if (request.scaleBits != 0) {
    widths.value = request.scaleBits;
    widths.plain += !mayNarrow;
  }
  int excess = std::max(widths.value, widths.plain) - kMaxWidth;
  isOutOfReach = excess > 0;
  if (isOutOfReach && std::isfinite(error.sum()))
    withinReach = int(request.precision) - excess;
}

LogicalResult WidthSearch::calibrate(unsigned logN) {
  LevelBudget levels;
  if (bootstraps)
    levels = {std::max(request.levels ? request.levels : kUsualLevels,
                       assigner.getLeastLevels()),
              logN, 1U << (logN - 1)};
  for (unsigned spare = 16; !probe; spare += 16) {
    widths = {request.precision + spare + 12, request.precision + spare};
    levels.bootstrapBits = getBootstrapBits(logN);
    FailureOr<ErrorEstimate> errors = estimateError(
        *assigner.assign(widths, nullptr, levels).function,
        {logN, {}, levels.bootstrapBits}, widths.value, Effort::Rough);
    if (failed(errors))
      return failure();
    Errors error = relate(*errors);
    if (error.sum() < kLinearError || widths.value >= kMaxWidth)
      probe = Probe{widths, logN, error};
  }
  // Noise grows with the square root of N.
  widths = probe->widths;
  adjustWidths(
      {kMargin * probe->error.noise * std::exp2((logN - probe->logN) / 2.0),
       kMargin * probe->error.rounding},
      /*mayNarrow=*/true);
  return success();
}

} // namespace weft::ckks
