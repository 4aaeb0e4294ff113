// Register renaming for limbs: moves temporary values, so that the pieces of a
// phase wait for little but the values that they read.

#ifndef WEFT_RUNTIME_LIB_CUDA_RENAMER_H
#define WEFT_RUNTIME_LIB_CUDA_RENAMER_H

#include "Pieces.h"
#include "Precedence.h"
#include "weft/contract/LimbPool.h"

#include <set>
#include <unordered_map>

namespace weft::detail::cuda {

/// The compiler's arena is compact, so a launch often overwrites a limb that an
/// unrelated launch has just read, and would have to wait for it. Here a value
/// takes a spare limb whose last users precede the value's writer anyway, or
/// else a new limb. New limbs add up to a quarter to the temporary ones.
class Renamer {
public:
  /// `place` will rewrite the offsets in `image`, and add limbs to its memory.
  /// Running the launches whole and in order stays correct. No two launches may
  /// share `Cell`s.
  Renamer(Image &image, std::span<const DeviceKernel> kernels)
      : image(image), kernels(kernels), flow(image),
        pool(image.temporaries.size() + image.temporaries.size() / 4) {
    for (Slice phase : image.phases) {
      flow.startPhase();
      for (uint32_t i = phase.first; i < phase.first + phase.count; ++i)
        for (uint32_t row = 0; row < image.launches[i].rows; ++row)
          addRow(i, image.launches[i], row);
      flow.keepInputsOfPhase();
    }
    flow.listSpareLimbs(limbOf);
  }

  /// Places the values of a phase, and sets each piece's `after`.
  void place(std::span<Piece> pieces) {
    std::vector<Slice> touches = findValues(pieces);
    pool.reset(static_cast<uint32_t>(limbOf.size()));
    places.resize(flow.values.size());
    inputReaders.clear();

    Precedence precedence;
    for (uint32_t piece = 0; piece < pieces.size(); ++piece) {
      Touches own = Touches(flow.touches)
                        .subspan(touches[piece].first, touches[piece].count);
      std::set<size_t> after = findDependences(piece, own);
      precedence.add({after.begin(), after.end()});
      allocate(own, precedence, after);
      pieces[piece].after.assign(after.begin(), after.end());
      rename(piece, own);
      // Limbs become free only at the end of a launch. The launch may also run
      // whole, when it is timed, so its pieces must not reuse each other's
      // limbs.
      if (piece + 1 == pieces.size() ||
          pieces[piece + 1].launch != pieces[piece].launch)
        pool.reclaim();
    }
  }

private:
  using Flow = Dataflow<std::vector>;
  using Touches = std::span<const Flow::Touch>;

  void addRow(uint32_t user, const RowLaunch &launch, uint32_t row) {
    forEachTouch(image, kernels, launch, row, [&](uint32_t cell, bool writes) {
      flow.addTouch(user, cell, Access::Direct, writes);
    });
  }

  /// Fills `flow`, and returns each piece's slice of its touches.
  std::vector<Slice> findValues(std::span<const Piece> pieces) {
    flow.startPhase();
    std::vector<Slice> touches;
    for (uint32_t piece = 0; piece < pieces.size(); ++piece) {
      const RowLaunch &launch = image.launches[pieces[piece].launch];
      std::vector<uint32_t> rows = rowsByPrime(image, launch);
      auto [firstRow, rowCount] = pieces[piece].rows;
      auto first = static_cast<uint32_t>(flow.touches.size());
      for (uint32_t row : std::span(rows).subspan(firstRow, rowCount))
        addRow(piece, launch, row);
      touches.push_back(
          {first, static_cast<uint32_t>(flow.touches.size()) - first});
    }
    flow.finishPhase();
    return touches;
  }

  bool isMoved(const Flow::Touch &touch) const {
    return touch.value != Flow::kNone && !flow.values[touch.value].isPinned;
  }

  /// The pieces that `piece` must follow wherever the values go: the writers of
  /// what it reads, and the readers of the phase's inputs that it overwrites.
  std::set<size_t> findDependences(uint32_t piece, Touches touches) {
    std::set<size_t> after;
    for (const Flow::Touch &touch : touches) {
      if (flow.readsOverwrittenInput(touch))
        inputReaders[touch.limb].push_back(piece);
      else if (!touch.writes && touch.value != Flow::kNone)
        after.insert(flow.values[touch.value].writer);
      else if (touch.writes && !isMoved(touch))
        for (uint32_t reader : inputReaders[touch.limb])
          after.insert(reader);
    }
    after.erase(piece);
    return after;
  }

  /// Gives limbs to the values that the last piece in `precedence` writes. Adds
  /// to `after` the pieces that used those limbs before.
  void allocate(Touches touches, const Precedence &precedence,
                std::set<size_t> &after) {
    std::vector<uint32_t> written;
    for (const Flow::Touch &touch : touches)
      if (touch.writes && !touch.isRepeat && isMoved(touch))
        written.push_back(touch.value);
    auto value = written.begin();
    pool.takeLimbs(
        static_cast<uint32_t>(written.size()),
        [&](uint32_t user) { return precedence.precedesLast(user); },
        [&](uint32_t user) { after.insert(user); },
        [&](uint32_t place) {
          pool.hold(place, flow.values[*value].users);
          places[*value++] = place;
        });
    while (limbOf.size() < pool.size()) {
      limbOf.push_back(static_cast<uint32_t>(flow.countLimbs() + newLimbs++));
      image.memoryWords = uint64_t{limbOf.back() + 1} << image.logN;
    }
  }

  /// Points a piece's cells at the new places of their values, and releases
  /// those.
  void rename(uint32_t piece, Touches touches) {
    for (const Flow::Touch &touch : touches) {
      if (!isMoved(touch))
        continue;
      uint32_t place = places[touch.value];
      image.cells[touch.cell].word = uint64_t{limbOf[place]} << image.logN;
      if (!touch.isRepeat)
        pool.release(place, piece);
    }
  }

  Image &image;
  std::span<const DeviceKernel> kernels;
  Flow flow;
  LimbPool<std::vector> pool;
  /// For each limb of `pool`, its limb in the image: the spare limbs, and then
  /// the new ones.
  std::vector<uint32_t> limbOf;
  uint32_t newLimbs = 0;
  /// For each value that is moved, its limb of `pool`.
  std::vector<uint32_t> places;
  /// For each limb that the phase overwrites, the pieces that read what it held
  /// before the phase.
  std::unordered_map<uint32_t, std::vector<uint32_t>> inputReaders;
};

} // namespace weft::detail::cuda

#endif // WEFT_RUNTIME_LIB_CUDA_RENAMER_H
