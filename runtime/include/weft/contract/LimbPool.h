// The allocator of limbs, for `--rns-plan-memory` and for both engines.

#ifndef WEFT_CONTRACT_LIMBPOOL_H
#define WEFT_CONTRACT_LIMBPOOL_H

#include <bit>
#include <cstdint>

namespace weft::detail {

/// Hands out limbs, numbered from 0, and takes each back when its value dies:
///
///          take             last release           reclaim
///   free ────────▶ live ───────────────────▶ dead ─────────▶ free
///
/// A caller walks through its program in order. It takes limbs for each value
/// that is written, holds them once for each use to come, and releases them at
/// each use. It reclaims where dead limbs become safe to overwrite, such as at
/// the end of a launch.
///
/// A limb remembers the *users* of its last value, since the next writer must
/// wait for them. A user is a number of the caller's, such as that of a launch.
///
/// `Vector` is std::vector or the CPU engine's `List`. The pool is a template
/// because the kernels that `he-run` builds, and so their engines, are linked
/// without the runtime library.
template <template <class...> class Vector> class LimbPool {
public:
  /// Below `freshLimbs` limbs, the pool grows rather than make a writer wait.
  explicit LimbPool(uint64_t freshLimbs = 0) : freshLimbs(freshLimbs) {}

  uint32_t size() const { return static_cast<uint32_t>(limbs.size()); }

  /// Starts again with `count` free limbs, which have had no users.
  void reset(uint32_t count) {
    limbs.clear();
    freeBits.clear();
    listedUsers.clear();
    dead.clear();
    oldest = newest = kNone;
    growTo(count);
    for (uint32_t limb = 0; limb < count; ++limb)
      addFree(limb);
  }

  /// Takes `count` consecutive limbs, first fit, which keeps the pool small.
  /// Returns the first, and calls `waitFor` with each of their last users.
  uint32_t takeRange(uint32_t count, auto waitFor) {
    return take(size() < freshLimbs ? size() : findFirstFit(count), count,
                waitFor);
  }

  /// Takes the limb that was freed last, which is the likeliest to be in the
  /// cache. The caller must know that its users are over.
  uint32_t takeLimb() {
    return take(newest != kNone ? newest : size(), 1, [](uint32_t) {});
  }

  /// Takes `count` single limbs for one writer, so that it waits little.
  /// `isOver(user)` says whether the user precedes that writer anyway. Calls
  /// `waitFor` with each last user of a limb, and then `give` with the limb.
  ///
  /// The first choice is a limb whose users are all over. Of those it is the
  /// one freed last, which leaves untouched limbs to independent writers. The
  /// second is a new limb, and the third is the limb that was freed first.
  void takeLimbs(uint32_t count, auto isOver, auto waitFor, auto give) {
    for (uint32_t candidate = newest; count != 0; --count) {
      while (candidate != kNone && !allUsersAre(candidate, isOver))
        candidate = limbs[candidate].older;
      uint32_t limb = candidate;
      if (candidate != kNone)
        candidate = limbs[candidate].older;
      else
        limb = size() < freshLimbs || oldest == kNone ? size() : oldest;
      give(take(limb, 1, waitFor));
    }
  }

  /// Keeps the value whose limbs start at `first` live for `times` more calls
  /// of `release`. A value that is never released stays live.
  void hold(uint32_t first, uint32_t times) { limbs[first].holds += times; }

  void release(uint32_t first) {
    if (--limbs[first].holds == 0)
      dead.push_back(first);
  }

  /// Releases a value, and makes the next writer of its limbs wait for `user`.
  void release(uint32_t first, uint32_t user) {
    listedUsers.push_back({user, limbs[first].lastUser});
    limbs[first].lastUser = static_cast<uint32_t>(listedUsers.size() - 1);
    release(first);
  }

  /// Frees the limbs of the values that have died since the last call.
  void reclaim() {
    for (uint32_t first : dead)
      for (uint32_t i = 0; i < limbs[first].count; ++i) {
        limbs[first + i].lastUser = limbs[first].lastUser;
        addFree(first + i);
      }
    dead.clear();
  }

  /// Visits the users so far of the value whose limbs start at `first`.
  void forEachUser(uint32_t first, auto visit) const {
    for (uint32_t i = limbs[first].lastUser; i != kNone;
         i = listedUsers[i].previous)
      visit(listedUsers[i].user);
  }

private:
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Limb {
    /// On a value's first limb: its number of limbs, and the releases to come.
    uint32_t count = 0;
    uint32_t holds = 0;
    /// The head of the list, in `listedUsers`, of the last value's users.
    uint32_t lastUser = kNone;
    /// On a free limb: the free limbs that were freed just before and after it.
    uint32_t older = kNone;
    uint32_t newer = kNone;
  };
  struct ListedUser {
    uint32_t user;
    uint32_t previous;
  };

  bool allUsersAre(uint32_t limb, auto predicate) const {
    uint32_t i = limbs[limb].lastUser;
    while (i != kNone && predicate(listedUsers[i].user))
      i = listedUsers[i].previous;
    return i == kNone;
  }

  /// Adds limbs, which are not free, until there are at least `count`.
  void growTo(uint32_t count) {
    if (count <= size())
      return;
    limbs.resize(count);
    freeBits.resize((count + 63) / 64);
  }

  /// Takes limbs that are free, or past the pool's end.
  uint32_t take(uint32_t first, uint32_t count, auto waitFor) {
    uint32_t visited = kNone;
    for (uint32_t limb = first; limb < first + count && limb < size(); ++limb) {
      // Neighbours that held one value have the same users.
      if (limbs[limb].lastUser != visited)
        forEachUser(limb, waitFor);
      visited = limbs[limb].lastUser;
      removeFree(limb);
    }
    growTo(first + count);
    limbs[first] = {.count = count};
    return first;
  }

  void addFree(uint32_t limb) {
    freeBits[limb / 64] |= uint64_t{1} << limb % 64;
    limbs[limb].older = newest;
    limbs[limb].newer = kNone;
    (newest != kNone ? limbs[newest].newer : oldest) = limb;
    newest = limb;
  }

  void removeFree(uint32_t limb) {
    freeBits[limb / 64] &= ~(uint64_t{1} << limb % 64);
    uint32_t older = limbs[limb].older, newer = limbs[limb].newer;
    (older != kNone ? limbs[older].newer : oldest) = newer;
    (newer != kNone ? limbs[newer].older : newest) = older;
  }

  /// The first limb from `limb` on that is free or is not, as `isFree` says, or
  /// else the pool's end.
  uint32_t findNext(uint32_t limb, bool isFree) const {
    for (; limb < size(); limb += 64 - limb % 64) {
      uint64_t word = freeBits[limb / 64];
      if (uint64_t found = (isFree ? word : ~word) >> limb % 64; found != 0)
        return limb + std::countr_zero(found);
    }
    return size();
  }

  /// The start of the lowest `count` consecutive free limbs, which may reach
  /// past the pool's end.
  uint32_t findFirstFit(uint32_t count) const {
    uint32_t first = 0, end = 0;
    do {
      first = findNext(end, true);
      end = findNext(first, false);
    } while (end - first < count && end < size());
    return first;
  }

  uint64_t freshLimbs;
  Vector<Limb> limbs;
  /// One bit for each limb, which is set if the limb is free.
  Vector<uint64_t> freeBits;
  Vector<ListedUser> listedUsers;
  /// The first limb of each value that waits for `reclaim`.
  Vector<uint32_t> dead;
  /// The ends of the list of free limbs, which is in the order of their
  /// freeing.
  uint32_t oldest = kNone;
  uint32_t newest = kNone;
};

} // namespace weft::detail

#endif // WEFT_CONTRACT_LIMBPOOL_H
