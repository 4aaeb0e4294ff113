// The CPU back end: the one header that emitted C++ includes.
//
// At load, StagedFlow.h cuts the launches into work items, Order.h sorts them
// into stages, and Plan.h groups them into jobs on the tiles of Tiling.h. In an
// evaluation, each thread runs a `Worker`, which takes jobs and calls the
// emitted kernels through Limb.h.

#ifndef WEFT_DETAIL_CPU_ENGINE_H
#define WEFT_DETAIL_CPU_ENGINE_H

#include "weft/detail/cpu/Fields.h"
#include "weft/detail/cpu/Limb.h"
#include "weft/detail/cpu/Worker.h"
#include "weft/detail/engine/Team.h"

namespace weft::detail::cpu::inline WEFT_CPU_FLAGS {

template <class Field> class CpuEngine : public Engine {
  using Word = typename Field::Word;

public:
  /// `kernels` must outlive the engine.
  CpuEngine(const Image &image, const KernelLoops<Field> *kernels,
            const KernelUses &uses)
      : tables(image, kernels, uses, Team::getDefaultSize()),
        launches(image.launches.size()) {
    reserveWorkspaces(Team::getDefaultSize());
  }

  void write(uint64_t offset, uint32_t prime,
             std::span<const uint64_t> residues) override {
    const Field field = fieldOfLimb(offset, prime, residues.size());
    uint64_t q = tables.primes[prime];
    for (uint64_t residue : residues) {
      if (residue >= q)
        refuse("the residue %llu is not below its prime, %llu", residue, q);
      wordAt(offset++) = field.encode(residue);
    }
  }

  void read(uint64_t offset, uint32_t prime,
            std::span<uint64_t> residues) override {
    const Field field = fieldOfLimb(offset, prime, residues.size());
    for (uint64_t &residue : residues)
      residue = field.decode(wordAt(offset++));
  }

  void run() override { evaluate(Team::getDefaultSize(), nullptr); }

  /// One job runs parts of several launches, so a launch's time is the mean,
  /// over the threads, of the time that they spend in it.
  std::vector<double> timeLaunches() override {
    size_t threads = Team::getDefaultSize();
    Buffer<double> byThread(threads * launches);
    evaluate(threads, byThread.begin());
    std::vector<double> times(launches);
    for (size_t i = 0; i < byThread.size(); ++i)
      times[i % launches] += byThread[i] / static_cast<double>(threads);
    return times;
  }

private:
  void evaluate(size_t threads, double *timesByThread) {
    reserveWorkspaces(threads);
    JobCounter counter;
    Team::run(threads, [&](Team &team, size_t thread) {
      Worker<Field> worker(
          tables, counter, threads, &workspaces[thread * workspaceWords()],
          timesByThread ? timesByThread + thread * launches : nullptr);
      for (Slice phase : tables.plan.sequence)
        for (const Plan::BarrierStage &stage : tables.plan.stages[phase]) {
          worker.run(stage);
          if (!team.meet(thread))
            return;
          worker.clock();
        }
    });
  }

  Word &wordAt(uint64_t offset) const {
    return tables.memory[tables.tiling.indexOf(offset)];
  }

  size_t workspaceWords() const {
    return Worker<Field>::workspaceWords(tables);
  }

  /// Makes room for each thread's workspace. The number of threads may change
  /// between evaluations.
  void reserveWorkspaces(size_t threads) {
    if (workspaces.size() < threads * workspaceWords())
      workspaces = Buffer<Word>(threads * workspaceWords());
  }

  const Field &fieldOfLimb(uint64_t offset, uint32_t prime,
                           size_t count) const {
    if (prime >= tables.primes.size())
      refuse("there is no prime %llu in a program that has %llu", prime,
             tables.primes.size());
    if (offset > tables.imageWords || count > tables.imageWords - offset)
      refuse("%llu words at offset %llu are outside the program's memory",
             count, offset);
    return tables.fields[prime];
  }

  Tables<Field> tables;
  size_t launches;
  Buffer<Word> workspaces;
};

/// An `EngineFactory`. `RowLaunch::kernel` indexes `Kernels`.
template <Isa Target, Arithmetic Kind, unsigned LogN, class... Kernels>
std::unique_ptr<Engine> makeEngine(const Image &image) {
  checkImage(image, Kind, LogN, sizeof...(Kernels));
  // The array ends with an unused entry, since it cannot be empty.
  using Field = FieldFor<Target, Kind>;
  static constexpr KernelLoops<Field> kCode[] = {
      Limb<Field>::template compile<Kernels>()..., {}};
  KernelUses uses;
  (uses.add<Kernels>(), ...);
  return std::make_unique<CpuEngine<Field>>(image, kCode, uses);
}

} // namespace weft::detail::cpu::inline WEFT_CPU_FLAGS

#endif // WEFT_DETAIL_CPU_ENGINE_H
