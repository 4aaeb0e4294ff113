#include "weft/Target/Tables.h"

#include "mlir/IR/Matchers.h"
#include "weft/Analysis/Launches.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/CKKS/IR/Publics.h"
#include "weft/Dialect/CKKS/IR/Slots.h"
#include "weft/contract/Digits.h"
#include "weft/contract/PublicInputs.h"

#include <map>

namespace weft {

using namespace rns;

template <class T, class Range>
static rt::Slice append(std::vector<T> &table, const Range &entries) {
  auto first = static_cast<uint32_t>(table.size());
  llvm::append_range(table, entries);
  return {first, static_cast<uint32_t>(table.size()) - first};
}

/// Whether each loop-carried value stays at the arena offset of its initial
/// value.
static bool keepsLoopCarriedInPlace(Operation *loop) {
  Block &body = getLoopBody(loop);
  for (auto [init, argument, next] :
       llvm::zip_equal(getLoopInits(loop), body.getArguments().drop_front(),
                       body.getTerminator()->getOperands()))
    if (!init.getDefiningOp<KernelOp>() ||
        (next != argument && (!next.getDefiningOp<KernelOp>() ||
                              getOffset(next) != getOffset(init))))
      return false;
  return true;
}

static LogicalResult checkPlanned(func::FuncOp function) {
  if (failed(checkOnlyKernels(function)))
    return failure();
  auto arena = function->getAttrOfType<ArenaAttr>(ArenaAttr::kAttrName);
  size_t argumentLimbs = 0;
  for (Value argument : function.getArguments())
    argumentLimbs += getBasis(argument).size();
  if (!arena || arena.getLimbs() < argumentLimbs)
    return emitError(function.getLoc(),
                     "expected an 'rns.arena'; run --rns-plan-memory");

  for (auto [number, kernels] : llvm::enumerate(getLaunches(function.front())))
    for (KernelOp kernel : kernels) {
      auto fits = [&](int64_t offset) {
        return offset >= 0 &&
               offset + kernel.getBasis().size() <= arena.getLimbs();
      };
      if (kernel.getLaunch() != number || !kernel.getOffsets() ||
          !kernel.getAfter() || !llvm::all_of(*kernel.getOffsets(), fits) ||
          (KernelCall(kernel).hasTransform() &&
           !fits(kernel.getScratch().value_or(UINT32_MAX))) ||
          llvm::any_of(*kernel.getAfter(),
                       [&](size_t other) { return other >= number; }))
        return kernel.emitOpError("has no valid plan; run --rns-plan-memory");
    }
  for (Segment segment : getSegments(function.front())) {
    if (Operation *loop = segment.getLoop();
        loop && !keepsLoopCarriedInPlace(loop))
      return loop->emitOpError("has no valid plan; run --rns-plan-memory");
    for (EncodeOp op : segment.getOps<EncodeOp>())
      if (!ckks::isEncodable(op.getSlots()))
        return op.emitOpError("needs constant slots");
  }
  return success();
}

namespace {

class TableBuilder {
public:
  explicit TableBuilder(const LoweredProgram &program) : program(program) {}

  Tables build() {
    func::FuncOp function = program.getFunction();
    tables.arenaLimbs =
        function->getAttrOfType<ArenaAttr>(ArenaAttr::kAttrName).getLimbs();
    addFormula(function);
    uint32_t offset = 0;
    for (Value argument : function.getArguments()) {
      argumentOffsets.push_back(offset);
      offset += getBasis(argument).size();
      tables.inputs.push_back(addRuns(argument));
    }
    for (Segment segment : getSegments(function.front()))
      addSegment(segment);
    for (Value result : function.front().getTerminator()->getOperands())
      tables.outputs.push_back(addRuns(result));
    return std::move(tables);
  }

private:
  /// Adds to the weights the formula that derives plaintexts from public
  /// inputs, without the steps that no plaintext needs.
  void addFormula(func::FuncOp function) {
    rt::Formula formula = ckks::getPublicFormula(function);
    std::vector<bool> isNeeded(formula.steps.size());
    function.walk([&](EncodeOp op) {
      for (uint32_t step : ckks::getUsedPublicSteps(op.getSlots()))
        isNeeded[step] = true;
    });
    auto getOperands = [](rt::Formula::Node &step) {
      return MutableArrayRef(step.operands.data(),
                             countOperands(step.function));
    };
    for (size_t number = isNeeded.size(); number-- > 0;)
      if (isNeeded[number])
        for (uint32_t operand : getOperands(formula.steps[number]))
          isNeeded[operand] = true;

    for (rt::Formula::Node step : std::exchange(formula.steps, {})) {
      stepNumbers.push_back(formula.steps.size());
      if (!isNeeded[stepNumbers.size() - 1])
        continue;
      for (uint32_t &operand : getOperands(step))
        operand = stepNumbers[operand];
      formula.steps.push_back(step);
    }
    tables.formulaSteps = formula.steps.size();
    rt::appendFormula(formula, tables.weights);
  }

