// Puts the steps of a trace and their bootstraps in order.

#ifndef WEFT_LIB_DIALECT_CKKS_TRANSFORMS_BOOTSTRAPPLACEMENT_PLACEMENTBUILDER_H
#define WEFT_LIB_DIALECT_CKKS_TRANSFORMS_BOOTSTRAPPLACEMENT_PLACEMENTBUILDER_H

#include "Placement.h"

namespace weft::ckks {

/// Steps keep their order, and a bootstrap goes just before its first reader.
/// A subclass says which values are bootstrapped, and which go together.
class PlacementBuilder {
public:
  virtual ~PlacementBuilder() = default;

protected:
  /// A value may be computed this many steps ahead of its place in the trace,
  /// so that it can share the bootstrap of another.
  static constexpr Trace::Id kMaxAdvance = 1024;

  /// The values that share a bootstrap, and the levels that it leaves them.
  struct Group {
    SmallVector<Trace::Id> members;
    unsigned levels = 0;
  };

  /// A bootstrap that was written by hand leaves `mostLevels`.
  PlacementBuilder(const Trace &trace, unsigned mostLevels)
      : trace(trace), mostLevels(mostLevels),
        placed(trace.steps.size(), kUnplaced) {}

  /// Whether `user` reads the bootstrapped copy of `operand`, rather than the
  /// original.
  virtual bool readsBootstrapped(Trace::Id user, Trace::Id operand) const = 0;
  /// The group of `first`, whose bootstrap `user` is the first to read. It must
  /// begin with `first`.
  virtual Group chooseGroup(Trace::Id first, Trace::Id user) = 0;

  Placement build();
  bool isPlaced(Trace::Id id) const { return placed[id] != kUnplaced; }

  const Trace &trace;

private:
  static constexpr Trace::Id kUnplaced = UINT32_MAX;

  /// Appends a step of the trace, after its operands and their bootstraps,
  /// unless it is placed already.
  void place(Trace::Id id);
  void placeBootstrap(const Group &group);

  unsigned mostLevels;
  Placement placement;
  /// For each step of the trace, the index of its copy in the placement.
  std::vector<Trace::Id> placed;
  /// For each bootstrapped step of the trace, the index of its bootstrap in the
  /// placement.
  DenseMap<Trace::Id, Trace::Id> bootstraps;
};

inline bool isWrittenBootstrap(const Trace::Step &step) {
  return isa_and_present<BootstrapOp>(step.getOp());
}

} // namespace weft::ckks

#endif // WEFT_LIB_DIALECT_CKKS_TRANSFORMS_BOOTSTRAPPLACEMENT_PLACEMENTBUILDER_H
