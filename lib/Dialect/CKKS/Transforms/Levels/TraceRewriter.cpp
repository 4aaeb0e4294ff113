#include "TraceRewriter.h"

#include "Dialect/CKKS/Transforms/BootstrapPlacement/MergedBootstrap.h"
#include "GuardWriter.h"
#include "Repeats.h"
#include "StepRewriter.h"
#include "mlir/IR/IRMapping.h"
#include "weft/Support/Loops.h"
#include "weft/Support/Period.h"

#include <bit>
#include <map>

namespace weft::ckks {

using Id = Trace::Id;

namespace {
class TraceRewriter {
public:
  TraceRewriter(const Trace &trace, const ScalePolicy &policy,
                const Placement &placement, LevelBuilder &builder,
                LevelBudget budget, LevelConsumption::Counts &consumed)
      : trace(trace), policy(policy), placement(placement), builder(builder),
        budget(budget), consumed(consumed), steps(builder, trace, policy),
        finder(trace, policy, placement), values(placement.steps.size()) {}

  Assignment run(func::FuncOp source) {
    result.function = source.cloneWithoutRegions();
    result.reached.push_back(source.getLoc());
    Block *entry = builder.createBlock(&result.function->getBody());
    for (; next < source.getNumArguments(); ++next)
      values[next] = steps.start(next, [&](Type type) {
        return entry->addArgument(type, source.getArgument(next).getLoc());
      });
    source.walk([&](Operation *op) {
      if (op->hasTrait<OpTrait::ConstantLike>() &&
          isa<TensorType>(op->getResult(0).getType()))
        builder.clone(*op, constants);
    });

    for (const Trace::Loop &loop : placement.loops)
      writeLoop(loop);
    writeUpTo(placement.steps.size());

    builder.setLoc(source.front().getTerminator()->getLoc());
    auto results = llvm::map_to_vector(placement.results, [&](Id id) {
      return builder.hideFactors(builder.relinearize(values[id])).value;
    });
    func::ReturnOp::create(builder, results);
    result.function->setFunctionType(builder.getFunctionType(
        entry->getArgumentTypes(), ValueRange(results).getTypes()));
    result.function->walk([&](BootstrapOp op) {
      result.bootstrapSlots =
          std::max(result.bootstrapSlots, op.getType().getSlots());
    });
    for (Id id : placement.results)
      result.resultDepths.push_back(values[id].depth);
    result.demand = builder.getDemand();
    result.sizes = builder.getBootstrapSizes();
    return std::move(result);
  }

private:
  /// While a loop's body is written from its first run: the carried values and
  /// picks that replace that run's operands and plaintexts.
  struct Body {
    DenseMap<Use, Managed> operands;
    DenseMap<Id, Value> plaintexts;
  };

  Managed getOperand(Id id, unsigned index) const {
    auto found = body.operands.find({id, index});
    return found != body.operands.end()
               ? found->second
               : values[placement.steps[id].operands[index]];
  }

  Value getPlain(Id id) const {
    return constants.lookupOrNull(
        trace.steps[placement.steps[id].origin].plain);
  }

  void writeUpTo(Id end) {
    while (next < end) {
      const Placement::PlacedStep &step = placement.steps[next];
      Location loc = trace.steps[step.origin].value.getLoc();
      builder.setLoc(loc);
      if (step.kind == Placement::Kind::Original)
        writeOperation();
      else
        writeBootstraps();
      result.reached.resize(builder.getDemand().capacityBits.size(), loc);
    }
  }

  void writeOperation() {
    const Placement::PlacedStep &step = placement.steps[next];
    if (auto guard = dyn_cast<GuardOp>(trace.steps[step.origin].getOp())) {
      values[next] = writeGuard(
          builder, guard, trace.ports, getOperand(next, 0), getOperand(next, 1),
          budget.levels ? budget.levels : budget.guardDepth);
      ++next;
      return;
    }
    SmallVector<Managed, 2> operands;
    unsigned depth = 0;
    for (unsigned index = 0; index < step.operands.size(); ++index) {
      operands.push_back(getOperand(next, index));
      depth = std::max(depth, builder.getDepthAsFactor(operands.back()));
    }
    values[next] = builder.record(
        steps.rewrite(step.origin, operands,
                      body.plaintexts.lookup_or(next, getPlain(next))));
    if (builder.getDepthAsFactor(values[next++]) > depth)
      ++consumed[trace.steps[step.origin].getOp()];
  }

