#include "weft/Dialect/CKKS/IR/Agreement.h"

#include "weft/Dialect/CKKS/IR/CKKSOps.h"

#include <cmath>

namespace weft::ckks {

bool isSeries(ArrayRef<double> numbers) {
  return numbers.size() > 2 && numbers.size() - 2 <= kMaxCoefficients &&
         llvm::all_of(numbers, [](double x) { return std::isfinite(x); }) &&
         numbers[0] < numbers[1];
}

std::optional<Agreement> Agreement::fromAttr(Attribute attr) {
  auto fields = dyn_cast_if_present<DictionaryAttr>(attr);
  if (!fields)
    return std::nullopt;
  auto target = fields.getAs<FloatAttr>("target");
  auto expected = fields.getAs<FloatAttr>("expected");
  auto precision = fields.getAs<IntegerAttr>("precision");
  auto unit = fields.getAs<FloatAttr>("unit");
  auto errors = fields.getAs<DenseF64ArrayAttr>("errors");
  if (!target || !expected || !precision || !unit || !errors ||
      precision.getValue().isZero() || precision.getValue().ugt(kMaxPrecision))
    return std::nullopt;
  return Agreement{target.getValueAsDouble(), expected.getValueAsDouble(),
                   unsigned(precision.getValue().getZExtValue()),
                   unit.getValueAsDouble(),
                   llvm::to_vector(errors.asArrayRef())};
}

std::optional<Agreement> Agreement::lookup(Operation *function) {
  return fromAttr(function->getAttr(kAttrName));
}

void Agreement::store(Operation *function) const {
  Builder builder(function);
  function->setAttr(kAttrName,
                    builder.getDictionaryAttr({
                        {"target", builder.getF64FloatAttr(target)},
                        {"expected", builder.getF64FloatAttr(expected)},
                        {"precision", builder.getI64IntegerAttr(precision)},
                        {"unit", builder.getF64FloatAttr(unit)},
                        {"errors", builder.getDenseF64ArrayAttr(errors)},
                    }));
}

} // namespace weft::ckks
