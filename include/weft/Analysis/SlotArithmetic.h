// Computes one operation's result on clear slots, for any kind of number.

#ifndef WEFT_ANALYSIS_SLOTARITHMETIC_H
#define WEFT_ANALYSIS_SLOTARITHMETIC_H

#include "mlir/IR/Matchers.h"
#include "weft/Analysis/SlotStore.h"
#include "weft/Dialect/CKKS/IR/Maps.h"
#include "weft/Dialect/CKKS/IR/Publics.h"
#include "weft/Dialect/CKKS/IR/Slots.h"

#include <deque>
#include <numeric>

namespace weft::ckks {

/// The Chebyshev series on `interval` at `x`, by Clenshaw's recurrence.
template <class T>
T evaluatePolynomial(ArrayRef<double> coefficients, Range interval,
                     const T &x) {
  T u = (x - T(std::midpoint(interval.low, interval.high))) *
        T(2 / (interval.high - interval.low));
  T next(0.0);
  T afterNext(0.0);
  for (double coefficient : llvm::reverse(coefficients.drop_front()))
    afterNext =
        std::exchange(next, (u + u) * next - afterNext + T(coefficient));
  return u * next - afterNext + T(coefficients.front());
}

/// The values of a subset's slots, split into those that a `ckks.map` or a
/// `ckks.promise` applies to, and the others.
template <class T> struct SplitSlots {
  SplitSlots(auto op, const SlotSubset *subset, ArrayRef<T> values) {
    for (auto [i, value] : llvm::enumerate(values))
      (isUsed(op, getSlot(subset, i)) ? used : unused).push_back(value);
  }

  std::vector<T> used, unused;
};

/// The `SlotAlgebra` on vectors of `T`, which is constructible from `Complex`,
/// and has +, -, * (by a `double` too), `square()` and `conjugate()`.
template <class T> class SlotArithmetic final : SlotAlgebra {
public:
  using Vector = std::vector<T>;
  /// Gives the value of one step of the formula over the public arguments.
  using PublicRule = std::function<T(uint32_t step)>;
  /// Turns the `used` slots of a `ckks.map`'s operand into those of its result.
  using MapRule = std::function<LogicalResult(MapOp, MutableArrayRef<T> used,
                                              ArrayRef<T> unused)>;

  SlotArithmetic(SlotStore<T> &store, PublicRule getPublic, MapRule mapRule)
      : store(store), getPublic(std::move(getPublic)),
        mapRule(std::move(mapRule)) {}

  /// The selected slots of `step`, which must be the store's current one.
  FailureOr<Vector> evaluate(const Trace::Step &step,
                             function_ref<bool(Trace::Id)> isLastUse) {
    subset = store.getSubset();
    resultSlots = step.getType().getSlots();
    SmallVector<SlotVector, 3> operands;
    for (Trace::Id id : step.operands)
      operands.push_back(push({.operand = id}));
    if (step.plain)
      operands.push_back(push({.plain = step.plain}));
    FailureOr<SlotVector> slots =
        cast<SlotsOpInterface>(step.getOp()).computeSlots(*this, operands);
    if (failed(slots))
      return failure();

    // An operation such as a rescale leaves the slots as they are. It can take
    // them over from an operand that has no further use.
    if (std::optional<Trace::Id> same = entries[slots->index].operand;
        same && !step.plain && isLastUse(*same) && store.isAligned(*same))
      entries[slots->index].temporary = std::exchange(store[*same], {});
    if (entries[slots->index].temporary.size() != store.countSelected())
      slots = generate(store.countSelected(), read(*slots));
    if (hasUnknownPlaintext)
      return step.getOp()->emitOpError("needs a constant plaintext");
    Vector result = std::exchange(entries[slots->index].temporary, {});
    for (Entry &entry : entries)
      store.recycle(entry.temporary);
    entries.clear();
    return result;
  }

private:
  /// What a `SlotVector` stands for. One of the three members is set.
  struct Entry {
    std::optional<Trace::Id> operand{};
    /// A plaintext is left in the IR for as long as it can be: most elements of
    /// a convolution's are zero, and are skipped.
    Value plain{};
    Vector temporary{};
  };

  SlotVector splat(double value) override {
    return generate(1, [&](size_t) { return T(value); });
  }

  SlotVector constant(function_ref<Complex(size_t)> value) override {
    return generate(store.countSelected(),
                    [&](size_t i) { return T(value(getSlot(subset, i))); });
  }

  SlotVector add(SlotVector x, SlotVector y) override {
    return addOrSubtract(x, y, std::plus());
  }

  SlotVector subtract(SlotVector x, SlotVector y) override {
    return addOrSubtract(x, y, std::minus());
  }

  SlotVector multiply(SlotVector x, SlotVector y) override {
    if (Value plain = entries[y.index].plain) {
      // A product with a plaintext is one with a single diagonal, at offset 0.
      std::optional<double> factor = getRealSplat(plain);
      return factor && *factor != 0 ? scale(x, *factor)
                                    : multiplyByDiagonals(x, y, 0);
    }
    Reader lhs = read(x);
    // The square of an interval is narrower than its product with itself.
    if (lhs.data == read(y).data)
      return generate(lhs.size, [&](size_t i) { return lhs(i).square(); });
    return combine(x, y, std::multiplies());
  }

  SlotVector scale(SlotVector x, double factor) override {
    Reader in = read(x);
    return generate(in.size, [&](size_t i) { return in(i)*factor; });
  }

  SlotVector conjugate(SlotVector x) override {
    Reader in = read(x);
    return generate(in.size, [&](size_t i) { return in(i).conjugate(); });
  }

  SlotVector mask(SlotVector x, ArrayRef<bool> used) override {
    Reader in = read(x);
    return generate(
        std::max(in.size, std::bit_ceil(used.size())),
        [&](size_t i) { return i < used.size() && used[i] ? in(i) : T(0.0); });
  }

  SlotVector chebyshev(SlotVector x, ArrayRef<double> coefficients, double low,
                       double high) override {
    Reader in = read(x);
    return generate(in.size, [&](size_t i) {
      return evaluatePolynomial(coefficients, {low, high}, in(i));
    });
  }

  FailureOr<SlotVector> applyMap(SlotVector x, Operation *map) override {
    auto op = cast<MapOp>(map);
    Reader in = read(x);
    SplitSlots<T> slots(op, subset, {in.data, in.size});
    if (failed(mapRule(op, slots.used, slots.unused)))
      return failure();
    auto next = slots.used.begin();
    return generate(in.size, [&](size_t i) {
      return isUsed(op, getSlot(subset, i)) ? *next++ : T();
    });
  }

  SlotVector rotate(SlotVector x, uint32_t steps) override {
    if (std::optional<Trace::Id> operand = entries[x.index].operand)
      return push({.temporary = store.gather(*operand, steps)});
    Reader in = read(x);
    return generate(in.size, [&](size_t i) { return in(i + steps); });
  }

  SlotVector sumSegments(SlotVector x, uint32_t length) override {
    Reader in = read(x);
    return generate(length, [&](size_t first) {
      T sum(0.0);
      for (size_t i = first; i < std::max<size_t>(in.size, length); i += length)
        sum = sum + in(i);
      return sum;
    });
  }

  SlotVector multiplyByDiagonals(SlotVector x, SlotVector diagonals,
                                 ArrayRef<int64_t> offsets) override {
    Reader in = read(x);
    SlotVector result =
        generate(store.countSelected(), [](size_t) { return T(0.0); });
    forEachElement(entries[diagonals.index].plain, offsets.size(),
                   [in, offsets, slots = entries[result.index].temporary.data(),
                    mask = resultSlots - 1, bits = llvm::Log2_64(resultSlots)](
                       size_t i, const auto &factor) {
                     T &slot = slots[i & mask];
                     slot = slot + in(i + offsets[i >> bits]) * factor;
                   });
    return result;
  }

  /// Reads a vector as if it repeated for ever.
  struct Reader {
    explicit Reader(ArrayRef<T> vector)
        : data(vector.data()), size(vector.size()),
          mask(std::bit_ceil(size) - 1) {}
    const T &operator()(size_t i) const { return data[i & mask]; }

    const T *data;
    size_t size, mask;
  };

  Reader read(SlotVector x) {
    if (entries[x.index].plain)
      x = add(splat(0), x);
    const Entry &entry = entries[x.index];
    return Reader(entry.operand ? store.getOperand(*entry.operand)
                                : ArrayRef(entry.temporary));
  }

  SlotVector push(Entry entry) {
    entries.push_back(std::move(entry));
    return {static_cast<uint32_t>(entries.size() - 1)};
  }

  /// A new vector, with `slot(i)` in slot i.
  template <class Slot> SlotVector generate(size_t size, Slot slot) {
    Vector vector = store.takeSpare(size);
    for (size_t i = 0; i < size; ++i)
      vector[i] = slot(i);
    return push({.temporary = std::move(vector)});
  }

  template <class Operator>
  SlotVector combine(SlotVector x, SlotVector y, Operator apply) {
    Reader lhs = read(x);
    Reader rhs = read(y);
    return generate(std::max(lhs.size, rhs.size),
                    [&](size_t i) { return apply(lhs(i), rhs(i)); });
  }

  template <class Operator>
  SlotVector addOrSubtract(SlotVector x, SlotVector y, Operator apply) {
    Value plain = entries[y.index].plain;
    if (!plain)
      return combine(x, y, apply);
    SlotVector result = generate(store.countSelected(), read(x));
    Vector &out = entries[result.index].temporary;
    forEachElement(plain, /*rows=*/1, [&](size_t i, const auto &term) {
      out[i] = apply(out[i], T(term));
    });
    return result;
  }

  /// Calls `visit(index, value)` with each selected element of a plaintext that
  /// is not known to be zero. The value is a `T` or a `double`.
  template <class Visit>
  void forEachElement(Value plain, size_t rows, Visit visit) {
    auto visitSelected = [&](size_t slot, const auto &value) {
      if (!subset)
        visit(slot, value);
      else if (subset->contains(slot))
        visit(subset->find(slot), value);
    };
    if (TilesAttr tiles = getTiles(plain); tiles && rows == 1) {
      std::vector<double> period = tiles.getPeriod();
      bool holdsPublicSteps = isa<PublicOp>(plain.getDefiningOp());
      for (size_t i = 0, count = store.countSelected(); i < count; ++i)
        if (double x = period[getSlot(subset, i) & (period.size() - 1)]; x != 0)
          holdsPublicSteps ? visit(i, getPublic(x)) : visit(i, x);
      return;
    }
    auto visitAll = [&]<class E>(ArrayRef<E> elements, auto convert) {
      // A `ckks.diagonal` gives only one period, and so too few elements.
      if (elements.size() != rows * resultSlots) {
        hasUnknownPlaintext = true;
        return;
      }
      for (size_t i = 0; i < elements.size(); ++i)
        if (elements[i] != E())
          visitSelected(i, convert(elements[i]));
    };
    if (std::vector<uint32_t> steps = getPublicSteps(plain); !steps.empty())
      return visitAll(ArrayRef(steps), std::cref(getPublic));
    if (DenseFPElementsAttr dense; matchPattern(plain, m_Constant(&dense)) &&
                                   !dense.isSplat() &&
                                   dense.getElementType().isF64())
      return visitAll(
          ArrayRef(reinterpret_cast<const double *>(dense.getRawData().data()),
                   dense.size()),
          std::identity());
    Slots slots = getConstantSlots(plain).value_or(Slots());
    visitAll(ArrayRef(slots), [](Complex z) { return T(z); });
  }

  SlotStore<T> &store;
  PublicRule getPublic;
  MapRule mapRule;

  // The state of the operation that is being evaluated.
  size_t resultSlots = 0;
  const SlotSubset *subset = nullptr;
  std::deque<Entry> entries;
  bool hasUnknownPlaintext = false;
};

} // namespace weft::ckks

#endif // WEFT_ANALYSIS_SLOTARITHMETIC_H
