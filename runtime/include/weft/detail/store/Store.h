// Saving and loading each kind of file. A loader checks the kind, the program,
// the size and every residue. It trusts its `program` argument, which must come
// from the compiler, or from `loadClient` or `loadSignature`.

#ifndef WEFT_DETAIL_STORE_STORE_H
#define WEFT_DETAIL_STORE_STORE_H

#include "weft/detail/store/StoredFile.h"

namespace weft::detail {

/// Checks and returns the signature that every kind of file holds.
Signature loadSignature(const StoredFile &file);
/// Refuses a file whose program has fewer than `minimum` bits of security.
void expectSecurity(const StoredFile &file, unsigned minimum);

void saveClient(const ByteSink &sink, const Signature &program);
Signature loadClient(const StoredFile &file);

struct ServerPart {
  /// The back end that the program was compiled for, as `--target` names it.
  std::string target;
  /// The compiled program and its weights, which only the compiler reads.
  std::string module;
};

void saveServer(const ByteSink &sink, const Signature &program,
                const ServerPart &part);
ServerPart loadServer(const StoredFile &file);

/// The first 8 bytes of the weights' SHA-256, or 0 if there are none.
uint64_t weightsChecksum(std::span<const double> weights);

void saveWeights(const ByteSink &sink, const Signature &program,
                 std::span<const double> weights);
std::vector<double> loadWeights(const StoredFile &file,
                                const Signature &program);

void saveSecretKey(const ByteSink &sink, const Secret &key);
std::unique_ptr<Secret> loadSecretKey(const StoredFile &file,
                                      const Signature &program);

void savePublicKey(const ByteSink &sink, const PublicEncryptor &key);
std::unique_ptr<PublicEncryptor> loadPublicKey(const StoredFile &file,
                                               const Signature &program);

/// Saving and loading hold at most one digit of one key in memory: the loaded
/// keys read each limb from the file when it is asked for.
void saveEvaluationKeys(const ByteSink &sink, const EvaluationKeySet &keys);
std::unique_ptr<EvaluationKeySet> loadEvaluationKeys(const StoredFile &file,
                                                     const Signature &program);
/// The size of the payload that `saveEvaluationKeys` writes.
uint64_t countEvaluationKeyBytes(const Signature &program);

/// The size of the payload that `saveTensors` writes for all results, or for
/// all inputs if the secret key has encrypted them.
uint64_t countSetBytes(const Signature &program, FileKind kind);

/// An encrypted tensor, and which of the program's inputs or results it is.
struct IndexedTensor {
  uint32_t index = 0;
  std::shared_ptr<EncryptedTensor> tensor;
};

/// `kind` is `Inputs` or `Results`.
void saveTensors(const ByteSink &sink, FileKind kind, const Signature &program,
                 const KeyId &keyId, std::span<const IndexedTensor> tensors);
std::vector<IndexedTensor> loadTensors(const StoredFile &file,
                                       const Signature &program);

/// As `saveTensors` and `loadTensors`, for a file that has all inputs, or all
/// results, once each and in order. A loaded file must have the same key id as
/// the file `keys`.
void saveEachTensor(const ByteSink &sink, FileKind kind,
                    const Signature &program, const KeyId &keyId,
                    std::vector<EncryptedTensor> tensors);
std::vector<EncryptedTensor> loadEachTensor(const StoredFile &file,
                                            FileKind kind,
                                            const Signature &program,
                                            const StoredFile &keys);

/// Throws unless a file of any kind loads for the program that it names.
void checkContents(const StoredFile &file);

} // namespace weft::detail

#endif // WEFT_DETAIL_STORE_STORE_H
