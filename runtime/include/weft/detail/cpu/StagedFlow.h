// Cuts a phase into work items, and puts each in its earliest stage.

#ifndef WEFT_DETAIL_CPU_STAGEDFLOW_H
#define WEFT_DETAIL_CPU_STAGEDFLOW_H

#include "weft/detail/cpu/Tiling.h"
#include "weft/detail/cpu/Uses.h"
#include "weft/detail/engine/Dataflow.h"

namespace weft::detail::cpu::inline WEFT_CPU_FLAGS {

/// Work that can be done a tile at a time: a point-wise row, one half of a row
/// that has an NTT, or all rows of a conversion's or a carry's task.
struct WorkItem {
  uint32_t launch = 0;
  uint32_t kernel = 0;
  uint32_t firstCell = 0;
  uint32_t cellsPerRow = 0;
  uint32_t rows = 1;
  bool isSecondHalf = true;
  /// Whether a conversion may leave its results unreduced, because they are
  /// locals that go only into forward NTTs.
  bool skipsReduction = false;
};

/// The data flow of a phase, whose users are the work items in `nodes`.
///
/// A stage is the work between two barriers. It cuts all limbs the same way,
/// into blocks or into columns, and its tiles are independent. So a work item
/// can join the stage of the items that it depends on, unless it needs the
/// other cut or an automorphism lies between them. Even stages are cut into
/// blocks, odd ones into columns.
class StagedFlow : public Dataflow<List> {
public:
  static Cut cutOf(uint32_t stage) {
    return stage % 2 == 0 ? Cut::Blocks : Cut::Columns;
  }

  /// How the work items reach a value.
  struct ValueAccess {
    /// Whether every read and write of the value is `Access::Direct`.
    bool isDirect = true;
    /// For an NTT's result that overwrites its own scratch limb, the
    /// half-transformed value in that limb. Otherwise kNone.
    uint32_t replaces = kNone;
  };
  struct Node {
    WorkItem item;
    Slice touches;
    /// The item's stage. It starts as the earliest in which the image's limbs
    /// could be used as they are, which keeps about as few values live as the
    /// compiler planned. `Order` may delay it.
    uint32_t stage;
  };

  StagedFlow(const Image &image, const KernelUses &uses)
      : Dataflow(image), image(image), uses(uses), frontiers(countLimbs()) {
    if (image.sequence.size() > 1)
      for (Slice phase : image.phases) {
        analyze(phase);
        keepInputsOfPhase();
      }
  }

  /// Fills `nodes`, `touches`, `values` and `accesses` for one phase, replacing
  /// those of the last.
  void analyze(Slice phase) {
    for (const Touch &touch : touches)
      frontiers[touch.limb] = {};
    startPhase();
    nodes.clear();
    accesses.clear();
    stages = 0;
    for (uint32_t i = phase.first; i < phase.first + phase.count; ++i)
      addLaunch(i);

    finishPhase();
    for (uint32_t i = 0; i < values.size(); ++i)
      if (values[i].isPinned && accesses[i].replaces != kNone)
        values[accesses[i].replaces].isPinned = true;
  }

  Range<Touch> touchesOf(uint32_t node) const {
    return touches[nodes[node].touches];
  }

  List<Node> nodes;
  /// One for each of `values`.
  List<ValueAccess> accesses;
  uint32_t stages = 0;

private:
  /// The earliest stages for a touch that must follow some earlier touches of a
  /// limb: `direct` if it stays within its tile, and `other` if it does not.
  struct Frontier {
    uint32_t direct, other;

    uint32_t admits(const Touch &touch) const {
      return touch.isDirect() ? direct : other;
    }
    void pass(uint32_t stage, bool isShared) {
      raiseTo(direct, isShared ? stage : stage + 1);
      raiseTo(other, stage + 1);
    }
  };
  /// The frontiers after a limb's writes, and after all of its touches.
  struct Frontiers {
    Frontier writes, all;
  };

  void addLaunch(uint32_t index) {
    const RowLaunch &launch = image.launches[index];
    Shape shape = uses.kernels[launch.kernel].shape;
    auto add = [&](Slice rows, bool isSecondHalf, Cut cut) {
      addWorkItem({index, launch.kernel,
                   launch.firstCell + rows.first * launch.cellsPerRow,
                   launch.cellsPerRow, rows.count, isSecondHalf},
                  cut);
    };
    if (sharesSources(shape)) {
      for (Slice task : launch.tasks)
        if (task.count != 0)
          add(task, true, Cut::Columns);
      return;
    }
    bool isInverse = shape == Shape::Inverse;
    for (uint32_t row = 0; row < launch.rows; ++row) {
      if (shape != Shape::Pointwise)
        add({row, 1}, false, isInverse ? Cut::Blocks : Cut::Columns);
      add({row, 1}, true, isInverse ? Cut::Columns : Cut::Blocks);
    }
  }

  void addWorkItem(const WorkItem &item, Cut cut) {
    const KernelUses::Entry &kernel = uses.kernels[item.kernel];
    uint32_t first = touches.size();
    if (sharesSources(kernel.shape))
      addTouches({0, Access::Conversion}, item.firstCell);
    for (uint32_t row = 0; row < item.rows; ++row)
      for (const Use &use : uses.uses[kernel.halves[item.isSecondHalf]])
        addTouches(use, item.firstCell + row * item.cellsPerRow);
    Slice own = {first, touches.size() - first};

    uint32_t stage = 0;
    for (const Touch &touch : touches[own]) {
      const Frontiers &limb = frontiers[touch.limb];
      raiseTo(stage, (touch.writes ? limb.all : limb.writes).admits(touch));
    }
    stage += cutOf(stage) != cut;
    raiseTo(stages, stage + 1);
    nodes.push_back({item, own, stage});

    accesses.resize(values.size());
    for (const Touch &touch : touches[own]) {
      Frontiers &limb = frontiers[touch.limb];
      // A value from before the phase cannot be moved to another limb, so a
      // barrier must come between reading it and overwriting it.
      limb.all.pass(stage, touch.isDirect() && touch.value != kNone);
      if (touch.value == kNone)
        continue;
      accesses[touch.value].isDirect &= touch.isDirect();
      if (touch.writes) {
        limb.writes.pass(stage, touch.isDirect());
        const Touch &scratch = touches[first];
        if (!scratch.writes && scratch.limb == touch.limb)
          accesses[touch.value].replaces = scratch.value;
      }
    }
  }

  /// Adds the touches of one use, for the work item that is being added.
  void addTouches(const Use &use, uint32_t row) {
    bool isList =
        use.access == Access::Terms || use.access == Access::Conversion;
    auto add = [&](uint32_t cell, uint32_t i) {
      bool isPeriodic = use.periodicEvery != 0 && i % use.periodicEvery == 0;
      Access access = isPeriodic ? Access::Periodic
                      : isList   ? Access::Direct
                                 : use.access;
      addTouch(nodes.size(), cell, access, use.writes);
    };
    forEachLimbCell(image, row + 1 + use.operand, use.access, add);
  }

  const Image &image;
  const KernelUses &uses;
  Buffer<Frontiers> frontiers;
};

} // namespace weft::detail::cpu::inline WEFT_CPU_FLAGS

#endif // WEFT_DETAIL_CPU_STAGEDFLOW_H
