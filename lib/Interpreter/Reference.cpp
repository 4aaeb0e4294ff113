#include "weft/Interpreter/Reference.h"

#include "Carry.h"
#include "weft/Analysis/Segments.h"
#include "weft/Dialect/CKKS/IR/Publics.h"
#include "weft/Dialect/CKKS/IR/Slots.h"
#include "weft/contract/Digits.h"
#include "weft/contract/Modulus.h"
#include "weft/contract/NumberTheory.h"
#include "weft/contract/PublicInputs.h"
#include "llvm/ADT/TypeSwitch.h"

namespace weft::rns {
namespace {

using rt::Limbs;
using Limb = std::vector<uint64_t>;

/// The negacyclic NTT, which evaluates at the odd powers of a 2N-th root psi.
/// It multiplies coefficient i by psi^i, and then does a textbook cyclic FFT.
class Transform {
public:
  Transform(uint64_t q, unsigned logN) : q(q), logN(logN) {}

  Limb forward(Limb a) const {
    const rt::Modulus mod(q);
    const rt::Multiplier *power = getPowers();
    size_t n = a.size();
    for (size_t i = 0; i < n; ++i)
      a[i] = mod.mul(a[i], power[i]);
    for (size_t half = n / 2; half > 0; half /= 2)
      forEachPair(a, half, [&](uint64_t &x, uint64_t &y, size_t exponent) {
        std::tie(x, y) =
            std::pair(mod.add(x, y), mod.mul(mod.sub(x, y), power[exponent]));
      });
    return a;
  }

  /// N times the inverse of `forward`.
  Limb inverse(Limb a) const {
    const rt::Modulus mod(q);
    const rt::Multiplier *power = getPowers();
    size_t n = a.size();
    // psi^-i is -psi^(N - i).
    for (size_t half = 1; half < n; half *= 2)
      forEachPair(a, half, [&](uint64_t &x, uint64_t &y, size_t exponent) {
        uint64_t negated = mod.mul(y, power[n - exponent]);
        std::tie(x, y) = std::pair(mod.sub(x, negated), mod.add(x, negated));
      });
    for (size_t i = 0; i < n; ++i)
      a[i] = mod.sub(0, mod.mul(a[i], power[n - i]));
    return a;
  }

private:
  /// Visits the butterflies of one stage, each with its twiddle's exponent.
  template <class Visitor>
  static void forEachPair(Limb &a, size_t half, Visitor visit) {
    size_t stride = a.size() / half;
    for (size_t first = 0; first < a.size(); first += 2 * half)
      for (size_t i = 0; i < half; ++i)
        visit(a[first + i], a[first + half + i], i * stride);
  }

  /// psi^0 to psi^N, which are computed on first use.
  const rt::Multiplier *getPowers() const {
    if (powers.empty()) {
      rt::Modulus mod(q);
      rt::Multiplier psi = mod.prepare(rt::minimalRoot(q, logN));
      powers.assign((size_t{1} << logN) + 1, mod.prepare(1));
      for (size_t i = 1; i < powers.size(); ++i)
        powers[i] = mod.prepare(mod.mul(powers[i - 1].value, psi));
    }
    return powers.data();
  }

  uint64_t q;
  unsigned logN;
  mutable std::vector<rt::Multiplier> powers;
};

class Interpreter {
public:
  Interpreter(const LoweredProgram &program, const rt::EvaluationKeySet &keys,
              ArrayRef<std::vector<double>> publicInputs)
      : program(program), keys(keys), ring(program.getSignature().ring),
        degree(size_t{1} << ring.logN),
        publics(rt::evaluatePublicInputs(
            program.getSignature(),
            ckks::getPublicFormula(program.getFunction()), publicInputs)) {
    for (uint64_t q : ring.primes)
      transforms.emplace_back(q, ring.logN);
    findLastUses();
  }

