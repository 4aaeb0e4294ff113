#include "weft/Driver/OutputFiles.h"

#include "weft/Error.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/raw_ostream.h"

#include <cstdlib>
#include <fcntl.h>
#include <filesystem>
#include <sys/stat.h>
#include <unistd.h>

namespace weft {

namespace fs = llvm::sys::fs;

[[noreturn]] static void refuse(const std::string &path,
                                const std::string &why) {
  throw Error("cannot write '" + path + "': " + why);
}

OutputFiles::~OutputFiles() {
  for (File &file : files) {
    if (file.descriptor >= 0)
      close(file.descriptor);
    if (!file.temporary.empty()) {
      unlink(file.temporary.c_str());
      llvm::sys::DontRemoveFileOnSignal(file.temporary);
    }
  }
}

void OutputFiles::reserve(const std::string &path) {
  if (fs::is_directory(path))
    refuse(path, "it is a directory");
  if (path == "-" || (fs::exists(path) && !fs::is_regular_file(path))) {
    files.push_back({path, path});
    return;
  }

  std::error_code error;
  std::string destination = std::filesystem::weakly_canonical(
      std::filesystem::absolute(path, error), error);
  if (error)
    refuse(path, error.message());
  if (llvm::any_of(
          inputs, [&](StringRef input) { return fs::equivalent(input, path); }))
    refuse(path, "it is also an input");
  if (llvm::any_of(files, [&](const File &file) {
        return file.destination == destination;
      }))
    refuse(path, "it is named for two outputs");

  // LLVM's temporary files would replace a '%' in the folder's name.
  std::string temporary =
      std::filesystem::path(destination).replace_filename(".weft-XXXXXX");
  int descriptor = mkostemp(temporary.data(), O_CLOEXEC);
  if (descriptor < 0)
    refuse(path, llvm::errnoAsErrorCode().message());
  files.push_back({path, destination, temporary, descriptor});
  llvm::sys::RemoveFileOnSignal(temporary);
  // It is private at first. A file system without modes may leave it so.
  fchmod(descriptor, DEFFILEMODE & ~fs::getUmask());
}

void OutputFiles::set(const std::string &path, std::string contents) {
  for (File &file : files)
    if (file.path == path && file.contents.empty()) {
      file.contents = std::move(contents);
      return;
    }
}

void OutputFiles::commit() {
  auto write = [](llvm::raw_fd_ostream &os, const File &file) {
    os << file.contents;
    os.flush();
    std::error_code error = os.error();
    os.clear_error();
    if (error)
      refuse(file.path, error.message());
  };
  for (File &file : files)
    if (!file.temporary.empty()) {
      llvm::raw_fd_ostream os(file.descriptor, /*shouldClose=*/false);
      write(os, file);
    }
  for (File &file : files)
    if (file.temporary.empty()) {
      std::error_code error;
      llvm::raw_fd_ostream os(file.destination, error);
      if (error)
        refuse(file.path, error.message());
      write(os, file);
    }
  for (File &file : files) {
    if (file.temporary.empty())
      continue;
    if (!fs::rename(file.temporary, file.destination))
      llvm::sys::DontRemoveFileOnSignal(std::exchange(file.temporary, {}));
    // A file that is itself a mount point can only be overwritten.
    else if (std::error_code error =
                 fs::copy_file(file.temporary, file.destination))
      refuse(file.path, error.message());
  }
}

} // namespace weft
