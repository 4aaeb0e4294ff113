// Writes several files, all or none.

#ifndef WEFT_DRIVER_OUTPUTFILES_H
#define WEFT_DRIVER_OUTPUTFILES_H

#include "weft/Support/LLVM.h"

#include <string>
#include <vector>

namespace weft {

/// Files are written beside their places and renamed into them by `commit`.
/// Until then, whatever was there stays. Failures throw `weft::Error`.
class OutputFiles {
public:
  /// Neither the program nor its data may be overwritten.
  explicit OutputFiles(const std::string &program,
                       std::vector<std::string> data = {})
      : inputs(std::move(data)) {
    inputs.push_back(program);
  }
  OutputFiles(const OutputFiles &) = delete;
  OutputFiles &operator=(const OutputFiles &) = delete;
  ~OutputFiles();

  /// Fails at once, before any long work, if the path cannot be written.
  void reserve(const std::string &path);
  /// Gives a reserved path its contents.
  void set(const std::string &path, std::string contents);
  void commit();

private:
  struct File {
    std::string path;
    /// With symbolic links followed.
    std::string destination;
    /// A device or a pipe has none, and is written in place.
    std::string temporary{};
    int descriptor = -1;
    std::string contents{};
  };

  std::vector<std::string> inputs;
  std::vector<File> files;
};

} // namespace weft

#endif // WEFT_DRIVER_OUTPUTFILES_H
