#include "weft/detail/LoadedProgram.h"

#include "Checks.h"
#include "Messages.h"
#include "Parallel.h"
#include "Rlwe.h"
#include "weft/Error.h"
#include "weft/detail/Weights.h"

#include <algorithm>
#include <functional>

namespace weft::detail {
namespace {

using Addresses = std::vector<LimbAddress>;

/// How many words are made before they are written, which bounds the memory
/// that loading takes beside the engine's.
constexpr size_t kBatchWords = size_t{1} << 25;

Basis basisOf(const Addresses &addresses) {
  Basis basis;
  for (const LimbAddress &address : addresses)
    basis.push_back(address.prime);
  return basis;
}

/// Repeats each word in place, so that the limb has `size` words.
void stretch(std::vector<uint64_t> &limb, size_t size) {
  size_t repeats = size / limb.size();
  if (repeats == 1)
    return;
  limb.resize(size);
  for (size_t i = size; i-- != 0;)
    limb[i] = limb[i / repeats];
}

/// Makes the limbs of each polynomial in parallel, and writes them from this
/// thread alone, as an engine requires.
void writePolynomials(Engine &engine, size_t degree,
                      std::span<const Addresses> polynomials,
                      const std::function<Limbs(size_t, const Basis &)> &make) {
  for (size_t first = 0, end = 0; first < polynomials.size(); first = end) {
    size_t words = 0;
    for (; end < polynomials.size() && words < kBatchWords; ++end)
      for (const LimbAddress &address : polynomials[end])
        words += degree >> address.shift;

    std::vector<Limbs> batch(end - first);
    parallelFor(batch.size(), words / batch.size(), [&](size_t i) {
      if (!polynomials[first + i].empty())
        batch[i] = make(first + i, basisOf(polynomials[first + i]));
    });
    for (size_t i = 0; i < batch.size(); ++i) {
      for (size_t limb = 0; limb < batch[i].size(); ++limb) {
        const LimbAddress &address = polynomials[first + i][limb];
        stretch(batch[i][limb], degree >> address.shift);
        engine.write(address.offset, address.prime, batch[i][limb]);
      }
    }
  }
}

std::vector<Complex> slotsOf(const PlaintextSpec &spec,
                             std::span<const double> weights) {
  if (spec.diagonal.slots != 0)
    return spec.diagonal.generate();
  size_t stride = spec.isComplex ? 2 : 1;
  if (spec.offset > weights.size() ||
      stride * spec.slots > weights.size() - spec.offset)
    throw Error("a plaintext lies beyond the program's " +
                counted(weights.size(), "weight"));
  std::vector<Complex> slots(spec.slots);
  for (size_t i = 0; i < slots.size(); ++i) {
    size_t at = spec.offset + stride * i;
    slots[i] = {weights[at], spec.isComplex ? weights[at + 1] : 0};
  }
  return slots;
}

void checkLayout(const std::vector<ValueSpec> &specs,
                 const std::vector<Addresses> &polynomials) {
  bool agrees = polynomials.size() == 2 * specs.size();
  for (size_t i = 0; agrees && i < polynomials.size(); ++i)
    agrees = basisOf(polynomials[i]) == specs[i / 2].basis;
  if (!agrees)
    throw Error("the schedule's inputs and outputs are not those of the "
                "program's signature");
}

} // namespace

LoadedProgram::LoadedProgram(const CompiledProgram &program,
                             const EvaluationKeySet &keys,
                             std::span<const double> weights)
    : signature(program.signature), keyId(keys.id()) {
  const Ring &ring = signature.ring;
  const Schedule &schedule = program.schedule;
  checkSignature(signature);
  checkKeysMatch(keys.signature(), signature);
  if (degreeOf(ring) < Image::kAlignment)
    throw Error("a program needs a ring of degree " +
                std::to_string(Image::kAlignment) + " or more");
  if (weightsChecksum(weights) != program.weightsChecksum)
    throw Error(weights.empty()
                    ? "the program '" + signature.name + "' needs its weights"
                    : "the weights are not those that '" + signature.name +
                          "' was compiled with: the checksums differ");

  linked = link(ring, schedule);
  checkLayout(signature.inputs, linked.inputs);
  checkLayout(signature.outputs, linked.outputs);
  engine = program.makeEngine(linked.image);

  writePolynomials(*engine, degreeOf(ring), linked.keyParts,
                   [&](size_t i, const Basis &basis) {
                     const KeyPart &part = schedule.keyParts[i];
                     Limbs limbs(basis.size());
                     parallelFor(basis.size(), degreeOf(ring), [&](size_t j) {
                       limbs[j] =
                           keys.limb(part.key, part.digit, part.part, basis[j]);
                     });
                     return limbs;
                   });
  writePolynomials(*engine, degreeOf(ring), linked.plaintexts,
                   [&](size_t i, const Basis &basis) {
                     const PlaintextSpec &spec = schedule.plaintexts[i];
                     return encode(ring, basis, slotsOf(spec, weights),
                                   spec.scale);
                   });
}

void LoadedProgram::setInputs(std::span<const CiphertextData> inputs) {
  std::vector<const CiphertextData *> pointers;
  for (const CiphertextData &input : inputs)
    pointers.push_back(&input);
  setScatteredInputs(pointers);
}

void LoadedProgram::setScatteredInputs(
    std::span<const CiphertextData *const> inputs) {
  if (inputs.size() != signature.inputs.size())
    throw Error("the program '" + signature.name + "' takes " +
                counted(signature.inputs.size(), "input") + ", but got " +
                std::to_string(inputs.size()));
  for (size_t i = 0; i < inputs.size(); ++i)
    checkCiphertext("the ciphertext for input " + std::to_string(i), *inputs[i],
                    signature.ring, signature.inputs[i], keyId);

  hasInputs = hasOutputs = false;
  for (size_t i = 0; i < linked.inputs.size(); ++i) {
    const Limbs &limbs = inputs[i / 2]->parts[i % 2];
    for (size_t limb = 0; limb < limbs.size(); ++limb) {
      const LimbAddress &address = linked.inputs[i][limb];
      engine->write(address.offset, address.prime, limbs[limb]);
    }
  }
  hasInputs = true;
}

void LoadedProgram::beginEvaluation() {
  if (!hasInputs && !signature.inputs.empty())
    throw Error("the program cannot run before its inputs are set");
  hasOutputs = false;
}

void LoadedProgram::run() {
  beginEvaluation();
  engine->run();
  hasOutputs = true;
}

std::vector<double> LoadedProgram::timeLaunches() {
  beginEvaluation();
  std::vector<double> linkedTimes = engine->timeLaunches();
  hasOutputs = true;
  std::vector<double> times(linked.origins.empty() ? 0
                                                   : linked.origins.back() + 1);
  for (size_t i = 0; i < linkedTimes.size(); ++i)
    times[linked.origins[i]] += linkedTimes[i];
  return times;
}

std::vector<CiphertextData> LoadedProgram::getOutputs() {
  if (!hasOutputs)
    throw Error("the program has not run on the inputs last set");
  std::vector<CiphertextData> outputs;
  outputs.reserve(signature.outputs.size());
  for (const ValueSpec &spec : signature.outputs)
    outputs.push_back(blankCiphertext(spec, keyId));

  size_t degree = degreeOf(signature.ring);
  for (size_t i = 0; i < linked.outputs.size(); ++i) {
    Limbs &limbs = outputs[i / 2].parts[i % 2];
    for (size_t limb = 0; limb < limbs.size(); ++limb) {
      const LimbAddress &address = linked.outputs[i][limb];
      limbs[limb].resize(degree >> address.shift);
      engine->read(address.offset, address.prime, limbs[limb]);
      stretch(limbs[limb], degree);
    }
  }
  return outputs;
}

} // namespace weft::detail
