// Cuts an image into jobs for threads. A job takes one tile through one chain
// of work items.

#ifndef WEFT_DETAIL_CPU_PLAN_H
#define WEFT_DETAIL_CPU_PLAN_H

#include "weft/contract/LimbPool.h"
#include "weft/detail/cpu/Order.h"

namespace weft::detail::cpu::inline WEFT_CPU_FLAGS {

struct Plan {
  /// One work item of a chain.
  struct Link {
    WorkItem item;
    /// How many of the chain's `fetches` this work item is the first to use.
    uint32_t fetches;
  };
  /// A tile to prefetch: the job's tile of `limb`, or if `galois` is not 0, the
  /// block that the automorphism maps that tile to.
  struct Fetch {
    uint32_t limb;
    uint32_t galois = 0;
  };
  /// Work items that run one after another on a tile, because they feed each
  /// other or share a prime's blocks.
  struct Chain {
    Slice links;
    /// The tiles to prefetch, in the order of their first use.
    Slice fetches;
  };
  /// The work between two barriers. Its jobs are independent.
  struct BarrierStage {
    Cut cut;
    Slice chains;
  };

  /// For each phase that an evaluation runs, its slice of `stages`.
  List<Slice> sequence;
  List<BarrierStage> stages;
  List<Chain> chains;
  List<Link> links;
  List<Fetch> fetches;
  /// Memory holds the image's limbs, the twiddles from `firstTwiddleLimb`, and
  /// then any more limbs that values need: `limbs` in all.
  size_t firstTwiddleLimb = 0;
  size_t limbs = 0;
  /// The most words of locals that any chain needs.
  size_t localWords = 0;

  uint32_t twiddleLimb(size_t prime, bool isForward) const {
    return firstTwiddleLimb + 2 * prime + isForward;
  }
};

/// Makes a `Plan`. The compiler reuses a limb as soon as a launch is over, but
/// here several launches share a stage. So each temporary value gets a new
/// place: a local if it is used up within its job, or else a limb that was free
/// when its stage began.
class JobPlanner {
public:
  /// `cells` is a copy of the image's. `run` replaces each limb's offset in it
  /// by the limb's index in the engine's memory.
  JobPlanner(const Image &image, const KernelUses &uses, const Tiling &tiling,
             Cell *cells, Plan &plan)
      : image(image), uses(uses), tiling(tiling), cells(cells), plan(plan),
        flow(image, uses) {}

  void run() {
    plan.firstTwiddleLimb = flow.countLimbs();
    plan.limbs = plan.twiddleLimb(image.primes.size(), false);
    fetchedBy.resize(plan.limbs);
    flow.listSpareLimbs(limbOf);
    limbs.reset(limbOf.size());

    Buffer<Slice> phases(image.phases.size());
    for (size_t i = 0; i < phases.size(); ++i) {
      uint32_t first = plan.stages.size();
      planPhase(image.phases[i]);
      phases[i] = {first, plan.stages.size() - first};
    }
    for (uint32_t phase : image.sequence)
      plan.sequence.push_back(phases[phase]);
  }

private:
  static constexpr uint32_t kNone = StagedFlow::kNone;
  struct Storage {
    /// How many work items read the value in the stage that writes it.
    uint32_t readersInStage;
    bool isLocal;
    /// Whether any reader does more than feed the value to a forward NTT.
    bool needsReduction;
    /// Unless the value is pinned, its index in `locals` or `limbs`.
    uint32_t index;
  };

  void planPhase(Slice launches) {
    flow.analyze(launches);
    const Order order(image, flow);
    findLocals();
    uint32_t previous = kNone;
    for (uint32_t node : order.nodes) {
      uint32_t stage = flow.nodes[node].stage;
      Cut cut = StagedFlow::cutOf(stage);
      if (previous == kNone || stage != flow.nodes[previous].stage)
        startStage(cut);
      else if (pendingReads == 0 &&
               (cut != Cut::Blocks || primeOf(node) != primeOf(previous)))
        startChain();
      addLink(node, cut);
      previous = node;
    }
  }

  uint32_t primeOf(uint32_t node) const {
    return image.cells[flow.nodes[node].item.firstCell].word;
  }
  bool isInStage(uint32_t node, const StagedFlow::Value &value) const {
    return flow.nodes[value.writer].stage == flow.nodes[node].stage;
  }

  bool feedsTransform(const WorkItem &item) const {
    const KernelUses::Entry &kernel = uses.kernels[item.kernel];
    return kernel.shape == Shape::Forward && !item.isSecondHalf &&
           kernel.copies.from != 0;
  }

  void findLocals() {
    storage = Buffer<Storage>(flow.values.size());
    for (uint32_t node = 0; node < flow.nodes.size(); ++node)
      for (const StagedFlow::Touch &touch : flow.touchesOf(node))
        if (!touch.writes && touch.value != kNone && !touch.isRepeat) {
          Storage &own = storage[touch.value];
          own.readersInStage += isInStage(node, flow.values[touch.value]);
          own.needsReduction |= !feedsTransform(flow.nodes[node].item);
        }
    for (uint32_t i = 0; i < storage.size(); ++i) {
      const StagedFlow::Value &value = flow.values[i];
      storage[i].isLocal = flow.accesses[i].isDirect && !value.isPinned &&
                           storage[i].readersInStage + 1 == value.users;
    }
  }

