// The CPU back end: the one header that emitted C++ includes.

#ifndef WEFT_DETAIL_CPU_ENGINE_H
#define WEFT_DETAIL_CPU_ENGINE_H

#include "weft/detail/cpu/Fields.h"
#include "weft/detail/cpu/Limb.h"
#include "weft/detail/cpu/Tables.h"

#include <chrono>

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
            const Shape *shapes, size_t count)
      : logN(image.logN), kernels(kernels), plan(image, shapes, count),
        tables(image), memoryWords(image.memoryWords),
        storage(Memory<Word>{nullptr, logN}.indexOf(memoryWords) +
                kOverrunWords) {
    reserveWorkspaces();
  }

  void write(uint64_t offset, uint32_t prime,
             std::span<const uint64_t> residues) override {
    const Field field = fieldOfLimb(offset, prime, residues.size());
    uint64_t q = tables.primes[prime];
    for (uint64_t residue : residues) {
      if (residue >= q)
        refuse("the residue %llu is not below its prime, %llu", residue, q);
      *memory().at(offset++) = field.encode(residue);
    }
  }

  void read(uint64_t offset, uint32_t prime,
            std::span<uint64_t> residues) override {
    const Field field = fieldOfLimb(offset, prime, residues.size());
    for (uint64_t &residue : residues)
      residue = field.decode(*memory().at(offset++));
  }

  void run() override {
    reserveWorkspaces();
    WEFT_OMP("omp parallel")
    for (const Slice &phase : plan.sequence)
      for (uint32_t i = 0; i < phase.count; ++i) {
        const PlannedLaunch &launch = plan.launches[phase.first + i];
        if (i == 0 ? &phase != plan.sequence.begin() : launch.needsBarrier) {
          WEFT_OMP("omp barrier")
        }
        shareJobs(launch);
      }
  }

  std::vector<double> timeLaunches() override {
    using Clock = std::chrono::steady_clock;
    reserveWorkspaces();
    std::vector<double> times(plan.launches.size());
    WEFT_OMP("omp parallel") {
      // Waking the threads is no part of the first launch.
      WEFT_OMP("omp barrier")
      Clock::time_point start = Clock::now();
      for (Slice phase : plan.sequence)
        for (size_t i = phase.first; i < phase.first + phase.count; ++i) {
          shareJobs(plan.launches[i]);
          WEFT_OMP("omp barrier")
          if (threadIndex() == 0) {
            Clock::time_point end = Clock::now();
            times[i] +=
                std::chrono::duration<double, std::micro>(end - start).count();
            start = end;
          }
        }
    }
    return times;
  }

private:
  /// Periodic loads and prefetches reach past the last limb.
  static constexpr size_t kOverrunWords = 1024;
  static constexpr size_t kTileWords = kTileBytes / sizeof(Word);

#ifdef _OPENMP
  static size_t maxThreads() { return omp_get_max_threads(); }
  static size_t threadIndex() { return omp_get_thread_num(); }
#else
  static size_t maxThreads() { return 1; }
  static size_t threadIndex() { return 0; }
#endif

  Memory<Word> memory() const { return {storage.begin(), logN}; }

  size_t workspaceWords() const {
    return transformWorkspaceWords<Word>(logN) +
           (tables.maxSources + 1) * kTileWords;
  }

  /// The number of threads may change between runs.
  void reserveWorkspaces() {
    if (workspaces.size() < maxThreads() * workspaceWords())
      workspaces = Buffer<Word>(maxThreads() * workspaceWords());
  }

  const Field &fieldOfLimb(uint64_t offset, uint32_t prime,
                           size_t count) const {
    if (prime >= tables.primes.size())
      refuse("there is no prime %llu in a program that has %llu", prime,
             tables.primes.size());
    if (offset > memoryWords || count > memoryWords - offset)
      refuse("%llu words at offset %llu are outside the program's memory",
             count, offset);
    return tables.fields[prime];
  }

  size_t primeOf(size_t row) const { return tables.slots[plan.rows[row]].word; }

  Row<Field> rowAt(size_t row) const {
    return {&tables.fields[primeOf(row)], memory(), tables.slots.begin(),
            &tables.slots[plan.rows[row] + 1], tables.reversedStrips.begin()};
  }

  /// Every thread calls this, and returns once no job is left to start.
  void shareJobs(const PlannedLaunch &launch) {
    Word *workspace = &workspaces[threadIndex() * workspaceWords()];
    size_t jobs = size_t{launch.groups.count} << (logN - launch.logChunk);
    WEFT_OMP("omp for schedule(dynamic) nowait")
    for (size_t job = 0; job < jobs; ++job)
      runJob(launch, job, workspace);
  }

  void runJob(const PlannedLaunch &launch, size_t job, Word *workspace) const {
    const KernelCode<Field> &kernel = kernels[launch.kernel];
    unsigned logChunks = logN - launch.logChunk;
    Slice rows = plan.groups[launch.groups.first + (job >> logChunks)];
    size_t count = size_t{1} << launch.logChunk;
    size_t position = (job & ((size_t{1} << logChunks) - 1)) * count;
    const Word *twiddles = &tables.twiddles[primeOf(rows.first) << logN];

    switch (kernel.shape) {
    case Shape::Pointwise:
      for (uint32_t i = 0; i < rows.count; ++i)
        kernel.after(rowAt(rows.first + i), position, count, nullptr);
      break;
    case Shape::Forward:
      transform<Field, true>(kernel, rowAt(rows.first), twiddles, workspace);
      break;
    case Shape::Inverse:
      transform<Field, false>(kernel, rowAt(rows.first), twiddles, workspace);
      break;
    case Shape::Convert:
      for (size_t done = 0; done < count; done += kTileWords)
        convertTile(kernel, rows, position + done, workspace);
      break;
    }
  }

  void convertTile(const KernelCode<Field> &kernel, Slice rows, size_t position,
                   Word *workspace) const {
    Word *results = workspace, *tile = workspace + kTileWords;
    for (uint32_t i = 0; i < rows.count; ++i) {
      Row<Field> row = rowAt(rows.first + i);
      Conversion<Field> conversion(row, row.operands[0]);
      if (i == 0)
        conversion.gather(kernel.isExact, position, kTileWords, tile);
      conversion.apply(kernel.isExact, tile, kTileWords, results);
      kernel.after(row, position, kTileWords, results);
    }
  }

  unsigned logN;
  const KernelCode<Field> *kernels;
  Plan plan;
  Tables<Field> tables;
  uint64_t memoryWords;
  Buffer<Word> storage;
  /// A thread transforms in its own, which stays in its cache, rather than in
  /// a kernel's operand 0.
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

  // One more entry each, since an array cannot be empty.
  using Field = FieldFor<Target, Kind>;
  static constexpr KernelCode<Field> kCode[] = {
      Limb<Field>::template compile<Kernels>()..., {}};
  constexpr Shape kShapes[] = {Kernels::shape..., {}};
  return std::make_unique<CpuEngine<Field>>(image, kCode, kShapes,
                                            sizeof...(Kernels));
}

} // namespace weft::detail::cpu::inline WEFT_CPU_FLAGS

#endif // WEFT_DETAIL_CPU_ENGINE_H
