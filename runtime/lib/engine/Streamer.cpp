#include "Streamer.h"

#include "contract/Checks.h"
#include "rlwe/Rlwe.h"
#include "weft/Interrupt.h"
#include "weft/detail/engine/BitPacking.h"
#include "weft/detail/support/Parallel.h"

#include <algorithm>
#include <unistd.h>
#include <utility>

namespace weft::detail {
namespace {

/// A task copies at least this many residues, which outweighs scheduling it.
constexpr size_t kTaskResidues = 32768;
/// Copying this many residues is a word of work for `parallelFor`.
constexpr size_t kCopiesPerWord = 32;

PackedLimbs layOut(std::span<const std::vector<LimbAddress>> polynomials,
                   uint32_t instances, const Ring &ring) {
  std::vector<LimbAddress> limbs;
  for (const std::vector<LimbAddress> &polynomial : polynomials)
    limbs.insert(limbs.end(), polynomial.begin(), polynomial.end());
  return layOutPacked(limbs, instances, ring.primes, degreeOf(ring));
}

/// Cached stores pay if all buffers fit in the L3 cache, since the device then
/// reads them from there.
Stores chooseStores(const Batch &batch, size_t capacity) {
  size_t bytes = (batch.inputs.wordsEach + batch.outputs.wordsEach) *
                 sizeof(uint64_t) * capacity;
  return std::cmp_less(bytes, sysconf(_SC_LEVEL3_CACHE_SIZE))
             ? Stores::Cached
             : Stores::Uncached;
}

/// A quick check that a valid tensor has the key, bases and degree that `spec`
/// needs. Unlike `checkTensor`, it reads no residue.
bool suits(const EncryptedTensor &tensor, const ValueSpec &spec, size_t degree,
           const KeyId &keyId) {
  return std::ranges::equal(
      tensor.parts, spec.parts,
      [&](const CiphertextData &part, const PartSpec &wanted) {
        return part.keyId == keyId && part.basis == wanted.basis &&
               part.polynomials[0].front().size() == degree;
      });
}

/// Writes a pointer to each of the tensor's limbs to `next`, and returns the
/// advanced iterator.
template <class Tensor, class Iterator>
Iterator listLimbs(Tensor &tensor, Iterator next) {
  for (auto &part : tensor.parts)
    for (auto &limbs : part.polynomials)
      for (auto &limb : limbs)
        *next++ = &limb;
  return next;
}

} // namespace

Streamer::Streamer(const Signature &signature, const KeyId &keyId,
                   const LinkedProgram &linked, uint32_t instances,
                   size_t capacity, Engine &engine)
    : signature(signature), keyId(keyId),
      batch{instances, layOut(linked.inputs, instances, signature.ring),
            layOut(linked.outputs, instances, signature.ring)},
      capacity(capacity), engine(engine),
      transfers(engine.makeTransfers(batch, capacity)) {
  for (Buffer &buffer : buffers) {
    buffer.inputs.resize(instances);
    buffer.outputs.resize(instances);
    buffer.sources.resize(batch.inputs.limbs.size());
    buffer.targets.resize(batch.outputs.limbs.size());
  }
}

/// Reads and checks one set of inputs, and lists its input and output limbs in
/// its batch's buffer.
void Streamer::admit(size_t set, const LoadedProgram::Reader &read) {
  Buffer &buffer = bufferOf(set / batch.instances);
  size_t instance = set % batch.instances;
  std::vector<const EncryptedTensor *> inputs =
      read(set, buffer.inputs[instance]);
  checkInputCount(signature, inputs.size());
  auto *source = buffer.sources.data() + instance * batch.inputs.limbsEach;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!suits(*inputs[i], signature.inputs[i], degreeOf(signature.ring),
               keyId))
      checkTensor("the ciphertext for input " + std::to_string(i) + " of set " +
                      std::to_string(set),
                  *inputs[i], signature.ring, signature.inputs[i], keyId);
    source = listLimbs(*inputs[i], source);
  }

  std::vector<EncryptedTensor> &outputs = buffer.outputs[instance];
  if (outputs.empty())
    for (const ValueSpec &spec : signature.outputs)
      outputs.push_back(blankTensor(spec, keyId));
  auto *target = buffer.targets.data() + instance * batch.outputs.limbsEach;
  for (EncryptedTensor &tensor : outputs)
    target = listLimbs(tensor, target);
}

