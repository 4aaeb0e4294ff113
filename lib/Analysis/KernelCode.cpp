#include "weft/Analysis/KernelCode.h"

#include "llvm/ADT/TypeSwitch.h"

namespace weft::rns {
namespace {

using Kind = Instruction::Kind;
using rt::Access;

bool isExact(Operation *conversion) {
  auto convert = dyn_cast<ConvertOp>(conversion);
  return convert && convert.getExact();
}

/// All basis conversions have the same code. The operand's access tells the
/// runtime which weights to use.
Access getAccess(Operation *conversion) {
  if (auto crt = dyn_cast<CrtOp>(conversion))
    return crt.getMixed() ? Access::MixedDigits : Access::Digits;
  return isa<ReduceOp>(conversion) ? Access::OwnLimb : Access::Conversion;
}

/// Lists the instructions of a kernel. It walks back from the results, so that
/// neither dead operations nor the order of the body make two kernels differ.
class Linearizer {
public:
  Linearizer(KernelOp kernel, KernelCall &call) : kernel(kernel), call(call) {}

  void run() {
    Operation *yield = kernel.getBody()->getTerminator();
    SmallVector<OpOperand *> pending =
        llvm::to_vector(llvm::make_pointer_range(yield->getOpOperands()));

    if (Operation *op = &kernel.getBody()->front(); isCarry(op)) {
      call.code.shape = rt::Shape::Carry;
      addOperand(Access::Summands,
                 llvm::map_to_vector(op->getOperands(),
                                     [&](Value v) { return outer(v); }));
      addOperand(Access::Carry, {});
      addOperand(Access::Direct, kernel.getResult(0));
      return;
    }

    if (Operation *core = findCore()) {
      Value input = core->getOperand(0);
      uint32_t before = 0;
      if (isConversion(core)) {
        call.code.shape = rt::Shape::Convert;
        call.code.isExact = isExact(core);
        addOperand(getAccess(core), outer(input));
      } else {
        call.code.shape =
            isa<NttOp>(core) ? rt::Shape::Forward : rt::Shape::Inverse;
        call.operands.emplace_back();
        before = evaluate(input);
        auto isEarly = [&](OpOperand *result) {
          return instructionOf.contains(result->get());
        };
        store(llvm::filter_to_vector(pending, isEarly));
        llvm::erase_if(pending, isEarly);
        instructionOf.clear();
        call.scratch = nullptr;
      }
      instructionOf[core->getResult(0)] = addInstruction({Kind::Core, before});
    }
    store(pending);
  }

private:
  /// The NTT that the results depend on, or else such a basis conversion, or
  /// null.
  Operation *findCore() {
    DenseSet<Operation *> live = {kernel.getBody()->getTerminator()};
    Operation *core = nullptr;
    for (Operation &op : llvm::reverse(*kernel.getBody())) {
      if (!live.contains(&op))
        continue;
      if (isTransform(&op))
        return &op;
      if (isConversion(&op))
        core = &op;
      for (Value operand : op.getOperands())
        live.insert(operand.getDefiningOp());
    }
    return core;
  }

  Value outer(Value argument) {
    return kernel.getOperand(cast<BlockArgument>(argument).getArgNumber());
  }

  uint32_t addInstruction(Instruction instruction) {
    call.code.instructions.push_back(instruction);
    return call.code.instructions.size() - 1;
  }

  uint32_t addOperand(Access access, ArrayRef<Value> values,
                      uint32_t galois = 0) {
    call.operands.push_back(
        {access, SmallVector<Value, 1>(values), {}, galois});
    return call.operands.size() - 1;
  }

  uint32_t addScalar(Access access, Attribute scalar) {
    call.operands.push_back({access, {}, scalar});
    return call.operands.size() - 1;
  }

  uint32_t evaluate(Value value) {
    if (auto found = instructionOf.find(value); found != instructionOf.end())
      return found->second;
    if (auto dot = value.getDefiningOp<DotOp>()) {
      evaluateDot(dot);
      return instructionOf.at(value);
    }
    uint32_t index = addInstruction(describe(value));
    return instructionOf[value] = index;
  }

