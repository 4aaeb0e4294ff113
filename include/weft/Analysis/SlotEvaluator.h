// Runs a ckks program on the slots themselves, for any kind of number.

#ifndef WEFT_ANALYSIS_SLOTEVALUATOR_H
#define WEFT_ANALYSIS_SLOTEVALUATOR_H

#include "mlir/IR/Matchers.h"
#include "weft/Analysis/SlotSelection.h"
#include "weft/Analysis/WeightedSums.h"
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

/// Runs a trace on vectors of `T`, through each operation's `SlotsOpInterface`.
/// `T` is constructible from `Complex`, and has +, -, * (by a `double` too),
/// `square()` and `conjugate()`.
///
/// A step's vector has a value for each slot that the `SlotSelection` gives it.
/// An operand with other slots is first gathered into a vector like that, so
/// the arithmetic is the same whatever is selected.
template <class T> class SlotEvaluator final : SlotAlgebra {
public:
  using Vector = std::vector<T>;
  /// Gives the element of an input that is at `position` in the selection's
  /// list for that input.
  using InputRule = function_ref<T(size_t input, size_t position)>;
  /// Gives the value of one step of the formula over the public arguments.
  using PublicRule = std::function<T(uint32_t step)>;
  /// Turns the `used` slots of a `ckks.map`'s operand into those of its result.
  using MapRule = std::function<LogicalResult(MapOp, MutableArrayRef<T> used,
                                              ArrayRef<T> unused)>;
  /// Sees each argument and each operation's result, which it may change,
  /// before any user does.
  using Observer = function_ref<LogicalResult(Trace::Id, Vector &)>;
  /// Sees a strip of slots of a term's input, and the same strip of the sum
  /// that the term has just been added to, which it may change.
  using StripObserver = std::function<void(ArrayRef<T>, MutableArrayRef<T>)>;
  /// Makes the observer of one term of a `WeightedSum`, given the values that
  /// the term's weight has.
  using TermRule =
      function_ref<StripObserver(const WeightedSum::Term &, ArrayRef<double>)>;

  SlotEvaluator(const Trace &trace, const SlotSelection &selection,
                PublicRule getPublic, MapRule mapRule)
      : trace(trace), selection(selection), getPublic(std::move(getPublic)),
        mapRule(std::move(mapRule)), values(trace.steps.size()) {}

  /// The products and partial sums of a `WeightedSum` are never stored, so
  /// `observe` sees only its result, and `observeTerm` its terms.
  LogicalResult run(InputRule getInput, Observer observe = nullptr,
                    TermRule observeTerm = nullptr) {
    std::vector<WeightedSum> allSums = findWeightedSums(trace);
    std::erase_if(allSums, [&](const WeightedSum &sum) {
      return selection.skips(sum.getResult());
    });
    std::vector<Trace::Id> lastUses = findLastUses(trace.steps, trace.results);
    std::vector<bool> isInSum(trace.steps.size());
    for (const WeightedSum &sum : allSums) {
      for (const WeightedSum::Term &term : sum.terms)
        for (Trace::Id product : term.products)
          isInSum[product] = isInSum[term.partialSum] = true;
      for (Trace::Id operand : sum.getOperands())
        lastUses[operand] = std::max(lastUses[operand], sum.getResult());
    }

    packInputs(getInput);
    ArrayRef<WeightedSum> sums = allSums;
    for (auto [index, step] : llvm::enumerate(trace.steps)) {
      Trace::Id id = index;
      subset = selection[id];
      resultSlots = step.getType().getSlots();
      auto operands = llvm::to_vector(step.operands);
      if (!sums.empty() && sums.front().getResult() == id) {
        if (values[id].empty())
          evaluateSums(sums, observeTerm);
        operands = sums.consume_front().getOperands();
      } else if (isInSum[id]) {
        continue;
      } else if (step.getOp() && !selection.skips(id)) {
        FailureOr<Vector> result = evaluate(
            step, [&](Trace::Id operand) { return lastUses[operand] == id; });
        if (failed(result))
          return failure();
        values[id] = std::move(*result);
      }
      if (observe && !selection.skips(id) && failed(observe(id, values[id])))
        return failure();
      operands.push_back(id);
      for (Trace::Id operand : operands)
        if (lastUses[operand] == id)
          recycle(values[operand]);
      for (Vector &copy : llvm::make_second_range(gathered))
        recycle(copy);
      gathered.clear();
    }
    return success();
  }

  /// The values of an operand of the step that is being observed, in the slots
  /// that are selected for that step.
  ArrayRef<T> getOperand(Trace::Id id) {
    if (selection[id] == subset)
      return values[id];
    Vector &copy = gathered[id];
    if (copy.empty())
      copy = gather(id, /*shift=*/0);
    return copy;
  }

  /// After the run, the selected slots of one of the function's results.
  ArrayRef<T> getResult(unsigned index) const {
    return values[trace.results[index]];
  }

  /// After the run, the selected elements of an output.
  Vector getOutput(unsigned index) const {
    const Port &port = trace.ports.outputs[index];
    Vector elements;
    elements.reserve(selection.outputs[index].size());
    for (uint32_t element : selection.outputs[index]) {
      uint32_t slot = port.packing->slots[element];
      elements.push_back(
          getValue(trace.results[port.first + slot / port.slots], slot));
    }
    return elements;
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

  /// A term of a `WeightedSum` that is being evaluated.
  struct ActiveTerm {
    /// Its position among the terms of its sum.
    size_t position;
    ArrayRef<T> input;
    Vector *sum;
    std::vector<double> weights;
    StripObserver observe;
  };

  const T &getValue(Trace::Id id, size_t slot) const {
    const Vector &vector = values[id];
    return vector[selection[id] ? selection[id]->find(slot)
                                : slot & (vector.size() - 1)];
  }

  /// How many slots of the current step are selected.
  size_t countSelected() const {
    return subset ? subset->members.size() : resultSlots;
  }

  /// For each selected slot i of the current step, slot i + `shift` of `id`.
  Vector gather(Trace::Id id, uint32_t shift) {
    Vector vector = takeSpare(subset ? countSelected()
                                     : trace.steps[id].getType().getSlots());
    for (auto [i, value] : llvm::enumerate(vector))
      value = getValue(id, getSlot(subset, i) + shift);
    return vector;
  }

  void packInputs(InputRule getInput) {
    for (auto [input, port, held] :
         llvm::enumerate(trace.ports.inputs, selection.inputs)) {
      auto get = [&](uint32_t element) {
        if (element == rt::Packing::kPadding)
          return T();
        return getInput(input,
                        held.size() == port.packing->slots.size()
                            ? element
                            : llvm::lower_bound(held, element) - held.begin());
      };
      for (size_t part = 0; part < port.parts; ++part) {
        subset = selection[port.first + part];
        resultSlots = port.slots;
        Vector &vector = values[port.first + part];
        vector.reserve(countSelected());
        for (size_t i = 0; i < countSelected(); ++i)
          vector.push_back(get(
              port.packing->elements[part * port.slots + getSlot(subset, i)]));
      }
    }
  }

  /// A term's weight in each selected slot, as far as it goes before it
  /// repeats.
  std::vector<double> getWeights(const WeightedSum::Term &term) const {
    std::vector<double> period = term.getWeights(trace);
    if (!subset || period.size() == 1)
      return period;
    std::vector<double> weights;
    for (uint32_t slot : subset->members)
      weights.push_back(period[slot & (period.size() - 1)]);
    return weights;
  }

  /// Evaluates the first of `sums`, and with it the next few if their operands
  /// are ready. The sums of a layer share their inputs, which are far larger
  /// than a cache. So all of them go through one strip of slots at a time.
  void evaluateSums(ArrayRef<WeightedSum> sums, TermRule observeTerm) {
    constexpr size_t kMostSums = 16;
    constexpr size_t kMostWeights = 1 << 21;
    Trace::Id now = sums.front().getResult();
    size_t slots = countSelected();
    size_t strip = std::min<size_t>(slots, 128);
    size_t weights = 0;
    std::vector<ActiveTerm> terms;
    for (const WeightedSum &sum : sums.take_front(kMostSums)) {
      if (weights > kMostWeights || selection[sum.getResult()] != subset ||
          trace.steps[sum.getResult()].getType().getSlots() != resultSlots ||
          *llvm::max_element(sum.getOperands()) >= now)
        break;
      Vector &result = values[sum.getResult()] = takeSpare(slots);
      if (sum.start)
        llvm::copy(getOperand(*sum.start), result.begin());
      else
        llvm::fill(result, T(0.0));
      for (auto [position, term] : llvm::enumerate(sum.terms)) {
        std::vector<double> period = getWeights(term);
        StripObserver observe =
            observeTerm ? observeTerm(term, period) : nullptr;
        weights += period.size();
        ArrayRef<T> input = getOperand(term.input);
        strip = std::min(strip, input.size());
        terms.push_back(
            {position, input, &result, std::move(period), std::move(observe)});
      }
    }
    std::ranges::sort(terms, {}, &ActiveTerm::position);
    for (size_t first = 0; first < slots; first += strip) {
      size_t count = std::min(strip, slots - first);
      for (const ActiveTerm &term : terms) {
        const T *in = &Reader(term.input)(first);
        T *out = &(*term.sum)[first];
        const double *period = term.weights.data();
        for (size_t i = 0, mask = std::bit_ceil(term.weights.size()) - 1;
             i < count; ++i)
          if (double weight = period[(first + i) & mask]; weight != 0)
            out[i] = out[i] + in[i] * weight;
        if (term.observe)
          term.observe({in, count}, {out, count});
      }
    }
  }

  FailureOr<Vector> evaluate(const Trace::Step &step,
                             function_ref<bool(Trace::Id)> isLastUse) {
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
        same && !step.plain && isLastUse(*same) && selection[*same] == subset &&
        values[*same].size() == countSelected())
      entries[slots->index].temporary = std::exchange(values[*same], {});
    if (entries[slots->index].temporary.size() != countSelected())
      slots = generate(countSelected(), read(*slots));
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
    return generate(countSelected(),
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
      return push({.temporary = gather(*operand, steps)});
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
        generate(countSelected(), [](size_t) { return T(0.0); });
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
    return Reader(entry.operand ? getOperand(*entry.operand)
                                : ArrayRef(entry.temporary));
  }

  SlotVector push(Entry entry) {
    entries.push_back(std::move(entry));
    return {static_cast<uint32_t>(entries.size() - 1)};
  }

  /// A new vector, with `slot(i)` in slot i.
  template <class Slot> SlotVector generate(size_t size, Slot slot) {
    Vector vector = takeSpare(size);
    for (size_t i = 0; i < size; ++i)
      vector[i] = slot(i);
    return push({.temporary = std::move(vector)});
  }

  /// A vector of this size, with any contents.
  Vector takeSpare(size_t size) {
    Vector vector =
        size == 1 || spare.empty() ? Vector() : spare.pop_back_val();
    vector.resize(size, T(0.0));
    return vector;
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
    SlotVector result = generate(countSelected(), read(x));
    Vector &out = entries[result.index].temporary;
    forEachElement(plain, /*rows=*/1, [&](size_t i, const auto &term) {
      out[i] = apply(out[i], T(term));
    });
    return result;
  }

  /// Calls `visit(index, value)` with each selected element of a plaintext that
  /// is not known to be zero. The value is a `T` or a `double`. An element may
  /// come in several pieces, which add up.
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
      bool holdsSteps = isa<PublicOp>(plain.getDefiningOp());
      for (size_t i = 0, count = countSelected(); i < count; ++i)
        if (double x = period[getSlot(subset, i) & (period.size() - 1)]; x != 0)
          holdsSteps ? visit(i, getPublic(x)) : visit(i, x);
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

  const Trace &trace;
  const SlotSelection &selection;
  PublicRule getPublic;
  MapRule mapRule;
  /// The selected slots of each step of the trace, until its last use.
  std::vector<Vector> values;
  SmallVector<Vector> spare;

  // The state of the operation that is being evaluated.
  size_t resultSlots = 0;
  const SlotSubset *subset = nullptr;
  /// The operands that `getOperand` has had to copy.
  DenseMap<Trace::Id, Vector> gathered;
  std::deque<Entry> entries;
  bool hasUnknownPlaintext = false;
};

} // namespace weft::ckks

#endif // WEFT_ANALYSIS_SLOTEVALUATOR_H