  uint32_t addKeyPart(KeyOp op) {
    rt::KeyPart part = program.getKeyPart(op);
    auto [entry, isNew] = keyParts.try_emplace(
        {part.key, part.digit, part.part}, tables.keyParts.size());
    if (isNew)
      tables.keyParts.push_back(part);
    return entry->second;
  }

  uint32_t addPlaintext(EncodeOp op) {
    Attribute constant;
    matchPattern(op.getSlots(), m_Constant(&constant));
    auto [entry, isNew] = plaintexts.try_emplace({constant, op.getScale()},
                                                 tables.plaintexts.size());
    if (!isNew)
      return entry->second;
    // A constant that is encoded at several scales has its weights once.
    auto [slots, isFirst] = tables.slotsOfConstants.try_emplace(constant);
    if (isFirst)
      slots->second = addWeights(op.getSlots(), constant);
    tables.plaintexts.emplace_back(slots->second).scale =
        op.getScale().getValue().toRuntime();
    return entry->second;
  }

  rt::PlaintextSpec addWeights(Value plain, Attribute constant) {
    rt::PlaintextSpec spec;
    if (auto diagonal = dyn_cast<ckks::DiagonalAttr>(constant)) {
      spec.diagonal = diagonal.getValue();
      spec.slots = spec.diagonal.period();
      spec.isComplex = true;
      return spec;
    }
    spec.offset = tables.weights.size();
    spec.slots = cast<ShapedType>(plain.getType()).getNumElements();
    spec.isPublic = isa<ckks::PublicOp>(plain.getDefiningOp());
    if (ckks::TilesAttr attr = ckks::getTiles(plain)) {
      rt::Tiles tiles = attr.getValue();
      for (double &value : tiles.values)
        value = spec.isPublic ? stepNumbers[value] : value;
      spec.isTiled = true;
      tiles.appendTo(tables.weights);
    } else if (spec.isPublic) {
      for (uint32_t step : ckks::getPublicSteps(plain))
        tables.weights.push_back(stepNumbers[step]);
    } else {
      Slots slots = *getSlots(constant);
      spec.isComplex = !isReal(slots);
      for (Complex slot : slots) {
        tables.weights.push_back(slot.real());
        if (spec.isComplex)
          tables.weights.push_back(slot.imag());
      }
    }
    return spec;
  }

  uint32_t addPick(PickOp op) {
    auto [entry, isNew] = picks.try_emplace(op, tables.picks.size());
    // The choices are defined before the loop, so adding their runs adds no
    // other pick, and the index just taken stays right.
    if (isNew)
      tables.picks.push_back(
          append(tables.choices,
                 llvm::map_to_vector(getLiveChoices(op), [&](Value choice) {
                   return addRuns(choice);
                 })));
    return entry->second;
  }

  std::pair<rt::Space, uint32_t> locate(Value source) {
    if (auto argument = dyn_cast<BlockArgument>(source))
      return {rt::Space::Arena, argumentOffsets[argument.getArgNumber()]};
    Operation *op = source.getDefiningOp();
    if (isa<KernelOp>(op))
      return {rt::Space::Arena, getOffset(source)};
    if (auto pick = dyn_cast<PickOp>(op))
      return {rt::Space::Pick, addPick(pick)};
    if (auto key = dyn_cast<KeyOp>(op))
      return {rt::Space::Key, addKeyPart(key)};
    if (auto encode = dyn_cast<EncodeOp>(op))
      return {rt::Space::Plaintext, addPlaintext(encode)};
    return {rt::Space::Zero, 0};
  }

  /// Appends an `rt::Run` for each stretch of consecutive primes in `used`, for
  /// an object that is stored over the primes `whole`.
  static void collectRuns(SmallVectorImpl<rt::Run> &runs, rt::Space space,
                          uint32_t object, BasisRef whole, BasisRef used) {
    bool countsLimbs =
        space == rt::Space::Arena || space == rt::Space::Constant;
    for (BasisRef run : splitIntoRuns(used)) {
      uint32_t skipped = countsLimbs ? positionOf(whole, run.front()) : 0;
      runs.push_back({space,
                      object + skipped,
                      {run.front(), static_cast<uint32_t>(run.size())}});
    }
  }

  rt::Slice intern(SmallVector<rt::Run> runs) {
    std::ranges::sort(runs, {},
                      [](const rt::Run &run) { return run.primes.first; });
    std::vector<uint32_t> key;
    for (const rt::Run &run : runs)
      key.insert(key.end(), {llvm::to_underlying(run.space), run.object,
                             run.primes.first, run.primes.count});
    auto [entry, isNew] = runLists.try_emplace(std::move(key));
    if (isNew)
      entry->second = append(tables.runs, runs);
    return entry->second;
  }

  rt::Slice addRuns(rt::Space space, uint32_t object, BasisRef basis) {
    SmallVector<rt::Run> runs;
    collectRuns(runs, space, object, basis, basis);
    return intern(runs);
  }

