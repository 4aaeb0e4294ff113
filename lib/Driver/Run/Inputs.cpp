#include "Inputs.h"

#include "weft/Error.h"
#include "weft/TensorFiles/TensorFile.h"
#include "weft/contract/Names.h"
#include "weft/detail/ckks/Scheme.h"

#include <cmath>

namespace weft {

/// Calls `check`, and adds the path and advice to its refusal of the elements.
static void checkFile(const std::string &path, ArrayRef<Complex> elements,
                      function_ref<void()> check, bool isCalibrated = false) {
  try {
    check();
  } catch (const Error &error) {
    std::string message = path + ": " + error.what();
    if (isCalibrated)
      message += ", which --calibrate took from the samples";
    if (llvm::is_contained(elements, Complex(-INFINITY)))
      message += "; let a mask that is an argument be 0 or 1, and multiply the "
                 "result of exp by it";
    throw Error(message);
  }
}

void checkInput(const std::string &path, const rt::TensorSpec &spec,
                ArrayRef<Complex> elements, bool isCalibrated) {
  checkFile(
      path, elements, [&] { rt::checkInput(spec, elements); }, isCalibrated);
}

/// A range that holds the elements. Its ends are 0 or powers of two, so that
/// similar inputs give the same program.
static Range coverElements(ArrayRef<Complex> elements) {
  double low = 0;
  double high = 0;
  for (Complex z : elements) {
    low = std::min({low, z.real(), z.imag()});
    high = std::max({high, z.real(), z.imag()});
  }
  double bound = std::max(-low, high);
  bound = bound == 0
              ? 1
              : std::exp2(std::min(std::ceil(std::log2(bound) + 1e-9), 1023.0));
  return {low < 0 ? -bound : 0, bound};
}

/// Reads a file that holds one tensor, or one for each instance.
static std::vector<Slots> readStack(const std::string &path,
                                    const rt::TensorSpec &spec,
                                    unsigned instances) {
  if (instances <= 1)
    return {readTensor(path, spec.shape, spec.columns).elements};
  ClearTensor all = readSamples(path, spec.shape, spec.columns);
  size_t count = all.shape.front();
  if (count != 1 && count != instances)
    throw Error(path + ": it holds " + std::to_string(count) +
                " inputs, but instances=" + std::to_string(instances) +
                " takes that many, or one for all");
  std::vector<Slots> stack(count);
  size_t size = all.elements.size() / count;
  for (size_t i = 0; i < count; ++i)
    stack[i] = ArrayRef(all.elements).slice(i * size, size);
  return stack;
}

std::string nameInstance(const std::string &path, size_t index, size_t count) {
  return count == 1 ? path : path + ", instance " + std::to_string(index);
}

static std::vector<Slots> readInput(func::FuncOp function,
                                    const ckks::Port &port,
                                    const std::string &path,
                                    unsigned instances) {
  rt::TensorSpec given = port.getGivenSpec();
  rt::TensorSpec spec{given.shape, /*isComplex=*/port.slots != 0, -INFINITY,
                      INFINITY};
  std::vector<Slots> stack = readStack(path, given, instances);
  Slots elements;
  for (auto [index, one] : llvm::enumerate(stack)) {
    checkInput(nameInstance(path, index, stack.size()), spec, one);
    llvm::append_range(elements, one);
  }
  if (port.isPublic())
    return stack;

  unsigned index = port.first;
  Builder builder(function);
  if (!isReal(elements))
    function.setArgAttr(index, kComplexAttr, builder.getUnitAttr());
  if (!function.getArgAttr(index, kRangeAttr)) {
    Range range = coverElements(elements);
    emitWarning(function.getArgument(index).getLoc(),
                "this argument has no he.range; taking [")
        << range.low << ", " << range.high << "] from " << path;
    function.setArgAttr(index, kRangeAttr, range.toAttr(builder));
  }
  return stack;
}

std::vector<SmallVector<Slots>> readInputs(func::FuncOp function,
                                           ArrayRef<ckks::Port> ports,
                                           ArrayRef<std::string> paths,
                                           unsigned instances) {
  if (paths.size() != ports.size())
    throw Error(("@" + function.getName() +
                 " needs one --input for each of its " + Twine(ports.size()) +
                 " argument(s), but got " + Twine(paths.size()))
                    .str());
  std::vector<SmallVector<Slots>> sets(1);
  for (auto [port, path] : llvm::zip_equal(ports, paths)) {
    std::vector<Slots> stack = readInput(function, port, path, instances);
    sets.resize(std::max(sets.size(), stack.size()),
                SmallVector<Slots>(sets.front()));
    for (auto [index, set] : llvm::enumerate(sets))
      set.push_back(stack[index % stack.size()]);
  }
  return sets;
}

/// `flag` names the files in the message, and `noun` the inputs.
static void checkFileCount(const Program &program, size_t inputs, size_t files,
                           StringRef flag, StringRef noun) {
  if (files != inputs)
    throw Error(("the program " + rt::quote(program.name()) + " needs one " +
                 flag + " for each of its " + Twine(inputs) + " " + noun +
                 "(s), but got " + Twine(files))
                    .str());
}

SmallVector<Slots> readSecretInputs(const Program &program,
                                    ArrayRef<std::string> paths) {
  checkFileCount(program, program.inputCount(), paths.size(), "--input",
                 "secret argument");
  SmallVector<Slots> inputs;
  for (auto [index, path] : llvm::enumerate(paths)) {
    Slots &input = inputs.emplace_back(
        readTensor(path, program.inputShape(index), program.inputColumns(index))
            .elements);
    checkFile(path, input, [&] { program.checkInput(index, input); });
  }
  return inputs;
}

std::vector<std::vector<double>> readPublicInputs(const Program &program,
                                                  ArrayRef<std::string> paths) {
  checkFileCount(program, program.publicInputCount(), paths.size(),
                 "--public-input", "public argument");
  std::vector<std::vector<double>> inputs(paths.size());
  for (auto [index, path] : llvm::enumerate(paths)) {
    Slots input = readTensor(path, program.publicInputShape(index),
                             program.publicInputColumns(index))
                      .elements;
    checkFile(path, input, [&] { program.checkPublicInput(index, input); });
    for (Complex element : input)
      inputs[index].push_back(element.real());
  }
  return inputs;
}

} // namespace weft
