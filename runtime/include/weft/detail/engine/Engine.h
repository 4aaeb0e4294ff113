// The interface between the runtime and a back end: the `Image` that the linker
// makes of a schedule, and the `Engine` that runs it.

#ifndef WEFT_DETAIL_ENGINE_ENGINE_H
#define WEFT_DETAIL_ENGINE_ENGINE_H

#include "weft/contract/Schedule.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace weft::detail {

/// One entry of an image's table: an operand, resolved for one prime. By the
/// operand's `Access`, `word` and `extra` are:
///
///   Direct                  an offset in words into the engine's memory
///   Periodic                an offset; a position's shift, and maybe kMirrored
///   PermutedLoad            an offset; g, to load at automorphismSource(i, g)
///   PermutedStore           an offset; g, to store at automorphismSource(i, g)
///   Addend, (Lift)Factor    a canonical residue
///   Terms                   the index of its first `Cell`; their number
///   Conversion              the index of its `Cell`s; the number of sources
///   Digits .. Summands      as a conversion
///   Carry                   the index of its table
///
/// A conversion has two `Cell`s for each source limb, and one more:
///
///   | offset, estimate | Q / q_0 | offset, estimate | Q / q_1 | ... | -Q |
///
/// An estimate is a `QuotientEstimate`, as `shift << 32 | reciprocal`. Summands
/// have no weights, and only those of an exact conversion have estimates. The
/// rows of a carry's task share their summands' `Cell`s.
struct alignas(16) Cell {
  /// Marks the shift of a limb that `LimbAddress::isMirrored`.
  static constexpr uint32_t kMirrored = uint32_t{1} << 31;

  uint64_t word = 0;
  uint64_t extra = 0;
};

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

/// A limb in an engine's memory. Position i is in word `i >> shift`.
struct LimbAddress {
  uint64_t offset = 0;
  uint32_t prime = 0;
  uint32_t shift = 0;
  /// Whether only the first half of the words is stored, since position
  /// N - 1 - i equals position i. The two are the values at a root of unity and
  /// at its inverse, so that holds for any plaintext of real slots.
  bool isMirrored = false;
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

/// Limbs that follow each other in a buffer, packed as BitPacking.h says. Each
/// instance has `limbsEach` limbs in `wordsEach` words.
struct PackedLimbs {
  struct Limb {
    LimbAddress address;
    uint32_t bits = 0;
    /// The index of the limb's first word in the buffer.
    uint64_t start = 0;
  };

  std::vector<Limb> limbs;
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

using EngineFactory = std::unique_ptr<Engine> (*)(const Image &);

/// All that an emitted source file defines.
struct CompiledProgram {
  Signature signature;
  Schedule schedule;
  /// `weightsChecksum` of the weights that the schedule was emitted with.
  uint64_t weightsChecksum = 0;
  EngineFactory makeEngine = nullptr;
  /// How many independent sets of inputs one evaluation takes.
  uint32_t instances = 1;
  /// If set, `schedule` is empty, and the weights end with its `ScheduleTables`
  /// from this offset on.
  std::optional<uint64_t> scheduleOffset{};
};

} // namespace weft::detail

#endif // WEFT_DETAIL_ENGINE_ENGINE_H
