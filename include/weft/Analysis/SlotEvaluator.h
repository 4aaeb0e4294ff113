// Runs a ckks program on the slots themselves, for any kind of number.

#ifndef WEFT_ANALYSIS_SLOTEVALUATOR_H
#define WEFT_ANALYSIS_SLOTEVALUATOR_H

#include "weft/Analysis/SlotArithmetic.h"
#include "weft/Analysis/WeightedSums.h"

namespace weft::ckks {

/// Runs a trace on vectors of `T`, through each operation's `SlotsOpInterface`.
template <class T> class SlotEvaluator {
public:
  using Vector = std::vector<T>;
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
                SlotArithmetic<T>::PublicRule getPublic,
                SlotArithmetic<T>::MapRule mapRule)
      : trace(trace), selection(selection), store(trace, selection),
        arithmetic(store, std::move(getPublic), std::move(mapRule)) {}

  /// The products and partial sums of a `WeightedSum` are never stored, so
  /// `observe` sees only its result, and `observeTerm` its terms.
  LogicalResult run(SlotStore<T>::InputRule getInput,
                    Observer observe = nullptr,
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

    store.packInputs(getInput);
    ArrayRef<WeightedSum> sums = allSums;
    for (auto [index, step] : llvm::enumerate(trace.steps)) {
      Trace::Id id = index;
      store.beginStep(id);
      auto operands = llvm::to_vector(step.operands);
      if (!sums.empty() && sums.front().getResult() == id) {
        if (store[id].empty())
          evaluateSums(sums, observeTerm);
        operands = sums.consume_front().getOperands();
      } else if (isInSum[id]) {
        continue;
      } else if (step.getOp() && !selection.skips(id)) {
        FailureOr<Vector> result = arithmetic.evaluate(
            step, [&](Trace::Id operand) { return lastUses[operand] == id; });
        if (failed(result))
          return failure();
        store[id] = std::move(*result);
      }
      if (observe && !selection.skips(id) && failed(observe(id, store[id])))
        return failure();
      operands.push_back(id);
      for (Trace::Id operand : operands)
        if (lastUses[operand] == id)
          store.recycle(store[operand]);
    }
    return success();
  }

  /// The operands of the step that is being observed, and after the run the
  /// results.
  SlotStore<T> &getSlots() { return store; }

private:
  /// A term of a `WeightedSum` that is being evaluated.
  struct ActiveTerm {
    /// Its position among the terms of its sum.
    size_t position;
    ArrayRef<T> input;
    Vector *sum;
    std::vector<double> weights;
    StripObserver observe;
  };

  /// A term's weight in each selected slot, as far as it goes before it
  /// repeats.
  std::vector<double> getWeights(const WeightedSum::Term &term) const {
    std::vector<double> period = term.getWeights(trace);
    const SlotSubset *subset = store.getSubset();
    if (!subset || period.size() == 1)
      return period;
    std::vector<double> weights;
    weights.reserve(subset->members.size());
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
    size_t slots = store.countSelected();
    size_t strip = std::min<size_t>(slots, 128);
    size_t weights = 0;
    std::vector<ActiveTerm> terms;
    for (const WeightedSum &sum : sums.take_front(kMostSums)) {
      if (weights > kMostWeights || !store.isAligned(sum.getResult()) ||
          *llvm::max_element(sum.getOperands()) >= now)
        break;
      Vector &result = store[sum.getResult()] = store.takeSpare(slots);
      if (sum.start)
        llvm::copy(store.getOperand(*sum.start), result.begin());
      else
        llvm::fill(result, T(0.0));
      for (auto [position, term] : llvm::enumerate(sum.terms)) {
        std::vector<double> period = getWeights(term);
        StripObserver observe =
            observeTerm ? observeTerm(term, period) : nullptr;
        weights += period.size();
        ArrayRef<T> input = store.getOperand(term.input);
        strip = std::min(strip, input.size());
        terms.push_back(
            {position, input, &result, std::move(period), std::move(observe)});
      }
    }
    std::ranges::sort(terms, {}, &ActiveTerm::position);
    for (size_t first = 0; first < slots; first += strip) {
      size_t count = std::min(strip, slots - first);
      for (const ActiveTerm &term : terms) {
        const T *in =
            &term.input[first & (std::bit_ceil(term.input.size()) - 1)];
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

  const Trace &trace;
  const SlotSelection &selection;
  SlotStore<T> store;
  SlotArithmetic<T> arithmetic;
};

} // namespace weft::ckks

#endif // WEFT_ANALYSIS_SLOTEVALUATOR_H