  void startStage(Cut cut) {
    limbs.reclaim();
    plan.stages.push_back({cut, {plan.chains.size(), 0}});
    startChain();
  }

  void startChain() {
    ++plan.stages.back().chains.count;
    plan.chains.push_back({{plan.links.size(), 0}, {plan.fetches.size(), 0}});
    locals.reset(0);
  }

  void addLink(uint32_t node, Cut cut) {
    WorkItem item = flow.nodes[node].item;
    uint32_t earlierFetches = plan.fetches.size();
    Shape shape = uses.kernels[item.kernel].shape;
    if (cut == Cut::Blocks && shape != Shape::Pointwise)
      fetch({plan.twiddleLimb(primeOf(node), shape == Shape::Forward)});
    item.skipsReduction =
        shape == Shape::Convert && uses.kernels[item.kernel].copies.to != 0;
    for (const StagedFlow::Touch &touch : flow.touchesOf(node)) {
      if (touch.writes && !touch.isRepeat) {
        allocate(touch, cut);
        const Storage &own = storage[touch.value];
        item.skipsReduction &= own.isLocal && !own.needsReduction;
      }
      place(touch, cut);
    }
    for (const StagedFlow::Touch &touch : flow.touchesOf(node))
      if (touch.value != kNone && !touch.isRepeat)
        release(node, touch);
    locals.reclaim();
    plan.links.push_back({item, plan.fetches.size() - earlierFetches});
    ++plan.chains.back().links.count;
  }

  void allocate(const StagedFlow::Touch &touch, Cut cut) {
    const StagedFlow::Value &value = flow.values[touch.value];
    Storage &own = storage[touch.value];
    pendingReads += own.readersInStage;
    if (value.isPinned)
      return;
    if (own.isLocal) {
      own.index = locals.takeLimb();
      raiseTo(plan.localWords, locals.size() * tiling.localStride(cut));
    } else if (uint32_t scratch = flow.accesses[touch.value].replaces;
               scratch != kNone) {
      // Reuse the NTT's scratch limb, whose tile is in the cache already.
      own.index = storage[scratch].index;
    } else {
      own.index = limbs.takeLimb();
      if (own.index == limbOf.size())
        limbOf.push_back(plan.limbs++);
      fetchedBy.resize(plan.limbs);
    }
    poolOf(own).hold(own.index, value.users);
  }

  LimbPool<List> &poolOf(const Storage &own) {
    return own.isLocal ? locals : limbs;
  }

  void place(const StagedFlow::Touch &touch, Cut cut) {
    Cell &cell = cells[touch.cell];
    uint64_t offset = image.cells[touch.cell].word;
    if (touch.value != kNone && !flow.values[touch.value].isPinned) {
      const Storage &own = storage[touch.value];
      if (own.isLocal) {
        cell.word = own.index * tiling.localStride(cut) | kIsLocal;
        return;
      }
      offset = uint64_t{limbOf[own.index]} << image.logN;
    }
    cell.word = tiling.indexOf(offset);

    // `cell.extra` is a plaintext's shift, or a Galois element.
    auto limb = static_cast<uint32_t>(offset >> image.logN);
    bool isPeriodic = touch.access == Access::Periodic;
    if (touch.isDirect() || (isPeriodic && cell.extra == 0))
      fetch({limb});
    else if (!isPeriodic && cut == Cut::Blocks)
      fetch({limb, static_cast<uint32_t>(cell.extra)});
  }

  void release(uint32_t node, const StagedFlow::Touch &touch) {
    const StagedFlow::Value &value = flow.values[touch.value];
    const Storage &own = storage[touch.value];
    if (!touch.writes)
      pendingReads -= isInStage(node, value);
    if (!value.isPinned)
      poolOf(own).release(own.index);
  }

  void fetch(Plan::Fetch tile) {
    if (std::exchange(fetchedBy[tile.limb], plan.chains.size()) ==
        plan.chains.size())
      return;
    plan.fetches.push_back(tile);
    ++plan.chains.back().fetches.count;
  }

  const Image &image;
  const KernelUses &uses;
  const Tiling &tiling;
  Cell *cells;
  Plan &plan;
  StagedFlow flow;
  /// Where each of `flow.values` is kept.
  Buffer<Storage> storage;
  /// The limbs that values may move to. Those of dead values become free at the
  /// next barrier.
  LimbPool<List> limbs;
  /// For each of `limbs`, its limb in the engine's memory.
  List<uint32_t> limbOf;
  /// For each limb, one more than the last chain that fetched it.
  List<uint32_t> fetchedBy;

  /// The state of the chain being built. The chain goes on while `pendingReads`
  /// of its values are still to come in this stage.
  uint32_t pendingReads = 0;
  /// The chain's locals. One thread runs the chain, so a dead local is free for
  /// the next work item.
  LimbPool<List> locals;
};

} // namespace weft::detail::cpu::inline WEFT_CPU_FLAGS

#endif // WEFT_DETAIL_CPU_PLAN_H
