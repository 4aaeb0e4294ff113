// The threads of an evaluation on a CPU, which meet at barriers.

#ifndef WEFT_DETAIL_ENGINE_TEAM_H
#define WEFT_DETAIL_ENGINE_TEAM_H

#include <cstddef>

namespace weft::detail {

/// Each thread that evaluates has a team of its own. The other members sleep
/// between evaluations, and a forked child gets new ones.
class Team {
public:
  /// The threads that `run` should be asked for: `OMP_NUM_THREADS`, or else one
  /// for each core.
  static size_t getDefaultSize();

  /// Calls `body(team, member)` for each member at once, with the caller as
  /// member 0. The body must not throw. Throws `Interrupted` if a `meet` has
  /// returned false.
  template <class Body> static void run(size_t size, Body body) {
    run(size, &body, [](void *context, Team &team, size_t member) {
      (*static_cast<Body *>(context))(team, member);
    });
  }

  /// Waits until every member has called it. If the caller of `run` is being
  /// interrupted, it returns false to all, and they must then return.
  virtual bool meet(size_t member) = 0;

protected:
  using Function = void (*)(void *context, Team &team, size_t member);
  ~Team() = default;

private:
  static void run(size_t size, void *context, Function function);
  friend class ThreadTeam;
};

} // namespace weft::detail

#endif // WEFT_DETAIL_ENGINE_TEAM_H
