#include "LevelBuilder.h"

#include "weft/Dialect/CKKS/IR/Slots.h"

#include <cmath>

namespace weft::ckks {

/// A modulus has a bit for the sign, and half a bit to spare for the noise.
constexpr double kHeadroomBits = 1.5;
/// A ciphertext is bootstrapped with up to this many times its slots, so as to
/// share the keys and the DFT diagonals of the plan's largest bootstraps. That
/// takes up to 5% longer, and saves a gigabyte or more.
constexpr uint32_t kMostWidening = 8;

/// Rounds a size up to an eighth of a bit. Sizes follow from the weights, and
/// primes from sizes. The client sees the primes, so they must not reveal the
/// sizes exactly.
static double roundUp(double bits) { return std::ceil(8 * bits - 1e-6) / 8; }

bool Managed::isLike(const Managed &other) const {
  return getType() == other.getType() && depth == other.depth &&
         magnitudeBits == other.magnitudeBits &&
         excessBits == other.excessBits && spareBits == other.spareBits &&
         std::abs(scaleBits - other.scaleBits) < 1e-9;
}

LevelBuilder::LevelBuilder(Location loc, Widths widths, const LevelChain *chain,
                           uint32_t bootstrapSlots)
    : ImplicitLocOpBuilder(loc, loc.getContext()), widths(widths), chain(chain),
      bootstrapSlots(bootstrapSlots) {
  demand.needCapacity(0, widths.value + kHeadroomBits);
}

CiphertextType LevelBuilder::getManagedType(uint32_t slots, unsigned depth,
                                            Scale scale, unsigned degree) {
  unsigned top = chain ? chain->levels.size() - 1 : 0;
  return CiphertextType::get(getContext(), slots, /*managed=*/true,
                             top - std::min(depth, top), scale, degree);
}

Managed LevelBuilder::record(Managed x) { return record(x, kHeadroomBits); }

Managed LevelBuilder::record(Managed x, double spareBits) {
  demand.needCapacity(x.depth, roundUp(x.getSize() + x.excessBits + spareBits));
  return x;
}

Scale LevelBuilder::fit(Scale mantissa, double bits) {
  mantissa = mantissa.mantissa();
  return mantissa.shifted(std::floor(bits - mantissa.log2()));
}

Scale LevelBuilder::getDivisor(unsigned depth) const {
  if (chain && depth + 1 < chain->levels.size())
    return chain->divisor(chain->levels.size() - 1 - depth);
  // A made-up divisor. Like a real ratio of primes, it is in no simple ratio to
  // the other divisors.
  return Scale(std::log(depth + 3.0))
      .shifted(4 * (widths.value + widths.plain));
}

bool LevelBuilder::isSubset(unsigned from, unsigned to) const {
  if (!chain || to >= chain->levels.size())
    return true;
  return includes(chain->levels.rbegin()[from], chain->levels.rbegin()[to]);
}

Scale LevelBuilder::getMantissa(unsigned depth) {
  while (mantissas.size() <= depth) {
    unsigned last = mantissas.size() - 1;
    mantissas.push_back(
        (getProductMantissa(last) / getDivisor(last)).mantissa());
  }
  return mantissas[depth];
}

Scale LevelBuilder::getProductMantissa(unsigned depth) {
  return (getMantissa(depth) * getMantissa(depth)).mantissa();
}

template <class Op>
Value LevelBuilder::buildOnce(Value input, CiphertextType type) {
  if (Value outside = built.lookup({input, type}))
    return outside;
  Value &result = (inLoop ? builtInLoop : built)[{input, type}];
  if (result)
    return result;
  if constexpr (std::is_same_v<Op, MulPlainOp>) {
    Value one = createSplatConstant(*this, getLoc(), type.getSlots(), 1);
    return result = Op::create(*this, type, input, one);
  } else {
    return result = Op::create(*this, type, input);
  }
}

Managed LevelBuilder::relinearize(Managed x) {
  if (x.getType().getDegree() != 1)
    x.value = buildOnce<RelinearizeOp>(
        x.value, getManagedType(x.getType().getSlots(), x.depth, x.getScale()));
  return x;
}

Managed LevelBuilder::withScale(Managed x, Scale scale, double scaleBits) {
  if (!scale.isCloseTo(x.getScale()))
    x.value = buildOnce<MulPlainOp>(
        x.value, getManagedType(x.getType().getSlots(), x.depth, scale,
                                x.getType().getDegree()));
  x.scaleBits = scaleBits;
  return x;
}

Managed LevelBuilder::rescaleTo(Managed x, Scale mantissa, double sizeBits) {
  Scale divisor = getDivisor(x.depth);
  bool isShift =
      (mantissa * divisor).mantissa().isCloseTo(x.getScale().mantissa());
  double multiplierBits = isShift ? 0 : widths.plain;
  demand.needDivisor(x.depth, roundUp(x.getSize() + multiplierBits - sizeBits));

  // The scale after the rescale is the usual one, unless the divisor is too
  // small to reach it, as in a plan written by hand. A divisor that is a power
  // of two can reach it exactly. The margins of 1e-9 keep rounding errors out
  // of the bound then, since each squaring would double them.
  double usual = sizeBits - x.magnitudeBits;
  double least = x.scaleBits + multiplierBits - divisor.log2() + 1e-9;
  double scaleBits = least > usual + 1.01e-9 ? least : usual;
  Scale scale = fit(mantissa, std::max(usual, least));
  x = withScale(relinearize(x), scale * divisor, scaleBits);
  x.value = buildOnce<RescaleOp>(
      x.value, getManagedType(x.getType().getSlots(), ++x.depth, scale));
  return record(x);
}

Managed LevelBuilder::rescale(Managed x, double sizeBits) {
  return rescaleTo(x, x.getScale() / getDivisor(x.depth), sizeBits);
}

Managed LevelBuilder::dropTo(Managed x, unsigned depth) {
  CiphertextType type = getManagedType(x.getType().getSlots(), depth,
                                       x.getScale(), x.getType().getDegree());
  if (type != x.getType())
    x.value = buildOnce<DropLevelOp>(x.value, type);
  x.depth = depth;
  return record(x);
}

Managed LevelBuilder::descend(Managed x, unsigned depth,
                              std::optional<Scale> mantissa) {
  if (x.depth < depth && isProduct(x))
    x = rescale(x);
  while (x.depth < depth) {
    if (isSubset(x.depth, depth) &&
        (!mantissa || mantissa->isCloseTo(x.getScale().mantissa())))
      return dropTo(x, depth);
    unsigned stop = depth - 1;
    while (!isSubset(x.depth, stop))
      --stop;
    x = dropTo(x, stop);
    x = mantissa && stop + 1 == depth
            ? rescaleTo(x, *mantissa, widths.value - x.spareBits)
            : rescale(x);
  }
  return x;
}

Managed LevelBuilder::sink(Managed x, unsigned depth) {
  if (isProduct(x) && x.depth + 1 < depth && isSubset(x.depth, depth - 1))
    x = dropTo(x, depth - 1);
  return relinearize(
      descend(isProduct(x) ? rescale(x) : x, depth, std::nullopt));
}

Managed LevelBuilder::hideFactors(Managed x) {
  for (Scale usual :
       {Scale(), getMantissa(x.depth), getProductMantissa(x.depth)})
    if (usual.isCloseTo(x.getScale().mantissa()))
      return x;
  double scaleBits = x.scaleBits + widths.plain + 2;
  return record(withScale(x, fit(Scale(), scaleBits), scaleBits));
}

Managed LevelBuilder::bootstrap(Managed x, bool isReal, unsigned depth,
                                double scaleBits) {
  // The real scale may be up to one bit below the bound `scaleBits`.
  sizes.merge(
      {roundUp(x.getSize()), -roundUp(1 - scaleBits - x.magnitudeBits)});
  uint32_t own = x.getType().getSlots();
  uint32_t slots = own * kMostWidening >= bootstrapSlots
                       ? std::max(own, bootstrapSlots)
                       : own;
  Scale scale = fit(getMantissa(depth), scaleBits);
  Value result = BootstrapOp::create(
      *this, getManagedType(slots, depth, scale),
      createOrFold<ResizeOp>(getManagedType(slots, x.depth, x.getScale()),
                             x.value),
      getF64FloatAttr(std::exp2(x.magnitudeBits)), isReal);
  return record(
      {createOrFold<ResizeOp>(getManagedType(own, depth, scale), result), depth,
       scaleBits, x.magnitudeBits});
}

void LevelBuilder::alignFactors(Managed &lhs, Managed &rhs) {
  // Sums can make one factor as large as a product. It still needs no rescale
  // if the other factor is small enough for their product to fit.
  bool fits =
      lhs.depth == rhs.depth && lhs.getFullSize() + rhs.getFullSize() <=
                                    2 * widths.value + 0.75 * widths.plain;
  for (Managed *x : {&lhs, &rhs})
    if (!fits && isProduct(*x))
      *x = rescale(*x);
  unsigned depth = std::max(lhs.depth, rhs.depth);
  for (Managed *x : {&lhs, &rhs})
    *x = descend(*x, depth, getMantissa(depth));
}

/// The choice with the largest scale, with its bounds widened to cover every
/// choice.
static Managed getHull(ArrayRef<Managed> choices) {
  Managed hull = *std::ranges::max_element(
      choices, {}, [](const Managed &x) { return x.getScale().log2(); });
  for (const Managed &x : choices) {
    hull.scaleBits = std::max(hull.scaleBits, x.scaleBits);
    hull.magnitudeBits = std::max(hull.magnitudeBits, x.magnitudeBits);
    hull.excessBits = std::max(hull.excessBits, x.excessBits);
  }
  return hull;
}

bool LevelBuilder::canAlignChoices(ArrayRef<Managed> choices) const {
  Managed hull = getHull(choices);
  return llvm::all_of(choices, [&](const Managed &x) {
    return x.depth == hull.depth &&
           getDepthAsFactor(x) == getDepthAsFactor(hull) &&
           x.getScale().mantissa() == hull.getScale().mantissa();
  });
}

void LevelBuilder::alignChoices(MutableArrayRef<Managed> choices,
                                bool mayKeepDegree) {
  Managed hull = record(getHull(choices));
  mayKeepDegree &= llvm::all_of(
      choices, [](const Managed &x) { return x.getType().getDegree() == 2; });
  for (Managed &x : choices) {
    x = withScale(mayKeepDegree ? x : relinearize(x), hull.getScale(),
                  hull.scaleBits);
    x.magnitudeBits = hull.magnitudeBits;
    x.excessBits = hull.excessBits;
  }
}

/// The odd integer that is `ratio` times a power of two, if there is a small
/// one.
static std::optional<double> getOddPart(Scale ratio) {
  Scale wide = ratio.mantissa().shifted(40);
  uint64_t integer = wide.roundedProduct(1).getZExtValue();
  if (!Scale(static_cast<double>(integer)).isCloseTo(wide))
    return std::nullopt;
  return integer >> llvm::countr_zero(integer);
}

void LevelBuilder::alignAddends(Managed &lhs, Managed &rhs,
                                double contextBits) {
  auto [shallow, deep] =
      lhs.depth < rhs.depth ? std::tie(lhs, rhs) : std::tie(rhs, lhs);
  // If the deeper addend is a product, its scale is so large that a precise
  // integer matches the other to it, whatever that one's mantissa.
  shallow =
      descend(shallow, deep.depth,
              isProduct(deep) ? std::nullopt
                              : std::optional(deep.getScale().mantissa()));

  // `reach` gives the least scale with a given mantissa that an integer
  // multiplier can take `x` to, exactly or precisely enough.
  struct Reach {
    Scale scale;
    double bits;
  };
  auto reach = [&](const Managed &x, Scale mantissa) -> Reach {
    double bits = widths.plain + x.magnitudeBits - contextBits;
    // A negligible addend may round to zero. But the sum never gets a smaller
    // scale than the smaller of the two, since later noise is relative to it.
    if (x.scaleBits <= std::min(lhs.scaleBits, rhs.scaleBits))
      bits = std::max(bits, -1.0);
    std::optional<double> odd = getOddPart(mantissa / x.getScale());
    if (odd && std::log2(*odd) <= bits + 1)
      return {x.getScale() * Scale(*odd), x.scaleBits + std::log2(*odd)};
    return {fit(mantissa, x.getScale().log2() + bits + 1),
            x.scaleBits + bits + 1};
  };
  auto meet = [&](Scale mantissa) -> Reach {
    Reach left = reach(lhs, mantissa);
    Reach right = reach(rhs, mantissa);
    return {left.scale.log2() > right.scale.log2() ? left.scale : right.scale,
            std::max(left.bits, right.bits)};
  };

  // Prefer the mantissa of this depth's products, unless another saves two
  // bits: later sums can match it by a shift.
  Reach best = meet(getProductMantissa(deep.depth));
  double toBeat = best.bits - 2;
  for (Scale mantissa : {lhs.getScale(), rhs.getScale()})
    if (Reach other = meet(mantissa); other.bits < toBeat) {
      best = other;
      toBeat = other.bits;
    }
  lhs = record(withScale(lhs, best.scale, best.bits));
  rhs = record(withScale(rhs, best.scale, best.bits));
}

} // namespace weft::ckks
