// Recovers the values of a phase from the limbs that its work reads and writes,
// so that an engine can move them.

#ifndef WEFT_DETAIL_ENGINE_DATAFLOW_H
#define WEFT_DETAIL_ENGINE_DATAFLOW_H

#include "weft/detail/engine/Engine.h"

namespace weft::detail {

/// Calls `visit(cell, i)` with each `Cell` that holds the offset of one of an
/// operand's limbs. Terms and conversions have several, which `i` counts.
/// `operand` is the index of the operand's own `Cell`.
void forEachLimbCell(const Image &image, uint32_t operand, Access access,
                     auto visit) {
  if (access != Access::Terms && access != Access::Conversion)
    return visit(operand, uint32_t{0});
  auto [first, count] = image.cells[operand];
  uint32_t stride = access == Access::Terms ? 1 : 2;
  for (uint32_t i = 0; i < count; ++i)
    visit(static_cast<uint32_t>(first + stride * i), i);
}

/// A *value* is what a limb holds from one write to the next. A *user* is the
/// unit of work that an engine orders, such as some rows of a launch. Here the
/// compiler has put two values in limb 7:
///
///   user     touches              value
///    0       writes limb 7          0
///    1       reads limb 7           0
///    2       writes limb 7          1
///    3       reads limb 7           1
///
/// If value 1 moves to another limb, users 2 and 3 need not follow 0 and 1. Any
/// value may move, unless something after the phase can read it.
///
/// `Vector` is as for `LimbPool`, and for the same reason.
template <template <class...> class Vector> class Dataflow {
public:
  static constexpr uint32_t kNone = UINT32_MAX;

  /// A user's read or write of one limb.
  struct Touch {
    uint32_t cell;
    /// The limb's offset in the image, divided by N.
    uint32_t limb;
    /// The index in `values` of what is read or written, or kNone for what the
    /// limb held before the phase.
    uint32_t value;
    /// `Direct`, `Periodic`, `PermutedLoad` or `PermutedStore`.
    Access access;
    bool writes;
    /// Whether the same user has touched the value already, as in x * x.
    bool isRepeat;

    bool isDirect() const { return access == Access::Direct; }
  };
  struct Value {
    /// The limb that the image names for the value.
    uint32_t limb;
    uint32_t writer;
    uint32_t lastUser;
    /// The number of users, the writer included.
    uint32_t users = 1;
    /// Whether the value must stay in `limb`, since it may be read after the
    /// phase.
    bool isPinned = false;
  };

  explicit Dataflow(const Image &image)
      : image(image),
        imageLimbs((image.memoryWords + (uint64_t{1} << image.logN) - 1) >>
                   image.logN) {
    for (uint64_t offset : image.temporaries)
      stateOf(offset >> image.logN).isSpare = true;
  }

  /// The number of limbs in the image's memory, as it was at construction.
  uint64_t countLimbs() const { return imageLimbs; }

  /// Forgets the touches and values of the last phase.
  void startPhase() {
    for (const Value &value : values)
      limbs[value.limb].value = kNone;
    touches.clear();
    values.clear();
  }

  /// Adds the next touch, of the limb whose offset is in `cell`. Users come in
  /// an order that gives the right result, each with all of its touches.
  void addTouch(uint32_t user, uint32_t cell, Access access, bool writes) {
    auto limb = static_cast<uint32_t>(image.cells[cell].word >> image.logN);
    uint32_t &index = stateOf(limb).value;
    bool isRepeat = false;
    // A user that writes a limb twice, first as the scratch limb of its NTT,
    // makes only one value.
    if (writes && (index == kNone || values[index].writer != user)) {
      index = static_cast<uint32_t>(values.size());
      values.push_back({limb, user, user});
    } else if (index != kNone) {
      isRepeat = values[index].lastUser == user;
      values[index].users += !isRepeat;
      values[index].lastUser = user;
    }
    touches.push_back({cell, limb, index, access, writes, isRepeat});
  }

  /// Pins the last value of each limb that is not spare.
  void finishPhase() {
    for (const Value &value : values)
      if (const Limb &limb = limbs[value.limb]; !limb.isSpare)
        values[limb.value].isPinned = true;
  }

  /// Notes that the limbs which this phase reads before it writes them are not
  /// spare. Do this for every phase before any value moves.
  void keepInputsOfPhase() {
    for (const Touch &touch : touches)
      if (touch.value == kNone)
        limbs[touch.limb].isSpare = false;
  }

  /// Whether a touch reads what a limb held before the phase, and the phase
  /// overwrites that limb.
  bool readsOverwrittenInput(const Touch &touch) const {
    return touch.value == kNone && limbs[touch.limb].value != kNone;
  }

  /// Appends the *spare* limbs: those that never hold a value from before a
  /// phase, or for after it. Any value may move to one.
  void listSpareLimbs(Vector<uint32_t> &spare) const {
    for (uint32_t limb = 0; limb < limbs.size(); ++limb)
      if (limbs[limb].isSpare)
        spare.push_back(limb);
  }

  Vector<Touch> touches;
  /// In the order of their writers.
  Vector<Value> values;

private:
  struct Limb {
    /// What the limb holds, or kNone if the phase has not written it.
    uint32_t value = kNone;
    bool isSpare = false;
  };

  /// `limbs` grows only as far as the work reaches. An image that is too large
  /// is then refused by its engine, and does not fill the host's memory here.
  Limb &stateOf(uint64_t limb) {
    if (limb >= limbs.size())
      limbs.resize(limb + 1);
    return limbs[limb];
  }

  const Image &image;
  uint64_t imageLimbs;
  Vector<Limb> limbs;
};

} // namespace weft::detail

#endif // WEFT_DETAIL_ENGINE_DATAFLOW_H
