#include "Repeats.h"

namespace weft::ckks {

using Id = Trace::Id;

/// The most iterations in one run.
constexpr size_t kMaxUnrolled = 256;
/// A repeat must save this many steps, or a bootstrap.
constexpr uint64_t kLeastSaving = 256;

bool RepeatFinder::areAlike(Id lhs, Id rhs) const {
  const Placement::Step &a = placement.steps[lhs];
  const Placement::Step &b = placement.steps[rhs];
  return a.kind == b.kind && a.levels == b.levels &&
         trace.steps[a.origin].value == trace.steps[b.origin].value &&
         policy[a.origin] == policy[b.origin];
}

/// Whether the run after those of `repeat` is one more.
bool RepeatFinder::continues(const Repeat &repeat) const {
  for (uint32_t offset = 0; offset < repeat.length; ++offset) {
    Id id = repeat.getStep(repeat.trips, offset);
    Id before = id - repeat.length;
    if (!areAlike(id, before))
      return false;
    for (auto [operand, earlier] : llvm::zip_equal(
             placement.steps[id].operands, placement.steps[before].operands)) {
      bool isOutside = operand < repeat.begin && earlier < repeat.begin;
      bool isShifted =
          earlier >= repeat.begin && operand == earlier + repeat.length;
      bool startsCarrying =
          repeat.trips == 1 && earlier < repeat.begin && operand < repeat.end();
      if (!isOutside && !startsCarrying && !isShifted)
        return false;
    }
    // The loop keeps nothing of an earlier run.
    if (isUsedFrom(before, repeat.end() + repeat.length))
      return false;
  }
  // A group of bootstraps must end with the run.
  Id end = repeat.end() + repeat.length;
  return end == placement.steps.size() ||
         placement.steps[end].kind != Placement::Kind::Merged;
}

std::optional<Repeat> RepeatFinder::find(ArrayRef<Id> starts) const {
  Repeat best;
  uint64_t most = 0;
  uint64_t total = starts.back() - starts.front();
  for (Id end : starts.drop_front().take_front(kMaxUnrolled)) {
    Repeat repeat{starts.front(), end - starts.front(), 1};
    if (total - repeat.length <= most)
      break;
    while (repeat.length != 0 &&
           repeat.end() + repeat.length <= starts.back() && continues(repeat))
      ++repeat.trips;
    if (uint64_t saving = repeat.end() - end; saving > most) {
      best = repeat;
      most = saving;
    }
  }
  bool bootstraps =
      llvm::any_of(ArrayRef(placement.steps).slice(best.begin, best.length),
                   [](const Placement::Step &step) {
                     return step.kind != Placement::Kind::Source;
                   });
  if (most < kLeastSaving && !bootstraps)
    return std::nullopt;
  return best;
}

} // namespace weft::ckks
