#include "weft/Driver/OutputFiles.h"

#include "weft/Error.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <filesystem>

namespace weft {

namespace fs = llvm::sys::fs;

[[noreturn]] static void refuse(const std::string &path,
                                const std::string &why) {
  throw Error("cannot write '" + path + "': " + why);
}

OutputFiles::~OutputFiles() {
  for (File &file : files)
    if (file.temporary)
      llvm::consumeError(file.temporary->discard());
}

void OutputFiles::reserve(const std::string &path) {
  if (fs::is_directory(path))
    refuse(path, "it is a directory");
  if (path == "-" || (fs::exists(path) && !fs::is_regular_file(path))) {
    files.push_back({path, path, std::nullopt, {}});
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

  // A '%' in the model, even in a folder's name, would be replaced.
  std::string folder = std::filesystem::path(destination).parent_path();
  if (llvm::is_contained(folder, '%') && fs::is_directory(folder)) {
    files.push_back({path, destination, std::nullopt, {}});
    return;
  }
  llvm::Expected<fs::TempFile> temporary =
      fs::TempFile::create(folder + "/.weft-%%%%%%%%");
  if (!temporary)
    refuse(path, llvm::toString(temporary.takeError()));
  files.push_back({path, destination, std::move(*temporary), {}});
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
    if (file.temporary) {
      llvm::raw_fd_ostream os(file.temporary->FD, /*shouldClose=*/false);
      write(os, file);
    }
  for (File &file : files)
    if (!file.temporary) {
      std::error_code error;
      llvm::raw_fd_ostream os(file.destination, error);
      if (error)
        refuse(file.path, error.message());
      write(os, file);
    }
  for (File &file : files)
    if (file.temporary)
      if (llvm::Error error =
              std::exchange(file.temporary, {})->keep(file.destination))
        refuse(file.path, llvm::toString(std::move(error)));
}

} // namespace weft