  /// Runs a block, and returns what it yields. All limbs hold residues in [0,
  /// q). Lifted ones are centred only when they are read.
  SmallVector<Limbs> run(Block &block, SmallVector<Limbs> arguments) {
    // A loop's counter is not among the arguments.
    ValueRange names = block.getArguments().take_back(arguments.size());
    define(names, std::move(arguments));
    for (Operation &op : block.without_terminator()) {
      if (op.hasTrait<OpTrait::ConstantLike>() || op.hasTrait<Resident>())
        continue;
      SmallVector<Limbs> results = evaluate(&op);
      release(&op);
      define(op.getResults(), std::move(results));
    }
    SmallVector<Limbs> results = fetch(block.getTerminator()->getOperands());
    release(block.getTerminator());
    return results;
  }

private:
  /// Finds the operation after which each value can be freed. A value that a
  /// loop reads from outside lives until that loop ends.
  void findLastUses() {
    DenseMap<Value, Operation *> lastUsers;
    program.getFunction().walk([&](Operation *op) {
      for (Value operand : op->getOperands())
        lastUsers[operand] =
            operand.getParentBlock()->findAncestorOpInBlock(*op);
    });
    for (auto [value, user] : lastUsers)
      lastUses[user].push_back(value);
  }

  void define(ValueRange names, SmallVector<Limbs> contents) {
    for (auto [name, limbs] : llvm::zip_equal(names, contents))
      values[name] = std::move(limbs);
  }

  void release(Operation *op) {
    for (Value value : lastUses.lookup(op))
      values.erase(value);
  }

  /// Whether `value` is a key, a plaintext or zero. These are made anew for
  /// each use, since those of one loop, as whole limbs, could outgrow the
  /// memory.
  static bool isResident(Value value) {
    return value.getDefiningOp() && value.getDefiningOp()->hasTrait<Resident>();
  }

  SmallVector<Limbs> fetch(ValueRange names) const {
    return llvm::map_to_vector(names, [&](Value name) {
      return isResident(name) ? compute(cast<OpResult>(name)) : values.at(name);
    });
  }

  const Limb &get(Value value, uint32_t prime) const {
    return values.at(value)[positionOf(getBasis(value), prime)];
  }

  SmallVector<Limbs> evaluate(Operation *op) {
    if (auto kernel = dyn_cast<KernelOp>(op))
      return run(*kernel.getBody(), fetch(kernel.getInputs()));
    if (auto pick = dyn_cast<PickOp>(op)) {
      OperandRange choices = getLiveChoices(pick);
      return fetch(choices.slice(iteration % choices.size(), 1));
    }
    if (std::optional<uint64_t> trips = getTripCount(op)) {
      SmallVector<Limbs> carried = fetch(getLoopInits(op));
      for (iteration = 0; iteration < trips; ++iteration)
        carried = run(getLoopBody(op), std::move(carried));
      return carried;
    }

    auto residents = llvm::filter_to_vector(op->getOperands(), isResident);
    define(residents, fetch(residents));
    auto results = llvm::map_to_vector(
        op->getResults(), [&](OpResult result) { return compute(result); });
    for (Value resident : residents)
      values.erase(resident);
    return results;
  }

  Limbs compute(OpResult result) const {
    if (auto op = dyn_cast<EncodeOp>(result.getOwner()))
      return encode(op);
    if (Operation *op = result.getOwner(); isCarry(op))
      return evaluateCarry(ring, Carry(op), fetch(op->getOperands()));
    Limbs limbs;
    for (uint32_t prime : getBasis(result))
      limbs.push_back(evaluateLimb(result, prime));
    return limbs;
  }

  Limbs encode(EncodeOp op) const {
    Slots slots = getConstantSlots(op.getSlots()).value_or(Slots());
    for (uint32_t step : ckks::getPublicSteps(op.getSlots()))
      slots.emplace_back(publics[step]);
    Limbs limbs = rt::encode(ring, op.getType().getBasis().vec(), slots,
                             op.getScale().getValue().toRuntime());
    for (Limb &limb : limbs) {
      unsigned logRepeats = llvm::Log2_64(degree / limb.size());
      limb = generate([&](size_t i) { return limb[i >> logRepeats]; });
    }
    return limbs;
  }

  template <class Word> Limb generate(Word word) const {
    Limb limb(degree);
    for (size_t i = 0; i < limb.size(); ++i)
      limb[i] = word(i);
    return limb;
  }

