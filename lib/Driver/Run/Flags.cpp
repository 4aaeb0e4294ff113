#include "Flags.h"
#include "llvm/ADT/STLExtras.h"

namespace weft {

template <class T>
static void merge(std::optional<T> &option, const std::optional<T> &flag,
                  const std::string &name) {
  if (flag && option && *option != *flag)
    throw Error("--" + name + " and --pipeline-options disagree");
  if (flag)
    option = flag;
}

/// The library calls a text that it cannot read a "bad option". Here the
/// message names the flag that the text came from.
static CompileOptions parsePipelineOptions(const std::string &text) {
  try {
    return parseCompileOptions(text);
  } catch (const Error &error) {
    if (StringRef rest = error.what(); rest.consume_front("bad option "))
      throw Error("bad --pipeline-options " + rest.str());
    throw;
  }
}

CompileOptions parseFlags(const CompileFlags &flags) {
  CompileOptions options = parsePipelineOptions(flags.pipelineOptions);
  CompileOptions parsedFlags;
  if (flags.security)
    parsedFlags.set("security", *flags.security);
  merge(options.entry, flags.entry, "entry");
  merge(options.security, parsedFlags.security, "security");
  merge(options.precision, flags.precision, "precision");
  merge(options.agreement, flags.agreement, "agreement");
  if (!flags.calibrate.empty() && !options.calibrate.empty())
    throw Error(
        "give --calibrate or calibrate= in --pipeline-options, not both");
  for (const std::string &path : flags.calibrate)
    options.calibrate.emplace_back(std::filesystem::path(path));
  llvm::append_range(options.secret, flags.secret);
  if (flags.target)
    options.target = parseCompileTarget(*flags.target);
  return options;
}

std::vector<std::string> listSourceFiles(const CompileFlags &flags,
                                         const CompileOptions &options) {
  std::vector<std::string> paths = {flags.program};
  for (const CompileOptions::Samples &samples : options.calibrate)
    paths.push_back(std::get<std::filesystem::path>(samples));
  return paths;
}

} // namespace weft
