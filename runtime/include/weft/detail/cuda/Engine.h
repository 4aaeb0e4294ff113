// The CUDA back end's `Engine`. Emitted code includes this header alone.
//
// At load, Pieces.h cuts long launches, Renamer.h moves temporary values and
// orders the pieces, CellTable.h lays out their operands, and Graph.h makes a
// CUDA graph of each phase. An evaluation replays the graphs. The template
// parameter `P` of all these headers is a `Plan`.

#ifndef WEFT_DETAIL_CUDA_ENGINE_H
#define WEFT_DETAIL_CUDA_ENGINE_H

#include "weft/detail/cuda/Binding.h"
#include "weft/detail/cuda/Carrier.h"
#include "weft/detail/cuda/CellTable.h"
#include "weft/detail/cuda/Pointwise.h"
#include "weft/detail/cuda/Probe.h"
#include "weft/detail/cuda/Renamer.h"
#include "weft/detail/cuda/Timeline.h"
#include "weft/detail/cuda/Transfers.h"
#include "weft/detail/cuda/Transform.h"
#include "weft/detail/engine/Engine.h"

#include <array>

namespace weft::detail::cuda {

// These two kernels convert residues to and from the field's form. They run on
// the device, since nvcc does not optimize host code unless it is asked to.

template <class Field>
__global__ void encodeKernel(unsigned count, typename Field::Word *words,
                             const uint64_t *residues, Field field,
                             typename Field::Factor radix) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    words[i] =
        field.scale(static_cast<typename Field::Word>(residues[i]), radix);
}

template <class Field>
__global__ void decodeKernel(unsigned count, uint64_t *residues,
                             const typename Field::Word *words, Field field,
                             typename Field::Factor radixInverse, uint64_t q) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) {
    int64_t y = Field::toInteger(field.lift(words[i], radixInverse));
    residues[i] = static_cast<uint64_t>(y) + (y < 0 ? q : 0);
  }
}

/// An emitted kernel, without its type.
struct KernelEntry {
  Shape shape;
  std::vector<Grid> (*grids)(const Work &work);
};

template <class P, class Kernel> std::vector<Grid> gridsFor(const Work &work) {
  if constexpr (Kernel::shape == Shape::Pointwise)
    return {pointwiseGrid<P, Kernel>(work)};
  else if constexpr (Kernel::shape == Shape::Convert)
    return {conversionGrid<P, ProductFor<P>, Kernel>(work)};
  else if constexpr (Kernel::shape == Shape::Carry)
    return {carryGrid<P>(work)};
  else
    return transformGrids<P, Kernel>(work);
}

