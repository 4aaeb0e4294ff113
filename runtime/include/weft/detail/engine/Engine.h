// The interface between the runtime and a back end: the `Image` that the linker
// makes of a schedule, and the `Engine` that runs it.

#ifndef WEFT_DETAIL_ENGINE_ENGINE_H
#define WEFT_DETAIL_ENGINE_ENGINE_H

#include "weft/contract/Kernel.h"
#include "weft/contract/Schedule.h"
#include "weft/detail/engine/Cell.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace weft::detail {

/// Marks a `Cell` that holds a residue, so that an engine can rewrite it in the
/// form that its arithmetic wants. A conversion's weights have the access
/// `Conversion`.
struct ConstantCell {
  uint32_t cell = 0;
  uint32_t prime = 0;
  Access access = Access::Factor;
};

/// A launch, with a row of `Cell`s for each limb that it computes:
///
///   | prime's index, prime | operand 0 | operand 1 | ... |
struct RowLaunch {
  uint32_t kernel = 0;
  uint32_t firstCell = 0;
  uint32_t cellsPerRow = 0;
  uint32_t rows = 0;
  /// The rows of each task, counted from the launch's first.
  std::vector<Slice> tasks;
  /// `Launch::after`, as indices into `Image::launches`, and only within this
  /// launch's phase.
  std::vector<uint32_t> after;
};

/// A schedule with every address resolved.
struct Image {
  /// No limb is shorter than this many words. Each starts at a multiple of its
  /// length.
  static constexpr uint64_t kAlignment = 32;

  unsigned logN = 0;
  std::vector<uint64_t> primes;
  /// `minimalRoot` of each prime.
  std::vector<uint64_t> roots;
  uint64_t memoryWords = 0;
  std::vector<Cell> cells;
  std::vector<ConstantCell> constants;
  std::vector<RowLaunch> launches;
  /// The launches, cut into straight-line segments: the code before a loop,
  /// part of a loop's body, and so on. A phase gives the right result if its
  /// launches run in order. A program without loops has at most one.
  std::vector<Slice> phases;
  /// The phases that an evaluation runs, with a loop's phases repeated. Each is
  /// over before the next starts.
  std::vector<uint32_t> sequence;
  /// The offsets of limbs that hold nothing of use once an evaluation is over.
  std::vector<uint64_t> temporaries;
};

/// The words that a limb of a plaintext takes, unless it is an output. Tiles
/// are real and are most of a network's memory, so they are mirrored. Those of
/// N / 2 slots are not: reading a shift of 0 backwards takes more registers
/// than the GPU's sums can spare.
constexpr uint64_t countPlaintextWords(uint64_t slots, bool isTiled,
                                       unsigned logN) {
  uint64_t words = isTiled && 2 * slots >> logN == 0 ? slots : 2 * slots;
  return words > Image::kAlignment ? words : Image::kAlignment;
}

/// Limbs that follow each other in a buffer, packed as PackedWords.h says. Each
/// instance has `limbsEach` limbs in `wordsEach` words.
struct PackedLimbs {
  std::vector<PackedLimb> limbs;
  size_t limbsEach = 0;
  size_t wordsEach = 0;
};

/// The inputs and outputs of one evaluation, for all of its instances.
struct Batch {
  uint32_t instances = 1;
  PackedLimbs inputs;
  PackedLimbs outputs;
};

/// Evaluates batches that lie in the host's memory, several at a time.
struct Transfers {
  /// Four batches can be under way: one being filled, one uploaded, one
  /// evaluated and downloaded, and one emptied.
  static constexpr unsigned kBuffers = 4;

  Transfers() = default;
  Transfers(const Transfers &) = delete;
  Transfers &operator=(const Transfers &) = delete;
  virtual ~Transfers() = default;

  /// Begins to evaluate the first `sets` instances of a buffer.
  virtual void start(unsigned buffer, size_t sets) = 0;
  /// Returns when the outputs of the buffer's `start` have arrived. Another
  /// thread may be starting another buffer.
  virtual void finish(unsigned buffer) = 0;

  /// The buffers of packed residues, one after another. Each is laid out as the
  /// `Batch` says.
  uint64_t *inputs = nullptr;
  uint64_t *outputs = nullptr;
};

/// An image loaded on a device. Its memory starts as zeros, in a representation
/// that is the engine's own. Failures throw `weft::Error`.
class Engine {
public:
  virtual ~Engine() = default;

  /// Copies canonical residues modulo `Image::primes[prime]` in or out.
  virtual void write(uint64_t offset, uint32_t prime,
                     std::span<const uint64_t> residues) = 0;
  virtual void read(uint64_t offset, uint32_t prime,
                    std::span<uint64_t> residues) = 0;

  /// Evaluates the program once, and waits for the end.
  virtual void run() = 0;

  /// Evaluates once, and returns the microseconds that each launch has the
  /// device to itself, summed over the sequence. The outputs are then valid, as
  /// after `run`.
  virtual std::vector<double> timeLaunches() = 0;

  /// Makes buffers with room for `capacity` sets of inputs and outputs in all.
  /// The result must not outlive the engine. An engine that computes in the
  /// host's memory returns null, and must then let several threads `write` or
  /// `read` different limbs at once.
  virtual std::unique_ptr<Transfers> makeTransfers(const Batch & /*batch*/,
                                                   size_t /*capacity*/) {
    return nullptr;
  }
};

/// Makes the engine of the kernels that a C++ or CUDA compiler has built.
using EngineFactory = std::unique_ptr<Engine> (*)(const Image &);
/// The same, for kernels that may also be data.
using EngineMaker = std::function<std::unique_ptr<Engine>(const Image &)>;

/// Throws unless `kernels` kernels, with this arithmetic and for this degree,
/// can run the image.
void checkImage(const Image &image, Arithmetic arithmetic, unsigned logN,
                size_t kernels);

/// All that an emitted source file defines.
struct CompiledProgram {
  Signature signature;
  Schedule schedule;
  /// `weightsChecksum` of the weights that the schedule was emitted with.
  uint64_t weightsChecksum = 0;
  EngineMaker makeEngine{};
  /// How many independent sets of inputs one evaluation takes.
  uint32_t instances = 1;
  /// If set, `schedule` is empty, and the weights end with its `ScheduleTables`
  /// from this offset on.
  std::optional<uint64_t> scheduleOffset{};
};

} // namespace weft::detail

#endif // WEFT_DETAIL_ENGINE_ENGINE_H