  void writeBootstraps() {
    SmallVector<BootstrapInput> group;
    SmallVector<double> excesses;
    for (Id id = next;
         id < values.size() &&
         (id == next || placement.steps[id].kind == Placement::Kind::Merged);
         ++id) {
      const ScalePolicy::Facts &facts = policy[placement.steps[id].origin];
      Managed x = getOperand(id, 0);
      excesses.push_back(facts.getBootstrapExcess(budget.bootstrapBits));
      x.excessBits = 0;
      x.magnitudeBits += excesses.back();
      group.push_back({builder.record(x), facts.isReal});
    }
    unsigned depth = budget.levels - placement.steps[next].levels;
    for (auto [x, excess] :
         llvm::zip_equal(bootstrapMerged(builder, group, depth), excesses)) {
      values[next] = x;
      values[next].excessBits = excess;
      values[next++].magnitudeBits -= excess;
    }
  }

  /// Writes the iterations that begin at `starts`, as loops where it can.
  /// Scales settle within the first few iterations, and again after each
  /// bootstrap. So rolling is tried there, and then at ever longer intervals.
  void writeLoop(ArrayRef<Id> starts) {
    unsigned failures = 0;
    unsigned bootstraps = 0;
    for (size_t i = 0; i + 1 < starts.size(); ++i) {
      if (starts[i] < next)
        continue;
      bool isAfterBootstrap = placement.hasBootstrap(next, starts[i]);
      writeUpTo(starts[i]);
      auto isDue = [](unsigned count) {
        return count < 4 || std::has_single_bit(count);
      };
      if (!isDue(isAfterBootstrap ? bootstraps++ : failures++))
        continue;
      std::optional<Repeat> repeat =
          finder.find(starts.drop_front(i),
                      [&](const Repeat &each) { return canPick(each); });
      if (repeat && succeeded(roll(*repeat)))
        failures = bootstraps = 0;
    }
  }

  SmallVector<Managed, 0> getValues(ArrayRef<Id> ids) const {
    return llvm::map_to_vector<0>(ids, [&](Id id) { return values[id]; });
  }

  bool canPick(const Repeat &repeat) const {
    return llvm::all_of(
        RepeatInputs(placement, repeat).picked, [&](const auto &input) {
          return builder.canAlignChoices(getValues(input.second));
        });
  }

  /// Makes a `ckks.pick` in `run` for each operand and plaintext that differs
  /// from run to run. The choices are given one scale before the loop.
  void pickInputs(const Repeat &repeat, const RepeatInputs &inputs,
                  Block &run) {
    OpBuilder inside(builder.getContext());
    inside.setInsertionPointToEnd(&run);
    std::map<std::vector<const void *>, Value> picks;
    auto pick = [&](ArrayRef<Value> choices) {
      choices = getPeriod(choices);
      std::vector<const void *> key;
      for (Value choice : choices)
        key.push_back(choice.getAsOpaquePointer());
      Value &picked = picks[key];
      if (!picked)
        picked =
            inside.createOrFold<PickOp>(builder.getLoc(), choices[0].getType(),
                                        run.getArgument(0), choices);
      return picked;
    };
    for (const auto &[use, ids] : inputs.picked) {
      const Placement::PlacedStep &user = placement.steps[use.first];
      SmallVector<Managed, 0> choices = getValues(ids);
      builder.alignChoices(
          choices, user.kind == Placement::Kind::Original &&
                       policy.keepsDegreeTwo(trace.steps[user.origin].getOp()));
      Managed x = choices.front();
      x.value =
          pick(llvm::map_to_vector(choices, std::mem_fn(&Managed::value)));
      body.operands[use] = x;
    }
    for (Id id = repeat.begin; id < repeat.getStep(1, 0); ++id)
      if (placement.steps[id].kind == Placement::Kind::Original && getPlain(id))
        body.plaintexts[id] = pick(
            llvm::map_to_vector(llvm::seq(repeat.trips), [&](uint32_t trip) {
              return getPlain(id + trip * repeat.length);
            }));
  }

