#include "LinearForms.h"

#include "weft/Dialect/CKKS/IR/Publics.h"

namespace weft::ckks {

static bool isSum(Operation *op) { return isa_and_present<AddOp, SubOp>(op); }

/// The leaves, from left to right, of the tree of additions and subtractions
/// that ends in `root`. A partial sum that has another user counts as a leaf.
static SmallVector<Addend> getAddends(Operation *root) {
  SmallVector<Addend> addends;
  SmallVector<Addend> stack;
  auto push = [&](Operation *sum, bool isNegated) {
    stack.push_back({&sum->getOpOperand(1), isNegated != isa<SubOp>(sum)});
    stack.push_back({&sum->getOpOperand(0), isNegated});
  };
  for (push(root, false); !stack.empty();) {
    Addend addend = stack.pop_back_val();
    Operation *op = addend.use->get().getDefiningOp();
    if (isSum(op) && op->hasOneUse() && op->getBlock() == root->getBlock())
      push(op, addend.isNegated);
    else
      addends.push_back(addend);
  }
  return addends;
}

namespace {
/// An addend that is `base`, rotated and multiplied by plaintexts.
struct Term {
  Value base;
  /// The rotations, products and negations, from the addend back to `base`.
  SmallVector<Operation *, 2> ops;
  /// How many of `ops` rotate something other than `base` itself.
  unsigned giantSteps = 0;
  /// The rotation of `base` itself, if there is one. Other sums may use it too.
  RotateOp babyStep;
  /// What earlier rotations in a chain add to the offset; see `followChains`.
  int64_t chainOffset = 0;
};
} // namespace

/// Follows an addend back through rotations and constant factors. It stops at
/// the edge of `block`: what a loop reads from outside is computed only once,
/// and must not be pulled into the loop.
static Term matchTerm(Value value, Block *block) {
  Term term;
  unsigned rotations = 0;
  while (Operation *op = value.getDefiningOp()) {
    auto product = dyn_cast<MulPlainOp>(op);
    // Tiles come from a packing algorithm, which has chosen its own steps.
    bool isWeight =
        isa<NegateOp>(op) ||
        (product && product.getPlain().getDefiningOp() &&
         !isa<PublicOp, TilesOp>(product.getPlain().getDefiningOp()) &&
         product.getPlain().getDefiningOp()->hasTrait<OpTrait::ConstantLike>());
    if (op->getBlock() != block ||
        (!isa<RotateOp>(op) && !(isWeight && op->hasOneUse())))
      break;
    term.ops.push_back(op);
    term.babyStep = dyn_cast<RotateOp>(op);
    rotations += isa<RotateOp>(op);
    value = op->getOperand(0);
    if (!op->hasOneUse())
      break;
  }
  term.base = value;
  term.giantSteps = rotations - (term.babyStep != nullptr);
  return term;
}

static void addDiagonal(Diagonals &diagonals, int64_t offset,
                        ArrayRef<Complex> weights) {
  auto [entry, isNew] =
      diagonals.try_emplace(offset & (weights.size() - 1), weights.size());
  for (auto [sum, weight] : llvm::zip_equal(entry->second, weights))
    sum += weight;
  if (llvm::all_of(entry->second, [](Complex z) { return z == 0.0; }))
    diagonals.erase(entry);
}

/// Adds a term to the diagonal at its total rotation. A factor that is applied
/// before a rotation is rotated too: rot(d x, k) = rot(d, k) rot(x, k).
static LogicalResult addTerm(Diagonals &diagonals, const Term &term,
                             bool isNegated) {
  Slots weights(getCiphertextType(term.base).getSlots(), isNegated ? -1 : 1);
  int64_t offset = 0;
  for (Operation *op : term.ops) {
    if (auto rotate = dyn_cast<RotateOp>(op)) {
      offset += rotate.getSteps();
      continue;
    }
    std::optional<Slots> factors = isa<NegateOp>(op)
                                       ? Slots(weights.size(), -1)
                                       : getConstantSlots(op->getOperand(1));
    if (!factors)
      return op->emitOpError("needs a dense plaintext");
    for (auto [weight, factor] :
         llvm::zip_equal(weights, rotateSlots<Complex>(*factors, offset)))
      weight *= factor;
  }
  addDiagonal(diagonals, offset + term.chainOffset, weights);
  return success();
}

namespace {

class LinearFormFinder {
public:
  FailureOr<llvm::MapVector<Value, FormFamily>> run(Block &block) {
    for (Operation &op : block) {
      if (auto transform = dyn_cast<LinearTransformOp>(op)) {
        if (failed(addTransform(transform)))
          return failure();
      } else if (isSum(&op) &&
                 !(op.hasOneUse() && isSum(*op.user_begin()) &&
                   op.user_begin()->getBlock() == &block) &&
                 !getCiphertextType(op.getResult(0)).getManaged()) {
        if (failed(addSum(&op)))
          return failure();
      }
    }
    for (auto [rotation, uses] : babyUses) {
      if (!rotation->getResult(0).hasNUses(uses))
        continue;
      // A rotation of a rotation needs a ModUp of its own, like a giant step.
      if (Value base = chainBases.lookup(rotation))
        ++families[base].giantSteps;
      else
        ++families[rotation->getOperand(0)].babySteps;
    }
    return std::move(families);
  }

private:
  LogicalResult addTransform(LinearTransformOp op) {
    FormFamily &family = families[op.getInput()];
    family.hasTransform = true;
    LinearForm &form = family.forms.emplace_back();
    form.root = op;
    size_t slots = op.getType().getSlots();
    if (std::optional<Slots> rows = getConstantSlots(op.getDiagonals())) {
      for (auto [row, offset] : llvm::enumerate(op.getOffsets()))
        addDiagonal(form.diagonals, offset,
                    ArrayRef(*rows).slice(row * slots, slots));
      return success();
    }

    std::vector<uint32_t> rows = getPublicSteps(op.getDiagonals());
    if (rows.empty())
      return op.emitOpError("needs constant diagonals");
    for (auto [row, offset] : llvm::enumerate(op.getOffsets())) {
      ArrayRef<uint32_t> steps = ArrayRef(rows).slice(row * slots, slots);
      if (*llvm::max_element(steps) == 0)
        continue;
      form.diagonals.try_emplace(offset & (slots - 1));
      form.publicRows[offset & (slots - 1)].push_back(steps.vec());
    }
    return success();
  }