  /// The sum of each source's centred residues times the product of the other
  /// sources. An exact conversion subtracts the right multiple of the product
  /// of all sources, Q.
  Limb convert(ConvertOp op, uint64_t p) const {
    const rt::Modulus mod(p);
    BasisRef sources = getBasis(op.getInput());
    auto productWithout = [&](std::optional<uint32_t> omitted) {
      uint64_t product = 1;
      for (uint32_t source : sources)
        if (source != omitted)
          product = mod.mul(product, ring.primes[source]);
      return mod.prepare(product);
    };
    std::vector<rt::Uint128> sums(degree);
    // Centring a residue subtracts its prime, and so Q from the sum.
    std::vector<int64_t> excess(degree);
    std::vector<int64_t> quotients(degree);
    bool isExact = op.getExact();
    for (uint32_t source : sources) {
      uint64_t q = ring.primes[source];
      rt::Multiplier weight = productWithout(source);
      rt::QuotientEstimate estimate(q);
      for (auto [i, residue] : llvm::enumerate(get(op.getInput(), source))) {
        int64_t y = rt::centre(residue, q);
        sums[i] += mod.mulLazy(residue, weight);
        excess[i] += y < 0;
        if (isExact)
          quotients[i] += estimate(y);
      }
    }
    rt::Multiplier modulus = productWithout(std::nullopt);
    return generate([&](size_t i) {
      int64_t times = excess[i] + rt::QuotientEstimate::round(quotients[i]);
      return mod.sub(mod.reduce(sums[i]),
                     mod.mul(mod.fromSigned(times), modulus));
    });
  }

  /// The residues modulo `p` of big integers, from their digits by Horner's
  /// rule.
  Limb crt(CrtOp op, uint64_t p) const {
    const rt::Modulus mod(p);
    Limb result(degree);
    for (uint32_t source : llvm::reverse(getBasis(op.getInput()))) {
      uint64_t q = ring.primes[source];
      rt::Multiplier radix = mod.prepare(
          (op.getMixed() ? q : rt::Digits(ring.primes).mask() + 1) % p);
      for (auto [sum, digit] :
           llvm::zip_equal(result, get(op.getInput(), source)))
        sum =
            mod.add(mod.mul(sum, radix), mod.fromSigned(rt::centre(digit, q)));
    }
    return result;
  }

  Limb dot(DotOp op, unsigned sum, uint32_t prime) const {
    const rt::Modulus mod(ring.primes[prime]);
    // Products are below 2^122, so this many and a residue fit in 128 bits.
    constexpr unsigned kTermsPerReduction = 32;
    std::vector<rt::Uint128> totals(degree);
    for (unsigned term = 0; term < op.getNumTerms(); ++term) {
      for (auto [total, a, b] :
           llvm::zip_equal(totals, get(op.getTerm(term)[0], prime),
                           get(op.getTerm(term)[sum + 1], prime)))
        total += rt::Uint128{a} * b;
      if ((term + 1) % kTermsPerReduction == 0)
        for (rt::Uint128 &total : totals)
          total = mod.reduce(total);
    }
    return generate([&](size_t i) { return mod.reduce(totals[i]); });
  }

