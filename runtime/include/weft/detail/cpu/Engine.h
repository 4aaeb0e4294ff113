// The CPU back end: the one header that emitted C++ includes.
//
// At load, StagedFlow.h cuts the launches into work items, Order.h sorts them
// into stages, and Plan.h groups them into jobs on the tiles of Tiling.h. In an
// evaluation, each thread runs a `Worker`, which takes jobs and calls the
// emitted kernels through Limb.h.

#ifndef WEFT_DETAIL_CPU_ENGINE_H
#define WEFT_DETAIL_CPU_ENGINE_H

#include "weft/detail/cpu/Fields.h"
#include "weft/detail/cpu/Fork.h"
#include "weft/detail/cpu/Limb.h"
#include "weft/detail/cpu/Worker.h"

#ifdef _OPENMP
#include <omp.h>
#define WEFT_OMP(directive) _Pragma(directive)
#else
#define WEFT_OMP(directive)
#endif

namespace weft::detail::cpu::inline WEFT_CPU_FLAGS {

template <class Field> class CpuEngine final : public Engine {
  using Word = typename Field::Word;

public:
  /// `kernels` must outlive the engine.
  CpuEngine(const Image &image, const KernelCode<Field> *kernels,
            const KernelUses &uses)
      : tables(image, kernels, uses, maxThreads()),
        launches(image.launches.size()) {
    reserveWorkspaces();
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

  void run() override { evaluate(nullptr); }

  /// One job runs parts of several launches, so a launch's time is the mean,
  /// over the threads, of the time that they spend in it.
  std::vector<double> timeLaunches() override {
    Buffer<double> byThread(maxThreads() * launches);
    size_t threads = evaluate(byThread.begin());
    std::vector<double> times(launches);
    for (size_t i = 0; i < byThread.size(); ++i)
      times[i % launches] += byThread[i] / static_cast<double>(threads);
    return times;
  }

private:
#ifdef _OPENMP
  static size_t maxThreads() { return omp_get_max_threads(); }
  static size_t countThreads() { return omp_get_num_threads(); }
  static size_t threadIndex() { return omp_get_thread_num(); }
#else
  static size_t maxThreads() { return 1; }
  static size_t countThreads() { return 1; }
  static size_t threadIndex() { return 0; }
#endif

  /// Evaluates once, and returns the number of threads that took part.
  size_t evaluate(double *timesByThread) {
    reserveWorkspaces();
    size_t wanted = maxThreads();
    size_t threads = 1;
    runParallelRegion(wanted,
                      [&] { threads = runTeam(wanted, timesByThread); });
    return threads;
  }

  size_t runTeam([[maybe_unused]] size_t wanted, double *timesByThread) {
    JobCounter counter;
    size_t threads = 1;
    WEFT_OMP("omp parallel num_threads(wanted)") {
      size_t thread = threadIndex();
      if (thread == 0)
        threads = countThreads();
      Worker<Field> worker(tables, counter, countThreads(),
                           &workspaces[thread * workspaceWords()],
                           timesByThread ? timesByThread + thread * launches
                                         : nullptr);
      for (Slice phase : tables.plan.sequence)
        for (const Plan::BarrierStage &stage : tables.plan.stages[phase]) {
          worker.run(stage);
          WEFT_OMP("omp barrier")
          worker.clock();
        }
    }
    return threads;
  }

  Word &wordAt(uint64_t offset) const {
    return tables.memory[tables.tiling.indexOf(offset)];
  }

  size_t workspaceWords() const {
    return Worker<Field>::workspaceWords(tables);
  }

  /// Makes room for each thread's workspace. The number of threads may change
  /// between evaluations.
  void reserveWorkspaces() {
    if (workspaces.size() < maxThreads() * workspaceWords())
      workspaces = Buffer<Word>(maxThreads() * workspaceWords());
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
  static_assert(LogN >= 10 && LogN <= 17, "N must be from 2^10 to 2^17");
  if (image.logN != LogN)
    refuse("the program was compiled for N = 2^%llu, not 2^%llu", LogN,
           image.logN);
  for (uint64_t q : image.primes)
    if (q >> maxPrimeBits(Kind) != 0)
      refuse("the prime %llu is too large for this program's arithmetic, "
             "which takes primes below 2^%llu",
             q, maxPrimeBits(Kind));

  // The array ends with an unused entry, since it cannot be empty.
  using Field = FieldFor<Target, Kind>;
  static constexpr KernelCode<Field> kCode[] = {
      Limb<Field>::template compile<Kernels>()..., {}};
  KernelUses uses;
  (uses.add<Kernels>(), ...);
  return std::make_unique<CpuEngine<Field>>(image, kCode, uses);
}

} // namespace weft::detail::cpu::inline WEFT_CPU_FLAGS

#endif // WEFT_DETAIL_CPU_ENGINE_H
