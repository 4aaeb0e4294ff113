// `weft::Program`, which describes a compiled program to its client.

#include "Storage.h"
#include "contract/Checks.h"
#include "weft/detail/api/Handles.h"

namespace weft {

using namespace detail;

Program::Program(const CompiledProgram &compiled)
    : Program(
          std::shared_ptr<const CompiledProgram>(&compiled, [](auto *) {})) {}

Program Handles::wrap(Signature signature) {
  auto client = std::make_shared<CompiledProgram>();
  client->signature = std::move(signature);
  return Program(std::move(client));
}

static Program readClient(const StoredFile &file, Security minimum) {
  file.expect({FileKind::Client, FileKind::SecretKey});
  Signature signature =
      file.kind == FileKind::Client ? loadClient(file) : loadSignature(file);
  expectSecurity(file, static_cast<unsigned>(minimum));
  return Handles::wrap(std::move(signature));
}

Program Program::load(const std::filesystem::path &path, Security minimum) {
  return readClient(StoredFile(findPart(path, kClientFileName)), minimum);
}

void Program::save(const std::filesystem::path &path) const {
  saveFile(path, FileKind::Client,
           [&](const ByteSink &sink) { serialize(sink); });
}

Program Program::deserialize(std::string_view bytes, Security minimum) {
  return readClient(openBytes(bytes), minimum);
}

void Program::serialize(const ByteSink &sink) const {
  saveClient(sink, compiled->signature);
}

std::string Program::serialize() const {
  std::string bytes;
  serialize(appendTo(bytes));
  return bytes;
}

std::string_view Program::name() const { return compiled->signature.name; }

unsigned Program::security() const { return compiled->signature.ring.security; }

unsigned Program::precision() const { return compiled->signature.precision; }

unsigned Program::requestedPrecision() const {
  unsigned asked = compiled->signature.askedPrecision;
  return asked != 0 ? asked : precision();
}

size_t Program::inputCount() const { return compiled->signature.inputs.size(); }

size_t Program::publicInputCount() const {
  return compiled->signature.publicInputs.size();
}

size_t Program::outputCount() const {
  return compiled->signature.outputs.size();
}

std::vector<int64_t> Program::inputShape(size_t input) const {
  return inputSpec(compiled->signature, input).shape;
}

std::vector<int64_t> Program::publicInputShape(size_t input) const {
  return publicInputSpec(compiled->signature, input).shape;
}

std::vector<int64_t> Program::outputShape(size_t output) const {
  return outputSpec(compiled->signature, output).shape;
}

std::vector<std::string> Program::inputColumns(size_t input) const {
  return inputSpec(compiled->signature, input).columns;
}

std::vector<std::string> Program::publicInputColumns(size_t input) const {
  return publicInputSpec(compiled->signature, input).columns;
}

bool Program::isInputBatched(size_t input) const {
  return inputSpec(compiled->signature, input).isBatched;
}

bool Program::isOutputBatched(size_t output) const {
  return outputSpec(compiled->signature, output).isBatched;
}

bool Program::isInputComplex(size_t input) const {
  return inputSpec(compiled->signature, input).isComplex;
}

bool Program::isOutputInteger(size_t output) const {
  return outputSpec(compiled->signature, output).finish == Finish::Round;
}

bool Program::isOutputComplex(size_t output) const {
  return outputSpec(compiled->signature, output).isComplex;
}

void Program::checkInput(size_t input,
                         std::span<const Complex> elements) const {
  detail::checkInput(inputSpec(compiled->signature, input), elements);
}

void Program::checkPublicInput(size_t input,
                               std::span<const Complex> elements) const {
  detail::checkInput(publicInputSpec(compiled->signature, input), elements);
}

} // namespace weft