template <class P> class GraphEngine final : public Engine {
  using Field = typename P::Field;
  using Word = typename P::Word;
  using Factor = typename Field::Factor;
  static constexpr size_t kDegree = size_t{1} << P::kLogN;
  /// A launch is cut into pieces if it touches this many limbs, 80 MB. A
  /// smaller one would lose more to the extra graph nodes than it gained.
  static constexpr size_t kLongLimbs = (80 << 20) / (kDegree * sizeof(Word));

public:
  using FindRoles = std::vector<KernelRoles> (*)(const Image &, const Stream &);

  GraphEngine(Image image, std::span<const KernelEntry> kernels,
              FindRoles findRoles)
      : moduli(checkedModuli(image, kernels.size())), phases(image.phases),
        sequence(image.sequence), memoryWords(image.memoryWords),
        staging(allocate<uint64_t>(kDegree)) {
    std::vector<KernelRoles> roles = findRoles(image, stream);
    Renamer renamer(image, roles);
    std::vector<std::vector<Piece>> pieces;
    for (Slice phase : phases)
      renamer.place(
          pieces.emplace_back(cutPhase(image, roles, phase, kLongLimbs)));

    memory = allocate<Word>(image.memoryWords);
    check(cudaMemsetAsync(memory.get(), 0, image.memoryWords * sizeof(Word),
                          stream.get()),
          "clear GPU memory");
    forwardTwiddles = loadTwiddles(image, Shape::Forward);
    inverseTwiddles = loadTwiddles(image, Shape::Inverse);
    std::vector<Work> work = loadCells(image, kernels);
    for (size_t i = 0; i < work.size(); ++i)
      launches.push_back(bind(image.launches[i], kernels, work[i]));
    for (const std::vector<Piece> &phase : pieces)
      graphs.push_back(buildGraph(image, kernels, work, phase));
    stream.wait("load the program");
  }

  void write(uint64_t offset, uint32_t prime,
             std::span<const uint64_t> residues) override {
    const Modulus<Field> &m = modulus(prime);
    forEachBatch(offset, residues, [&](Word *words, auto batch) {
      stream.upload(staging.get(), batch);
      launch(encodeKernel<Field>, batch.size(), words, staging.get(), m.field,
             m.field.makeFactor(m.radix));
    });
  }

  void read(uint64_t offset, uint32_t prime,
            std::span<uint64_t> residues) override {
    const Modulus<Field> &m = modulus(prime);
    forEachBatch(offset, residues, [&](Word *words, auto batch) {
      launch(decodeKernel<Field>, batch.size(), staging.get(), words, m.field,
             m.field.makeFactor(m.radixInverse), m.q);
      stream.download(batch, staging.get());
    });
  }

  void run() override {
    for (uint32_t phase : sequence)
      enqueue(graphs[phase], stream);
    stream.wait("finish the evaluation");
  }

  std::vector<double> timeLaunches() override {
    while (timelines.size() < phases.size()) {
      auto [first, count] = phases[timelines.size()];
      timelines.emplace_back(std::span(launches).subspan(first, count), stream);
    }
    std::vector<double> times(launches.size());
    for (uint32_t phase : sequence) {
      size_t launch = phases[phase].first;
      for (double time : timelines[phase].measure(stream))
        times[launch++] += time;
    }
    return times;
  }

  std::unique_ptr<Transfers> makeTransfers(const Batch &batch,
                                           size_t capacity) override {
    return std::make_unique<PinnedTransfers<P>>(
        batch, capacity, moduli, memory.get(), stream, [this] {
          for (uint32_t phase : sequence)
            enqueue(graphs[phase], stream);
        });
  }

private:
  /// Refuses an image that was not made for these kernels.
  static std::vector<Modulus<Field>> checkedModuli(const Image &image,
                                                   size_t kernels) {
    if (image.logN != P::kLogN)
      throw Error("the kernels were compiled for N = 2^" +
                  std::to_string(P::kLogN) + ", not 2^" +
                  std::to_string(image.logN));
    for (const RowLaunch &launch : image.launches)
      if (launch.kernel >= kernels)
        throw Error("the schedule launches kernel " +
                    std::to_string(launch.kernel) + ", which does not exist");
    constexpr unsigned kBits = maxPrimeBits(P::kArithmetic);
    std::vector<Modulus<Field>> result;
    for (uint64_t q : image.primes) {
      if (q >> kBits != 0)
        throw Error("the prime " + std::to_string(q) +
                    " is too large for this arithmetic, whose primes are "
                    "below 2^" +
                    std::to_string(kBits));
      result.emplace_back(q);
    }
    return result;
  }

  const Modulus<Field> &modulus(uint32_t prime) const {
    if (prime >= moduli.size())
      throw Error("the program has no prime " + std::to_string(prime));
    return moduli[prime];
  }

  DeviceArray<Factor> loadTwiddles(const Image &image, Shape direction) const {
    auto tables = allocate<Factor>(moduli.size() * Twiddles<P>::kSize);
    for (size_t i = 0; i < moduli.size(); ++i) {
      uint64_t q = image.primes[i], psi = image.roots[i];
      stream.upload<Factor>(tables.get() + i * Twiddles<P>::kSize,
                            Twiddles<P>::build(q, direction == Shape::Forward
                                                      ? psi
                                                      : invMod(psi, q)));
    }
    return tables;
  }

  std::vector<Work> loadCells(const Image &image,
                              std::span<const KernelEntry> kernels) {
    CellTable<P> table(image, moduli);
    std::vector<Work> work;
    // A launch takes its primes in the opposite order to the latest launch that
    // it follows. So it starts with the limbs that the L2 cache still holds.
    std::vector<bool> descending;
    for (const RowLaunch &launch : image.launches) {
      const std::vector<uint32_t> &after = launch.after;
      descending.push_back(!after.empty() && !descending.at(*std::max_element(
                                                 after.begin(), after.end())));
      Shape shape = kernels[launch.kernel].shape;
      work.push_back(shape == Shape::Convert ? table.addConversions(launch)
                     : shape == Shape::Carry
                         ? table.addCarries(launch)
                         : table.addRows(launch, descending.back()));
    }
    cells = allocate<Cell>(table.contents().size());
    stream.upload(cells.get(), table.contents());
    return work;
  }

  LoadedLaunch bind(const RowLaunch &launch,
                    std::span<const KernelEntry> kernels,
                    const Work &work) const {
    const KernelEntry &kernel = kernels[launch.kernel];
    const auto &twiddles =
        kernel.shape == Shape::Forward ? forwardTwiddles : inverseTwiddles;
    return {kernel.grids(work),
            {memory.get(), cells.get(), cells.get() + work.firstCell,
             twiddles.get(), deviceCellsPerRow(launch)}};
  }

  ExecutableGraph buildGraph(const Image &image,
                             std::span<const KernelEntry> kernels,
                             std::span<const Work> work,
                             std::span<const Piece> pieces) const {
    GraphBuilder builder(P::kEarly);
    for (const auto &[index, rows, after] : pieces) {
      const RowLaunch &launch = image.launches[index];
      auto [grids, arguments] =
          bind(launch, kernels, partOf(work[index], launch, rows));
      builder.addLaunch(grids, arguments, after);
    }
    return builder.finish(stream);
  }

  /// Calls `move(words, batch)` for batches that fit in `staging`.
  template <class Residue, class Move>
  void forEachBatch(uint64_t offset, std::span<Residue> residues, Move move) {
    if (offset > memoryWords || residues.size() > memoryWords - offset)
      throw Error("a limb lies outside the program's memory");
    for (size_t i = 0; i < residues.size(); i += kDegree)
      move(memory.get() + offset + i,
           residues.subspan(i, std::min(kDegree, residues.size() - i)));
  }

  /// Runs `kernel(count, values...)` with at least `count` threads.
  template <class... Parameters, class... Values>
  void launch(void (*kernel)(unsigned, Parameters...), size_t count,
              Values... values) const {
    constexpr unsigned kThreads = 256;
    auto items = static_cast<unsigned>(count);
    stream.launch(kernel, (items + kThreads - 1) / kThreads, kThreads,
                  "convert residues", items, values...);
  }

  std::vector<Modulus<Field>> moduli;
  std::vector<Slice> phases;
  std::vector<uint32_t> sequence;
  /// The size of the image's memory, without the limbs that `Renamer` adds.
  uint64_t memoryWords;
  Stream stream;
  DeviceArray<Word> memory;
  DeviceArray<uint64_t> staging;
  DeviceArray<Factor> forwardTwiddles;
  DeviceArray<Factor> inverseTwiddles;
  DeviceArray<Cell> cells;
  std::vector<LoadedLaunch> launches;
  // A graph for each phase, and a timeline for each once launches are timed.
  std::vector<ExecutableGraph> graphs;
  std::vector<Timeline<P>> timelines;
};

template <class P, class... Kernels>
std::unique_ptr<Engine> makeEngineWithPlan(const Image &image) {
  std::array<KernelEntry, sizeof...(Kernels)> kernels{
      KernelEntry{Kernels::shape, gridsFor<P, Kernels>}...};
  return std::make_unique<BoundEngine>(std::make_unique<GraphEngine<P>>(
      image, kernels, findRoles<P, Kernels...>));
}

/// An `EngineFactory`, which binds the engine to the calling thread's current
/// device. `RowLaunch::kernel` indexes `Kernels`.
template <Arithmetic Kind, unsigned LogN, class... Kernels>
std::unique_ptr<Engine> makeEngine(const Image &image) {
  return makeEngineWithPlan<Plan<Kind, LogN>, Kernels...>(image);
}

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_ENGINE_H