  rt::Slice addRuns(Value value) {
    SmallVector<rt::Run> runs;
    forEachPart(value, [&](Value source, BasisRef used) {
      auto [space, object] = locate(getInitialValue(source));
      collectRuns(runs, space, object, getBasis(source), used);
    });
    return intern(runs);
  }

  rt::Slice addConstants(const SmallVector<uint64_t> &words) {
    auto [entry, isNew] = constants.try_emplace(words);
    if (isNew)
      entry->second = append(tables.constants, words);
    return entry->second;
  }

  rt::Slice addScalar(Attribute scalar, BasisRef basis) {
    rt::Slice residues = addConstants(
        getResidues(scalar, program.getSignature().ring.primes, basis));
    return addRuns(rt::Space::Constant, residues.first, basis);
  }

  rt::Slice addSummands(const Carry &carry, ArrayRef<Value> values) {
    constexpr std::array accesses = {
        rt::Access::Digits, rt::Access::MixedDigits, rt::Access::Conversion};
    SmallVector<rt::Operand> summands;
    for (auto [radix, value] : llvm::zip_equal(carry.radices, values))
      summands.push_back(
          {accesses[llvm::to_underlying(radix)], addRuns(value)});
    return append(tables.operands, summands);
  }

  rt::Slice addCarry(const Carry &carry) {
    rt::Digits digits(program.getSignature().ring.primes);
    SmallVector<uint64_t> words = {carry.shift, carry.bits};
    for (const APInt &factor : carry.factors) {
      APInt rest = factor.abs().zext(factor.getBitWidth() + 64);
      words.append({factor.isNegative(), digits.count(rest.getActiveBits())});
      for (; !rest.isZero(); rest.lshrInPlace(digits.width))
        words.push_back(rest.extractBitsAsZExtValue(digits.width, 0));
    }
    return addConstants(words);
  }

  rt::Slice addEntries(KernelOp kernel, const KernelOperand &operand) {
    Operation *first = &kernel.getBody()->front();
    if (operand.access == rt::Access::Summands)
      return addSummands(Carry(first), operand.values);
    if (operand.access == rt::Access::Carry)
      return addCarry(Carry(first));
    if (operand.scalar)
      return addScalar(operand.scalar, kernel.getBasis());
    if (operand.values.empty())
      return addRuns(rt::Space::Arena, *kernel.getScratch(), kernel.getBasis());
    if (operand.access != rt::Access::Terms)
      return addRuns(operand.values.front());
    return append(
        tables.operands, llvm::map_to_vector(operand.values, [&](Value factor) {
          return rt::Operand{isPlaintext(factor) ? rt::Access::Periodic
                                                 : rt::Access::Direct,
                             addRuns(factor)};
        }));
  }

  void addLaunch(ArrayRef<KernelOp> kernels) {
    KernelOp first = kernels.front();
    auto [code, isNew] =
        codes.try_emplace(KernelCall(first).code, codes.size());
    if (isNew)
      tables.kernels.push_back(code->first);

    SmallVector<rt::Task> tasks;
    for (KernelOp kernel : kernels) {
      SmallVector<rt::Operand> operands;
      for (const KernelOperand &operand : KernelCall(kernel).operands)
        operands.push_back(
            {operand.access, addEntries(kernel, operand), operand.galois});
      tasks.push_back({append(tables.operands, operands)});
    }
    tables.launches.push_back({code->second, append(tables.tasks, tasks),
                               append(tables.dependences, *first.getAfter())});
  }

  void addSegment(Segment segment) {
    auto first = static_cast<uint32_t>(tables.launches.size());
    for (ArrayRef<KernelOp> kernels : getLaunches(segment))
      addLaunch(kernels);
    auto count = static_cast<uint32_t>(tables.launches.size()) - first;
    // Record even a loop without launches: the launches after it rely on it to
    // wait for those before it.
    if (Operation *loop = segment.getLoop())
      tables.loops.push_back(
          {{first, count}, static_cast<uint32_t>(*getTripCount(loop))});
  }

  const LoweredProgram &program;
  Tables tables;
  SmallVector<uint32_t> argumentOffsets;
  /// For each step of the formula, its index once the unneeded steps are gone.
  std::vector<uint32_t> stepNumbers;
  // The index of each entry that is already in a table.
  std::map<KernelCode, uint32_t> codes;
  std::map<std::vector<uint32_t>, rt::Slice> runLists;
  std::map<SmallVector<uint64_t>, rt::Slice> constants;
  std::map<std::array<uint32_t, 3>, uint32_t> keyParts;
  DenseMap<std::pair<Attribute, Attribute>, uint32_t> plaintexts;
  DenseMap<Operation *, uint32_t> picks;
};

} // namespace

FailureOr<Tables> buildTables(const LoweredProgram &program) {
  if (failed(checkPlanned(program.getFunction())))
    return failure();
  return TableBuilder(program).build();
}

} // namespace weft
