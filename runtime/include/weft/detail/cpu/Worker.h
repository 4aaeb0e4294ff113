// One thread's share of an evaluation.

#ifndef WEFT_DETAIL_CPU_WORKER_H
#define WEFT_DETAIL_CPU_WORKER_H

#include "weft/detail/cpu/Carrier.h"
#include "weft/detail/cpu/Tables.h"

#include <chrono>

namespace weft::detail::cpu::inline WEFT_CPU_FLAGS {

/// The threads of an evaluation take jobs in order, by incrementing this
/// counter.
struct alignas(kCacheLine) JobCounter {
  uint64_t next = 0;
};

template <class Field> class Worker {
  using Word = typename Field::Word;
  using Clock = std::chrono::steady_clock;
  static constexpr size_t kBatchWords = kBatchBytes / sizeof(Word);

public:
  /// The size of a thread's workspace: the kernels' scratch memory, a tile for
  /// an NTT or batches for a conversion, and then the locals.
  static size_t workspaceWords(const Tables<Field> &tables) {
    return tables.scratchWords + workWords(tables) + tables.plan.localWords;
  }

  /// Adds to `times`, unless it is null, the microseconds of each launch.
  Worker(const Tables<Field> &tables, JobCounter &counter, size_t threads,
         Word *workspace, double *times)
      : tables(tables), plan(tables.plan), tiling(tables.tiling),
        counter(counter), threads(threads), scratch(workspace),
        work(workspace + tables.scratchWords), times(times) {
    if (times)
      lastTime = Clock::now();
  }

  /// Runs jobs of a stage until none is left to start. Every thread must return
  /// from this before any starts the next stage.
  void run(const Plan::BarrierStage &next) {
    stage = next;
    firstNumber = endNumber;
    // Each thread takes one number beyond the last job, to learn that it is
    // done.
    endNumber += countJobs() + threads;
    Lookahead lookahead(storage, tiling, stage.cut, sizeof(Word));
    job = fetchedJob = claim();
    fetched = 0;
    while (job < countJobs()) {
      runJob(lookahead);
      if (fetchedJob == job)
        fetchFromNextJob();
      job = fetchedJob;
    }
  }

  /// Charges the time since the last call to the last launch, which includes
  /// any wait for other threads.
  void clock() {
    if (!times || lastLaunch == StagedFlow::kNone)
      return;
    Clock::time_point now = Clock::now();
    times[lastLaunch] +=
        std::chrono::duration<double, std::micro>(now - lastTime).count();
    lastTime = now;
  }

private:
  static size_t workWords(const Tables<Field> &tables) {
    return tables.tiling.localStride(Cut::Blocks) +
           tables.tiling.localStride(Cut::Columns) +
           (tables.maxSources + 2) * kBatchWords;
  }

  size_t countJobs() const {
    return size_t{stage.chains.count} << tiling.logCount(stage.cut);
  }
  size_t claim() const {
    return __atomic_fetch_add(&counter.next, 1, __ATOMIC_RELAXED) - firstNumber;
  }
  const Plan::Chain &chainOf(size_t job) const {
    return plan
        .chains[stage.chains.first + (job >> tiling.logCount(stage.cut))];
  }
  size_t indexOfTile(size_t job) const {
    return job & (tiling.count(stage.cut) - 1);
  }
  Tile<Word> tileOf(size_t job) const {
    return {tiling, stage.cut, indexOfTile(job), tables.memory.begin(),
            work + workWords(tables)};
  }

  void fetchFromNextJob() {
    fetchedJob = claim();
    fetched = 0;
  }

  const Word *addressOf(Plan::Fetch fetch) const {
    size_t position = tileOf(fetchedJob).positionOf(0);
    if (fetch.galois != 0)
      position = automorphismSource(position, fetch.galois, tiling.logN) >>
                 tiling.logBlock << tiling.logBlock;
    return &tables.memory[tiling.indexOf((size_t{fetch.limb} << tiling.logN) +
                                         position)];
  }

  /// Queues more tiles for prefetching. It claims the next job only when there
  /// is room for that job's tiles, so that a thread does not hold work that an
  /// idle one could do.
  void refill(Lookahead &lookahead) {
    while (lookahead.hasRoom() && fetchedJob < countJobs()) {
      Slice fetches = chainOf(fetchedJob).fetches;
      if (fetched < fetches.count)
        lookahead.push(addressOf(plan.fetches[fetches.first + fetched++]));
      else if (fetchedJob == job)
        fetchFromNextJob();
      else
        break;
    }
  }

  void runJob(Lookahead &lookahead) {
    const Tile<Word> tile = tileOf(job);
    for (const Plan::Link &link : plan.links[chainOf(job).links]) {
      lookahead.reach(link.fetches);
      refill(lookahead);
      // An NTT's strides defeat the processor's own prefetcher, so its tiles
      // are fetched at once.
      lookahead.catchUp(tables.kernels[link.item.kernel].shape !=
                        Shape::Pointwise);
      runWorkItem(link.item, tile, lookahead);
      lastLaunch = link.item.launch;
      clock();
    }
  }

  void runWorkItem(const WorkItem &item, const Tile<Word> &tile,
                   Lookahead &lookahead) const {
    const KernelLoops<Field> &kernel = tables.kernels[item.kernel];
    const Row<Field> row =
        tables.rowAt(item.firstCell, tile, lookahead, scratch);
    size_t words = tiling.words(stage.cut);
    switch (kernel.shape) {
    case Shape::Pointwise:
      return kernel.after(row, 0, words, work);
    case Shape::Forward:
      return transform<true>(item, row);
    case Shape::Inverse:
      return transform<false>(item, row);
    case Shape::Carry:
      return carry(item, row);
    case Shape::Convert:
      for (size_t first = 0; first < words; first += kBatchWords)
        convertBatch(item, row, first);
    }
  }

  template <bool IsForward>
  void transform(const WorkItem &item, const Row<Field> &row) const {
    const KernelLoops<Field> &kernel = tables.kernels[item.kernel];
    Twiddles<Word> twiddles =
        tables.twiddles(tables.cells[item.firstCell].word, IsForward);
    HalfTransform<Field> half = {row, twiddles.columns, work, work, work};
    if (stage.cut == Cut::Blocks)
      half.tree = twiddles.blocks + indexOfTile(job) * tiling.blockStride();

    Place<Word> place = row.tile->at(0);
    (item.isSecondHalf ? half.source : half.target) = place.of(row.operands[0]);
    auto [from, to] = tables.copies[item.kernel];
    if (!item.isSecondHalf && from != 0) {
      half.source = place.of(row.operands[from]);
      half.startsInLimb = IsForward && !(row.operands[from].word & kIsLocal);
    } else if (!item.isSecondHalf) {
      half.before = kernel.before;
    } else if (IsForward && to != 0) {
      half.target = place.of(row.operands[to]);
      half.finishes = true;
    } else {
      half.after = kernel.after;
    }

    if (row.field->hasHeadroom(IsForward))
      Transform<Field, IsForward, true>(half).run(stage.cut);
    else
      Transform<Field, IsForward, false>(half).run(stage.cut);
  }

  void carry(const WorkItem &item, const Row<Field> &row) const {
    constexpr size_t kWords = Strip<Field>::kWords;
    for (size_t first = 0; first < tiling.words(stage.cut); first += kWords) {
      Conversion<Field>(row, row.operands[kCarrySources])
          .gather(/*isExact=*/true, *row.tile, first, kWords, work);
      Place<Word> place = row.tile->at(first);
      carryStrip<Field>(
          row.cells + row.operands[kCarryTable].word, work, *row.lookahead,
          [&](uint32_t k) WEFT_LAMBDA {
            return place.of(row.operands[k * item.cellsPerRow + kCarryResult]);
          });
    }
  }

  void convertBatch(const WorkItem &item, const Row<Field> &firstRow,
                    size_t first) const {
    const KernelLoops<Field> &kernel = tables.kernels[item.kernel];
    Word *results = work, *batch = work + kBatchWords;
    Conversion<Field>(firstRow, firstRow.operands[0])
        .gather(kernel.isExact, *firstRow.tile, first, kBatchWords, batch);
    for (uint32_t i = 0; i < item.rows; ++i) {
      Row<Field> row =
          tables.rowAt(item.firstCell + i * item.cellsPerRow, *firstRow.tile,
                       *firstRow.lookahead, scratch);
      const Cell &target = row.operands[tables.copies[item.kernel].to];
      Conversion<Field>(row, row.operands[0])
          .apply(kernel.isExact, batch, kBatchWords,
                 item.skipsReduction ? row.tile->at(first).of(target) : results,
                 *row.lookahead);
      if (!item.skipsReduction)
        kernel.after(row, first, kBatchWords, results);
    }
  }

  const Tables<Field> &tables;
  const Plan &plan;
  const Tiling &tiling;
  JobCounter &counter;
  size_t threads;
  Word *scratch, *work;

  Plan::BarrierStage stage = {};
  uint64_t firstNumber = 0, endNumber = 0;
  size_t job = 0;
  /// The job whose tiles are being queued for prefetching (`job` or the next
  /// one), and how many of them are queued.
  size_t fetchedJob = 0, fetched = 0;
  Lookahead::Storage storage;

  double *times;
  uint32_t lastLaunch = StagedFlow::kNone;
  Clock::time_point lastTime;
};

} // namespace weft::detail::cpu::inline WEFT_CPU_FLAGS

#endif // WEFT_DETAIL_CPU_WORKER_H
