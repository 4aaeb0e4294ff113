#include "Sites.h"

#include "PlacementBuilder.h"
#include "weft/Support/Loops.h"

#include <map>

namespace weft::ckks {

using Id = Trace::Id;

bool hasSites(func::FuncOp function) {
  return function.walk([](BootstrapSiteOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

/// For each step, how often its operation has run before it.
static std::vector<int32_t> numberRuns(const Trace &trace) {
  DenseMap<Operation *, int32_t> counts;
  std::vector<int32_t> runs;
  runs.reserve(trace.steps.size());
  for (const Trace::Step &step : trace.steps)
    runs.push_back(counts[step.getOp()]++);
  return runs;
}

namespace {
/// One run in which an operand is bootstrapped.
struct SiteRun {
  int32_t run, levels, group;
  auto operator<=>(const SiteRun &) const = default;
};
} // namespace

static Value createSite(OpOperand &use, ArrayRef<SiteRun> runs) {
  auto list = [&](int32_t SiteRun::*field) {
    return llvm::map_to_vector(runs, std::mem_fn(field));
  };
  OpBuilder builder(use.getOwner());
  return BootstrapSiteOp::create(
      builder, use.get().getLoc(), use.get().getType(), use.get(),
      list(&SiteRun::levels), list(&SiteRun::group), list(&SiteRun::run));
}

size_t writeSites(const Trace &trace, const Placement &placement) {
  // The group of each bootstrap that placement has added. One that was written
  // by hand is a step of the trace, so it is the first to have its origin.
  DenseMap<Id, int32_t> groups;
  int32_t group = -1;
  std::vector<int32_t> runs = numberRuns(trace);
  std::vector<bool> isPlaced(trace.steps.size());
  DenseMap<OpOperand *, std::vector<SiteRun>> uses;
  for (auto [id, step] : llvm::enumerate(placement.steps)) {
    if (isPlaced[step.origin]) {
      groups[id] = group += step.kind == Placement::Kind::Bootstrap;
      continue;
    }
    isPlaced[step.origin] = true;
    for (auto [index, operand] : llvm::enumerate(step.operands))
      if (groups.contains(operand))
        uses[&trace.steps[step.origin].getOp()->getOpOperand(index)].push_back(
            {runs[step.origin], int32_t(placement.steps[operand].levels),
             groups.at(operand)});
  }

  // The users in one block share a site, which goes before the first of them.
  std::map<std::tuple<void *, Block *, std::vector<SiteRun>>, Value> sites;
  for (auto [step, run] : llvm::zip_equal(trace.steps, runs)) {
    if (!step.getOp() || run != 0)
      continue;
    for (OpOperand &use : step.getOp()->getOpOperands()) {
      auto found = uses.find(&use);
      if (found == uses.end())
        continue;
      llvm::sort(found->second);
      Value &site = sites[{use.get().getAsOpaquePointer(),
                           step.getOp()->getBlock(), found->second}];
      if (!site)
        site = createSite(use, found->second);
      use.set(site);
    }
  }
  return groups.size();
}

namespace {
class SiteReader final : PlacementBuilder {
public:
  SiteReader(const Trace &trace, unsigned mostLevels)
      : PlacementBuilder(trace, mostLevels) {}

  FailureOr<Placement> run() {
    std::vector<int32_t> runs = numberRuns(trace);
    for (auto [user, step] : llvm::enumerate(trace.steps))
      for (auto [index, operand] : llvm::enumerate(step.operands))
        if (auto site = step.getOp()
                            ->getOperand(index)
                            .getDefiningOp<BootstrapSiteOp>();
            site && failed(noteRead(site, runs[user], user, operand)))
          return failure();
    Placement result = build();
    if (impossible)
      return impossible.emitOpError(
          "is in a group whose values cannot all be computed before the first "
          "of them is needed");
    return result;
  }

private:
  struct Member {
    BootstrapSiteOp site;
    int32_t group;
  };

  LogicalResult noteRead(BootstrapSiteOp site, int32_t run, Id user,
                         Id operand) {
    ArrayRef<int32_t> runs = site.getRuns();
    size_t position = llvm::lower_bound(runs, run) - runs.begin();
    if (position == runs.size() || runs[position] != run)
      return success();
    int32_t number = site.getGroups()[position];
    auto [member, isNew] = members.try_emplace(operand, Member{site, number});
    if (member->second.group != number)
      return site.emitOpError("puts a value in group ")
             << number << ", and another site puts it in group "
             << member->second.group;
    Group &group = groups[number];
    if (isNew)
      group.members.push_back(operand);
    group.levels = std::max<unsigned>(group.levels, site.getLevels()[position]);
    reads.insert({user, operand});
    return success();
  }

  bool readsBootstrapped(Id user, Id operand) const override {
    return reads.contains({user, operand});
  }

  Group chooseGroup(Id first, Id user) override {
    const Member &member = members.at(first);
    // A group is asked for again only if one member depends on the bootstrap of
    // another.
    Group group = std::exchange(groups[member.group], {});
    if (group.members.empty() ||
        *llvm::max_element(group.members) >= user + kMaxAdvance) {
      impossible = member.site;
      return {{first}};
    }
    std::ranges::sort(group.members, {},
                      [&](Id id) { return std::pair(id != first, id); });
    return group;
  }

  DenseMap<Id, Member> members;
  std::map<int32_t, Group> groups;
  /// Pairs of a user and the operand whose bootstrap it reads.
  DenseSet<std::pair<Id, Id>> reads;
  BootstrapSiteOp impossible;
};
} // namespace

/// Fails, with a diagnostic, if a site would have no effect.
static LogicalResult checkUsers(BootstrapSiteOp site) {
  for (Operation *user : site->getUsers()) {
    if (!computesCiphertext(user))
      return site.emitOpError("must go before an operation that computes with "
                              "the value, and not before '")
             << user->getName() << "'";
    for (int32_t run : site.getRuns())
      if (uint64_t count = countRuns(user); run < 0 || uint64_t(run) >= count)
        return site.emitOpError("names run ")
               << run << ", but its user has runs from 0 to " << count - 1;
  }
  return success();
}

FailureOr<Placement> readSites(func::FuncOp function, const Trace &trace,
                               unsigned mostLevels) {
  if (function
          .walk(
              [](BootstrapSiteOp site) { return WalkResult(checkUsers(site)); })
          .wasInterrupted())
    return failure();
  return SiteReader(trace, mostLevels).run();
}

} // namespace weft::ckks