void Streamer::releaseInputs(size_t number) {
  for (std::vector<EncryptedTensor> &inputs : bufferOf(number).inputs)
    inputs.clear();
}

void Streamer::evaluateOnHost(size_t number) {
  Buffer &buffer = bufferOf(number);
  size_t degree = degreeOf(signature.ring);
  parallelFor(sizeOf(number) * batch.inputs.limbsEach, degree / kCopiesPerWord,
              [&](size_t i) {
                LimbAddress address = batch.inputs.limbs[i].address;
                engine.write(address.offset, address.prime, *buffer.sources[i]);
              });
  releaseInputs(number);
  engine.run();
  parallelFor(sizeOf(number) * batch.outputs.limbsEach, degree / kCopiesPerWord,
              [&](size_t i) {
                // An output is never mirrored.
                auto [offset, prime, shift, isMirrored] =
                    batch.outputs.limbs[i].address;
                std::vector<uint64_t> &limb = *buffer.targets[i];
                limb.resize(degree);
                engine.read(offset, prime,
                            std::span(limb).first(degree >> shift));
                for (size_t k = shift != 0 ? degree : 0; k-- != 0;)
                  limb[k] = limb[k >> shift];
              });
}

std::vector<PipelineStage> Streamer::makeDeviceStages() {
  using enum PipelineStage::Threads;
  size_t degree = degreeOf(signature.ring);
  // One thread copies more slowly than the link to a device does, so packing
  // and unpacking are split into tasks.
  auto forEachLimb = [&](const PackedLimbs &packed, uint64_t *words,
                         auto copy) {
    size_t step = std::max<size_t>(1, kTaskResidues / degree);
    auto work = [this, &packed, words, copy, step](size_t number, size_t task) {
      uint64_t *own =
          words + number % buffers.size() * batch.instances * packed.wordsEach;
      size_t end =
          std::min((task + 1) * step, sizeOf(number) * packed.limbsEach);
      for (size_t i = task * step; i < end; ++i)
        copy(bufferOf(number), i, packed.limbs[i].bits,
             own + packed.limbs[i].start);
    };
    size_t limbs = std::max<size_t>(1, packed.limbs.size());
    return PipelineStage{Shared, work, (limbs + step - 1) / step,
                         step * degree / kCopiesPerWord};
  };

  auto pack = [stores = chooseStores(batch, capacity)](
                  Buffer &buffer, size_t i, uint32_t bits, uint64_t *words) {
    packLimb(*buffer.sources[i], bits, words, stores);
  };
  auto start = [this](size_t number, size_t) {
    InterruptScope::check();
    transfers->start(number % buffers.size(), sizeOf(number));
    releaseInputs(number);
  };
  auto finish = [this](size_t number, size_t) {
    transfers->finish(number % buffers.size());
  };
  auto unpack = [degree](Buffer &buffer, size_t i, uint32_t bits,
                         const uint64_t *words) {
    buffer.targets[i]->resize(degree);
    unpackLimb(words, bits, *buffer.targets[i]);
  };
  return {forEachLimb(batch.inputs, transfers->inputs, pack),
          {Caller, start},
          {Own, finish},
          forEachLimb(batch.outputs, transfers->outputs, unpack)};
}

void Streamer::run(size_t sets, const LoadedProgram::Reader &read,
                   const LoadedProgram::Writer &write) {
  this->sets = sets;
  size_t instances = batch.instances;
  size_t readers =
      std::clamp<size_t>(sets, 1, std::min(instances, availableThreads()));
  auto admitSome = [&](size_t number, size_t task) {
    size_t size = sizeOf(number);
    for (size_t i = size * task / readers; i < size * (task + 1) / readers; ++i)
      admit(number * instances + i, read);
  };
  auto evaluate = [&](size_t number, size_t) { evaluateOnHost(number); };
  auto deliver = [&](size_t number, size_t) {
    for (size_t i = 0; i < sizeOf(number); ++i)
      write(number * instances + i, bufferOf(number).outputs[i]);
  };

  using enum PipelineStage::Threads;
  std::vector<PipelineStage> stages =
      transfers ? makeDeviceStages()
                : std::vector<PipelineStage>{{Caller, evaluate}};
  stages.insert(stages.begin(), {Shared, admitSome, readers, kWordsPerThread});
  stages.push_back({Own, deliver});
  runStages(stages, (sets + instances - 1) / instances, buffers.size());
}

} // namespace weft::detail
