// The files that hold encrypted inputs or results.

#include "Frame.h"
#include "rlwe/Representation.h"
#include "support/Messages.h"
#include "weft/detail/store/Store.h"

#include <algorithm>

namespace weft::detail {
namespace {

/// The header of each tensor in the payload.
struct Entry {
  uint32_t index = 0;
  /// Whether each ciphertext's second polynomial is stored as its seed.
  uint32_t isSeeded = 0;
};

const std::vector<ValueSpec> &specsOf(const Signature &program, FileKind kind) {
  return kind == FileKind::Inputs ? program.inputs : program.outputs;
}

Entry entryOf(const IndexedTensor &indexed) {
  return {indexed.index,
          std::ranges::all_of(indexed.tensor->parts, [](const auto &part) {
            return part.maskSeed.has_value();
          })};
}

/// How many residues a file holds of each limb of a part's first polynomial: N,
/// or 1 for a guard. A guard's slots depend on values that the client should
/// not learn. With only the constant coefficient, it can decrypt just their
/// mean.
size_t countFirstResidues(const Ring &ring, const ValueSpec &spec,
                          size_t part) {
  return part < spec.countElementParts() ? degreeOf(ring) : 1;
}

uint64_t countTensorBytes(const Ring &ring, const ValueSpec &spec,
                          bool isSeeded) {
  uint64_t bytes = 0;
  for (size_t i = 0; i < spec.parts.size(); ++i) {
    uint64_t polynomial = countLimbBytes(ring, spec.parts[i].basis);
    bytes += polynomial / degreeOf(ring) * countFirstResidues(ring, spec, i) +
             (isSeeded ? sizeof(MaskSeed) : polynomial);
  }
  return bytes;
}

void readPart(PayloadReader &reader, const Ring &ring, bool isSeeded,
              size_t firstResidues, CiphertextData &part) {
  auto readLimbs = [&](Limbs &limbs, size_t residues) {
    for (size_t i = 0; i < limbs.size(); ++i) {
      limbs[i] = reader.readLimb(ring.primes[part.basis[i]], residues);
      if (residues == 1)
        limbs[i] = representationOf(ring).constantLimb(ring, limbs[i].front());
    }
  };
  readLimbs(part.polynomials[0], firstResidues);
  if (!isSeeded)
    return readLimbs(part.polynomials[1], degreeOf(ring));
  auto seed = reader.read<MaskSeed>();
  representationOf(ring).expandMask(ring, seed, part);
  part.maskSeed = seed;
}

void writePart(FileWriter &writer, const Ring &ring, bool isSeeded,
               size_t firstResidues, const CiphertextData &part) {
  auto writeLimbs = [&](const Limbs &limbs, size_t residues) {
    for (size_t i = 0; i < limbs.size(); ++i) {
      uint64_t q = ring.primes[part.basis[i]];
      if (residues == 1)
        writer.write(
            packLimb(std::array{representationOf(ring).constantCoefficient(
                         ring, part.basis[i], limbs[i])},
                     q));
      else
        writer.write(packLimb(limbs[i], q));
    }
  };
  writeLimbs(part.polynomials[0], firstResidues);
  if (!isSeeded)
    return writeLimbs(part.polynomials[1], degreeOf(ring));
  writer.write(viewOf(*part.maskSeed));
}

} // namespace

uint64_t countSetBytes(const Signature &program, FileKind kind) {
  uint64_t bytes = 0;
  for (const ValueSpec &spec : specsOf(program, kind))
    bytes += sizeof(Entry) +
             countTensorBytes(program.ring, spec, kind == FileKind::Inputs);
  return bytes;
}

void saveTensors(const ByteSink &sink, FileKind kind, const Signature &program,
                 const KeyId &keyId, std::span<const IndexedTensor> tensors) {
  const Ring &ring = program.ring;
  uint64_t size = 0;
  for (const IndexedTensor &indexed : tensors) {
    const ValueSpec &spec = specsOf(program, kind).at(indexed.index);
    checkTensor("a ciphertext", *indexed.tensor, ring, spec, keyId);
    size += sizeof(Entry) +
            countTensorBytes(ring, spec, entryOf(indexed).isSeeded != 0);
  }

  FileWriter writer(sink, kind, program, keyId, size);
  for (const IndexedTensor &indexed : tensors) {
    Entry entry = entryOf(indexed);
    writer.write(viewOf(entry));
    const ValueSpec &spec = specsOf(program, kind)[indexed.index];
    for (size_t i = 0; i < spec.parts.size(); ++i)
      writePart(writer, ring, entry.isSeeded, countFirstResidues(ring, spec, i),
                indexed.tensor->parts[i]);
  }
  writer.finish();
}

std::vector<IndexedTensor> loadTensors(const StoredFile &file,
                                       const Signature &program) {
  file.expect({FileKind::Inputs, FileKind::Results}, program);
  const std::vector<ValueSpec> &specs = specsOf(program, file.kind);
  std::vector<IndexedTensor> tensors;
  for (PayloadReader reader(file); reader.countLeft() != 0;) {
    auto [index, isSeeded] = reader.read<Entry>();
    if (index >= specs.size() || isSeeded > 1)
      file.refuse("it is damaged: it holds a tensor that the program lacks");
    if (uint64_t size = countTensorBytes(program.ring, specs[index], isSeeded);
        size > reader.countLeft())
      reader.expectLeft(size);

    EncryptedTensor tensor = blankTensor(specs[index], file.keyId);
    for (size_t i = 0; i < tensor.parts.size(); ++i)
      readPart(reader, program.ring, isSeeded,
               countFirstResidues(program.ring, specs[index], i),
               tensor.parts[i]);
    tensors.push_back(
        {index, std::make_shared<EncryptedTensor>(std::move(tensor))});
  }
  return tensors;
}

void saveEachTensor(const ByteSink &sink, FileKind kind,
                    const Signature &program, const KeyId &keyId,
                    std::vector<EncryptedTensor> tensors) {
  std::vector<IndexedTensor> indexed(tensors.size());
  for (uint32_t i = 0; i < tensors.size(); ++i)
    indexed[i] = {i, std::make_shared<EncryptedTensor>(std::move(tensors[i]))};
  saveTensors(sink, kind, program, keyId, indexed);
}

std::vector<EncryptedTensor> loadEachTensor(const StoredFile &file,
                                            FileKind kind,
                                            const Signature &program,
                                            const StoredFile &keys) {
  file.expect({kind}, program);
  file.expectKeysOf(keys);
  std::vector<IndexedTensor> indexed = loadTensors(file, program);
  size_t count = specsOf(program, kind).size();
  std::vector<EncryptedTensor> tensors;
  for (IndexedTensor &next : indexed)
    if (next.index == tensors.size())
      tensors.push_back(std::move(*next.tensor));
  if (tensors.size() != count || indexed.size() != count)
    file.refuse("it does not hold the program's " +
                counted(count, kind == FileKind::Inputs ? "input" : "result") +
                ", once each and in order");
  return tensors;
}

} // namespace weft::detail
