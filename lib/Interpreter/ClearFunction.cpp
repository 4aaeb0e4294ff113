// Runs a whole function on clear inputs.

#include "weft/Analysis/Secretness.h"
#include "weft/Analysis/SourceOps.h"
#include "weft/Dialect/CKKS/IR/Annotations.h"
#include "weft/Interpreter/Clear.h"
#include "weft/Interpreter/Scalars.h"
#include "weft/contract/OneHot.h"

namespace weft {

ClearFunction::ClearFunction(func::FuncOp function, LinalgExecution execution)
    : function(function), secrets(findSecrets(function)), interpreter(secrets) {
  interpreter.execution = execution;

  Block &body = function.front();
  DenseSet<Value> varying(body.args_begin(), body.args_end());
  // For each value of the body, the last operation that reads or defines it.
  DenseMap<Value, Operation *> lastUsers;
  DenseSet<Value> readInEveryRun;
  for (Operation &op : body) {
    SmallVector<Value> reads;
    op.walk([&](Operation *inner) {
      for (OpOperand &operand : inner->getOpOperands())
        if (operand.get().getParentBlock() == &body && !givesOnlyShape(operand))
          reads.push_back(operand.get());
    });
    bool isReturn = &op == body.getTerminator();
    bool varies = isReturn || llvm::any_of(reads, [&](Value value) {
                    return varying.contains(value);
                  });
    if (!isReturn)
      (varies ? varyingOps : fixedOps).push_back(&op);
    if (varies) {
      varying.insert_range(op.getResults());
      readInEveryRun.insert_range(reads);
    }
    for (Value value : reads)
      lastUsers[value] = &op;
    for (Value value : op.getResults())
      lastUsers[value] = &op;
  }
  for (auto [value, user] : lastUsers)
    if (varying.contains(value) || !readInEveryRun.contains(value))
      deadAfter[user].push_back(value);
}

LogicalResult ClearFunction::runOps(ArrayRef<Operation *> ops,
                                    Observer observe) {
  for (Operation *op : ops) {
    if (failed(interpreter.run(op)))
      return failure();
    if (observe)
      for (Value result : op->getResults())
        observe(result, interpreter.values.at(result));
    for (Value dead : deadAfter.lookup(op))
      interpreter.values.erase(dead);
  }
  return success();
}

/// An argument's elements, of which an unsigned one may exceed the signed
/// range.
static std::vector<int64_t> toIntegers(Value argument,
                                       ArrayRef<Complex> input) {
  std::vector<int64_t> integers;
  for (Complex number : input)
    integers.push_back(
        llvm::SignExtend64(std::llround(number.real()), getWidth(argument)));
  return integers;
}

FailureOr<SmallVector<Slots>> ClearFunction::run(ArrayRef<Slots> inputs,
                                                 Observer observe) {
  if (failed(runOps(fixedOps, {})))
    return failure();
  fixedOps.clear();
  for (auto [argument, input] :
       llvm::zip_equal(function.getArguments(), inputs)) {
    if (holdsIntegers(argument)) {
      interpreter.values[argument].integers = toIntegers(argument, input);
      continue;
    }
    std::optional<rt::TensorSpec> oneHot = describeOneHot(
        function.getArgAttrDict(argument.getArgNumber()), getShape(argument));
    Slots &elements = interpreter.values[argument].floats =
        oneHot ? rt::getEncodedElements(*oneHot, input) : input;
    if (!secrets.contains(argument) && isNarrow(argument.getType()))
      for (Complex &number : elements)
        number = roundToType(argument.getType(), number);
  }
  if (failed(runOps(varyingOps, observe)))
    return failure();
  return llvm::map_to_vector(
      function.front().getTerminator()->getOperands(), [&](Value value) {
        const ClearValue &result = interpreter.values.at(value);
        Slots numbers = result.floats;
        // A true `i1` is held as -1.
        for (int64_t integer : result.integers)
          numbers.emplace_back(getWidth(value) == 1 ? -integer : integer);
        return numbers;
      });
}

FailureOr<SmallVector<Slots>> evaluateInClear(func::FuncOp function,
                                              ArrayRef<Slots> inputs) {
  return ClearFunction(function).run(inputs);
}

} // namespace weft
