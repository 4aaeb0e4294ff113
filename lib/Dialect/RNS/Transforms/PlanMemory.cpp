#include "weft/Analysis/KernelCode.h"
#include "weft/Analysis/Launches.h"
#include "weft/Dialect/RNS/Transforms/Passes.h"
#include "llvm/ADT/BitVector.h"

#include <set>

namespace weft::rns {

#define GEN_PASS_DEF_RNSPLANMEMORY
#include "weft/Dialect/RNS/Transforms/Passes.h.inc"

namespace {

/// Hands out limbs, and remembers which launches touched each since it was last
/// written.
class Arena {
public:
  explicit Arena(uint64_t freshLimbs) : freshLimbs(freshLimbs) {}

  uint32_t size() const { return limbs.size(); }

  /// Takes the lowest free limbs, and adds their last users to `after`.
  uint32_t allocate(uint32_t count, std::set<int32_t> &after) {
    uint32_t first = size() < freshLimbs ? size() : findFree(count);
    limbs.resize(std::max(size(), first + count));
    isLive.resize(size());
    isLive.set(first, first + count);
    for (SmallVector<int32_t, 2> &users :
         MutableArrayRef(limbs).slice(first, count))
      after.insert(users.begin(), users.end());
    return first;
  }

  void release(uint32_t first, uint32_t count, ArrayRef<int32_t> users) {
    isLive.reset(first, first + count);
    std::fill_n(&limbs[first], count, SmallVector<int32_t, 2>(users));
  }

private:
  /// The first run of free limbs, which may reach past the end.
  uint32_t findFree(uint32_t count) const {
    for (int first = isLive.find_first_unset(); first >= 0;) {
      int live = isLive.find_first_in(first, std::min(first + count, size()));
      if (live < 0)
        return first;
      first = isLive.find_next_unset(live);
    }
    return size();
  }

  uint64_t freshLimbs;
  /// The last users of each limb.
  std::vector<SmallVector<int32_t, 2>> limbs;
  llvm::BitVector isLive;
};

class Planner {
public:
  Planner(Block &block, uint64_t freshLimbs)
      : block(block), arena(freshLimbs), launches(getLaunches(block)) {}

  /// The size of the arena.
  uint32_t run() {
    std::set<int32_t> none;
    for (Value argument : block.getArguments())
      arena.allocate(getBasis(argument).size(), none);
    findReaders();
    for (auto [number, kernels] : llvm::enumerate(launches))
      place(number, kernels);
    return arena.size();
  }

private:
  struct Buffer {
    uint32_t first;
    uint32_t count;
    /// The launches that must end before it is reused.
    SmallVector<int32_t> users;
  };

  void findReaders() {
    for (auto [number, kernels] : llvm::enumerate(launches))
      for (KernelOp kernel : kernels)
        for (Value input : kernel.getInputs())
          forEachSource(input, [&](Value source, BasisRef) {
            readers[source].push_back(number);
          });
    for (Value result : block.getTerminator()->getOperands())
      forEachSource(result,
                    [&](Value source, BasisRef) { returned.insert(source); });
  }

  void place(int32_t number, ArrayRef<KernelOp> kernels) {
    std::set<int32_t> after;
    for (KernelOp kernel : kernels) {
      for (Value input : kernel.getInputs())
        forEachSource(input, [&](Value source, BasisRef) {
          if (auto producer = source.getDefiningOp<KernelOp>())
            after.insert(*producer.getLaunch());
        });
      placeResults(kernel, number, after);
    }
    for (KernelOp kernel : kernels) {
      kernel.setLaunch(number);
      kernel.setAfter(llvm::to_vector(after));
    }
    for (const Buffer &buffer : dying.lookup(number))
      arena.release(buffer.first, buffer.count, buffer.users);
    dying.erase(number);
  }

  void placeResults(KernelOp kernel, int32_t number, std::set<int32_t> &after) {
    uint32_t count = kernel.getBasis().size();
    auto allocateUntil = [&](SmallVector<int32_t> users) {
      uint32_t first = arena.allocate(count, after);
      if (users.empty())
        users.push_back(number);
      dying[users.back()].push_back({first, count, users});
      return first;
    };
    SmallVector<int32_t> offsets;
    for (Value result : kernel.getOutputs())
      offsets.push_back(returned.contains(result)
                            ? arena.allocate(count, after)
                            : allocateUntil(readers.lookup(result)));
    kernel.setOffsets(offsets);
    if (KernelCall call(kernel); call.hasTransform())
      kernel.setScratch(call.scratch ? offsets[call.scratch.getResultNumber()]
                                     : allocateUntil({}));
  }

  Block &block;
  Arena arena;
  SmallVector<SmallVector<KernelOp>> launches;
  DenseMap<Value, SmallVector<int32_t>> readers;
  DenseSet<Value> returned;
  DenseMap<int32_t, SmallVector<Buffer>> dying;
};

struct PlanMemoryPass : impl::RNSPlanMemoryBase<PlanMemoryPass> {
  using Base::Base;

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (failed(checkOnlyKernels(function)))
      return signalPassFailure();
    Ring ring = RingAttr::lookup(function).getValue();
    uint64_t limbBytes = uint64_t{ring.word / 8} << ring.logN;
    uint32_t limbs = Planner(function.front(), freshBytes / limbBytes).run();
    function->setAttr(ArenaAttr::kAttrName,
                      ArenaAttr::get(&getContext(), limbs));
  }
};

} // namespace
} // namespace weft::rns
