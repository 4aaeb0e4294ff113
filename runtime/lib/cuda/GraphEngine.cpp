// The CUDA back end's `Engine`.
//
// At load, Pieces.h cuts long launches, Renamer.h moves temporary values and
// orders the pieces, CellTable.h lays out their operands, and Graph.h makes a
// CUDA graph of each phase. An evaluation replays the graphs.

#include "Binding.h"
#include "Renamer.h"
#include "Timeline.h"
#include "Transfers.h"
#include "TwiddleTable.h"

namespace weft::detail::cuda {
namespace {

/// Adds the roles that a kernel has by its shape, whatever its functions do.
void addRolesOfShape(DeviceKernel &kernel, const Geometry &geometry) {
  std::vector<Role> &roles = kernel.operands;
  roles.resize(std::max<size_t>(roles.size(), kCarryResult + 1), Role::None);
  if (sharesSources(kernel.shape))
    roles[0] = Role::Sources;
  else if (kernel.shape != Shape::Pointwise && geometry.outer.blocks != 0)
    roles[0] = Role::Write;
  if (kernel.shape == Shape::Carry)
    roles[kCarryResult] = Role::Write;
}

/// The grids of one launch, which run one after another.
std::vector<Grid> getGrids(const DeviceKernel &kernel, const Geometry &geometry,
                           const Work &work) {
  auto grid = [&](const GridShape &shape, unsigned function = 0) {
    return Grid{kernel.functions[function], shape, work.count,
                work.sharedBytes};
  };
  switch (kernel.shape) {
  case Shape::Forward:
    return {grid(geometry.outer, 1), grid(geometry.tiles)};
  case Shape::Inverse:
    return {grid(geometry.tiles), grid(geometry.outer, 1)};
  case Shape::Convert:
    return {grid(geometry.conversion)};
  case Shape::Carry:
    return {grid(geometry.carry)};
  case Shape::Pointwise:
    break;
  }
  return {grid(geometry.pointwise)};
}

/// `Prime` is a class of weft/detail/cuda/Primes.h.
template <class Prime> class GraphEngine final : public Engine {
  using Word = typename Prime::Word;
  using Factor = typename Prime::Factor;
  /// A launch is cut into pieces if it touches this many bytes of limbs. A
  /// smaller one would lose more to the extra graph nodes than it gained.
  static constexpr size_t kLongBytes = 80 << 20;

public:
  GraphEngine(Image image, DeviceCode deviceCode)
      : code(std::move(deviceCode)), degree(size_t{1} << image.logN),
        moduli(image.primes.begin(), image.primes.end()), phases(image.phases),
        sequence(image.sequence), memoryWords(image.memoryWords),
        staging(allocate<uint64_t>(degree)) {
    Renamer renamer(image, code.kernels);
    std::vector<std::vector<Piece>> pieces;
    for (Slice phase : phases)
      renamer.place(pieces.emplace_back(cutPhase(
          image, code.kernels, phase, kLongBytes / (degree * sizeof(Word)))));

    memory = allocate<Word>(image.memoryWords);
    driver::fill(memory.get(), 0, image.memoryWords * sizeof(Word),
                 stream.get(), "clear GPU memory");
    forwardTwiddles = loadTwiddles(image, Shape::Forward);
    inverseTwiddles = loadTwiddles(image, Shape::Inverse);
    std::vector<Work> work = loadCells(image);
    for (size_t i = 0; i < work.size(); ++i)
      launches.push_back(bind(image.launches[i], work[i]));
    for (const std::vector<Piece> &phase : pieces)
      graphs.push_back(buildGraph(image, work, phase));
    stream.wait("load the program");
  }

  void write(uint64_t offset, uint32_t prime,
             std::span<const uint64_t> residues) override {
    const DeviceModulus<Prime> &m = modulus(prime);
    forEachBatch(offset, residues, [&](Word *words, auto batch) {
      stream.upload(staging.get(), batch);
      convert(code.encode, batch.size(), words, staging.get(), m.prime,
              m.prime.makeFactor(m.radix));
    });
  }

  void read(uint64_t offset, uint32_t prime,
            std::span<uint64_t> residues) override {
    const DeviceModulus<Prime> &m = modulus(prime);
    forEachBatch(offset, residues, [&](Word *words, auto batch) {
      convert(code.decode, batch.size(), staging.get(), words, m.prime,
              m.prime.makeFactor(m.radixInverse), m.q);
      stream.download(batch, staging.get());
    });
  }

  void run() override {
    enqueueEvaluation();
    stream.wait("finish the evaluation");
  }

  std::vector<double> timeLaunches() override {
    while (timelines.size() < phases.size()) {
      auto [first, count] = phases[timelines.size()];
      timelines.emplace_back(std::span(launches).subspan(first, count), code,
                             stream);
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
    return std::make_unique<PinnedTransfers<Prime>>(
        batch, capacity, code, moduli, memory.get(), stream,
        [this] { enqueueEvaluation(); });
  }

private:
  void enqueueEvaluation() const {
    for (uint32_t phase : sequence)
      enqueue(graphs[phase], stream);
  }

  const DeviceModulus<Prime> &modulus(uint32_t prime) const {
    if (prime >= moduli.size())
      throw Error("the program has no prime " + std::to_string(prime));
    return moduli[prime];
  }

  DeviceArray<Factor> loadTwiddles(const Image &image, Shape direction) const {
    std::vector<Factor> tables;
    for (size_t i = 0; i < moduli.size(); ++i) {
      uint64_t q = image.primes[i], psi = image.roots[i];
      std::vector<Factor> table = buildTwiddles<Prime>(
          code.geometry, q, direction == Shape::Forward ? psi : invMod(psi, q));
      tables.insert(tables.end(), table.begin(), table.end());
    }
    auto loaded = allocate<Factor>(tables.size());
    stream.upload<Factor>(loaded.get(), tables);
    return loaded;
  }

  std::vector<Work> loadCells(const Image &image) {
    CellTable<Prime> table(image, code.geometry, moduli);
    std::vector<Work> work;
    // A launch takes its primes in the opposite order to the latest launch that
    // it follows. So it starts with the limbs that the L2 cache still holds.
    std::vector<bool> descending;
    for (const RowLaunch &launch : image.launches) {
      const std::vector<uint32_t> &after = launch.after;
      descending.push_back(!after.empty() &&
                           !descending.at(std::ranges::max(after)));
      Shape shape = code.kernels[launch.kernel].shape;
      work.push_back(shape == Shape::Convert ? table.addConversions(launch)
                     : shape == Shape::Carry
                         ? table.addCarries(launch)
                         : table.addRows(launch, descending.back()));
    }
    cells = allocate<Cell>(table.contents().size());
    stream.upload(cells.get(), table.contents());
    return work;
  }

  LoadedLaunch bind(const RowLaunch &launch, const Work &work) const {
    const DeviceKernel &kernel = code.kernels[launch.kernel];
    const auto &twiddles =
        kernel.shape == Shape::Forward ? forwardTwiddles : inverseTwiddles;
    return {getGrids(kernel, code.geometry, work),
            {memory.get(), cells.get(), cells.get() + work.firstCell,
             twiddles.get(), deviceCellsPerRow(launch)}};
  }

  ExecutableGraph buildGraph(const Image &image, std::span<const Work> work,
                             std::span<const Piece> pieces) const {
    GraphBuilder builder(code.geometry.isEarly);
    for (const auto &[index, rows, after] : pieces) {
      const RowLaunch &launch = image.launches[index];
      auto [grids, arguments] = bind(launch, partOf(work[index], launch, rows));
      builder.addLaunch(grids, arguments, after);
    }
    return builder.finish(stream);
  }

  /// Calls `move(words, batch)` for batches that fit in `staging`.
  template <class Residue, class Move>
  void forEachBatch(uint64_t offset, std::span<Residue> residues, Move move) {
    if (offset > memoryWords || residues.size() > memoryWords - offset)
      throw Error("a limb lies outside the program's memory");
    for (size_t i = 0; i < residues.size(); i += degree)
      move(memory.get() + offset + i,
           residues.subspan(i, std::min(degree, residues.size() - i)));
  }

  /// Runs `kernel(count, values...)` with at least `count` threads.
  template <class... Values>
  void convert(Function kernel, size_t count, Values... values) const {
    stream.convert(kernel, (count + kTransferThreads - 1) / kTransferThreads,
                   static_cast<unsigned>(count), values...);
  }

  DeviceCode code;
  size_t degree;
  std::vector<DeviceModulus<Prime>> moduli;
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
  std::vector<Timeline> timelines;
};

template <class Prime>
std::unique_ptr<Engine> makeBoundEngine(const Image &image, DeviceCode code) {
  return std::make_unique<BoundEngine>(
      std::make_unique<GraphEngine<Prime>>(image, std::move(code)));
}

} // namespace

std::unique_ptr<Engine> makeGraphEngine(const Image &image, DeviceCode code) {
  for (DeviceKernel &kernel : code.kernels)
    addRolesOfShape(kernel, code.geometry);
  Arithmetic arithmetic = code.geometry.arithmetic;
  auto make = arithmetic == Arithmetic::Fp64 ? makeBoundEngine<FloatPrime>
              : arithmetic == Arithmetic::Int32
                  ? makeBoundEngine<IntegerPrime<uint32_t>>
                  : makeBoundEngine<IntegerPrime<uint64_t>>;
  return make(image, std::move(code));
}

} // namespace weft::detail::cuda
