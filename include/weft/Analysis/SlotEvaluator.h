// Runs a ckks program on the slots themselves, for any kind of number.

#ifndef WEFT_ANALYSIS_SLOTEVALUATOR_H
#define WEFT_ANALYSIS_SLOTEVALUATOR_H

#include "mlir/IR/Matchers.h"
#include "weft/Analysis/Trace.h"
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

/// Runs a trace on vectors of `T`, through each operation's `SlotsOpInterface`.
/// `T` is constructible from `Complex`, and has +, -, * (by a `double` too),
/// `square()` and `conjugate()`.
template <class T> class SlotEvaluator final : SlotAlgebra {
public:
  using Vector = std::vector<T>;
  /// Gives the value of one step of the formula over the public arguments.
  using PublicRule = std::function<T(uint32_t step)>;
  /// Turns the slots of a `ckks.map`'s operand into those of its result.
  using MapRule = std::function<LogicalResult(MapOp, MutableArrayRef<T>)>;
  /// Sees each operation's result, which it may change, before any user does.
  using Observer = function_ref<LogicalResult(Trace::Id, Vector &)>;
  /// A convolution is mostly steps that multiply by tiles, each followed by one
  /// that adds the product to a sum. This sees such a pair, whose product is
  /// never stored: the product's step, and the sum with the product in it.
  using TermObserver = function_ref<void(Trace::Id, Vector &)>;

  SlotEvaluator(PublicRule getPublic, MapRule mapRule)
      : getPublic(std::move(getPublic)), mapRule(std::move(mapRule)) {}

  /// Takes the slots of each argument, and returns those of each result. With
  /// `observeTerm`, `observe` does not see the steps that it does.
  FailureOr<SmallVector<Vector>> run(const Trace &trace,
                                     SmallVector<Vector> inputs,
                                     Observer observe = nullptr,
                                     TermObserver observeTerm = nullptr) {
    std::vector<Trace::Id> lastUses = findLastUses(trace.steps, trace.results);
    values.resize(trace.steps.size());
    llvm::move(inputs, values.begin());
    for (Trace::Id id = inputs.size(); id < trace.steps.size(); ++id) {
      if (std::optional<Trace::Id> sum = findSum(trace, lastUses, id);
          sum && observeTerm) {
        Trace::Id factor = trace.steps[id].operands.front();
        values[id + 1] = std::exchange(values[*sum], {});
        addProducts(values[id + 1],
                    {values[factor].data(), values[factor].size()},
                    trace.steps[id].plain, /*offsets=*/0);
        observeTerm(id, values[id + 1]);
        if (lastUses[factor] == id++)
          recycle(values[factor]);
        continue;
      }
      FailureOr<Vector> result = evaluate(trace.steps[id]);
      if (failed(result) || (observe && failed(observe(id, *result))))
        return failure();
      if (lastUses[id] != id)
        values[id] = std::move(*result);
      for (Trace::Id operand : trace.steps[id].operands)
        if (lastUses[operand] == id)
          recycle(values[operand]);
    }
    return llvm::map_to_vector(trace.results,
                               [&](Trace::Id id) { return get(id); });
  }

  /// The slots of a ciphertext that still has a use to come.
  const Vector &get(Trace::Id id) const { return values[id]; }

private:
  /// What a `SlotVector` stands for. One of the three members is set.
  struct Entry {
    const Vector *operand = nullptr;
    /// A plaintext is left in the IR for as long as it can be: most elements of
    /// a convolution's are zero, and are skipped.
    Value plain{};
    Vector temporary{};
  };

  /// If step `id` and the next are a pair for a `TermObserver`, the sum that
  /// they add to. Nothing else may need that sum or the product afterwards.
  std::optional<Trace::Id> findSum(const Trace &trace,
                                   ArrayRef<Trace::Id> lastUses, Trace::Id id) {
    const Trace::Step &product = trace.steps[id];
    if (lastUses[id] != id + 1 || id + 1 == trace.steps.size() ||
        !isa<MulPlainOp>(product.getOp()) ||
        !product.plain.getDefiningOp<TilesOp>() ||
        !isa<AddOp>(trace.steps[id + 1].getOp()))
      return std::nullopt;
    Trace::Id sum = trace.steps[id + 1].operands.front();
    resultSlots = product.getType().getSlots();
    if (sum == id || sum == product.operands.front() ||
        lastUses[sum] != id + 1 || values[sum].size() != resultSlots)
      return std::nullopt;
    return sum;
  }

  FailureOr<Vector> evaluate(const Trace::Step &step) {
    resultSlots = step.getType().getSlots();
    SmallVector<SlotVector, 3> operands;
    for (Trace::Id id : step.operands)
      operands.push_back(push({.operand = &values[id]}));
    if (step.plain)
      operands.push_back(push({.plain = step.plain}));
    FailureOr<SlotVector> slots =
        cast<SlotsOpInterface>(step.getOp()).computeSlots(*this, operands);
    if (failed(slots))
      return failure();

    if (entries[slots->index].temporary.size() != resultSlots)
      slots = generate(resultSlots, read(*slots));
    if (hasUnknownPlaintext)
      return step.getOp()->emitOpError("needs a constant plaintext");
    Vector result = std::exchange(entries[slots->index].temporary, {});
    for (Entry &entry : entries)
      recycle(entry.temporary);
    entries.clear();
    return result;
  }

  SlotVector splat(double value) override {
    return generate(1, [&](size_t) { return T(value); });
  }

  SlotVector constant(function_ref<Complex(size_t)> value) override {
    return generate(resultSlots, [&](size_t i) { return T(value(i)); });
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
    SlotVector result = generate(resultSlots, read(x));
    if (failed(mapRule(cast<MapOp>(map), entries[result.index].temporary)))
      return failure();
    return result;
  }

  SlotVector rotate(SlotVector x, uint32_t steps) override {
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
    SlotVector result = generate(resultSlots, [](size_t) { return T(0.0); });
    addProducts(entries[result.index].temporary, in,
                entries[diagonals.index].plain, offsets);
    return result;
  }

  /// Reads a vector as if it repeated for ever.
  struct Reader {
    const T *data;
    size_t size;
    const T &operator()(size_t i) const { return data[i & (size - 1)]; }
  };

  /// Adds each diagonal in `plain`, times `in` rotated by its offset, to `out`.
  void addProducts(Vector &out, Reader in, Value plain,
                   ArrayRef<int64_t> offsets) {
    forEachElement(
        plain, offsets.size(),
        [in, offsets, slots = out.data(), mask = resultSlots - 1,
         bits = llvm::Log2_64(resultSlots)](size_t i, const auto &factor) {
          T &slot = slots[i & mask];
          slot = slot + in(i + offsets[i >> bits]) * factor;
        });
  }

  Reader read(SlotVector x) {
    if (entries[x.index].plain)
      x = add(splat(0), x);
    const Entry &entry = entries[x.index];
    const Vector &vector = entry.operand ? *entry.operand : entry.temporary;
    return {vector.data(), vector.size()};
  }

  SlotVector push(Entry entry) {
    entries.push_back(std::move(entry));
    return {static_cast<uint32_t>(entries.size() - 1)};
  }

  /// A new vector, with `slot(i)` in slot i.
  template <class Slot> SlotVector generate(size_t size, Slot slot) {
    Vector vector =
        size == 1 || spare.empty() ? Vector() : spare.pop_back_val();
    vector.resize(size, T(0.0));
    for (size_t i = 0; i < size; ++i)
      vector[i] = slot(i);
    return push({.temporary = std::move(vector)});
  }

  /// Large vectors are reused, since fresh pages cost more than filling them.
  void recycle(Vector &vector) {
    if (vector.size() > 1)
      spare.push_back(std::move(vector));
    vector = Vector();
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
    SlotVector result = generate(resultSlots, read(x));
    Vector &out = entries[result.index].temporary;
    forEachElement(plain, /*rows=*/1, [&](size_t i, const auto &term) {
      out[i] = apply(out[i], T(term));
    });
    return result;
  }

  /// Calls `visit(index, value)` with each element of a plaintext that is not
  /// known to be zero. The value is a `T` or a `double`. An element may come in
  /// several pieces, which add up.
  template <class Visit>
  void forEachElement(Value plain, size_t rows, Visit visit) {
    auto visitAll = [&]<class E>(ArrayRef<E> elements, auto convert) {
      // A `ckks.diagonal` gives only one period, and so too few elements.
      if (elements.size() != rows * resultSlots) {
        hasUnknownPlaintext = true;
        return;
      }
      for (size_t i = 0; i < elements.size(); ++i)
        if (elements[i] != E())
          visit(i, convert(elements[i]));
    };
    if (auto tiles = plain.getDefiningOp<TilesOp>(); tiles && rows == 1)
      return tiles.getValue().getValue().forEachSlot(visit);
    if (ArrayRef<uint32_t> steps = getPublicSteps(plain); !steps.empty())
      return visitAll(steps, std::cref(getPublic));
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

  PublicRule getPublic;
  MapRule mapRule;
  /// The slots of each step of the trace, until its last use.
  std::vector<Vector> values;
  SmallVector<Vector> spare;

  // The state of the operation that is being evaluated.
  size_t resultSlots = 0;
  std::deque<Entry> entries;
  bool hasUnknownPlaintext = false;
};

} // namespace weft::ckks

#endif // WEFT_ANALYSIS_SLOTEVALUATOR_H
