#include "ProgramCache.h"

#include "Host.h"
#include "Progress.h"
#include "weft/Error.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/SHA256.h"

#include <dlfcn.h>
#include <filesystem>
#include <fstream>
#include <set>

namespace weft {

namespace fs = std::filesystem;

static std::string readFile(const fs::path &path) {
  auto buffer = llvm::MemoryBuffer::getFile(path.string());
  return buffer ? (*buffer)->getBuffer().str() : "";
}

static void appendToFile(const fs::path &path, const std::string &bytes) {
  std::ofstream file(path, std::ios::binary | std::ios::app);
  if (!(file << bytes).flush())
    throw Error("cannot write '" + path.string() + "'");
}

static std::string hash(StringRef bytes) {
  return llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(bytes)),
                     /*LowerCase=*/true);
}

/// Covers all that the library depends on: the source, the runtime's headers,
/// the flags and the compiler's build.
static std::string getKey(const std::string &source,
                          ArrayRef<std::string> command,
                          const fs::path &include) {
  std::string content = source + llvm::join(command, "\n");
  content +=
      std::to_string(fs::file_size(command.front())) + ' ' +
      std::to_string(
          fs::last_write_time(command.front()).time_since_epoch().count());
  std::set<fs::path> headers;
  for (const fs::directory_entry &entry :
       fs::recursive_directory_iterator(include / "weft/detail/"))
    if (entry.is_regular_file())
      headers.insert(entry.path());
  for (const fs::path &header : headers)
    content += readFile(header);
  return hash(content).substr(0, 32);
}

/// A library ends with the hash of the rest, which the loader ignores. Mapping
/// a truncated one would crash.
static bool isIntact(const fs::path &library) {
  constexpr size_t digits = 64;
  std::string bytes = readFile(library);
  return bytes.size() > digits &&
         StringRef(bytes).ends_with(hash(StringRef(bytes).drop_back(digits)));
}

/// The user's cache, or nothing if there is none that can be written.
static std::optional<fs::path> getCacheDirectory() {
  llvm::SmallString<128> path(
      llvm::sys::Process::GetEnv("WEFT_CACHE_DIR").value_or(""));
  if (path.empty()) {
    if (!llvm::sys::path::cache_directory(path))
      return std::nullopt;
    llvm::sys::path::append(path, "weft");
  }
  if (llvm::sys::fs::create_directories(path, true, llvm::sys::fs::owner_all) ||
      !llvm::sys::fs::is_directory(path))
    return std::nullopt;
  return fs::absolute(path.str().str());
}

static std::optional<fs::path> makeWorkDirectory(const fs::path &parent) {
  std::string path = parent / "weft-build-XXXXXX";
  if (!mkdtemp(path.data()))
    return std::nullopt;
  return path;
}

static fs::path build(const std::string &source, Target target,
                      std::vector<std::string> command, const fs::path &include,
                      const fs::path &directory) {
  Progress progress("Building the " + getName(target).str() + " kernels");
  std::string input =
      directory / (target == Target::Cuda ? "program.cu" : "program.cpp");
  std::string library = directory / "program.so";
  std::string log = directory / "log";
  appendToFile(input, source);
  command.insert(command.end(),
                 {"-I" + include.string(), input, "-o", library});

  std::string problem;
  if (llvm::sys::ExecuteAndWait(
          command.front(), llvm::to_vector_of<StringRef>(command), std::nullopt,
          {StringRef(), StringRef(log), StringRef(log)}, 0, 0, &problem) != 0)
    throw Error(command.front() +
                " could not build the kernels; it needs C++20" +
                (target == Target::Cuda ? "" : " and OpenMP") + ":\n" +
                problem + readFile(log).substr(0, 4000));
  appendToFile(library, hash(readFile(library)));
  return library;
}

static const rt::CompiledProgram &open(const fs::path &library,
                                       const std::string &symbol) {
  // It is never closed: OpenMP's threads and CUDA's state outlive a run.
  void *handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void *function = handle ? dlsym(handle, symbol.c_str()) : nullptr;
  if (!function)
    throw Error(std::string("cannot load the kernels: ") + dlerror());
  return *reinterpret_cast<const rt::CompiledProgram *(*)()>(function)();
}

const rt::CompiledProgram &loadProgram(const EmittedProgram &program,
                                       Target target) {
  fs::path include = getIncludeDirectory();
  std::vector<std::string> command = getCompileCommand(target);
  std::string name = getKey(program.source, command, include) + ".so";
  std::optional<fs::path> cache = getCacheDirectory();
  if (cache && isIntact(*cache / name))
    return open(*cache / name, program.symbol);

  // Each run builds in its own folder, and the rename publishes the whole
  // library or nothing. Racing runs publish the same program.
  std::optional<fs::path> directory =
      cache ? makeWorkDirectory(*cache) : std::nullopt;
  bool isCached = directory.has_value();
  if (!isCached)
    directory = makeWorkDirectory(fs::temp_directory_path());
  if (!directory)
    throw Error("neither the cache nor the temporary folder can be written");
  llvm::scope_exit cleanUp([&] {
    std::error_code ignored;
    fs::remove_all(*directory, ignored);
  });
  fs::path library =
      build(program.source, target, command, include, *directory);
  const rt::CompiledProgram &loaded = open(library, program.symbol);
  if (isCached)
    fs::rename(library, *cache / name);
  return loaded;
}

} // namespace weft
