// What he-run does in separate steps, for a client and a server.
//
// `app` is the folder that `compile` writes, or the one part of it that a step
// needs. A step that fails throws `weft::Error`, and has written nothing.

#ifndef WEFT_DRIVER_STEPS_H
#define WEFT_DRIVER_STEPS_H

#include "weft/Driver/Run.h"

namespace weft::steps {

void compile(const CompileFlags &flags, const std::string &app);

struct KeygenOptions {
  std::string app;
  std::string secretKey;
  std::string evaluationKeys;
  std::optional<std::string> publicKey;
  /// Whether the secret key may replace a file.
  bool force = false;
  /// The least security that the client accepts: 128, 192, 256 or none.
  std::string security = "128";
};

void keygen(const KeygenOptions &options);

struct EncryptOptions {
  std::string app;
  /// The file of the secret key, or of the public key.
  std::string key;
  /// A file for each secret argument.
  std::vector<std::string> inputs;
  std::string output;
  /// The least security that the client accepts, as for `keygen`.
  std::string security = "128";
};

void encrypt(const EncryptOptions &options);

struct EvalOptions {
  std::string app;
  std::string evaluationKeys;
  /// An input file and an output file for each evaluation.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> publicInputs;
  /// A target to run on, in place of the one that the program was compiled for.
  std::optional<std::string> target;
  /// Where to write a report, if anywhere. Its time is the median of `repeat`
  /// evaluations of the first input.
  std::string report;
  unsigned repeat = 1;
};

void eval(const EvalOptions &options);

/// Decryption takes no app: the secret key's file describes the program.
struct DecryptOptions {
  std::string secretKey;
  std::string input;
  /// A file for each result, or none to print them.
  std::vector<std::string> outputs;
};

void decrypt(const DecryptOptions &options);

/// Checks a file, or each part of an app, and prints what it holds.
void inspect(const std::string &path);

} // namespace weft::steps

#endif // WEFT_DRIVER_STEPS_H
