// The CUDA back end's `Engine`. Emitted code includes this header alone.

#ifndef WEFT_DETAIL_CUDA_ENGINE_H
#define WEFT_DETAIL_CUDA_ENGINE_H

#include "weft/detail/Engine.h"
#include "weft/detail/cuda/Pointwise.h"
#include "weft/detail/cuda/SlotTable.h"
#include "weft/detail/cuda/Timeline.h"
#include "weft/detail/cuda/Transform.h"

#include <array>

namespace weft::detail::cuda {

// Residues change form on the device, since nvcc does not optimize host code
// unless it is asked to.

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
  else
    return transformGrids<P, Kernel>(work);
}

template <class P> class GraphEngine final : public Engine {
  using Field = typename P::Field;
  using Word = typename P::Word;
  using Factor = typename Field::Factor;
  static constexpr size_t kDegree = size_t{1} << P::kLogN;

public:
  GraphEngine(const Image &image, std::span<const KernelEntry> kernels)
      : moduli(checkedModuli(image, kernels.size())), phases(image.phases),
        sequence(image.sequence), memoryWords(image.memoryWords),
        memory(allocate<Word>(memoryWords)),
        staging(allocate<uint64_t>(kDegree)) {
    check(cudaMemsetAsync(memory.get(), 0, memoryWords * sizeof(Word),
                          stream.get()),
          "clear GPU memory");
    forwardTwiddles = loadTwiddles(image, Shape::Forward);
    inverseTwiddles = loadTwiddles(image, Shape::Inverse);
    loadLaunches(image, kernels);
    for (Slice phase : phases)
      graphs.push_back(buildGraph(image, phase));
    stream.wait("load the program");
  }

  void write(uint64_t offset, uint32_t prime,
             std::span<const uint64_t> residues) override {
    const Modulus<Field> &m = modulus(prime);
    forEachPiece(offset, residues, [&](Word *words, auto piece) {
      stream.upload(staging.get(), piece);
      launch(encodeKernel<Field>, piece.size(), words, staging.get(), m.field,
             m.field.makeFactor(m.radix));
    });
  }

  void read(uint64_t offset, uint32_t prime,
            std::span<uint64_t> residues) override {
    const Modulus<Field> &m = modulus(prime);
    forEachPiece(offset, residues, [&](Word *words, auto piece) {
      launch(decodeKernel<Field>, piece.size(), staging.get(), words, m.field,
             m.field.makeFactor(m.radixInverse), m.q);
      stream.download(piece, staging.get());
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

  void loadLaunches(const Image &image, std::span<const KernelEntry> kernels) {
    SlotTable<P> table(image, moduli);
    std::vector<Work> work;
    // A launch starts with the primes that the one before it ended with, which
    // the L2 cache still holds.
    std::vector<bool> descending;
    for (const RowLaunch &launch : image.launches) {
      const std::vector<uint32_t> &after = launch.after;
      descending.push_back(!after.empty() && !descending.at(*std::max_element(
                                                 after.begin(), after.end())));
      work.push_back(kernels[launch.kernel].shape == Shape::Convert
                         ? table.addConversions(launch)
                         : table.addRows(launch, descending.back()));
    }
    slots = allocate<Slot>(table.contents().size());
    stream.upload(slots.get(), table.contents());

    for (size_t i = 0; i < work.size(); ++i) {
      const RowLaunch &launch = image.launches[i];
      const KernelEntry &kernel = kernels[launch.kernel];
      const auto &twiddles =
          kernel.shape == Shape::Forward ? forwardTwiddles : inverseTwiddles;
      Arguments arguments{memory.get(), slots.get(),
                          slots.get() + work[i].firstSlot, twiddles.get(),
                          deviceSlotsPerRow(launch)};
      launches.push_back({kernel.grids(work[i]), arguments});
    }
  }

  ExecutableGraph buildGraph(const Image &image, Slice phase) const {
    GraphBuilder builder(P::kEarly);
    for (uint32_t i = phase.first; i < phase.first + phase.count; ++i) {
      std::vector<uint32_t> after = image.launches[i].after;
      for (uint32_t &earlier : after)
        earlier -= phase.first;
      builder.addLaunch(launches[i].grids, launches[i].arguments, after);
    }
    return builder.finish(stream);
  }

  /// Calls `move(words, piece)` for pieces that fit in `staging`.
  template <class Residue, class Move>
  void forEachPiece(uint64_t offset, std::span<Residue> residues, Move move) {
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
    cudaLaunchConfig_t config{};
    config.gridDim = dim3((items + kThreads - 1) / kThreads);
    config.blockDim = dim3(kThreads);
    config.stream = stream.get();
    check(cudaLaunchKernelEx(&config, kernel, items, values...),
          "convert residues");
  }

  std::vector<Modulus<Field>> moduli;
  std::vector<Slice> phases;
  std::vector<uint32_t> sequence;
  uint64_t memoryWords;
  Stream stream;
  DeviceArray<Word> memory;
  DeviceArray<uint64_t> staging;
  DeviceArray<Factor> forwardTwiddles;
  DeviceArray<Factor> inverseTwiddles;
  DeviceArray<Slot> slots;
  std::vector<LoadedLaunch> launches;
  // One for each phase.
  std::vector<ExecutableGraph> graphs;
  std::vector<Timeline<P>> timelines;
};

template <class P, class... Kernels>
std::unique_ptr<Engine> makeEngineWithPlan(const Image &image) {
  std::array<KernelEntry, sizeof...(Kernels)> kernels{
      KernelEntry{Kernels::shape, gridsFor<P, Kernels>}...};
  return std::make_unique<GraphEngine<P>>(image, kernels);
}

/// An `EngineFactory`, for the calling thread's current device.
/// `RowLaunch::kernel` indexes `Kernels`.
template <Arithmetic Kind, unsigned LogN, class... Kernels>
std::unique_ptr<Engine> makeEngine(const Image &image) {
  return makeEngineWithPlan<Plan<Kind, LogN>, Kernels...>(image);
}

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_ENGINE_H
