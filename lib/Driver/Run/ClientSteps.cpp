// The steps of the data's owner: keygen, encrypt and decrypt. They parse no IR,
// and build no code.

#include "Driver/Common/Progress.h"
#include "Inputs.h"
#include "Process.h"
#include "Results.h"
#include "weft/Compiler/Options.h"
#include "weft/Driver/Steps.h"
#include "weft/Error.h"
#include "weft/Runtime.h"

namespace weft::steps {

using rt::FileKind;
using Mode = rt::NewFile::Mode;

static Security parseSecurity(const std::string &level) {
  CompileOptions options;
  try {
    options.set("security", level);
  } catch (const Error &error) {
    throw Error(std::string("--") + error.what());
  }
  return *options.security;
}

/// Loads the client's part of a program. Whoever compiled it chose its
/// parameters, so they must have the security that the client asks for.
static Program loadClient(const std::string &path,
                          const std::string &security) {
  Security minimum = parseSecurity(security);
  // `Program::load` would also take a secret key's file for the app.
  if (rt::peekKind(path) == FileKind::SecretKey)
    rt::StoredFile(path).expect({FileKind::Client});
  return Program::load(path, minimum);
}

void keygen(const KeygenOptions &options) {
  std::string clientPath = rt::findPart(options.app, rt::kClientFileName);
  Program program = loadClient(clientPath, options.security);
  OutputFiles files(clientPath);
  // The secret key is published first, so that no other key exists without it.
  files.reserve(options.secretKey, FileKind::SecretKey,
                options.force ? Mode::Forced : Mode::Ordinary);
  auto reserveKey = [&](const std::string &path, FileKind kind) {
    files.reserve(path, kind);
    if (!options.force && rt::peekKind(path) == kind)
      throw Error("cannot write '" + path + "': it holds " +
                  std::string(rt::describe(kind)) +
                  " of another secret key; give --force to replace the file");
  };
  reserveKey(options.evaluationKeys, FileKind::EvaluationKeys);
  if (options.publicKey)
    reserveKey(*options.publicKey, FileKind::PublicKey);

  warnOfLostBits(program);
  reuseFreedMemory();
  Activity activity(getTerminalObserver(), "Making keys");
  SecretKey secret = SecretKey::generate(program);
  auto write = [&](const std::string &path, const auto &key) {
    files.write(path, [&](const ByteSink &sink) { key.serialize(sink); });
  };
  if (options.publicKey)
    write(*options.publicKey, secret.makePublicKey());
  write(options.evaluationKeys, secret.streamEvaluationKeys());
  write(options.secretKey, secret);
  files.commit();
}

void encrypt(const EncryptOptions &options) {
  std::string clientPath = rt::findPart(options.app, rt::kClientFileName);
  Program program = loadClient(clientPath, options.security);
  auto eitherKey = KeyFile(options.key).encryptionKey(program);
  SmallVector<Slots> inputs = readSecretInputs(program, options.inputs);

  SmallVector<std::string> read = {clientPath, options.key};
  llvm::append_range(read, options.inputs);
  OutputFiles files(read);
  files.reserve(options.output, FileKind::Inputs);

  Activity activity(getTerminalObserver(), "Encrypting");
  std::vector<Ciphertext> ciphertexts;
  for (const Slots &input : inputs)
    ciphertexts.push_back(std::visit(
        [&](const auto &key) { return key.encrypt(ciphertexts.size(), input); },
        eitherKey));
  files.write(options.output, [&](const ByteSink &sink) {
    serializeCiphertexts(ciphertexts, sink);
  });
  files.commit();
}

void decrypt(const DecryptOptions &options) {
  KeyFile keyFile(options.secretKey);
  Program program = keyFile.program();
  checkOutputCount(program.name(), program.outputCount(), options.outputs);
  SecretKey secret = keyFile.secretKey(program);
  std::vector<Ciphertext> ciphertexts =
      keyFile.loadOutputs(program, options.input);
  OutputFiles files({options.secretKey, options.input});
  for (const std::string &path : options.outputs)
    files.reserve(path);

  SmallVector<Slots> results;
  for (auto [index, ciphertext] : llvm::enumerate(ciphertexts))
    results.push_back(secret.decryptComplex(index, ciphertext));
  warnOfLostBits(program);
  deliver(program, ArrayRef(&results, 1), options.outputs, files);
}

} // namespace weft::steps
