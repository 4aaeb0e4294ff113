#include "weft/Packing/Elements/ConfigSearch.h"

#include "weft/Packing/Elements/CandidateLayouts.h"

#include <thread>

namespace weft::packing {

/// The slots of the largest ring that Weft chooses by itself, and of the
/// smallest ring that is secure with a product.
constexpr uint32_t kMostSlots = 1 << 15, kFewestSlots = 1 << 11;
/// Trial runs stop after examining this many matrix entries, which takes some
/// seconds. The trials after the first round gain less, so they get an eighth
/// of this.
constexpr size_t kMaxEffort = size_t{1} << 27;

/// Silences a trial's errors, since the real run reports them. Diagnostics from
/// other threads belong to other functions, and pass through.
static LogicalResult runSilently(TensorWalker &trial, MLIRContext *context) {
  ScopedDiagnosticHandler silence(
      context, [own = std::this_thread::get_id()](Diagnostic &) {
        return success(std::this_thread::get_id() == own);
      });
  Region scratch;
  return trial.run(scratch);
}

namespace {

class ConfigSearch {
public:
  ConfigSearch(func::FuncOp function, Target target) : function(function) {
    best.target = target;
    for (BlockArgument argument : function.getArguments())
      if (function.getArgAttr(argument.getArgNumber(), kSecretAttr))
        shapes.push_back(getShape(argument));
    bestCandidates.resize(shapes.size());
  }

  PackingConfig getRowMajor() const {
    return describe(bestCandidates, kMostSlots);
  }

  PackingConfig run(unsigned logN) {
    best = describe(bestCandidates, logN ? 1U << (logN - 1) : kMostSlots);
    if (!consider(bestCandidates, best.capacity))
      return best;
    // First give all arguments the same candidate. Arguments that are combined
    // element by element gain only if their layouts change together.
    for (unsigned number = 1; moves && number < kArgumentCandidates; ++number)
      consider(CandidateIndices(shapes.size(), number), best.capacity);
    mostEffort = effort + kMaxEffort / 8;
    while (logN == 0 && usedSlots > kFewestSlots &&
           (consider(bestCandidates, usedSlots / 2) ||
            (usedSlots > 2 * kFewestSlots &&
             consider(bestCandidates, usedSlots / 4)))) {
    }
    for (size_t argument = 0; moves && argument < shapes.size(); ++argument)
      for (unsigned number = 0; number < kArgumentCandidates; ++number) {
        CandidateIndices candidates = bestCandidates;
        candidates[argument] = number;
        consider(candidates, best.capacity);
      }
    return best;
  }

private:
  /// For each secret argument, the number of its candidate layout.
  using CandidateIndices = SmallVector<unsigned>;

  PackingConfig describe(const CandidateIndices &candidates,
                         uint32_t capacity) const {
    PackingConfig config{best.target, capacity, {}};
    for (auto [shape, number] : llvm::zip_equal(shapes, candidates))
      config.arguments.push_back(getArgumentCandidate(shape, number, capacity));
    return config;
  }

  /// Runs a trial of this configuration, and keeps it if it is the cheapest so
  /// far. Returns whether it was kept.
  bool consider(const CandidateIndices &candidates, uint32_t capacity) {
    PackingConfig config = describe(candidates, capacity);
    if (effort > mostEffort ||
        llvm::any_of(tried, [&](const PackingConfig &old) {
          return old.capacity == capacity && old.arguments == config.arguments;
        }))
      return false;
    tried.push_back(config);

    TensorWalker trial(function, config, /*isTrial=*/true);
    if (failed(runSilently(trial, function.getContext())))
      return false;
    const Estimate &estimate = trial.getEstimate();
    effort += estimate.effort + kEffortOfTrial;
    double cost =
        PackingCosts::ofProgram(estimate.cost, estimate.levels, estimate.slots);
    if (cost >= least * kWorthChanging)
      return false;
    least = cost;
    best = std::move(config);
    bestCandidates = candidates;
    usedSlots = estimate.slots;
    moves = estimate.moves;
    return true;
  }

  /// A configuration must cost less than this fraction of the best to replace
  /// it. Costs are rough, and the simpler layouts are tried first.
  static constexpr double kWorthChanging = 0.98;
  /// A fixed effort charged for each trial, so that the search also ends for a
  /// program with many small arguments.
  static constexpr size_t kEffortOfTrial = kMaxEffort / 1024;

  func::FuncOp function;
  SmallVector<ArrayRef<int64_t>> shapes;
  SmallVector<PackingConfig, 0> tried;
  size_t effort = 0, mostEffort = kMaxEffort;

  PackingConfig best = {};
  CandidateIndices bestCandidates;
  double least = INFINITY;
  uint32_t usedSlots = 0;
  bool moves = false;
};

} // namespace

PackingConfig chooseConfig(func::FuncOp function, Target target,
                           unsigned logN) {
  return ConfigSearch(function, target).run(logN);
}

OperandRanges findOperandRanges(func::FuncOp function,
                                ArrayRef<Operation *> ops) {
  PackingConfig config = ConfigSearch(function, Target::Cuda).getRowMajor();
  TensorWalker trial(function, config, /*isTrial=*/true);
  for (Operation *op : ops)
    trial.watched.try_emplace(op);
  bool isPacked = succeeded(runSilently(trial, function.getContext()));
  return {std::move(trial.watched), isPacked};
}

} // namespace weft::packing
