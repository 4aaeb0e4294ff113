#include "weft/Analysis/Trace.h"

#include "weft/Support/Loops.h"

namespace weft::ckks {

namespace {
class Tracer {
public:
  FailureOr<Trace> run(Block &body, Ports ports) {
    trace.ports = std::move(ports);
    for (Value argument : body.getArguments())
      addStep({argument, {}, {}});
    if (failed(traceBlock(body)))
      return failure();
    trace.results = lookup(body.getTerminator()->getOperands());
    return std::move(trace);
  }

private:
  void addStep(Trace::Step step) {
    current[step.value] = trace.steps.size();
    trace.steps.push_back(std::move(step));
  }

  Value resolve(Value value) const {
    if (auto site = value.getDefiningOp<BootstrapSiteOp>())
      return resolve(site.getInput());
    if (auto pick = value.getDefiningOp<PickOp>())
      return resolve(pick.getChoices()[counters.at(pick.getCounter()) %
                                       pick.getChoices().size()]);
    return value;
  }

  SmallVector<Trace::Id> lookup(ValueRange values) const {
    return llvm::map_to_vector(
        values, [&](Value value) { return current.at(resolve(value)); });
  }

  void bind(ValueRange values, ArrayRef<Trace::Id> ids) {
    for (auto [value, id] : llvm::zip_equal(values, ids))
      current[value] = id;
  }

  LogicalResult traceBlock(Block &block) {
    for (Operation &op : block.without_terminator())
      if (failed(traceOp(&op)))
        return failure();
    return success();
  }

  LogicalResult traceOp(Operation *op) {
    if (op->hasTrait<OpTrait::ConstantLike>() &&
        llvm::none_of(op->getResults(), isCiphertext))
      return success();
    if (std::optional<uint64_t> trips = getTripCount(op);
        trips && llvm::all_of(op->getResults(), isCiphertext))
      return traceLoop(op, *trips);
    auto pick = dyn_cast<PickOp>(op);
    if ((pick && counters.contains(pick.getCounter())) ||
        isa<BootstrapSiteOp>(op))
      return success();
    if (!computesCiphertext(op))
      return op->emitOpError("is not supported in a function on ciphertexts");
    // An operation in a loop is checked in its first run only.
    if ((op->getNumResults() != 1 || !current.contains(op->getResult(0))) &&
        failed(verifyInterfaces(op)))
      return failure();

    Trace::Step step{op->getResult(0), {}, {}};
    for (Value operand : op->getOperands())
      if (isCiphertext(operand))
        step.operands.push_back(current.at(resolve(operand)));
      else
        step.plain = resolve(operand);
    addStep(std::move(step));
    return success();
  }

  LogicalResult traceLoop(Operation *op, uint64_t trips) {
    Block &body = getLoopBody(op);
    SmallVector<Trace::Id> carried = lookup(getLoopInits(op));
    size_t firstNested = trace.loops.size();
    Trace::Loop loop;
    for (uint64_t i = 0; i < trips; ++i) {
      if (std::max<uint64_t>(trace.steps.size(), ++iterations) > kMaxSteps)
        return emitError(op->getLoc(), "with this loop multiplied out, the "
                                       "program has more than ")
               << kMaxSteps << " operations";
      loop.push_back(trace.steps.size());
      counters[body.getArgument(0)] = i;
      bind(body.getArguments().drop_front(), carried);
      if (failed(traceBlock(body)))
        return failure();
      carried = lookup(body.getTerminator()->getOperands());
    }
    loop.push_back(trace.steps.size());
    bind(op->getResults(), carried);

    if (llvm::all_of(llvm::drop_begin(trace.loops, firstNested),
                     [&](const Trace::Loop &nested) {
                       return nested.size() <= loop.size() ||
                              nested.back() - nested.front() <
                                  2 * Trace::kLeastRolledSteps;
                     })) {
      trace.loops.resize(firstNested);
      trace.loops.push_back(std::move(loop));
    }
    return success();
  }

  Trace trace;
  DenseMap<Value, Trace::Id> current;
  DenseMap<Value, uint64_t> counters;
  uint64_t iterations = 0;
};
} // namespace

FailureOr<Trace> Trace::compute(func::FuncOp function) {
  if (!function.getBody().hasOneBlock() ||
      !llvm::all_of(llvm::concat<const Type>(function.getArgumentTypes(),
                                             function.getResultTypes()),
                    llvm::IsaPred<CiphertextType>))
    return emitError(function.getLoc(),
                     "expected one block that takes and returns "
                     "ciphertexts; run --convert-tensor-to-ckks");
  FailureOr<Ports> ports = Ports::get(function);
  if (failed(ports))
    return failure();
  return Tracer().run(function.front(), std::move(*ports));
}

std::vector<unsigned> Trace::countUses() const {
  std::vector<unsigned> uses(steps.size());
  for (const Step &step : steps)
    for (Id operand : step.operands)
      ++uses[operand];
  for (Id result : results)
    ++uses[result];
  return uses;
}

std::vector<bool> Trace::findSources(function_ref<bool(Id)> isUser) const {
  std::vector<bool> sources(steps.size());
  for (Id id = steps.size(); id-- > 0;)
    if (sources[id] || isUser(id))
      for (Id operand : steps[id].operands)
        sources[operand] = true;
  return sources;
}

uint32_t Trace::getMostSlots() const {
  uint32_t most = 1;
  for (const Step &step : steps)
    most = std::max(most, step.getType().getSlots());
  return most;
}

} // namespace weft::ckks
