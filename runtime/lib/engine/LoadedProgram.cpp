#include "weft/detail/engine/LoadedProgram.h"

#include "Streamer.h"
#include "contract/Checks.h"
#include "rlwe/Rlwe.h"
#include "support/Messages.h"
#include "weft/Error.h"
#include "weft/Interrupt.h"
#include "weft/contract/Names.h"
#include "weft/contract/PublicInputs.h"
#include "weft/contract/ScheduleTables.h"
#include "weft/detail/engine/Instances.h"
#include "weft/detail/store/Store.h"
#include "weft/detail/support/Parallel.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace weft::detail {
namespace {

using Addresses = std::vector<LimbAddress>;

/// Keys and plaintexts are computed in batches of about this many words, which
/// bounds the memory that loading takes beside the engine's.
constexpr size_t kBatchWords = size_t{1} << 25;

Basis primesOf(const Addresses &addresses) {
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

void writeLimbs(Engine &engine, const Addresses &addresses,
                const Limbs &limbs) {
  for (size_t i = 0; i < limbs.size(); ++i)
    engine.write(addresses[i].offset, addresses[i].prime, limbs[i]);
}

Limbs readLimbs(Engine &engine, size_t degree, const Addresses &addresses) {
  Limbs limbs;
  for (const LimbAddress &address : addresses) {
    limbs.emplace_back(degree >> address.shift);
    engine.read(address.offset, address.prime, limbs.back());
    stretch(limbs.back(), degree);
  }
  return limbs;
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
        batch[i] = make(first + i, primesOf(polynomials[first + i]));
    });
    for (size_t i = 0; i < batch.size(); ++i) {
      const Addresses &addresses = polynomials[first + i];
      for (size_t limb = 0; limb < batch[i].size(); ++limb) {
        std::vector<uint64_t> &words = batch[i][limb];
        stretch(words, degree >> addresses[limb].shift);
        if (addresses[limb].isMirrored)
          words.resize(words.size() / 2);
      }
      writeLimbs(engine, addresses, batch[i]);
    }
  }
}

void checkLayout(const std::vector<ValueSpec> &specs,
                 std::span<const Addresses> polynomials) {
  std::vector<Basis> expected;
  for (const ValueSpec &spec : specs)
    for (const PartSpec &part : spec.parts)
      expected.insert(expected.end(), 2, part.basis);
  if (!std::ranges::equal(expected, polynomials, {}, {}, primesOf))
    throw Error("the schedule's inputs and outputs are not those of the "
                "program's signature");
}

} // namespace

void checkKeysAreFor(const Signature &program, const EvaluationKeySet &keys) {
  if (std::string problem = compareProgram(keys.signature(), program);
      !problem.empty())
    throw Error("the set of evaluation keys " + problem);
}

void checkInputsAreFor(const Signature &program, const KeyId &keyId,
                       std::span<const EncryptedTensor *const> inputs) {
  checkInputCount(program, inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i)
    checkTensor("the ciphertext for input " + std::to_string(i), *inputs[i],
                program.ring, program.inputs[i], keyId);
}

LoadedProgram::LoadedProgram(const CompiledProgram &program,
                             const EvaluationKeySet &keys,
                             std::span<const double> weights)
    : signature(program.signature), keyId(keys.id()),
      instances(program.instances) {
  const Ring &ring = signature.ring;
  checkSignature(signature);
  checkKeysAreFor(signature, keys);
  if (degreeOf(ring) < Image::kAlignment)
    throw Error("a program needs a ring of degree " +
                std::to_string(Image::kAlignment) + " or more");
  if (weightsChecksum(weights) != program.weightsChecksum)
    throw Error(
        weights.empty()
            ? "the program " + quote(signature.name) + " needs its weights"
            : "the weights are not those that " + quote(signature.name) +
                  " was compiled with: the checksums differ");

  ScheduleTables tables;
  Schedule schedule = program.schedule;
  if (program.scheduleOffset) {
    tables = ScheduleTables::read(weights, *program.scheduleOffset);
    schedule = tables.view();
  }
  linked = linkInstances(ring, schedule, instances);
  checkLayout(signature.inputs, shareOf(linked.inputs, 0));
  checkLayout(signature.outputs, shareOf(linked.outputs, 0));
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
  loadPlaintexts(schedule, weights);
}

LoadedProgram::~LoadedProgram() = default;

