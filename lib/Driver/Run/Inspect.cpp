// Prints what a stored file holds.

#include "weft/Cost/ProgramStatistics.h"
#include "weft/Driver/Steps.h"
#include "weft/Params/Basis.h"
#include "weft/contract/Names.h"
#include "weft/detail/store/Store.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

namespace weft::steps {

namespace fs = std::filesystem;
using rt::FileKind;

static std::string describe(const rt::TensorSpec &spec) {
  std::string text;
  llvm::raw_string_ostream os(text);
  os << (spec.isComplex ? "complex " : "");
  if (spec.shape.empty())
    os << "scalar";
  llvm::interleave(spec.shape, os, "x");
  os << llvm::format(" in [%g, %g]", spec.low, spec.high);
  if (!spec.featureRanges.empty())
    os << " and a range for each of " << spec.featureRanges.size()
       << " features";
  if (spec.resolution != 0)
    os << llvm::format(", in steps of %g", spec.resolution);
  for (auto [column, resolution] : llvm::enumerate(spec.columnResolutions))
    os << (column == 0 ? ", in steps of " : " ")
       << llvm::format("%g", resolution);
  if (spec.isOneHot)
    os << ", one-hot";
  if (!spec.columns.empty())
    llvm::interleave(llvm::map_range(spec.columns, rt::quote),
                     os << ", columns ", " ");
  return text;
}

static std::string describe(const rt::ValueSpec &spec) {
  std::string text =
      llvm::formatv("{0}, in {1} ciphertext(s) of {2} slot(s){3}",
                    describe(static_cast<const rt::TensorSpec &>(spec)),
                    spec.countElementParts(), spec.slots,
                    spec.isPacked ? ", zero elsewhere" : "");
  if (spec.error != 0)
    text += llvm::formatv(", off by at most 2^{0}", std::ilogb(spec.error));
  for (const rt::GuardSpec &guard : spec.guards)
    text += guard.kind == rt::GuardSpec::Kind::Range
                ? ", with a guard of ranges"
                : ", with a guard of ties";
  return text;
}

static std::string describeSize(uint64_t bytes) {
  return llvm::formatv("{0} bytes ({1})", bytes, rns::formatBytes(bytes));
}

static void print(raw_ostream &os, const fs::path &path,
                  const rt::StoredFile &file) {
  rt::checkContents(file);
  auto field = [&](const Twine &name, const auto &value) {
    os << llvm::formatv("{0,-17} {1}\n", name + ":", value);
  };
  const rt::Signature &program = file.signature;
  const rt::Ring &ring = program.ring;

  field("file", path.string());
  field("kind", rt::describe(file.kind));
  field("version", file.version);
  field("size", describeSize(file.size));
  field("key id", file.keyId == rt::KeyId{} ? "none" : rt::toHex(file.keyId));
  field("program", rt::quote(program.name));
  field("parameter hash", rt::toHex(rt::parameterHash(program)));
  if (file.kind == FileKind::Server)
    field("target",
          StringRef(rt::quote(rt::loadServer(file).target)).trim('\''));
  field("security",
        ring.security ? std::to_string(ring.security) + " bits" : "none");
  field("precision",
        std::to_string(program.precision) + " bits" +
            (program.askedPrecision != 0
                 ? ", lowered from " + std::to_string(program.askedPrecision) +
                       " by a fixed degree"
                 : ""));
  if (ring.modulusBits != 0)
    field("ring", llvm::formatv("N = 2^{0}, big integers modulo 2^{1}",
                                ring.logN, ring.modulusBits));
  else
    field("ring", llvm::formatv("N = 2^{0}, {1} prime(s) of {2:f0} bits in all",
                                ring.logN, ring.primes.size(),
                                std::ceil(modulusBits(ring.primes))));
  field("evaluation keys",
        llvm::formatv("{0}, stored in {1}", program.keys.size(),
                      describeSize(rt::countEvaluationKeyBytes(program))));
  auto fields = [&](StringRef noun, const auto &specs) {
    for (auto [index, spec] : llvm::enumerate(specs))
      field(noun + " " + Twine(index), describe(spec));
  };
  fields("input", program.inputs);
  fields("public input", program.publicInputs);
  fields("result", program.outputs);
}

void inspect(const std::string &path) {
  SmallVector<fs::path> parts;
  for (std::string_view name : {rt::kClientFileName, rt::kServerFileName})
    if (std::error_code ignored; fs::exists(fs::path(path) / name, ignored))
      parts.push_back(fs::path(path) / name);
  if (parts.empty())
    parts.push_back(rt::findPart(path, rt::kClientFileName));

  // Nothing is printed unless every part passes its checks.
  std::string text;
  llvm::raw_string_ostream os(text);
  std::optional<rt::Signature> program;
  for (const fs::path &part : parts) {
    rt::StoredFile file(part);
    if (program)
      file.expect({FileKind::Server}, *program);
    print(os << (program ? "\n" : ""), part, file);
    program = file.signature;
  }
  llvm::outs() << text;
}

} // namespace weft::steps
