// Orders a phase's work items so that values are used soon after they are made.

#ifndef WEFT_DETAIL_CPU_ORDER_H
#define WEFT_DETAIL_CPU_ORDER_H

#include "weft/detail/cpu/StagedFlow.h"

namespace weft::detail::cpu::inline WEFT_CPU_FLAGS {

/// Delays work items to the stage that uses their results, and lists them stage
/// by stage in `nodes`. Within a stage the order is depth first, so an item
/// comes right after those that it needs. In a stage of blocks, the items of
/// one prime are together, since they share twiddles and operands.
class Order {
public:
  Order(const Image &image, StagedFlow &flow)
      : nodes(flow.nodes.size()), flow(flow), states(nodes.size()) {
    auto stageOf = [&](uint32_t node) { return flow.nodes[node].stage; };
    Buffer<uint32_t> sorted(nodes.size());
    for (uint32_t i = 0; i < sorted.size(); ++i)
      sorted[i] = states[i].group = i;
    sortBy(sorted, flow.stages, stageOf);
    sink(sorted);

    for (uint32_t node : sorted)
      for (const StagedFlow::Touch &touch : flow.touchesOf(node))
        if (uint32_t writer = writerInStage(node, touch); writer != kNone)
          states[writer].isRead = true;
    sortBy(sorted, image.primes.size(), [&](uint32_t node) {
      return StagedFlow::cutOf(stageOf(node)) == Cut::Blocks
                 ? image.cells[flow.nodes[node].item.firstCell].word
                 : 0;
    });
    sortBy(sorted, flow.stages, stageOf);
    for (uint32_t node : sorted)
      if (!states[node].isRead)
        visit(node);
  }

  Buffer<uint32_t> nodes;

private:
  static constexpr uint32_t kNone = StagedFlow::kNone;
  /// The most stages by which a work item is delayed. A delay keeps its
  /// operands live, so it goes no further than from one end of a key switch to
  /// the other.
  static constexpr uint32_t kMaxDelay = 4;

  /// The latest stage in which a group of work items may run, and whether one
  /// of their results would then be used within that stage.
  struct Deadline {
    uint32_t stage = kNone;
    bool isUse = false;

    void meet(Deadline other) {
      if (other.stage < stage)
        *this = other;
      else if (other.stage == stage)
        isUse |= other.isUse;
    }
  };
  struct State {
    /// The parent in a union-find forest. A group is the work items that feed
    /// each other within a stage.
    uint32_t group;
    Deadline deadline;
    uint32_t touchesVisited;
    bool isRead, isVisited;
  };

  /// A stable counting sort, for keys below `keys`.
  static void sortBy(Buffer<uint32_t> &items, size_t keys, const auto &keyOf) {
    Buffer<uint32_t> starts(keys + 1), result(items.size());
    for (uint32_t item : items)
      ++starts[keyOf(item) + 1];
    for (size_t key = 0; key < keys; ++key)
      starts[key + 1] += starts[key];
    for (uint32_t item : items)
      result[starts[keyOf(item)]++] = item;
    items = std::move(result);
  }

  uint32_t writerOf(const StagedFlow::Touch &touch) const {
    return touch.writes || touch.value == kNone
               ? kNone
               : flow.values[touch.value].writer;
  }
  uint32_t writerInStage(uint32_t node, const StagedFlow::Touch &touch) const {
    uint32_t writer = writerOf(touch);
    return writer != kNone && flow.nodes[writer].stage == flow.nodes[node].stage
               ? writer
               : kNone;
  }

  uint32_t groupOf(uint32_t node) {
    while (states[node].group != node)
      node = states[node].group = states[states[node].group].group;
    return node;
  }

  /// Delays each group of work items to the stage of its first use, where it
  /// can join that stage. A group moves whole, so a value that stayed within a
  /// stage still does. For example, the key product on a level's own primes
  /// moves to the end of ModDown.
  void sink(const Buffer<uint32_t> &byStage) {
    for (uint32_t node : byStage) {
      states[node].deadline = {};
      for (const StagedFlow::Touch &touch : flow.touchesOf(node))
        if (uint32_t writer = writerInStage(node, touch); writer != kNone)
          states[groupOf(writer)].group = groupOf(node);
    }
    for (uint32_t node : byStage)
      for (const StagedFlow::Touch &touch : flow.touchesOf(node))
        if (flow.readsOverwrittenInput(touch))
          states[groupOf(node)].deadline = {0, false};

    for (size_t i = byStage.size(); i-- != 0;) {
      uint32_t node = byStage[i], &stage = flow.nodes[node].stage;
      if (Deadline deadline = states[groupOf(node)].deadline;
          deadline.isUse && deadline.stage <= stage + kMaxDelay)
        stage = deadline.stage;
      for (const StagedFlow::Touch &touch : flow.touchesOf(node)) {
        uint32_t writer = writerOf(touch);
        if (writer == kNone || groupOf(writer) == groupOf(node))
          continue;
        bool canJoin = flow.accesses[touch.value].isDirect &&
                       (stage - flow.nodes[writer].stage) % 2 == 0;
        states[groupOf(writer)].deadline.meet(
            {canJoin ? stage : stage - 1, canJoin});
      }
    }
  }

  void visit(uint32_t root) {
    auto enter = [&](uint32_t node) {
      if (node != kNone && !std::exchange(states[node].isVisited, true))
        path.push_back(node);
    };
    enter(root);
    while (path.size() != 0) {
      uint32_t node = path.back();
      Slice touches = flow.nodes[node].touches;
      if (uint32_t &i = states[node].touchesVisited; i < touches.count)
        enter(writerInStage(node, flow.touches[touches.first + i++]));
      else
        nodes[listed++] = path.pop();
    }
  }

  StagedFlow &flow;
  Buffer<State> states;
  List<uint32_t> path;
  size_t listed = 0;
};

} // namespace weft::detail::cpu::inline WEFT_CPU_FLAGS

#endif // WEFT_DETAIL_CPU_ORDER_H
