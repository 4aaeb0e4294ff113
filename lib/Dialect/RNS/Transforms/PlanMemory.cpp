// --rns-plan-memory: gives every kernel result its limbs in one arena, first
// fit, and records which launches each launch must follow.
//
// An engine keeps the places of inputs, outputs and whatever crosses a loop's
// bounds. It moves the other values to suit its caches and threads. For those,
// the offsets tell it which write each read sees, and the arena is the pool of
// memory that it starts from.

#include "Kernels/LoopCarriedValues.h"

#include "weft/Analysis/KernelCode.h"
#include "weft/Analysis/Launches.h"
#include "weft/Dialect/RNS/Transforms/Passes.h"
#include "weft/contract/LimbPool.h"

#include <set>

namespace weft::rns {

#define GEN_PASS_DEF_RNSPLANMEMORY
#include "weft/Dialect/RNS/Transforms/Passes.h.inc"

namespace {

/// Finds how long each value lives, and leaves the choice of its limbs to a
/// `LimbPool`, whose users are the launches.
class MemoryPlanner {
public:
  MemoryPlanner(Block &block, uint64_t freshLimbs)
      : block(block), arena(freshLimbs) {}

  /// Places every value, and returns the number of limbs in the arena.
  uint32_t run() {
    for (Value argument : block.getArguments())
      arena.takeRange(getBasis(argument).size(), [](uint32_t) {});
    for (Segment segment : getSegments(block))
      addSegment(segment);
    // Nothing releases this hold, so an output lives for ever.
    for (Value result : block.getTerminator()->getOperands())
      for (Value source : getSources(result))
        ++lifetimes[getOwner(source)].otherHolds;
    for (auto [number, launch] : llvm::enumerate(launches))
      place(number, launch);
    return arena.size();
  }

private:
  struct Launch {
    SmallVector<KernelOp> kernels;
    /// The first launch of this launch's straight-line segment. Earlier
    /// launches are over before the segment starts, so `after` need not list
    /// them.
    int32_t firstOfSegment;
    /// The owners of the kernel results that the launch reads.
    SmallVector<Value> reads = {};
    /// The values that stay live until this launch, for the sake of a loop that
    /// ends here.
    SmallVector<Value, 0> heldByLoop = {};
  };

  /// How often a value is held: once for each read, and for other reasons.
  struct Lifetime {
    uint32_t reads = 0;
    uint32_t otherHolds = 0;
  };

  /// The value whose limbs `value` lies in. That is `value` itself, unless it
  /// is loop-carried: all iterations use the limbs of the initial value.
  Value getOwner(Value value) const {
    return yielded.lookup_or(value, getInitialValue(value));
  }

  void addSegment(Segment segment) {
    int32_t first = launches.size();
    for (SmallVector<KernelOp> &kernels : getLaunches(segment))
      launches.push_back({std::move(kernels), first});
    auto holdThroughLoop = [&](Value value) {
      launches.back().heldByLoop.push_back(value);
      ++lifetimes[value].otherHolds;
    };

    Operation *loop = segment.getLoop();
    if (loop)
      for (auto [init, next] : llvm::zip_equal(
               getLoopInits(loop), segment.getCloser()->getOperands())) {
        yielded[next] = init;
        holdThroughLoop(init);
      }
    for (Launch &launch : llvm::drop_begin(launches, first))
      for (KernelOp kernel : launch.kernels)
        for (Value input : kernel.getInputs())
          for (Value source : getSources(input)) {
            Value owner = getOwner(source);
            if (!owner.getDefiningOp<KernelOp>())
              continue;
            launch.reads.push_back(owner);
            ++lifetimes[owner].reads;
            // The next iteration reads a value from before the loop again.
            if (loop && owner.getParentBlock() == &block)
              holdThroughLoop(owner);
          }
  }

  void place(int32_t number, const Launch &launch) {
    std::set<int32_t> after;
    for (KernelOp kernel : launch.kernels) {
      for (Value input : kernel.getInputs())
        for (Value source : getSources(input))
          if (auto producer = source.getDefiningOp<KernelOp>())
            after.insert(*producer.getLaunch());
      placeResults(kernel, number, after);
    }
    SmallVector<int32_t> inSegment(after.lower_bound(launch.firstOfSegment),
                                   after.lower_bound(number));
    for (KernelOp kernel : launch.kernels) {
      kernel.setLaunch(number);
      kernel.setAfter(inSegment);
    }
    for (Value value : launch.reads)
      arena.release(getOffset(value), number);
    for (Value value : launch.heldByLoop)
      arena.release(getOffset(value));
    arena.reclaim();
  }

  void placeResults(KernelOp kernel, int32_t number, std::set<int32_t> &after) {
    uint32_t count = kernel.getBasis().size();
    auto waitFor = [&](uint32_t user) { after.insert(user); };
    auto allocate = [&](Lifetime lifetime) {
      uint32_t first = arena.takeRange(count, waitFor);
      arena.hold(first, lifetime.reads + lifetime.otherHolds);
      // The next writer waits for the readers, which follow this launch. If
      // there are none, it waits for this launch itself.
      if (lifetime.reads == 0) {
        arena.hold(first, 1);
        arena.release(first, number);
      }
      return first;
    };
    SmallVector<int32_t> offsets;
    for (Value result : kernel.getOutputs()) {
      Value owner = getOwner(result);
      if (owner == result) {
        offsets.push_back(allocate(lifetimes.lookup(result)));
      } else {
        offsets.push_back(getOffset(owner));
        arena.forEachUser(offsets.back(), waitFor);
      }
    }
    kernel.setOffsets(offsets);
    if (KernelCall call(kernel); call.hasTransform())
      kernel.setScratch(call.scratch ? offsets[call.scratch.getResultNumber()]
                                     : allocate({}));
  }

  Block &block;
  rt::LimbPool<std::vector> arena;
  SmallVector<Launch, 0> launches;
  /// For each value that a loop yields, the initial value whose limbs it takes.
  DenseMap<Value, Value> yielded;
  DenseMap<Value, Lifetime> lifetimes;
};

struct PlanMemoryPass : impl::RNSPlanMemoryBase<PlanMemoryPass> {
  using Base::Base;

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (failed(checkOnlyKernels(function)))
      return signalPassFailure();
    numCopies += insertCopies(function.front());
    Ring ring = RingAttr::lookup(function).getValue();
    uint64_t limbBytes = uint64_t{ring.word / 8} << ring.logN;
    uint32_t limbs =
        MemoryPlanner(function.front(), freshBytes / limbBytes).run();
    function->setAttr(ArenaAttr::kAttrName,
                      ArenaAttr::get(&getContext(), limbs));
  }
};

} // namespace
} // namespace weft::rns
