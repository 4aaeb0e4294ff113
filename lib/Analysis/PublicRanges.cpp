#include "weft/Analysis/PublicRanges.h"

#include "weft/Analysis/Intervals.h"
#include "weft/Dialect/CKKS/IR/Publics.h"

namespace weft::ckks {

static ArrayRef<uint32_t> getOperands(const rt::Formula::Node &step) {
  return {step.operands.data(), countOperands(step.function)};
}

/// Follows the unbounded step `number` back to a step that is unbounded
/// although its operands are bounded, such as a division by a range around
/// zero.
static uint32_t findCause(const rt::Formula &formula,
                          ArrayRef<Interval> intervals, uint32_t number) {
  for (;;) {
    ArrayRef<uint32_t> operands = getOperands(formula.steps[number]);
    const uint32_t *unbounded = llvm::find_if(
        operands, [&](uint32_t each) { return !intervals[each].isFinite(); });
    if (unbounded == operands.end())
      return number;
    number = *unbounded;
  }
}

/// The positions of the public arguments that step `number` depends on.
static SmallVector<size_t> findArguments(const rt::Formula &formula,
                                         const Ports &ports, uint32_t number) {
  std::vector<bool> isRead(number + 1);
  isRead[number] = true;
  SmallVector<size_t> inputs;
  for (++number; number-- > 0;) {
    const rt::Formula::Node &step = formula.steps[number];
    if (!isRead[number])
      continue;
    if (step.function == rt::Function::Input)
      inputs.push_back(step.operands[0]);
    for (uint32_t operand : getOperands(step))
      isRead[operand] = true;
  }
  SmallVector<size_t> positions;
  size_t end = 0;
  for (auto [position, port] : llvm::enumerate(ports.inputs)) {
    size_t begin = end;
    end += port.isPublic() ? port.size() : 0;
    if (llvm::any_of(inputs, [&](size_t i) { return begin <= i && i < end; }))
      positions.push_back(position);
  }
  return positions;
}

static LogicalResult refuseUnbounded(Location loc, const rt::Formula &formula,
                                     ArrayRef<Interval> intervals,
                                     const Ports &ports, uint32_t number) {
  number = findCause(formula, intervals, number);
  const rt::Formula::Node &step = formula.steps[number];
  bool divides = (step.function == rt::Function::Div ||
                  step.function == rt::Function::Rem) &&
                 intervals[step.operands[1]].contains(0);
  InFlightDiagnostic error = emitError(loc, "this needs a value that ");
  if (step.function == rt::Function::Constant)
    return error << "may be infinite; let a mask that depends on a public "
                    "argument be 0 or 1, and multiply the result of exp by it";
  if (divides)
    error << "is divided by a number whose range holds zero";
  else if (intervals[number].isDefined())
    error << "may overflow";
  else
    error << "may be undefined, as the root or logarithm of a negative is";

  SmallVector<size_t> positions =
      findArguments(formula, ports, divides ? step.operands[1] : number);
  if (positions.empty())
    return error;
  error << "; narrow the he.range of public argument ";
  llvm::interleave(positions, error, " or ");
  return error
         << ", or compute the value beforehand and pass it as an argument";
}

FailureOr<std::vector<Range>> getPublicRanges(func::FuncOp function,
                                              const Trace &trace) {
  std::vector<Interval> inputs;
  for (const Port &port : trace.ports.inputs)
    if (port.isPublic())
      inputs.insert(inputs.end(), port.size(),
                    {port.range.low, port.range.high});
  rt::Formula formula = getPublicFormula(function);
  std::vector<Interval> intervals = getIntervals(formula, inputs);

  DenseSet<Value> seen;
  for (const Trace::Step &step : trace.steps)
    if (step.plain && seen.insert(step.plain).second)
      for (uint32_t number : getUsedPublicSteps(step.plain))
        if (!intervals[number].isFinite())
          return refuseUnbounded(step.value.getLoc(), formula, intervals,
                                 trace.ports, number);
  std::vector<Range> ranges;
  ranges.reserve(intervals.size());
  for (auto [low, high] : intervals)
    ranges.push_back({low, high});
  return ranges;
}

} // namespace weft::ckks
