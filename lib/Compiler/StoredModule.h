// The program in a server's part: its weights in binary, and its `rns` module
// as text in which each weight constant is a reference to them:
//
//   %0 = "weights.tiles"() {offset = 96 : i64} : () -> tensor<16384xf64>
//
// The weights are those that an engine loads, so it need not read the module.

#ifndef WEFT_LIB_COMPILER_STOREDMODULE_H
#define WEFT_LIB_COMPILER_STOREDMODULE_H

#include "ParsedModule.h"
#include "weft/detail/store/Store.h"

namespace weft {

/// Each function throws `weft::Error`.
class StoredModule {
public:
  /// The bytes of `rt::ServerPart::module`, for planned kernels.
  static std::string encode(ParsedModule &module);

  /// Reads a server's part, but neither decompresses nor parses it.
  explicit StoredModule(const rt::StoredFile &file);

  const std::string &getTarget() const { return part.target; }
  /// A hash of the signature and the program.
  std::string getDigest() const;
  /// None in a file of version 1 or 2, whose weights are in the module's text.
  std::vector<double> readWeights() const;
  /// The module with its constants. It must have the file's signature.
  std::unique_ptr<ParsedModule> parse() const;

private:
  bool isPlainText() const { return file.version < 3; }
  template <class T> T require(std::optional<T> block) const;

  rt::StoredFile file;
  rt::ServerPart part;
};

} // namespace weft

#endif // WEFT_LIB_COMPILER_STOREDMODULE_H
