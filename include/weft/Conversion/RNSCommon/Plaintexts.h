// The encodings of a function's plaintexts, each made once and outside loops.

#ifndef WEFT_CONVERSION_RNSCOMMON_PLAINTEXTS_H
#define WEFT_CONVERSION_RNSCOMMON_PLAINTEXTS_H

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/CKKS/IR/Slots.h"
#include "weft/Dialect/RNS/IR/RNSOps.h"

namespace weft {

/// If `value` is a pick whose counter is a constant, the choice that it picks.
/// Otherwise `value` itself.
Value skipConstantPicks(Value value);

class Plaintexts {
public:
  /// `builder` appends to the lowered body. `counters` maps the counter of each
  /// source loop to that of its lowered loop.
  Plaintexts(ImplicitLocOpBuilder &builder, const IRMapping &counters)
      : builder(builder), counters(counters) {}

  /// The polynomial that encodes `plain`. Null unless `plain` is a constant, a
  /// `ckks.public`, or a pick among those.
  Value encode(Value plain, Scale scale, Type type);
  /// The polynomial X^power, in the subring that has `slots` slots.
  Value encodeMonomial(uint32_t slots, uint32_t power, Type type);

private:
  Value encodePick(ckks::PickOp pick, rns::ScaleAttr scale, Type type);
  Value encodePeriod(Value period, rns::ScaleAttr scale, Type type);

  /// A constant with one period of a plaintext's slots. Null if `plain` is not
  /// a constant.
  Value getPeriod(Value plain);
  Value createPeriod(rt::Tiles tiles, bool holdsPublicSteps);
  Value createPeriod(ArrayRef<Complex> slots);

  /// A builder at the insertion point, or before the outermost loop around it.
  ImplicitLocOpBuilder outsideLoops() const;

  ImplicitLocOpBuilder &builder;
  const IRMapping &counters;
  DenseMap<Attribute, Value> periods;
  DenseMap<std::pair<uint32_t, uint32_t>, Value> monomials;
  /// The encoding of each period or pick, at each scale and basis.
  DenseMap<std::tuple<Value, Attribute, Type>, Value> encodings;
};

} // namespace weft

#endif // WEFT_CONVERSION_RNSCOMMON_PLAINTEXTS_H