  Limb evaluateLimb(OpResult result, uint32_t prime) const {
    Operation *op = result.getOwner();
    uint64_t q = ring.primes[prime];
    auto operand = [&](unsigned index) -> const Limb & {
      return get(op->getOperand(index), prime);
    };
    const rt::Modulus mod(q);
    auto add = [mod](uint64_t a, uint64_t b) { return mod.add(a, b); };
    auto sub = [mod](uint64_t a, uint64_t b) { return mod.sub(a, b); };
    auto mul = [mod](uint64_t a, auto b) { return mod.mul(a, b); };
    auto zip = [&](auto function, const Limb &lhs, const Limb &rhs) {
      return generate([&](size_t i) { return function(lhs[i], rhs[i]); });
    };
    auto withScalar = [&](auto function, const Limb &lhs, auto rhs) {
      return generate([&](size_t i) { return function(lhs[i], rhs); });
    };
    auto residueOf = [&](Attribute scalar) {
      BasisRef basis = getBasis(result);
      return getResidues(scalar, ring.primes, basis)[positionOf(basis, prime)];
    };
    return llvm::TypeSwitch<Operation *, Limb>(op)
        .Case([&](ZeroOp) { return Limb(degree); })
        .Case([&](KeyOp key) {
          rt::KeyPart part = program.getKeyPart(key);
          return keys.limb(part.key, part.digit, part.part, prime);
        })
        .Case<SliceOp, ConcatOp>([&](auto) {
          return get(*llvm::find_if(op->getOperands(),
                                    [&](Value part) {
                                      return llvm::is_contained(getBasis(part),
                                                                prime);
                                    }),
                     prime);
        })
        .Case([&](AddOp) { return zip(add, operand(0), operand(1)); })
        .Case([&](SubOp) { return zip(sub, operand(0), operand(1)); })
        .Case([&](MulOp) { return zip(mul, operand(0), operand(1)); })
        .Case([&](NegOp) { return zip(sub, Limb(degree), operand(0)); })
        .Case<ScaleOp, LiftOp>([&](auto scale) {
          return withScalar(mul, operand(0),
                            mod.prepare(residueOf(scale.getFactor())));
        })
        .Case([&](OffsetOp offset) {
          return withScalar(add, operand(0), residueOf(offset.getAddend()));
        })
        .Case([&](AutomorphismOp permute) {
          const Limb &input = operand(0);
          uint32_t galois = permute.getGalois();
          return generate([&](size_t i) {
            return input[rt::automorphismSource(i, galois, ring.logN)];
          });
        })
        .Case([&](DotOp sums) {
          return dot(sums, result.getResultNumber(), prime);
        })
        .Case([&](NttOp) { return transforms[prime].forward(operand(0)); })
        .Case([&](InttOp) { return transforms[prime].inverse(operand(0)); })
        .Case([&](ConvertOp conversion) { return convert(conversion, q); })
        .Case([&](CrtOp digits) { return crt(digits, q); })
        .Case([&](ReduceOp) { return operand(0); })
        .DefaultUnreachable("`checkLowered` admits no other operation");
  }

  const LoweredProgram &program;
  const rt::EvaluationKeySet &keys;
  const rt::Ring &ring;
  size_t degree;
  /// The value of each step of the formula that derives plaintexts from the
  /// public inputs.
  std::vector<double> publics;
  std::vector<Transform> transforms;
  DenseMap<Value, Limbs> values;
  DenseMap<Operation *, SmallVector<Value>> lastUses;
  uint64_t iteration = 0;
};

} // namespace

static LogicalResult checkLowered(func::FuncOp function) {
  if (failed(checkSegments(function)))
    return failure();
  for (Segment segment : getSegments(function.front()))
    for (Operation &op : segment) {
      if (isa<KernelOp>(op) || op.hasTrait<OpTrait::ConstantLike>())
        continue;
      if (!(op.hasTrait<Fusible>() || op.hasTrait<Resident>() || isView(&op)) ||
          getPolyType(op.getResult(0)).getGadget())
        return op.emitOpError("cannot be interpreted; run --rns-expand");
      if (auto encode = dyn_cast<EncodeOp>(op);
          encode && !ckks::isEncodable(encode.getSlots()))
        return op.emitOpError("needs constant slots");
    }
  return success();
}

FailureOr<std::vector<rt::EncryptedTensor>>
interpret(const LoweredProgram &program, const rt::EvaluationKeySet &keys,
          ArrayRef<rt::EncryptedTensor> inputs,
          ArrayRef<std::vector<double>> publicInputs) {
  if (failed(checkLowered(program.getFunction())))
    return failure();
  SmallVector<Limbs> arguments;
  for (const rt::EncryptedTensor &input : inputs)
    for (const rt::CiphertextData &part : input.parts)
      llvm::append_range(arguments, part.polynomials);
  SmallVector<Limbs> results =
      Interpreter(program, keys, publicInputs)
          .run(program.getFunction().front(), std::move(arguments));

  std::vector<rt::EncryptedTensor> outputs;
  const Limbs *next = results.data();
  for (const rt::ValueSpec &spec : program.getSignature().outputs) {
    outputs.push_back({spec.layout, {}});
    for (const auto &[basis, scale, bits] : spec.parts) {
      outputs.back().parts.push_back(
          {keys.id(), basis, scale, spec.slots, {next[0], next[1]}, {}, bits});
      next += 2;
    }
  }
  return outputs;
}

} // namespace weft::rns
