#include "weft/Dialect/CKKS/IR/Annotations.h"

#include "llvm/ADT/StringSwitch.h"

#include "mlir/IR/OperationSupport.h"
#include "weft/contract/OneHot.h"

#include <charconv>
#include <cmath>

namespace weft {

static double getNumber(Attribute attr) {
  if (auto real = dyn_cast<FloatAttr>(attr))
    return real.getValueAsDouble();
  if (auto integer = dyn_cast<IntegerAttr>(attr))
    return integer.getValue().signedRoundToDouble();
  return NAN;
}

/// The number as the user wrote it: an `f32` 0.01 gives the double 0.01, not
/// 0.009999999776.
static double getDecimal(Attribute attr) {
  double number = getNumber(attr);
  if (auto real = dyn_cast<FloatAttr>(attr); real && real.getType().isF32()) {
    std::array<char, 32> text{};
    char *end = std::to_chars(text.begin(), text.end(), float(number)).ptr;
    std::from_chars(text.begin(), end, number);
  }
  return number;
}

std::optional<Range> Range::fromAttr(Attribute attr) {
  auto pair = dyn_cast_if_present<ArrayAttr>(attr);
  if (!pair || pair.size() != 2)
    return std::nullopt;
  Range range{getNumber(pair[0]), getNumber(pair[1])};
  if (!std::isfinite(range.low) || !std::isfinite(range.high) ||
      range.low > range.high)
    return std::nullopt;
  return range;
}

ArrayAttr Range::toAttr(Builder builder) const {
  return builder.getF64ArrayAttr({low, high});
}

Range Range::roundOutwards() const {
  if (bound() == 0)
    return *this;
  double step = std::ldexp(1, std::ilogb(bound()) - 2);
  return {std::floor(low / step) * step + 0.0,
          std::ceil(high / step) * step + 0.0};
}

std::optional<rt::Finish> parseFinish(Attribute attr) {
  auto name = dyn_cast_if_present<StringAttr>(attr);
  return llvm::StringSwitch<std::optional<rt::Finish>>(name ? name.strref()
                                                            : "")
      .Case("sigmoid", rt::Finish::Sigmoid)
      .Case("softmax", rt::Finish::Softmax)
      .Case("log_softmax", rt::Finish::LogSoftmax)
      .Case("round", rt::Finish::Round)
      .Default(std::nullopt);
}

DictionaryAttr getElementAttrs(DictionaryAttr attrs) {
  NamedAttrList kept;
  for (StringRef name : {kColumnsAttr, kResolutionAttr, kBatchAttr, kFinishAttr,
                         kFeaturesAttr, kOneHotAttr})
    if (Attribute attr = attrs ? attrs.get(name) : nullptr)
      kept.append(name, attr);
  return kept.empty() ? nullptr : kept.getDictionary(attrs.getContext());
}

void describeElements(DictionaryAttr attrs, rt::TensorSpec &spec) {
  if (!attrs)
    return;
  if (auto columns = attrs.getAs<ArrayAttr>(kColumnsAttr))
    for (Attribute column : columns)
      if (auto name = dyn_cast<StringAttr>(column))
        spec.columns.push_back(name.str());
  if (auto resolutions = attrs.getAs<ArrayAttr>(kResolutionAttr))
    for (Attribute resolution : resolutions)
      spec.columnResolutions.push_back(getDecimal(resolution));
  else if (Attribute resolution = attrs.get(kResolutionAttr))
    spec.resolution = getDecimal(resolution);
  spec.isBatched = attrs.contains(kBatchAttr);
  spec.finish = parseFinish(attrs.get(kFinishAttr)).value_or(rt::Finish::None);

  auto features = attrs.getAs<DictionaryAttr>(kFeaturesAttr);
  auto axis = features ? features.getAs<IntegerAttr>("axis") : nullptr;
  auto ends = features ? features.getAs<DenseF64ArrayAttr>("ranges") : nullptr;
  if (!axis || !ends || axis.getValue().uge(spec.shape.size()) ||
      ends.size() != 2 * spec.shape[axis.getInt()])
    return;
  spec.featureAxis = axis.getInt();
  for (int64_t i = 0; i < ends.size(); i += 2)
    spec.featureRanges.push_back({ends[i], ends[i + 1]});
}

std::optional<rt::TensorSpec> describeOneHot(DictionaryAttr attrs,
                                             ArrayRef<int64_t> shape) {
  auto given = attrs ? attrs.getAs<DictionaryAttr>(kOneHotAttr) : nullptr;
  std::optional<Range> range =
      Range::fromAttr(given ? given.get(kRangeAttr) : nullptr);
  if (!range || shape.empty() || shape.back() < 1 ||
      rt::getOneHotLength(range->low, range->high) != size_t(shape.back()))
    return std::nullopt;
  rt::TensorSpec spec{shape.drop_back().vec(), /*isComplex=*/false, range->low,
                      range->high};
  describeElements(given, spec);
  spec.resolution = 1;
  spec.columnResolutions.clear();
  spec.isOneHot = true;
  return spec;
}

DictionaryAttr getFeaturesAttr(Builder builder, unsigned axis,
                               ArrayRef<Range> ranges) {
  SmallVector<double> ends;
  for (Range range : ranges)
    ends.append({range.low, range.high});
  return builder.getDictionaryAttr(
      {builder.getNamedAttr("axis", builder.getI64IntegerAttr(axis)),
       builder.getNamedAttr("ranges", builder.getDenseF64ArrayAttr(ends))});
}

} // namespace weft
