#include "PlacementBuilder.h"

namespace weft::ckks {

using Id = Trace::Id;

void PlacementBuilder::placeBootstrap(const Group &group) {
  for (Id id : group.members)
    place(id);
  for (Id id : group.members) {
    bootstraps[id] = placement.steps.size();
    placement.steps.push_back({id,
                               {placed[id]},
                               id == group.members.front()
                                   ? Placement::Kind::Bootstrap
                                   : Placement::Kind::Merged,
                               group.levels});
  }
}

void PlacementBuilder::place(Id id) {
  if (isPlaced(id))
    return;
  const Trace::Step &step = trace.steps[id];
  Placement::PlacedStep copy{id, {}};
  for (Id operand : step.operands) {
    place(operand);
    bool isAcrossCut = readsBootstrapped(id, operand);
    if (isAcrossCut && !bootstraps.contains(operand))
      placeBootstrap(chooseGroup(operand, id));
    copy.operands.push_back(isAcrossCut ? bootstraps.at(operand)
                                        : placed[operand]);
  }
  if (isWrittenBootstrap(step)) {
    copy.kind = Placement::Kind::Bootstrap;
    copy.levels = mostLevels;
  }
  placed[id] = placement.steps.size();
  placement.steps.push_back(std::move(copy));
}

Placement PlacementBuilder::build() {
  // For each step of the trace, where it begins in the placement, counting the
  // bootstraps of its operands as part of it.
  std::vector<Id> starts;
  for (Id id = 0; id < placed.size(); ++id) {
    starts.push_back(placement.steps.size());
    place(id);
  }
  starts.push_back(placement.steps.size());

  for (Id result : trace.results)
    placement.results.push_back(placed[result]);
  placement.loops = trace.loops;
  for (Trace::Loop &loop : placement.loops)
    for (Id &start : loop)
      start = starts[start];
  return std::move(placement);
}

} // namespace weft::ckks