  void evaluateDot(DotOp op) {
    auto factors =
        llvm::map_to_vector(op.getFactors(), [&](Value v) { return outer(v); });
    uint32_t dot = addInstruction(
        {.kind =
             llvm::any_of(factors, isPlaintext) ? Kind::DotPeriodic : Kind::Dot,
         .operand = addOperand(Access::Terms, factors),
         .count = op.getNumResults()});
    for (OpResult sum : op->getResults())
      instructionOf[sum] = addInstruction(
          {.kind = Kind::Sum, .lhs = dot, .count = sum.getResultNumber()});
  }

  Instruction describe(Value value) {
    auto load = [&](Kind kind, Access access, Value argument,
                    uint32_t galois = 0) {
      return Instruction{
          .kind = kind, .operand = addOperand(access, outer(argument), galois)};
    };
    Operation *op = value.getDefiningOp();
    if (!op)
      return isPlaintext(outer(value))
                 ? load(Kind::LoadPeriodic, Access::Periodic, value)
                 : load(Kind::Load, Access::Direct, value);

    auto binary = [&](Kind kind) {
      return Instruction{kind, evaluate(op->getOperand(0)),
                         evaluate(op->getOperand(1))};
    };
    auto withScalar = [&](Kind kind, Access access, Attribute scalar) {
      return Instruction{kind, evaluate(op->getOperand(0)), 0,
                         addScalar(access, scalar)};
    };
    return llvm::TypeSwitch<Operation *, Instruction>(op)
        .Case([&](AddOp) { return binary(Kind::Add); })
        .Case([&](SubOp) { return binary(Kind::Sub); })
        .Case([&](MulOp) { return binary(Kind::Mul); })
        .Case([&](NegOp neg) {
          return Instruction{Kind::Neg, evaluate(neg.getInput())};
        })
        .Case([&](ScaleOp scale) {
          return withScalar(Kind::Scale, Access::Factor, scale.getFactor());
        })
        .Case([&](OffsetOp offset) {
          return withScalar(Kind::Offset, Access::Addend, offset.getAddend());
        })
        .Case([&](AutomorphismOp permute) {
          return load(Kind::LoadPermuted, Access::PermutedLoad,
                      permute.getInput(), permute.getGalois());
        })
        .Case<ConvertOp, CrtOp, ReduceOp>([&](auto convert) {
          return load(isExact(op) ? Kind::ConvertExact : Kind::Convert,
                      getAccess(op), convert.getInput());
        })
        .DefaultUnreachable("the verifier admits no other operation");
  }

  /// The automorphism or lift that gives `value`, if it is done as part of the
  /// store, or else null.
  static Operation *getStoreOp(Value value) {
    Operation *op = value.getDefiningOp();
    bool permutes =
        isa<AutomorphismOp>(op) && op->getOperand(0).getDefiningOp();
    return permutes || isa<LiftOp>(op) ? op : nullptr;
  }

  /// Computes all of `results` before storing any, since the C++ compiler
  /// cannot move a load above a store that may alias it.
  void store(ArrayRef<OpOperand *> results) {
    auto values = llvm::map_to_vector(results, [&](OpOperand *result) {
      Operation *op = getStoreOp(result->get());
      return evaluate(op ? op->getOperand(0) : result->get());
    });
    for (auto [result, value] : llvm::zip_equal(results, values)) {
      OpResult target = kernel->getOpResult(result->getOperandNumber());
      Operation *op = getStoreOp(result->get());
      if (auto permute = dyn_cast_if_present<AutomorphismOp>(op)) {
        addInstruction(
            {Kind::StorePermuted, value, 0,
             addOperand(Access::PermutedStore, target, permute.getGalois())});
        continue;
      }
      uint32_t factor =
          op ? addScalar(Access::LiftFactor, cast<LiftOp>(op).getFactor()) : 0;
      addInstruction({op ? Kind::StoreLifted : Kind::Store, value, factor,
                      addOperand(Access::Direct, target)});
      call.scratch = target;
    }
  }

  KernelOp kernel;
  KernelCall &call;
  /// The instruction that computes each value. It is cleared at the NTT, which
  /// no value outlasts.
  DenseMap<Value, uint32_t> instructionOf;
};

} // namespace

KernelCall::KernelCall(KernelOp kernel) { Linearizer(kernel, *this).run(); }

} // namespace weft::rns
