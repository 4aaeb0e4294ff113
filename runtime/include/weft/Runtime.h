// The public interface: calling a compiled program from C++.
//
//   weft::SecretKey secret = weft::SecretKey::generate(program);
//   weft::Evaluator evaluator(program, secret.makeEvaluationKeys(), weights);
//   std::vector inputs = {secret.encrypt(0, pixels)};
//   std::vector<double> scores =
//       secret.decrypt(0, evaluator.evaluate(inputs)[0]);
//
// Every class is a handle. A copy is cheap and shares the object, which lives
// as long as any handle does; moving copies, so no handle is ever empty. Member
// functions may be called from several threads at once. Tensors are flat and in
// row-major order. Every refusal throws `weft::Error`.
//
// Files are those of he-run. `save` writes the whole file or leaves the old
// one, and replaces a stored program or key only by another of its kind. `load`
// refuses a file that is damaged, of another kind, or for another program.
// `serialize` and `deserialize` do the same with the file's bytes in memory.

#ifndef WEFT_RUNTIME_H
#define WEFT_RUNTIME_H

#include "weft/Error.h"

#include <complex>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace weft {

namespace detail {
struct CiphertextState;
struct CompiledProgram;
struct EvaluatorState;
class EvaluationKeySet;
class PublicEncryptor;
class Secret;
class StoredFile;
/// Gives Weft's own code the objects that the classes below hold.
struct Handles;

/// A shared pointer that is copied when it is moved, and so is never null.
template <class T> struct Handle : std::shared_ptr<T> {
  Handle(std::shared_ptr<T> object) : std::shared_ptr<T>(std::move(object)) {}
  Handle(const Handle &) = default;
  Handle &operator=(const Handle &) = default;
};
} // namespace detail

/// Receives serialized bytes in order, a piece at a time, so that keys can be
/// sent without ever being whole in memory.
using ByteSink = std::function<void(std::string_view)>;

/// A level of security. Each value is its number of bits.
enum class Security : std::uint16_t {
  None = 0,
  Bits128 = 128,
  Bits192 = 192,
  Bits256 = 256,
};

/// A compiled program. It comes from a generated header, from `load`, or from
/// `App::program` in weft/Compiler.h.
class Program {
public:
  /// For generated headers. `compiled` must have static lifetime.
  explicit Program(const detail::CompiledProgram &compiled);
  explicit Program(const detail::CompiledProgram &&) = delete;

  /// Reads the client's part of a program: from its file, from the folder that
  /// `he-run compile` wrote, or from a secret key's file, which has a copy. It
  /// has no code, so no `Evaluator` can be made from it. Whoever compiled the
  /// program chose its parameters, so less security than `minimum` is refused.
  static Program load(const std::filesystem::path &path,
                      Security minimum = Security::Bits128);
  /// Writes the client's part, which holds no code and no weights.
  void save(const std::filesystem::path &path) const;
  static Program deserialize(std::string_view bytes,
                             Security minimum = Security::Bits128);
  std::string serialize() const;
  void serialize(const ByteSink &sink) const;

  std::string_view name() const;
  /// The bits of security that the parameters give, or 0 if they claim none.
  unsigned security() const;
  /// The bits of precision that the results were compiled for.
  unsigned precision() const;
  /// The bits that the program's author asked for. `precision` is lower if a
  /// polynomial of a fixed degree cannot give so many.
  unsigned requestedPrecision() const;
  /// Inputs are the secret arguments, and public inputs the others. Each kind
  /// is numbered from 0, in the order of the source.
  std::size_t inputCount() const;
  std::size_t publicInputCount() const;
  std::size_t outputCount() const;
  /// A scalar's shape is empty.
  std::vector<std::int64_t> inputShape(std::size_t input) const;
  std::vector<std::int64_t> publicInputShape(std::size_t input) const;
  std::vector<std::int64_t> outputShape(std::size_t output) const;
  /// The names of a table's columns, as in a CSV header. Empty if it has none.
  std::vector<std::string> inputColumns(std::size_t input) const;
  std::vector<std::string> publicInputColumns(std::size_t input) const;
  bool isInputComplex(std::size_t input) const;
  bool isOutputComplex(std::size_t output) const;
  /// Whether decryption gives exact integers.
  bool isOutputInteger(std::size_t output) const;
  /// Whether the first dimension counts the rows of a batch, as `he.batch`
  /// says.
  bool isInputBatched(std::size_t input) const;
  bool isOutputBatched(std::size_t output) const;

