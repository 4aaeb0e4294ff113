// Reads the samples of calibration, and takes the arguments' ranges from them.

#include "Observed.h"
#include "mlir/IR/TypeUtilities.h"
#include "weft/Approximation/Approximation.h"
#include "weft/Dialect/CKKS/IR/Samples.h"
#include "weft/Error.h"
#include "weft/Interpreter/ClearOps.h"
#include "weft/Support/FilesRead.h"
#include "weft/TensorFiles/TensorFile.h"
#include "weft/detail/ckks/Scheme.h"

namespace weft {

using namespace approx;
using namespace ckks;

/// With fewer samples than this, features get no ranges of their own.
constexpr size_t kLeastSamplesOfFeatures = 16;
/// Rows are repeated up to about this many, to make more samples of a batch.
constexpr size_t kRowsOfSamples = 1 << 13;

/// A range that holds the elements at `positions` of every sample, with a
/// margin. A sample has `size` elements. If all elements have one sign, so has
/// the range, since a logarithm or a division may rely on that.
///
/// `rangeCount` is how many ranges the argument gets: 1 for the whole tensor,
/// or 30 for a table with a range for each of 30 columns, times the rows of a
/// batch. An input is refused if it leaves any of them, so more ranges need
/// wider margins.
static Range cover(ArrayRef<Complex> elements, size_t size,
                   ArrayRef<size_t> positions, size_t rangeCount) {
  ObservedRange observed;
  bool isMask = true;
  for (size_t first = 0; first < elements.size(); first += size)
    for (size_t position : positions) {
      Complex element = elements[first + position];
      observed.add(first / size, element);
      if (element.imag() != 0)
        observed.add(first / size, 0.0);
      isMask &= element == 0.0 || element == 1.0;
    }
  Interval seen = observed.getRange();
  if (isMask)
    return seen.high == 0 ? Range() : Range{0, 1};
  Interval padded = seen + observed.getMargins(kArgumentMargin, rangeCount);
  auto [low, high] = hideExtremes(
      seen,
      {seen.low >= 0 ? std::max(padded.low, seen.low / 4) : padded.low,
       seen.high < 0 ? std::min(padded.high, seen.high / 4) : padded.high});
  return {low, high};
}

/// The axis that numbers the features: a table's columns, which come last, or
/// an image's channels. Those are the first axis after the batch, as in
/// 1x3x32x32, or the last, as in 1x32x32x3, whichever is shorter.
static unsigned findFeatureAxis(const Port &port) {
  unsigned last = port.shape.size() - 1;
  if (port.shape.size() < 3 || !port.columns.empty() ||
      (last == 2 && port.shape[0] == 1))
    return last;
  unsigned first = port.shape.size() == 3 ? 0 : 1;
  return port.shape[first] <= port.shape[last] ? first : last;
}

/// Whether most elements at these positions are one number, as for a pixel
/// near a border. The few other values are too few to take a range from.
static bool isMostlyConstant(ArrayRef<Complex> elements, size_t size,
                             ArrayRef<size_t> positions) {
  std::vector<double> values;
  for (size_t first = 0; first < elements.size(); first += size)
    for (size_t position : positions)
      values.push_back(elements[first + position].real());
  llvm::sort(values);
  double median = values[values.size() / 2];
  auto isBit = [](double x) { return x == 0 || x == 1; };
  bool isFlag =
      llvm::all_of(values, isBit) &&
      std::min(llvm::count(values, 0.0), llvm::count(values, 1.0)) >= 8;
  return !isFlag && 2 * llvm::count(values, median) > std::ssize(values);
}

/// Gives each feature a range of its own, if some feature's is under a quarter
/// as wide as the `whole` argument's.
static void calibrateFeatures(func::FuncOp function, const Port &port,
                              ArrayRef<Complex> elements, Range whole,
                              size_t batch) {
  if (port.shape.empty() || !isReal(elements) ||
      elements.size() < kLeastSamplesOfFeatures * port.size())
    return;
  unsigned axis = findFeatureAxis(port);
  size_t stride = llvm::product_of(ArrayRef(port.shape).drop_front(axis + 1));
  std::vector<std::vector<size_t>> features(port.shape[axis]);
  for (size_t position = 0; position < port.size(); ++position)
    features[position / stride % features.size()].push_back(position);

  SmallVector<Range> ranges;
  for (ArrayRef<size_t> positions : features) {
    Range own =
        isMostlyConstant(elements, port.size(), positions)
            ? whole
            : cover(elements, port.size(), positions, batch * features.size());
    ranges.push_back(
        {std::max(own.low, whole.low), std::min(own.high, whole.high)});
  }
  if (llvm::any_of(ranges, [&](Range own) {
        return 4 * (own.high - own.low) < whole.high - whole.low;
      }))
    function.setArgAttr(port.first, kFeaturesAttr,
                        getFeaturesAttr(Builder(function), axis, ranges));
}

/// The port that the user gives samples for: if it is one-hot, that of its
/// indices.
static Port getGivenPort(Port port) {
  if (!port.isOneHot())
    return port;
  rt::TensorSpec given = port.getGivenSpec();
  port.shape.pop_back();
  port.range = {given.low, given.high};
  port.columns = given.columns;
  port.elementAttrs = port.elementAttrs.getAs<DictionaryAttr>(kOneHotAttr);
  return port;
}

/// The port that one sample is for: that of a single row, if it has a batch.
static Port getPortOfSample(Port port) {
  if (port.getSpec().isBatched)
    port.shape.front() = 1;
  return port;
}

/// Deals rows out to whole batches. A batch that is left short repeats its own
/// rows, so that no two batches have a row in common. Few rows still make
/// several batches, since ranges take their margins from how batches differ.
static Slots fillBatches(ArrayRef<Complex> rows, size_t rowSize, size_t batch) {
  size_t count = rows.size() / rowSize;
  size_t wanted = std::clamp<size_t>(kRowsOfSamples / batch, 16, 256);
  size_t batches =
      std::min(count, std::max(wanted, llvm::divideCeil(count, batch)));
  Slots filled;
  for (size_t i = 0; i < batches; ++i) {
    size_t first = i * count / batches, own = (i + 1) * count / batches - first;
    for (size_t row = 0; row < batch; ++row)
      llvm::append_range(filled,
                         rows.slice((first + row % own) * rowSize, rowSize));
  }
  return filled;
}

/// Keeps margins within an integer type, which is unsigned if the samples need
/// that: bytes up to 255 get no margin above it.
static Range clampToType(Range range, Type type, ArrayRef<Complex> elements) {
  if (!getElementTypeOrSelf(type).isInteger())
    return range;
  double mostSigned = getTypeRange(type).high;
  Interval room =
      getTypeRange(type, /*isUnsigned=*/llvm::any_of(elements, [&](Complex x) {
                     return x.real() > mostSigned;
                   }));
  return {std::max(range.low, room.low), std::min(range.high, room.high)};
}

/// Checks an argument's samples, and takes its range from them if it has none.
/// `name` stands for the samples in a message, and a run takes `batch` of them.
static void adoptSamples(func::FuncOp function, const Port &port,
                         const std::string &name, const Slots &elements,
                         size_t batch) {
  if (elements.empty() || elements.size() % port.size() != 0)
    throw Error(name + ": " + std::to_string(elements.size()) +
                " elements are not one or more samples of " +
                std::to_string(port.size()) + " each");
  bool hasRange =
      port.isPublic() || function.getArgAttr(port.first, kRangeAttr);
  rt::TensorSpec spec = port.getSpec();
  spec.isComplex = port.slots != 0;
  if (!hasRange) {
    spec.low = -INFINITY;
    spec.high = INFINITY;
  }
  for (size_t i = 0; i < elements.size() / port.size(); ++i)
    try {
      rt::checkInput(spec,
                     std::span(elements).subspan(i * port.size(), port.size()));
    } catch (const Error &error) {
      throw Error(name + ": in sample " + std::to_string(i) + ", " +
                  error.what());
    }

  Builder builder(function);
  if (!isReal(elements))
    function.setArgAttr(port.first, kComplexAttr, builder.getUnitAttr());
  if (hasRange)
    return;
  Range whole = cover(elements, port.size(),
                      llvm::to_vector(llvm::seq(port.size())), batch);
  whole = clampToType(whole, function.getArgumentTypes()[port.first], elements);
  function.setArgAttr(port.first, kRangeAttr, whole.toAttr(builder));
  if (port.slots != 0 || function.getArgAttr(port.first, kSecretAttr))
    calibrateFeatures(function, port, elements, whole, batch);
}

LogicalResult loadSamples(func::FuncOp function, ArrayRef<std::string> paths,
                          ArrayRef<std::optional<Slots>> inMemory) {
  FailureOr<Ports> ports = Ports::get(function);
  if (failed(ports))
    return failure();
  if (paths.size() != ports->inputs.size())
    return emitError(function.getLoc(), "calibration needs ")
           << (llvm::any_of(inMemory,
                            [](const auto &given) { return given.has_value(); })
                   ? "samples"
                   : "a file")
           << " for each of the " << ports->inputs.size()
           << " argument(s), but got " << paths.size();

  SmallVector<Slots> samples;
  size_t most = 1;
  for (auto [index, input, path] : llvm::enumerate(ports->inputs, paths)) {
    Port whole = getGivenPort(input);
    Port port = getPortOfSample(whole);
    try {
      if (index < inMemory.size() && inMemory[index]) {
        samples.push_back(*inMemory[index]);
      } else {
        noteFileRead(path);
        samples.push_back(readSamples(path, port.shape, port.columns).elements);
      }
      adoptSamples(function, port, path, samples.back(),
                   whole.size() / port.size());
    } catch (const Error &error) {
      return emitError(function.getLoc(), error.what());
    }
    size_t count = samples.back().size() / port.size();
    if (count != 1 && most != 1 && count != most)
      return emitError(function.getLoc())
             << path << " has " << count << " samples, but an earlier file has "
             << most << "; give each argument as many, or just one";
    most = std::max(most, count);
    if (port.size() != whole.size())
      samples.back() =
          fillBatches(samples.back(), port.size(), whole.shape.front());
  }
  Samples(ports->inputs, std::move(samples)).store(function);
  return success();
}

} // namespace weft
