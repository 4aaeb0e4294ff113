#include "weft/Packing/Ports.h"

#include "mlir/IR/TypeUtilities.h"
#include "weft/Dialect/CKKS/IR/Publics.h"
#include "weft/Interpreter/ClearOps.h"

#include <cmath>

namespace weft::packing {

void widenRangesToTypes(func::FuncOp function) {
  for (BlockArgument argument : function.getArguments()) {
    unsigned index = argument.getArgNumber();
    std::optional<Range> range =
        Range::fromAttr(function.getArgAttr(index, kRangeAttr));
    auto type = dyn_cast<FloatType>(getElementTypeOrSelf(argument));
    if (!range || !type)
      continue;
    auto nearest = [&](double bound) {
      double rounded = FloatAttr::get(type, bound).getValueAsDouble();
      return std::isfinite(rounded) ? rounded : bound;
    };
    Range wider{std::min(range->low, nearest(range->low)),
                std::max(range->high, nearest(range->high))};
    function.setArgAttr(index, kRangeAttr, wider.toAttr(Builder(function)));
  }
}

/// Appends an attribute dictionary for each ciphertext of a tensor. The first
/// describes the tensor, and the others are empty.
static void describe(SmallVectorImpl<DictionaryAttr> &all, Builder builder,
                     NamedAttrList attrs, const Layout &layout) {
  const MixedRadixLayout &mixedRadix = *layout.mixedRadix;
  attrs.erase(kSecretAttr);
  attrs.set(kShapeAttr, builder.getDenseI64ArrayAttr(mixedRadix.shape));
  if (!llvm::equal(layout.positions,
                   llvm::seq<uint32_t>(layout.positions.size())))
    attrs.set(kLayoutAttr,
              AffineMapAttr::get(mixedRadix.getMap(builder.getContext())));
  if (layout.parts > 1)
    attrs.set(kPartsAttr, builder.getI64IntegerAttr(layout.parts));
  all.push_back(attrs.getDictionary(builder.getContext()));
  all.append(layout.parts - 1, builder.getDictionaryAttr({}));
}

void describePublicArguments(func::FuncOp function,
                             const rt::Formula &formula) {
  SmallVector<ckks::PublicArgument> publics;
  for (auto [index, argument] : llvm::enumerate(function.getArguments())) {
    NamedAttrList attrs(function.getArgAttrDict(index));
    if (!attrs.get(kSecretAttr))
      publics.push_back(
          {unsigned(index), llvm::to_vector(getShape(argument)),
           Range::fromAttr(attrs.get(kRangeAttr)).value_or(Range()),
           getElementAttrs(attrs.getDictionary(function.getContext()))});
  }
  ckks::setPublics(function, publics, formula);
}

void describePorts(func::FuncOp function, Region &body, ArrayRef<Layout> inputs,
                   ArrayRef<Layout> outputs, const rt::Formula &formula) {
  widenRangesToTypes(function);
  describePublicArguments(function, formula);
  Builder builder(function);
  SmallVector<DictionaryAttr> arguments, results;
  const Layout *layout = inputs.begin();
  for (unsigned index = 0; index < function.getNumArguments(); ++index)
    if (function.getArgAttr(index, kSecretAttr))
      describe(arguments, builder, function.getArgAttrDict(index), *layout++);
  for (auto [index, output] : llvm::enumerate(outputs)) {
    NamedAttrList attrs(getElementAttrs(function.getResultAttrDict(index)));
    attrs.append(kPackedAttr, builder.getUnitAttr());
    describe(results, builder, attrs, output);
  }

  function.setFunctionType(
      builder.getFunctionType(body.getArgumentTypes(),
                              body.front().getTerminator()->getOperandTypes()));
  function.setAllArgAttrs(arguments);
  function.setAllResultAttrs(results);
}

} // namespace weft::packing