  /// Throws if `encrypt`, or `Evaluator::setPublicInputs`, would refuse these
  /// elements. Neither check needs a key.
  void checkInput(std::size_t input,
                  std::span<const std::complex<double>> elements) const;
  void checkPublicInput(std::size_t input,
                        std::span<const std::complex<double>> elements) const;

private:
  friend struct detail::Handles;
  explicit Program(std::shared_ptr<const detail::CompiledProgram> compiled)
      : compiled(std::move(compiled)) {}
  detail::Handle<const detail::CompiledProgram> compiled;
};

/// One encrypted input or output of a program: a whole tensor, of any size. One
/// that was encrypted as input 0 is refused as input 1.
class Ciphertext {
private:
  friend struct detail::Handles;
  explicit Ciphertext(std::shared_ptr<const detail::CiphertextState> state)
      : state(std::move(state)) {}
  detail::Handle<const detail::CiphertextState> state;
};

/// Writes one or more ciphertexts of one key, all inputs or all outputs. he-run
/// takes a file that has each input, or each output, once and in order.
void saveCiphertexts(std::span<const Ciphertext> ciphertexts,
                     const std::filesystem::path &path);
std::vector<Ciphertext> loadCiphertexts(const Program &program,
                                        const std::filesystem::path &path);

/// As `saveCiphertexts` and `loadCiphertexts`, with the file's bytes in memory.
std::string serializeCiphertexts(std::span<const Ciphertext> ciphertexts);
void serializeCiphertexts(std::span<const Ciphertext> ciphertexts,
                          const ByteSink &sink);
std::vector<Ciphertext> deserializeCiphertexts(const Program &program,
                                               std::string_view bytes);

/// The relinearization and rotation keys that an evaluator needs from the
/// secret key's owner. They cannot decrypt.
class EvaluationKeys {
public:
  /// The keys stay in the file, which is kept open, until they are used.
  static EvaluationKeys load(const Program &program,
                             const std::filesystem::path &path);
  void save(const std::filesystem::path &path) const;
  /// Keeps a copy of the bytes.
  static EvaluationKeys deserialize(const Program &program,
                                    std::string_view bytes);
  std::string serialize() const;
  void serialize(const ByteSink &sink) const;

private:
  friend struct detail::Handles;
  friend class SecretKey;
  explicit EvaluationKeys(std::shared_ptr<const detail::EvaluationKeySet> keys)
      : keys(std::move(keys)) {}
  detail::Handle<const detail::EvaluationKeySet> keys;
};

/// Lets others encrypt a program's inputs. It cannot decrypt.
class PublicKey {
public:
  static PublicKey load(const Program &program,
                        const std::filesystem::path &path);
  void save(const std::filesystem::path &path) const;
  static PublicKey deserialize(const Program &program, std::string_view bytes);
  std::string serialize() const;
  void serialize(const ByteSink &sink) const;

  /// As `SecretKey::encrypt`.
  Ciphertext encrypt(std::size_t input, std::span<const double> elements) const;
  Ciphertext encrypt(std::size_t input,
                     std::span<const std::complex<double>> elements) const;

private:
  friend struct detail::Handles;
  friend class SecretKey;
  PublicKey(const Program &program,
            std::shared_ptr<detail::PublicEncryptor> key)
      : program(program), key(std::move(key)) {}
  Program program;
  detail::Handle<detail::PublicEncryptor> key;
};

/// Whether a secret key may replace a file.
enum class Overwrite : std::uint8_t { No, Yes };

/// The secret key for one program. It is wiped when its last handle goes.
class SecretKey {
public:
  /// Draws a new key from the operating system's randomness.
  static SecretKey generate(const Program &program);

  static SecretKey load(const Program &program,
                        const std::filesystem::path &path);
  /// Only its owner can read the file.
  void save(const std::filesystem::path &path,
            Overwrite overwrite = Overwrite::No) const;
  static SecretKey deserialize(const Program &program, std::string_view bytes);
  /// The bytes are the key itself. Wiping them is left to the caller.
  std::string serialize() const;
  void serialize(const ByteSink &sink) const;

  /// Encrypts the input with this index. The elements must be as many as its
  /// shape says, finite, and within the range that it was compiled for.
  Ciphertext encrypt(std::size_t input, std::span<const double> elements) const;
  Ciphertext encrypt(std::size_t input,
                     std::span<const std::complex<double>> elements) const;

