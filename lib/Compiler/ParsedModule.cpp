#include "ParsedModule.h"

#include "CheckNesting.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/Parser/Parser.h"
#include "weft/Import/ForeignDialects.h"
#include "weft/Pipelines/PassLocation.h"
#include "weft/Pipelines/Pipeline.h"
#include "weft/Support/LayerName.h"
#include "weft/detail/store/StoredFile.h"

namespace weft {

using Severity = CompileDiagnostic::Severity;

static std::optional<CompileDiagnostic::Location> findLine(Location location) {
  auto line = location->findInstanceOf<FileLineColRange>();
  if (!line)
    return std::nullopt;
  return CompileDiagnostic::Location{
      line.getFilename().str(), line.getStartLine(), line.getStartColumn()};
}

static Severity convert(DiagnosticSeverity severity) {
  return severity == DiagnosticSeverity::Error     ? Severity::Error
         : severity == DiagnosticSeverity::Warning ? Severity::Warning
                                                   : Severity::Remark;
}

namespace {
/// A base class, so that the stream exists before the handler that writes to
/// it.
struct TextBuffer {
  std::string text;
  llvm::raw_string_ostream stream{text};
};
} // namespace

/// Turns MLIR's diagnostics into `CompileDiagnostic`s. MLIR's own handler
/// renders their text, with the source's lines.
class ParsedModule::Collector : TextBuffer, public SourceMgrDiagnosticHandler {
public:
  explicit Collector(ParsedModule &owner)
      : SourceMgrDiagnosticHandler(owner.files, &owner.context, stream) {
    setHandler([this, &owner](Diagnostic &diagnostic) {
      explainForeignSyntax(diagnostic);
      CompileDiagnostic collected = collect(diagnostic);
      if (collected.severity == Severity::Error)
        owner.errors.push_back(std::move(collected));
      else if (owner.onWarning)
        owner.onWarning(collected);
    });
  }

private:
  CompileDiagnostic collect(Diagnostic &diagnostic) {
    auto collected = CompileDiagnostic::withoutLocation(
        convert(diagnostic.getSeverity()), diagnostic.str());
    collected.location = findLine(diagnostic.getLocation());
    collected.layer = getLayerName(diagnostic.getLocation());
    for (Diagnostic &note : diagnostic.getNotes())
      collected.notes.push_back({findLine(note.getLocation()), note.str()});
    // An error in an option has no line to show.
    if (isa<UnknownLoc>(diagnostic.getLocation()) &&
        collected.severity == Severity::Error)
      return collected;
    emitDiagnostic(diagnostic);
    collected.text = std::exchange(text, {});
    return collected;
  }
};

ParsedModule::ParsedModule(WarningHandler onWarning)
    : onWarning(std::move(onWarning)),
      context(MLIRContext::Threading::DISABLED),
      collector(std::make_unique<Collector>(*this)) {
  DialectRegistry registry;
  registerDialects(registry);
  trackFunctionOfPasses(registry);
  context.appendDialectRegistry(registry);
  context.allowUnregisteredDialects();
  context.printOpOnDiagnostic(false);
}

static std::unique_ptr<llvm::MemoryBuffer> readFile(const std::string &path) {
  if (std::optional<rt::FileKind> kind =
          rt::peekKind(rt::findPart(path, rt::kServerFileName)))
    throw Error("'" + path + "' holds " + std::string(rt::describe(*kind)) +
                ", not MLIR; see he-run --help for the steps that take it");
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    throw Error("cannot read '" + path + "': " + buffer.getError().message());
  return std::move(*buffer);
}

ParsedModule::ParsedModule(const Source &source, WarningHandler onWarning)
    : ParsedModule(std::move(onWarning)) {
  parse(source.text
            ? llvm::MemoryBuffer::getMemBufferCopy(*source.text, source.name)
            : readFile(source.name));
  DialectResourceBlobManager &resources =
      DenseResourceElementsHandle::getManagerInterface(&context)
          .getBlobManager();
  // Each blob shares its bytes with the source, and keeps them alive.
  for (const auto &[name, bytes] : source.blobs)
    if (DialectResourceBlobManager::BlobEntry *entry = resources.lookup(name))
      entry->setBlob(UnmanagedAsmResourceBlob::allocateWithAlign(
          {bytes->data(), bytes->size()}, alignof(double),
          [bytes](void *, size_t, size_t) {}));
}

ParsedModule::~ParsedModule() = default;

void ParsedModule::parse(std::unique_ptr<llvm::MemoryBuffer> buffer) {
  checkNesting(*buffer);
  files.AddNewSourceBuffer(std::move(buffer), SMLoc());
  module = parseSourceFile<ModuleOp>(files, &context);
  require(success(static_cast<bool>(module)));
}

void ParsedModule::require(LogicalResult result) {
  if (failed(result))
    throw SourceError(std::exchange(errors, {}));
}

} // namespace weft
