// Cuts an image's launches into jobs for threads.

#ifndef WEFT_DETAIL_CPU_PLAN_H
#define WEFT_DETAIL_CPU_PLAN_H

#include "weft/detail/Engine.h"
#include "weft/detail/cpu/Buffer.h"

namespace weft::detail::cpu::inline WEFT_CPU_FLAGS {

/// A job is one group of rows, over one chunk of their positions.
struct PlannedLaunch {
  uint32_t kernel = 0;
  /// Entries of `Plan::groups`.
  Slice groups;
  unsigned logChunk = 0;
  /// Whether it depends on a launch since the last barrier.
  bool needsBarrier = false;
};

/// A transform's group is one whole row. A conversion's is a task, whose rows
/// share their sources. A point-wise group is the rows of one prime, since
/// tasks often share operands. Rows of one prime run in turn, to reuse its
/// twiddles.
class Plan {
public:
  /// `shapes[k]` is the shape of kernel k.
  Plan(const Image &image, const Shape *shapes, size_t kernels)
      : launches(image.launches.size()), sequence(image.sequence.size()),
        groups(countRows(image)), rows(groups.size()) {
    size_t lastBarrier = 0;
    for (size_t i = 0; i < launches.size(); ++i) {
      const RowLaunch &launch = image.launches[i];
      if (launch.kernel >= kernels)
        refuse("the schedule launches kernel %llu of a program that has %llu",
               launch.kernel, kernels);
      launches[i] = plan(image, launch, shapes[launch.kernel]);
      for (uint32_t earlier : launch.after)
        launches[i].needsBarrier |= earlier >= lastBarrier;
      if (launches[i].needsBarrier)
        lastBarrier = i;
    }
    for (size_t i = 0; i < sequence.size(); ++i)
      sequence[i] = image.phases[image.sequence[i]];
  }

  Buffer<PlannedLaunch> launches;
  /// Entries of `launches`, with a barrier after each.
  Buffer<Slice> sequence;
  /// Entries of `rows`.
  Buffer<Slice> groups;
  /// The first slot of each row.
  Buffer<uint32_t> rows;

private:
  // Microseconds of work, against a tenth of one to hand out a job.
  static constexpr unsigned kLogPointwiseChunk = 10;
  static constexpr unsigned kLogConvertChunk = 9;

  static size_t countRows(const Image &image) {
    size_t count = 0;
    for (const RowLaunch &launch : image.launches)
      count += launch.rows;
    return count;
  }

  PlannedLaunch plan(const Image &image, const RowLaunch &launch, Shape shape) {
    uint32_t firstGroup = groupCount;
    auto slotOf = [&](uint32_t row) {
      return launch.firstSlot + row * launch.slotsPerRow;
    };
    unsigned logChunk = image.logN;
    if (shape == Shape::Convert) {
      logChunk = kLogConvertChunk;
      for (Slice task : launch.tasks)
        for (uint32_t i = 0; i < task.count; ++i)
          addRow(slotOf(task.first + i), /*startsGroup=*/i == 0);
    } else {
      if (shape == Shape::Pointwise && logChunk > kLogPointwiseChunk)
        logChunk = kLogPointwiseChunk;
      for (size_t prime = 0; prime < image.primes.size(); ++prime) {
        uint32_t firstRow = rowCount;
        for (uint32_t row = 0; row < launch.rows; ++row)
          if (image.slots[slotOf(row)].word == prime)
            addRow(slotOf(row),
                   shape != Shape::Pointwise || rowCount == firstRow);
      }
    }
    return {launch.kernel, {firstGroup, groupCount - firstGroup}, logChunk};
  }

  void addRow(uint32_t slot, bool startsGroup) {
    if (startsGroup)
      groups[groupCount++].first = rowCount;
    ++groups[groupCount - 1].count;
    rows[rowCount++] = slot;
  }

  uint32_t groupCount = 0;
  uint32_t rowCount = 0;
};

} // namespace weft::detail::cpu::inline WEFT_CPU_FLAGS

#endif // WEFT_DETAIL_CPU_PLAN_H
