#include "Specs.h"

#include "support/Messages.h"
#include "weft/Error.h"
#include "weft/contract/OneHot.h"

namespace weft::detail {
namespace {

template <class Spec>
const Spec &specAt(const std::vector<Spec> &specs, size_t index,
                   const char *noun) {
  if (index >= specs.size())
    throw Error("there is no " + std::string(noun) + " " +
                std::to_string(index) + ": the program has " +
                counted(specs.size(), noun));
  return specs[index];
}

} // namespace

const ValueSpec &inputSpec(const Signature &signature, size_t index) {
  return specAt(signature.inputs, index, "input");
}

const ValueSpec &outputSpec(const Signature &signature, size_t index) {
  return specAt(signature.outputs, index, "output");
}

const TensorSpec &publicInputSpec(const Signature &signature, size_t index) {
  return specAt(signature.publicInputs, index, "public input");
}

size_t elementCount(const TensorSpec &spec) {
  size_t count = 1;
  for (int64_t extent : spec.shape)
    count *= static_cast<size_t>(extent);
  return count;
}

Packing packingOf(const ValueSpec &spec) {
  Packing packing;
  std::string problem = packing.compute(getEncodedShape(spec), spec.layout,
                                        spec.countElementParts() * spec.slots);
  if (!problem.empty())
    throw Error(problem);
  return packing;
}

Basis basisOf(const KeySpec &key) {
  Basis basis = key.special;
  for (const Basis &digit : key.digits)
    basis.insert(basis.end(), digit.begin(), digit.end());
  return basis;
}

} // namespace weft::detail
