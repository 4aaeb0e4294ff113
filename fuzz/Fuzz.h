// What the fuzzers count as a refusal, and as a finding.

#ifndef WEFT_FUZZ_FUZZ_H
#define WEFT_FUZZ_FUZZ_H

#include "weft/Error.h"

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cwctype>
#include <string_view>

namespace weft::detail::fuzz {

/// The key set of the stored files that fuzzing starts from.
constexpr unsigned kKeySeed = 1;

inline void require(bool holds, const char *claim) {
  if (holds)
    return;
  std::fprintf(stderr, "it should hold that %s\n", claim);
  std::abort();
}

/// Whether `text` is valid UTF-8 with no control character.
inline bool isPlainText(const char *text) {
  static const bool hasLocale = std::setlocale(LC_CTYPE, "C.UTF-8");
  require(hasLocale, "the C library reads UTF-8");
  std::wstring wide(std::strlen(text), 0);
  size_t size = std::mbstowcs(wide.data(), text, wide.size());
  return size <= wide.size() &&
         std::ranges::none_of(wide.substr(0, size), std::iswcntrl);
}

/// Any exception but an `Error` is a finding.
bool isRefused(const auto &action) {
  try {
    action();
    return false;
  } catch (const Error &error) {
    require(isPlainText(error.what()), "a message is one line of plain text");
    return true;
  }
}

} // namespace weft::detail::fuzz

#endif // WEFT_FUZZ_FUZZ_H
