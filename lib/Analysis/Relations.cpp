#include "weft/Analysis/Relations.h"

#include "weft/Dialect/CKKS/IR/Agreement.h"
#include "weft/Dialect/CKKS/IR/Maps.h"

#include <set>

namespace weft::ckks {

using rt::Function;

/// How many steps may lie between a sum and the input that its operands share.
constexpr unsigned kMostDistance = 5;

/// Adds `factor` times a step to `form`. A step with several uses is left
/// whole, since its own interval may have been narrowed.
void Relations::expand(Trace::Id id, double factor, unsigned distance,
                       LinearForm &form) const {
  const Trace::Step &step = trace.steps[id];
  Operation *op = step.getOp();
  std::optional<double> own = 1;
  if (isa_and_present<MulPlainOp>(op))
    own = getRealSplat(step.plain);
  else if (!isa_and_present<AddOp, PromiseOp, SubOp>(op))
    own = std::nullopt;
  if (!own || distance == 0 || (uses[id] != 1 && distance != kMostDistance)) {
    form[id] += factor;
    return;
  }
  for (auto [side, operand] : llvm::enumerate(step.operands))
    expand(operand, factor * (isa<SubOp>(op) && side == 1 ? -1 : *own),
           distance - 1, form);
}

std::optional<Relations::Relation> Relations::matchExtreme(Trace::Id id) const {
  LinearForm rest, difference;
  expand(id, 1, kMostDistance, rest);
  auto term = llvm::find_if(rest, [&](auto each) {
    auto map = dyn_cast_if_present<MapOp>(trace.steps[each.first].getOp());
    return map && map.getFormula() == "abs(x)" && !map.getDegree() &&
           !map->hasAttr(kSeriesAttr);
  });
  if (term == rest.end())
    return std::nullopt;
  auto [distance, factor] = *term;
  rest.erase(term);
  expand(trace.steps[distance].operands.front(), factor, kMostDistance - 1,
         difference);
  Extreme extreme{cast<MapOp>(trace.steps[distance].getOp()),
                  factor > 0 ? Function::Max : Function::Min,
                  {rest, rest}};
  for (auto [step, weight] : difference) {
    extreme.sides[0][step] += weight;
    extreme.sides[1][step] -= weight;
  }
  return Relation{
      .extreme = extreme,
      .inputs = llvm::to_vector(llvm::make_first_range(extreme.sides[0]))};
}

/// Whether each slot of a step depends only on the same slot of its operands,
/// and is linear in each of those.
static bool isMultilinear(const Trace::Step &step) {
  Operation *op = step.getOp();
  if (isa_and_present<AddPlainOp, MulPlainOp, SubPlainOp>(op))
    return step.plain.getDefiningOp<arith::ConstantOp>() != nullptr;
  return isa_and_present<AddOp, MulOp, NegateOp, PromiseOp, SubOp>(op);
}

static void collectSources(const Trace &trace, Trace::Id id, unsigned distance,
                           std::set<Trace::Id> &sources) {
  sources.insert(id);
  if (distance != 0 && isMultilinear(trace.steps[id]))
    for (Trace::Id operand : trace.steps[id].operands)
      collectSources(trace, operand, distance - 1, sources);
}

std::optional<Relations::Relation>
Relations::matchSharedInput(Trace::Id id) const {
  std::set<Trace::Id> left, right;
  collectSources(trace, trace.steps[id].operands[0], kMostDistance, left);
  collectSources(trace, trace.steps[id].operands[1], kMostDistance, right);
  auto shared = std::find_if(left.rbegin(), left.rend(), [&](Trace::Id source) {
    return right.contains(source);
  });
  if (shared == left.rend())
    return std::nullopt;

  SharedInput sum{*shared, {}};
  SmallVector<Trace::Id> needed = {*shared};
  auto isOnPath = [&](Trace::Id source) {
    return source == sum.shared || llvm::is_contained(sum.path, source);
  };
  left.merge(right);
  left.insert(id);
  for (Trace::Id source : left) {
    const Trace::Step &step = trace.steps[source];
    if (!isMultilinear(step) || llvm::none_of(step.operands, isOnPath))
      continue;
    if (isa<MulOp>(step.getOp()) && llvm::all_of(step.operands, isOnPath))
      return std::nullopt;
    for (Trace::Id operand : step.operands)
      if (!isOnPath(operand))
        needed.push_back(operand);
    sum.path.push_back(source);
  }
  return Relation{.linear = std::move(sum), .inputs = std::move(needed)};
}

Relations::Relations(const Trace &trace)
    : uses(trace.countUses()), trace(trace) {
  for (auto [id, step] : llvm::enumerate(trace.steps)) {
    if (!isa_and_present<AddOp, SubOp>(step.getOp()))
      continue;
    std::optional<Relation> relation = matchExtreme(id);
    if (!relation)
      relation = matchSharedInput(id);
    if (!relation)
      continue;
    for (Trace::Id input : relation->inputs)
      lastReaders[input] = id;
    relations[id] = std::move(*relation);
  }
}

/// One slot of a multilinear step. `a` and `b` are its operands, or its operand
/// and its plaintext.
static Box applyStep(Operation *op, const Box &a, const Box &b) {
  if (isa<AddOp, AddPlainOp>(op))
    return a + b;
  if (isa<SubOp, SubPlainOp>(op))
    return a - b;
  if (isa<MulOp, MulPlainOp>(op))
    return a * b;
  return isa<NegateOp>(op) ? a * -1.0 : a;
}

Interval Relations::bound(const Extreme &sum, size_t slot, const Boxes &boxes) {
  if (!isUsed(sum.distance, slot))
    return {-INFINITY, INFINITY};
  std::array<Interval, 2> sides;
  for (auto [side, form] : llvm::zip_equal(sides, sum.sides))
    for (auto [step, factor] : form)
      side = side + boxes.at(step).real * factor;
  return {rt::apply(sum.function, {sides[0].low, sides[1].low}),
          rt::apply(sum.function, {sides[0].high, sides[1].high})};
}

Interval Relations::bound(const SharedInput &sum, size_t slot, Boxes &boxes,
                          ArrayRef<Slots> plaintexts) const {
  Box shared = boxes.at(sum.shared);
  Interval hull = Interval::getEmpty();
  for (double end : {shared.real.low, shared.real.high}) {
    boxes[sum.shared] = Box({end, end}, shared.imag);
    for (auto [id, plain] : llvm::zip_equal(sum.path, plaintexts)) {
      const Trace::Step &step = trace.steps[id];
      boxes[id] = applyStep(step.getOp(), boxes.at(step.operands.front()),
                            plain.empty() ? boxes.at(step.operands.back())
                                          : Box(plain[slot % plain.size()]));
    }
    hull = hull.hull(boxes.at(sum.path.back()).real);
  }
  return hull;
}

bool Relations::narrow(Trace::Id id, const SlotSelection &classes,
                       MutableArrayRef<Box> slots) {
  bool isNarrower = false;
  // The terms of a long weighted sum are never stored, so an input may be
  // missing.
  if (auto found = relations.find(id);
      found != relations.end() &&
      llvm::all_of(found->second.inputs,
                   [&](Trace::Id input) { return inputs.contains(input); })) {
    const Relation &relation = found->second;
    const std::optional<SharedInput> &linear = relation.linear;
    SmallVector<Slots> plaintexts;
    for (Trace::Id step :
         linear ? ArrayRef(linear->path) : ArrayRef<Trace::Id>())
      plaintexts.push_back(trace.steps[step].plain
                               ? *getConstantSlots(trace.steps[step].plain)
                               : Slots());
    Boxes boxes;
    for (auto [index, box] : llvm::enumerate(slots)) {
      size_t slot = getSlot(classes[id], index);
      for (Trace::Id input : relation.inputs) {
        ArrayRef<Box> all = inputs.at(input);
        boxes[input] = all[classes[input] ? classes[input]->find(slot)
                                          : slot % all.size()];
      }
      Interval narrow = linear ? bound(*linear, slot, boxes, plaintexts)
                               : bound(*relation.extreme, slot, boxes);
      narrow = narrow.clamp({box.real.low, box.real.high});
      if (narrow.width() >= box.real.width() * (1 - 0x1p-20))
        continue;
      box.real = narrow;
      isNarrower = true;
    }
    for (Trace::Id input : relation.inputs)
      if (lastReaders.at(input) == id)
        inputs.erase(input);
  }
  if (lastReaders.contains(id))
    inputs[id] = slots.vec();
  return isNarrower;
}

} // namespace weft::ckks