  /// Decrypts the output with this index, which must be real. It is right to
  /// the program's precision, or else refused. The result is rounded, since
  /// exact noise reveals the key.
  std::vector<double> decrypt(std::size_t output,
                              const Ciphertext &ciphertext) const;
  /// As `decrypt`, for an output that is real or complex.
  std::vector<std::complex<double>>
  decryptComplex(std::size_t output, const Ciphertext &ciphertext) const;

  /// The bits of precision that an output has, up to `Program::precision`. It
  /// tells by how much one that `decrypt` refuses as too small falls short.
  unsigned estimatePrecision(std::size_t output,
                             const Ciphertext &ciphertext) const;

  /// Each call gives the same keys, also after `save` and `load`.
  PublicKey makePublicKey() const;
  EvaluationKeys makeEvaluationKeys() const;
  /// The keys of `makeEvaluationKeys`, computed piece by piece each time they
  /// are saved, serialized or read by an evaluator. They take almost no memory,
  /// but the handle keeps this secret key alive.
  EvaluationKeys streamEvaluationKeys() const;

private:
  friend struct detail::Handles;
  SecretKey(const Program &program, std::shared_ptr<detail::Secret> key)
      : program(program), key(std::move(key)) {}
  Program program;
  detail::Handle<detail::Secret> key;
};

/// The file of any kind of key. It is opened only once, so it may be a pipe.
/// Each function refuses a file of another kind, or for another program.
class KeyFile {
public:
  explicit KeyFile(const std::filesystem::path &path);

  /// The program that a secret key's file describes, whatever its security.
  Program program() const;
  SecretKey secretKey(const Program &program) const;
  /// The secret key or the public key, whichever the file holds.
  std::variant<SecretKey, PublicKey>
  encryptionKey(const Program &program) const;
  EvaluationKeys evaluationKeys(const Program &program) const;

  /// Reads a file that has all of the program's inputs, or all outputs, in
  /// order. Ciphertexts of another key are refused, with both files' names.
  std::vector<Ciphertext> loadInputs(const Program &program,
                                     const std::filesystem::path &path) const;
  std::vector<Ciphertext> loadOutputs(const Program &program,
                                      const std::filesystem::path &path) const;

private:
  detail::Handle<const detail::StoredFile> file;
};

/// A program that is loaded on its target, with its keys and weights. On a CPU,
/// it also works in a child that was forked between calls. A CUDA one stays on
/// the GPU that was current when it was made, and refuses a forked child.
class Evaluator {
public:
  /// `weightsPath` is the file that was emitted with the program. It may be
  /// left out if the program has no weights. The keys are copied, so dropping
  /// `keys` afterwards frees their memory.
  Evaluator(const Program &program, const EvaluationKeys &keys,
            const std::filesystem::path &weightsPath = {});

  /// Gives this evaluator and its copies the elements of each public input, for
  /// all evaluations until the next call. They are checked as by `encrypt`.
  void setPublicInputs(std::span<const std::vector<double>> inputs);

  /// Computes the program's outputs. Calls on one evaluator and its copies take
  /// turns.
  std::vector<Ciphertext> evaluate(std::span<const Ciphertext> inputs) const;

  /// As `evaluate`, for each of any number of sets of inputs. It runs as many
  /// at a time as the program has `instances`, and transfers others meanwhile.
  std::vector<std::vector<Ciphertext>>
  evaluateMany(std::span<const std::vector<Ciphertext>> sets) const;

  /// Returns the inputs of one set. Several threads may call it at once.
  using SetReader = std::function<std::vector<Ciphertext>(std::size_t set)>;
  /// Receives the outputs of one set. One thread calls it, for each in order.
  using SetWriter =
      std::function<void(std::size_t set, std::vector<Ciphertext>)>;
  /// As `evaluateMany`, but only the few sets under way are in memory. An
  /// exception from `read` or `write` ends the stream, and is thrown again.
  void evaluateStream(std::size_t sets, const SetReader &read,
                      const SetWriter &write) const;

private:
  friend struct detail::Handles;
  Evaluator(const Program &program,
            std::shared_ptr<detail::EvaluatorState> state)
      : program(program), state(std::move(state)) {}
  Program program;
  detail::Handle<detail::EvaluatorState> state;
};

} // namespace weft

#endif // WEFT_RUNTIME_H
