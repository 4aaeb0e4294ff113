// Finds each `ckks.map` of a function, and the range over which it must be
// approximated.

#ifndef WEFT_LIB_APPROXIMATION_MAPSITES_H
#define WEFT_LIB_APPROXIMATION_MAPSITES_H

#include "Fitting/Fit.h"
#include "weft/Analysis/Ranges.h"

namespace weft::approx {

/// One `ckks.map`, and what is needed to approximate it.
struct MapSite {
  ckks::MapOp op;
  /// The range of the operand's used slots, over all iterations of any loop.
  Interval operand;
  /// The map's function over the range `operand`, or over a little more if it
  /// jumps near an end.
  SampledFunction sampled;
  /// Whether an unused slot of the operand may be other than zero.
  bool needsMask = false;
  /// Whether the result reaches the operand of a later map, whose range then
  /// depends on this one's.
  bool feedsMap = false;
  /// If the user fixed the degree, the polynomial of that degree. If the map
  /// has a `ckks.series`, that.
  std::optional<Approximant> fixed = std::nullopt;
  bool hasJump = false;
  /// If the operand lies on a lattice and the jumps were moved halfway between
  /// its points, the lattice's step. Otherwise 0.
  double step = 0;
  /// For a function with a jump, the error that earlier polynomials of a fixed
  /// degree cause in its operand.
  double operandError = 0;
  /// Whether the operand's range rests on a `proved` promise. That holds for
  /// exact functions, so the errors of earlier polynomials could break it.
  bool restsOnProof = false;
};

/// Callbacks with which the analysis of guards observes promises and limits
/// operand ranges while `MapSites::find` propagates ranges.
struct RangeHooks {
  ckks::Ranges::PromiseObserver observePromise = nullptr;
  function_ref<Interval(ckks::MapOp, Interval)> limitOperand = nullptr;
};

struct MapSites {
  /// Propagates ranges through `function`. Fails, with a diagnostic, at a map
  /// that is undefined somewhere on its operand's range.
  static FailureOr<MapSites>
  find(func::FuncOp function, const ckks::Trace &trace, RangeHooks hooks = {});

  /// How near to a jump the site's circuit must still be right, as a fraction
  /// of its domain's width.
  double getGap(const MapSite &site, unsigned precision) const;

  /// The sites, in the order in which they first run.
  std::vector<MapSite> all;
  ckks::Ranges ranges;
};

/// The advice that ends a diagnostic about a range that is too wide.
constexpr StringLiteral kHowToNarrow =
    "narrow the operand's range with he.range, domain_lower and domain_upper, "
    "or --calibrate";

} // namespace weft::approx

#endif // WEFT_LIB_APPROXIMATION_MAPSITES_H
