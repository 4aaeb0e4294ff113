#include "Workload.h"

#include "weft/Analysis/NoiseSlack.h"
#include "weft/Analysis/SmallDigits.h"
#include "weft/Dialect/CKKS/IR/Publics.h"
#include "weft/Support/Loops.h"
#include "weft/contract/NumberTheory.h"

#include <cmath>

namespace weft::ckks {

/// The Galois element that names the key of a key switch, as if its input were
/// under the main secret.
static uint32_t getKey(Primitive keySwitch, unsigned logN) {
  switch (keySwitch.kind) {
  case Primitive::Rotation:
    return rt::rotationElement(keySwitch.steps, logN);
  case Primitive::Conjugation:
    return rt::conjugationElement(logN);
  case Primitive::Relinearization:
    return rt::KeySpec::kRelinearization;
  default:
    // A ModRaise switches back from the sparse secret, and permutes nothing.
    return 1;
  }
}

/// The `ckks.mod_raise` that `op` is, or rotates. Such key switches all start
/// from the digits under the sparse secret. Null for any other key switch.
static ModRaiseOp getRaise(Operation *op) {
  if (auto raise = dyn_cast<ModRaiseOp>(op))
    return raise;
  return op->getOperand(0).getDefiningOp<ModRaiseOp>();
}

/// The diagonal of a DFT that `op` multiplies by, or null.
static DiagonalOp getDiagonal(Operation *op) {
  return isa<MulPlainOp>(op) ? op->getOperand(1).getDefiningOp<DiagonalOp>()
                             : nullptr;
}

/// Whether `op` is a baby step of a DFT, whose products are summed before their
/// ModDown.
static bool staysRaised(Operation *op) {
  return isa<RotateOp, ModRaiseOp>(op) &&
         llvm::all_of(op->getUsers(), [&](Operation *user) {
           return getDiagonal(user) || (isa<RotateOp>(user) && getRaise(user));
         });
}

namespace {
class Counter {
public:
  Counter(PlanAttr plan, const LevelChain &chain) : plan(plan), chain(chain) {}
  explicit Counter(BootstrapWriter &writer)
      : plan(writer.getPlan()), chain(writer.getLevels()), writer(&writer) {}

  Workload count(Block &block) {
    workload.addChain(addBlock(block, 1));
    return finish();
  }

  Workload count(BootstrapOp op) {
    workload.addChain(addBootstrap(op, 1));
    return finish();
  }

private:
  /// Bootstraps that differ only in their scales cost the same.
  struct Kind {
    std::unique_ptr<Block> body;
    double launches = 0;
    double runs = 0;
  };

  Workload finish() {
    for (Kind &kind : llvm::make_second_range(kinds))
      addBlock(*kind.body, kind.runs);
    return std::move(workload);
  }

  /// Adds the work of `runs` runs of a block. Like `addBootstrap` and
  /// `addPrimitive`, it returns the launches on the longest dependent chain of
  /// one run.
  double addBlock(Block &block, double runs) {
    NoiseSlack slack(block, plan);
    DenseSet<Value> decomposed;
    return findLongestChain(block, [&](Operation *op) -> double {
      double launches = 0;
      if (auto priced = dyn_cast<CostOpInterface>(op))
        for (Primitive primitive : priced.getPrimitives())
          launches += addPrimitive(op, primitive, runs * countRuns(op),
                                   slack.lookup(op), decomposed);
      return launches;
    });
  }

  double addBootstrap(BootstrapOp op, double runs) {
    Kind &kind = kinds[{countSlots(op), getLevel(op), op.getReal()}];
    if (!kind.body) {
      kind.body = std::make_unique<Block>();
      OpBuilder builder(op.getContext());
      builder.setInsertionPointToEnd(kind.body.get());
      writer->write(
          builder, op,
          kind.body->addArgument(op.getInput().getType(), op.getLoc()));
      kind.launches = addBlock(*kind.body, 0);
    }
    kind.runs += runs;
    return kind.launches;
  }