  /// Writes a repeat as a loop. Fails, and leaves nothing, unless its first run
  /// ends with the levels and scales that it began with.
  LogicalResult roll(const Repeat &repeat) {
    RepeatInputs inputs(placement, repeat);
    Block scratch;
    scratch.addArgument(builder.getIndexType(), builder.getLoc());
    for (const auto &[ids, uses] : inputs.carried) {
      Managed x = values[ids.first];
      x.value = scratch.addArgument(x.getType(), x.value.getLoc());
      for (Use use : uses)
        body.operands[use] = x;
    }
    pickInputs(repeat, inputs, scratch);
    Block *outside = builder.getInsertionBlock();
    builder.setInsertionPointToEnd(&scratch);
    builder.setInLoop(true);
    writeUpTo(repeat.getStep(1, 0));
    builder.setInLoop(false);
    builder.setInsertionPointToEnd(outside);
    body = Body();

    bool isSteady =
        llvm::all_of(inputs.carried.keys(), [&](std::pair<Id, Id> ids) {
          return values[ids.second].isLike(values[ids.first]);
        });
    if (isSteady)
      closeLoop(repeat, inputs, scratch);
    next = isSteady ? repeat.end() : repeat.begin;
    return success(isSteady);
  }

  /// Moves the first run into a loop, whose results are the last run's values.
  void closeLoop(const Repeat &repeat, const RepeatInputs &inputs, Block &run) {
    SmallVector<Value> inits;
    SmallVector<Id> yielded;
    for (auto [init, follower] : inputs.carried.keys()) {
      inits.push_back(values[init].value);
      yielded.push_back(follower);
    }
    Id toLast = (repeat.trips - 1) * repeat.length;
    for (Id id = repeat.begin; id < repeat.getStep(1, 0); ++id)
      if (finder.isUsedFrom(id + toLast, repeat.end()) &&
          !llvm::is_contained(yielded, id)) {
        inits.push_back(ZeroOp::create(builder, values[id].getType()));
        yielded.push_back(id);
      }

    // The new loop takes the location of the outermost source loop that it
    // comes from.
    Operation *source =
        trace.steps[placement.steps[repeat.getStep(1, 0) - 1].origin].getOp();
    while (source && getTripCount(source->getParentOp()))
      source = source->getParentOp();
    if (source)
      builder.setLoc(source->getLoc());
    Operation *loop =
        createLoop(builder, builder.getLoc(), repeat.trips, inits);
    Block &block = getLoopBody(loop);
    for (auto [standIn, argument] :
         llvm::zip(run.getArguments(), block.getArguments()))
      standIn.replaceAllUsesWith(argument);
    block.getOperations().splice(block.end(), run.getOperations());
    // A step that computes nothing may yield one of the body's own arguments.
    auto yields = llvm::map_to_vector(yielded, [&](Id id) -> Value {
      auto standIn = dyn_cast<BlockArgument>(values[id].value);
      return standIn && standIn.getOwner() == &run
                 ? block.getArgument(standIn.getArgNumber())
                 : values[id].value;
    });
    OpBuilder atEnd = OpBuilder::atBlockEnd(&block);
    createYield(atEnd, loop->getLoc(), yields);
    for (auto [id, value] : llvm::zip_equal(yielded, loop->getResults())) {
      values[id + toLast] = values[id];
      values[id + toLast].value = value;
    }
  }

  const Trace &trace;
  const ScalePolicy &policy;
  const Placement &placement;
  LevelBuilder &builder;
  LevelBudget budget;
  LevelConsumption::Counts &consumed;
  StepRewriter steps;
  RepeatFinder finder;

  Assignment result;
  IRMapping constants;
  std::vector<Managed> values;
  /// The first step of the placement that is not yet written.
  Id next = 0;
  Body body;
};
} // namespace

Assignment rewriteTrace(func::FuncOp source, const Trace &trace,
                        const ScalePolicy &policy, const Placement &placement,
                        LevelBuilder &builder, LevelBudget budget,
                        LevelConsumption::Counts &consumed) {
  return TraceRewriter(trace, policy, placement, builder, budget, consumed)
      .run(source);
}

} // namespace weft::ckks