  /// With r1 = rot(x, 1) and r2 = rot(r1, 1), the sum a r1 + b r2 is a linear
  /// form of x with offsets 1 and 2. This gives the terms of such a chain x as
  /// their base. A chain without plaintext factors is left alone, since it
  /// needs only one rotation key as it is.
  void followChains(MutableArrayRef<std::pair<Addend, Term>> terms) {
    SmallVector<Term *> rotated;
    for (Term &term : llvm::make_second_range(terms))
      if (term.babyStep && llvm::any_of(term.ops, llvm::IsaPred<MulPlainOp>))
        rotated.push_back(&term);
    llvm::sort(rotated, [](Term *a, Term *b) {
      return a->babyStep->isBeforeInBlock(b->babyStep);
    });
    DenseMap<Value, Term *> byResult;
    for (Term *term : rotated) {
      if (Term *previous = byResult.lookup(term->base)) {
        term->base = previous->base;
        term->chainOffset =
            previous->chainOffset + previous->babyStep.getSteps();
        if (chainBases.try_emplace(term->babyStep, term->base).second)
          ++babyUses[previous->babyStep];
      }
      byResult[term->babyStep] = term;
    }
  }

  LogicalResult addSum(Operation *root) {
    auto all = llvm::map_to_vector<0>(getAddends(root), [&](Addend addend) {
      return std::pair(addend, matchTerm(addend.use->get(), root->getBlock()));
    });
    followChains(all);
    llvm::MapVector<Value, SmallVector<std::pair<Addend, Term>, 0>> byBase;
    for (auto &[addend, term] : all)
      byBase[term.base].emplace_back(addend, term);

    for (auto &[base, terms] : byBase) {
      // Baby and giant steps cannot save a rotation on fewer than three terms.
      if (terms.size() < 3)
        continue;
      FormFamily &family = families[base];
      LinearForm &form = family.forms.emplace_back();
      form.root = root;
      for (auto &[addend, term] : terms) {
        form.addends.push_back(addend);
        family.giantSteps += term.giantSteps;
        if (term.babyStep)
          ++babyUses[term.babyStep];
        if (failed(addTerm(form.diagonals, term, addend.isNegated)))
          return failure();
      }
    }
    return success();
  }

  llvm::MapVector<Value, FormFamily> families;
  /// For each rotation, how many of its uses are in linear forms. If all are,
  /// rewriting the forms removes it.
  DenseMap<Operation *, unsigned> babyUses;
  /// For each rotation that continues a chain, the ciphertext that the chain
  /// starts from.
  DenseMap<Operation *, Value> chainBases;
};

} // namespace

FailureOr<llvm::MapVector<Value, FormFamily>> findLinearForms(Block &block) {
  return LinearFormFinder().run(block);
}

} // namespace weft::ckks