  /// Whether `product` multiplies the result of a key switch with one small
  /// digit; see SmallDigits.h.
  bool isSmall(Operation *product) const {
    Operation *source = product->getOperand(0).getDefiningOp();
    ModRaiseOp raise = isa_and_present<RotateOp, ModRaiseOp>(source)
                           ? getRaise(source)
                           : nullptr;
    return raise && getSmallDigitBits(raise, plan);
  }

  /// Adds `runs` executions of one primitive of `op` to the workload, and
  /// returns its kernel launches. Hoisted rotations share a ModUp, so
  /// `decomposed` has the ciphertexts whose ModUp is already counted.
  double addPrimitive(Operation *op, Primitive primitive, double runs,
                      unsigned slack, DenseSet<Value> &decomposed) {
    if (primitive.kind == Primitive::Bootstrap)
      return addBootstrap(cast<BootstrapOp>(op), runs);
    workload.setRuns(runs);
    BasisRef from = chain.levels[getLevel(op->getOperand(0))];
    BasisRef to = chain.levels[getLevel(op->getResult(0))];
    if (primitive.kind == Primitive::Pointwise) {
      addPointwise(op, to);
      return 0;
    }
    if (primitive.kind == Primitive::Rescale) {
      for (int part = 0; part < 2; ++part)
        workload.addRescale(from, to);
      return Workload::kDivisionLaunches;
    }
    addKeySwitch(op, getKey(primitive, chain.ring.logN), from, to, slack,
                 decomposed);
    return Workload::kKeySwitchLaunches;
  }

  void addPointwise(Operation *op, BasisRef basis) {
    DiagonalOp diagonal = getDiagonal(op);
    bool isRaised = diagonal && !isSmall(op);
    for (int part = 0; part < 2; ++part)
      workload.addPointwise(basis, isRaised);
    if (diagonal)
      workload.addPlaintext(basis, isRaised,
                            std::ldexp(diagonal.getValue().getValue().period(),
                                       1 - int(chain.ring.logN)));
    else if (isa<MulPlainOp>(op) && getTiles(op->getOperand(1)))
      workload.addPlaintext(
          basis, /*isRaised=*/false,
          std::ldexp(getCiphertextType(op->getResult(0)).getSlots(),
                     1 - int(chain.ring.logN)));
  }

  void addKeySwitch(Operation *op, uint32_t key, BasisRef from, BasisRef to,
                    unsigned slack, DenseSet<Value> &decomposed) {
    ModRaiseOp raise = getRaise(op);
    std::optional<double> smallBits =
        raise ? getSmallDigitBits(raise, plan) : std::nullopt;
    if (raise)
      key = rt::KeySpec::fromSparse(key);
    if (smallBits) {
      workload.addSmallKeyProduct(to, key, *smallBits);
    } else {
      if (decomposed.insert((raise ? raise : op)->getOperand(0)).second)
        workload.addModUp(to);
      workload.addKeyProduct(to, key, slack);
    }
    for (int part = 0; part < 2; ++part) {
      // Raising the modulus takes the same transforms as a rescale.
      if (op == raise)
        workload.addRescale(from, subtract(to, from));
      if (staysRaised(op))
        workload.addPointwise(to);
      else if (smallBits)
        workload.addRescale(to, to);
      else
        workload.addModDown(to, to);
    }
  }

  PlanAttr plan;
  const LevelChain &chain;
  BootstrapWriter *writer = nullptr;
  Workload workload;
  std::map<std::tuple<uint32_t, unsigned, bool>, Kind> kinds;
};
} // namespace

Workload getWorkload(func::FuncOp function, PlanAttr plan) {
  return Counter(plan, plan.getChain()).count(function.front());
}

Workload getWorkload(func::FuncOp function, BootstrapWriter &writer) {
  return Counter(writer).count(function.front());
}

Workload getWorkload(BootstrapOp op, BootstrapWriter &writer) {
  return Counter(writer).count(op);
}

void addMultiplication(Workload &workload, BasisRef from, BasisRef to) {
  workload.addModUp(from);
  workload.addKeyProduct(from, rt::KeySpec::kRelinearization);
  for (int part = 0; part < 2; ++part) {
    workload.addPointwise(from);
    workload.addPointwise(from);
    workload.addModDown(from, to);
  }
  workload.addChain(Workload::kKeySwitchLaunches);
}

} // namespace weft::ckks