void LoadedProgram::loadPlaintexts(const Schedule &schedule,
                                   std::span<const double> weights) {
  formula = readFormula(signature, weights, schedule.formulaSteps);
  for (size_t i = 0; i < schedule.plaintexts.size(); ++i) {
    const PlaintextSpec &spec = schedule.plaintexts[i];
    if (!spec.isPublic)
      continue;
    PublicPlaintext plaintext{{}, spec.scale};
    for (Complex slot : readSlots(spec, weights))
      plaintext.steps.push_back(readIndex(slot.real(), formula.steps.size()));
    publicPlaintexts.push_back(std::move(plaintext));
    publicAddresses.push_back(std::exchange(linked.plaintexts[i], {}));
  }
  writePolynomials(*engine, degreeOf(signature.ring), linked.plaintexts,
                   [&](size_t i, const Basis &basis) {
                     const PlaintextSpec &spec = schedule.plaintexts[i];
                     return encode(signature.ring, basis,
                                   readSlots(spec, weights), spec.scale);
                   });
  if (signature.publicInputs.empty())
    setPublicInputs({});
}

void LoadedProgram::setPublicInputs(
    std::span<const std::vector<double>> inputs) {
  std::vector<double> values = evaluatePublicInputs(signature, formula, inputs);
  hasPublicInputs = hasOutputs = false;
  writePolynomials(*engine, degreeOf(signature.ring), publicAddresses,
                   [&](size_t i, const Basis &basis) {
                     std::vector<Complex> slots;
                     for (uint32_t step : publicPlaintexts[i].steps)
                       slots.emplace_back(values[step]);
                     return encode(signature.ring, basis, slots,
                                   publicPlaintexts[i].scale);
                   });
  hasPublicInputs = true;
}

std::span<const Addresses>
LoadedProgram::shareOf(std::span<const Addresses> polynomials,
                       uint32_t instance) const {
  if (instance >= instances)
    throw Error("there is no instance " + std::to_string(instance) +
                " in a program that has " + std::to_string(instances));
  size_t count = polynomials.size() / instances;
  return polynomials.subspan(instance * count, count);
}

void LoadedProgram::setInputs(std::span<const EncryptedTensor> inputs,
                              uint32_t instance) {
  std::vector<const EncryptedTensor *> pointers;
  for (const EncryptedTensor &input : inputs)
    pointers.push_back(&input);
  setScatteredInputs(pointers, instance);
}

void LoadedProgram::setScatteredInputs(
    std::span<const EncryptedTensor *const> inputs, uint32_t instance) {
  checkInputsAreFor(signature, keyId, inputs);

  auto addresses = shareOf(linked.inputs, instance).begin();
  hasInputs = hasOutputs = false;
  for (const EncryptedTensor *input : inputs)
    for (const CiphertextData &part : input->parts)
      for (const Limbs &limbs : part.polynomials)
        writeLimbs(*engine, *addresses++, limbs);
  hasInputs = true;
}

void LoadedProgram::checkPublicInputs() const {
  if (!hasPublicInputs)
    throw Error("the program " + quote(signature.name) +
                " cannot run before its public inputs are set");
}

void LoadedProgram::beginEvaluation() {
  checkPublicInputs();
  if (!hasInputs && !signature.inputs.empty())
    throw Error("the program cannot run before its inputs are set");
  InterruptScope::check();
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

std::vector<EncryptedTensor> LoadedProgram::getOutputs(uint32_t instance) {
  if (!hasOutputs)
    throw Error("the program has not run on the inputs last set");
  std::vector<EncryptedTensor> outputs;
  auto addresses = shareOf(linked.outputs, instance).begin();
  for (const ValueSpec &spec : signature.outputs) {
    outputs.push_back(blankTensor(spec, keyId));
    for (CiphertextData &part : outputs.back().parts)
      for (Limbs &limbs : part.polynomials)
        limbs = readLimbs(*engine, degreeOf(signature.ring), *addresses++);
  }
  return outputs;
}

void LoadedProgram::stream(size_t sets, const Reader &read,
                           const Writer &write) {
  checkPublicInputs();
  hasInputs = hasOutputs = false;
  size_t capacity = std::min(sets, size_t{Transfers::kBuffers} * instances);
  if (streamer && streamer->getCapacity() < capacity)
    streamer.reset();
  // One that fails is dropped, with what it holds.
  auto used = streamer
                  ? std::move(streamer)
                  : std::make_unique<Streamer>(signature, keyId, linked,
                                               instances, capacity, *engine);
  used->run(sets, read, write);
  streamer = std::move(used);
}

} // namespace weft::detail
