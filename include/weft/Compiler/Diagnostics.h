// How the compiler library reports errors, warnings and progress. Include
// weft/Compiler.h for them.

#ifndef WEFT_COMPILER_DIAGNOSTICS_H
#define WEFT_COMPILER_DIAGNOSTICS_H

#include "weft/Error.h"

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

/// An error, a warning or a remark, with its notes.
struct CompileDiagnostic {
  enum class Severity { Error, Warning, Remark };

  /// A place in the source. Lines and columns count from 1.
  struct Location {
    std::string file;
    unsigned line = 0;
    unsigned column = 0;
  };

  struct Note {
    std::optional<Location> location;
    std::string message;
  };

  /// A diagnostic that has no place in the source, such as for a bad option.
  static CompileDiagnostic withoutLocation(Severity severity,
                                           const std::string &message) {
    std::string label = severity == Severity::Error     ? "error: "
                        : severity == Severity::Warning ? "warning: "
                                                        : "remark: ";
    return {severity, std::nullopt, message, {}, label + message + '\n'};
  }

  Severity severity = Severity::Error;
  std::optional<Location> location;
  std::string message;
  std::vector<Note> notes;
  /// All of the above as he-run prints it, with the source's lines.
  std::string text;
  /// The name that the location has, as in `loc("conv1")`, or else empty.
  std::string layer{};
};

/// A refusal that comes with diagnostics. `what()` is the first one's place and
/// message, as in "f.mlir:3:8: dynamic shapes are not supported".
class SourceError : public Error {
public:
  explicit SourceError(std::vector<CompileDiagnostic> diagnostics)
      : Error(summarize(diagnostics)), diagnostics(std::move(diagnostics)) {}

  std::vector<CompileDiagnostic> diagnostics;

private:
  static std::string summarize(const std::vector<CompileDiagnostic> &all) {
    if (all.empty())
      return "the program was refused";
    const auto &place = all.front().location;
    if (!place && !all.front().layer.empty())
      return "in layer '" + all.front().layer + "': " + all.front().message;
    return (place ? place->file + ':' + std::to_string(place->line) + ':' +
                        std::to_string(place->column) + ": "
                  : "") +
           all.front().message;
  }
};

/// Callbacks that follow a long call while it runs. Each may be empty. They run
/// on the calling thread. An exception from one escapes from the call that it
/// follows, even from `compile`.
struct Observer {
  /// Called when an activity such as "Compiling" starts, and again when it
  /// ends, whether or not it succeeded. Activities do not overlap.
  std::function<void(std::string_view activity, bool hasEnded)> onProgress{};
  /// Called for each warning or remark.
  std::function<void(const CompileDiagnostic &)> onWarning{};
  /// Called during "Compiling" with the name of the pass that is now running,
  /// such as "rns-fuse", or with an empty text between passes.
  std::function<void(std::string_view pass)> onPass{};
};

} // namespace weft

#endif // WEFT_COMPILER_DIAGNOSTICS_H
