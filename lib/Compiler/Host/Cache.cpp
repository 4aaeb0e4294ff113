#include "Cache.h"

#include "PrivatePath.h"
#include "weft/contract/Names.h"
#include "weft/detail/store/NewFile.h"
#include "weft/detail/store/Sha256.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

#include <unistd.h>

namespace weft {

namespace fs = std::filesystem;

constexpr size_t kHashDigits = 64;

static std::string hash(std::string_view bytes) {
  return detail::toHex(detail::Sha256::of(bytes));
}

Cache::Cache(const Observer &observer) {
  llvm::SmallString<128> path(
      llvm::sys::Process::GetEnv("WEFT_CACHE_DIR").value_or(""));
  if (path.empty()) {
    if (!llvm::sys::path::cache_directory(path))
      return;
    llvm::sys::path::append(path, "weft");
  }
  if (llvm::sys::fs::create_directories(path, true, llvm::sys::fs::owner_all) ||
      !llvm::sys::fs::is_directory(path))
    return;
  fs::path canonical = fs::canonical(path.str().str());
  std::optional<fs::path> shared = findWritableByOthers(canonical);
  if (!shared)
    folder = canonical;
  else if (observer.onWarning)
    observer.onWarning(CompileDiagnostic::withoutLocation(
        CompileDiagnostic::Severity::Warning,
        "the cache is not used, since other users can write to '" +
            shared->string() + "'; set WEFT_CACHE_DIR to a private folder"));
}

std::string Cache::getName(std::string_view ingredients,
                           std::string_view extension) {
  return hash(ingredients).substr(0, kHashDigits / 2).append(extension);
}

bool Cache::isWritable() const {
  return folder && access(folder->c_str(), W_OK) == 0;
}

std::optional<std::string> Cache::read(const std::string &name) const {
  if (!folder || findWritableByOthers(*folder / name))
    return std::nullopt;
  auto buffer = llvm::MemoryBuffer::getFile((*folder / name).string());
  if (!buffer || (*buffer)->getBufferSize() < kHashDigits)
    return std::nullopt;
  llvm::StringRef bytes = (*buffer)->getBuffer().drop_back(kHashDigits);
  if (!(*buffer)->getBuffer().ends_with(hash(bytes)))
    return std::nullopt;
  return bytes.str();
}

void Cache::write(const std::string &name, const std::string &bytes) const {
  if (!isWritable())
    return;
  // Whatever the umask, others must never be able to write the file. So it
  // stays in a private folder until it has its final permissions. Runs that
  // race for one entry all store the same.
  std::string staging = *folder / "weft-build-XXXXXX";
  if (!mkdtemp(staging.data()))
    return;
  std::error_code error;
  llvm::scope_exit cleanUp([&] { fs::remove_all(staging, error); });
  fs::path staged = fs::path(staging) / name;
  try {
    detail::NewFile file(staged);
    file.write(bytes);
    file.write(hash(bytes));
    file.publish();
  } catch (const Error &) {
    return;
  }
  fs::permissions(staged, fs::perms::group_write | fs::perms::others_write,
                  fs::perm_options::remove, error);
  if (!error)
    fs::rename(staged, *folder / name, error);
}

} // namespace weft
