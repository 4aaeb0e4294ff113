// The user's folder of built kernels and schedules. What it holds runs in the
// process that has the keys, so only what no one else can write is used.
// Threads and processes may share it.

#ifndef WEFT_LIB_COMPILER_HOST_CACHE_H
#define WEFT_LIB_COMPILER_HOST_CACHE_H

#include "weft/Compiler/Diagnostics.h"

#include <filesystem>

namespace weft {

class Cache {
public:
  /// Finds or makes the folder. It warns if other users can write there.
  explicit Cache(const Observer &observer);

  /// The name of the entry that was made from `ingredients`.
  static std::string getName(std::string_view ingredients,
                             std::string_view extension);

  bool isWritable() const;

  /// Gives nothing if the entry is missing or damaged, or others can write it.
  std::optional<std::string> read(const std::string &name) const;
  /// Writes the whole entry, or nothing: on a full disk, the next run only
  /// has to make it again. Its file has the bytes and then their hash.
  void write(const std::string &name, const std::string &bytes) const;

private:
  /// Empty if there is no folder that is safe to use.
  std::optional<std::filesystem::path> folder;
};

} // namespace weft

#endif // WEFT_LIB_COMPILER_HOST_CACHE_H
