#include "KernelCache.h"

#include "Host.h"
#include "PrivatePath.h"
#include "RuntimeHeaders.h"
#include "weft/Compiler/Activity.h"
#include "weft/Error.h"
#include "weft/detail/store/NewFile.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

#include <csignal>
#include <cstring>
#include <dlfcn.h>
#include <filesystem>
#include <unistd.h>

namespace weft {

namespace fs = std::filesystem;

static void writeFile(const fs::path &path, std::string_view bytes) {
  rt::NewFile file(path);
  file.write(bytes);
  file.publish();
}

/// The library's entry in the cache is named for all that it depends on: the
/// source, the runtime's headers, the flags and the compiler's build.
static std::string getEntryName(const std::string &source,
                                ArrayRef<std::string> command) {
  std::string content =
      source + llvm::join(command, "\n") + describeBuild(command.front());
  for (StringRef flags : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"})
    content += '\n' + llvm::sys::Process::GetEnv(flags).value_or("");
  for (const RuntimeHeader &header : getRuntimeHeaders())
    content += header.text;
  return Cache::getName(content, ".so");
}

/// Whether the path needs no quoting in a shell.
static bool isPlain(const fs::path &path) {
  return llvm::all_of(path.native(), [](char c) {
    return llvm::isAlnum(c) || StringRef("/._-").contains(c);
  });
}

namespace {
/// A new private folder, which is removed with this object. nvcc passes its
/// paths through a shell, those of its temporary files too. So a compiler is
/// given paths in this folder only, whose name needs no quoting.
class BuildFolder {
public:
  explicit BuildFolder(const std::optional<fs::path> &cache) {
    llvm::SmallString<128> temporary;
    llvm::sys::path::system_temp_directory(/*ErasedOnReboot=*/true, temporary);
    if (!(cache && makeIn(*cache)) && !makeIn(temporary.c_str()) &&
        !makeIn("/tmp"))
      throw Error("cannot build the kernels: set TMPDIR to a folder that only "
                  "you can write to, with only letters, digits and /._- in its "
                  "path");
  }
  BuildFolder(const BuildFolder &) = delete;
  BuildFolder &operator=(const BuildFolder &) = delete;
  ~BuildFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path path;

private:
  bool makeIn(const fs::path &parent) {
    std::error_code error;
    std::string name = fs::canonical(parent, error) / "weft-build-XXXXXX";
    if (error || !isPlain(name) || !mkdtemp(name.data()))
      return false;
    if (findWritableByOthers(name)) {
      fs::remove(name, error);
      return false;
    }
    path = name;
    return true;
  }
};
} // namespace

/// If a compiler that printed `output` failed for lack of disk space, returns
/// the system's message for that.
static std::optional<std::string> findLackOfSpace(StringRef output,
                                                  const fs::path &folder) {
  for (int error : {ENOSPC, EDQUOT, EFBIG})
    if (std::string cause = std::generic_category().message(error);
        output.contains(cause))
      return cause;
  if (output.contains(strsignal(SIGXFSZ)))
    return std::generic_category().message(EFBIG);
  // Not every tool names the cause, and it may have deleted its files since.
  constexpr uintmax_t kNearlyFull = 4 << 20;
  if (std::error_code ignored;
      fs::space(folder, ignored).available < kNearlyFull)
    return std::generic_category().message(ENOSPC);
  return std::nullopt;
}

[[noreturn]] static void blameDisk(const fs::path &folder,
                                   const std::string &cause) {
  throw Error("cannot build the kernels in '" + folder.parent_path().string() +
              "': " + cause +
              "; make room, or set WEFT_CACHE_DIR to another folder");
}

/// Writes the runtime's headers to `folder`/include. They are temporary, so
/// they are not synced to disk.
static void writeRuntimeHeaders(const fs::path &folder) {
  for (const RuntimeHeader &header : getRuntimeHeaders()) {
    fs::path path = folder / "include" / header.path.str();
    std::error_code error;
    fs::create_directories(path.parent_path(), error);
    if (error)
      blameDisk(folder, error.message());
    if (llvm::raw_fd_ostream os(path.string(), error); !error) {
      os << header.text;
      os.close();
      error = os.error();
      os.clear_error();
    }
    if (error)
      blameDisk(folder, error.message());
  }
}

/// Returns the library's path, which is in `folder`.
static fs::path build(const std::string &source, Target target,
                      std::vector<std::string> command, const fs::path &folder,
                      Supervisor *supervisor) {
  fs::path input =
      folder / (target == Target::Cuda ? "program.cu" : "program.cpp");
  fs::path library = folder / "program.so";
  writeFile(input, source);
  writeRuntimeHeaders(folder);
  command.insert(command.end(),
                 {"-I" + (folder / "include").string(), input, "-o", library});

  SubprocessResult result =
      runSubprocess(command, {"TMPDIR=" + folder.string()}, supervisor);
  if (result.succeeded)
    return library;
  if (std::optional<std::string> cause = findLackOfSpace(result.output, folder))
    blameDisk(folder, *cause);
  throw Error(command.front() + " could not build the kernels; it needs C++20" +
              (target == Target::Cuda ? "" : " and OpenMP") + ":\n" +
              result.output.substr(0, 4000));
}

static rt::EngineFactory open(const fs::path &library) {
  // It is never closed: OpenMP's threads and CUDA's state outlive a run.
  void *handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void *function = handle ? dlsym(handle, kKernelsSymbol) : nullptr;
  if (!function)
    throw Error(std::string("cannot load the kernels: ") + dlerror());
  return reinterpret_cast<rt::EngineFactory (*)()>(function)();
}

rt::EngineFactory loadKernels(const std::string &source, Target target,
                              const Cache &cache, const Observer &observer,
                              Supervisor *supervisor) {
  std::vector<std::string> command = getCompileCommand(target);
  std::string name = getEntryName(source, command);
  // A truncated library would crash the loader, so it is read and checked
  // first. The loader ignores the hash at its end.
  if (cache.read(name))
    return open(*cache.getFolder() / name);

  if (supervisor)
    supervisor->beginBuild();
  llvm::scope_exit endBuild([&] {
    if (supervisor)
      supervisor->endBuild();
  });
  Activity activity(observer,
                    "Building the " + getName(target).str() + " kernels");
  BuildFolder folder(cache.getFolder());
  fs::path library = build(source, target, command, folder.path, supervisor);
  auto bytes = llvm::MemoryBuffer::getFile(library.string());
  if (!bytes || !cache.isWritable())
    return open(library);
  cache.write(name, (*bytes)->getBuffer().str());
  return open(*cache.getFolder() / name);
}

} // namespace weft
