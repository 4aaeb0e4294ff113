#include "weft/contract/Names.h"

#include <algorithm>
#include <bit>

namespace weft::detail {

std::string toHex(std::span<const uint8_t> bytes) {
  std::string text;
  for (uint8_t byte : bytes)
    for (int digit : {byte >> 4, byte & 15})
      text += "0123456789abcdef"[digit];
  return text;
}

/// The bytes of the UTF-8 character that starts `text`, or 0 if it is broken, a
/// control, or one of those that are invisible or reorder a line.
static size_t measureVisibleCharacter(std::string_view text) {
  auto lead = static_cast<uint8_t>(text[0]);
  size_t size = std::countl_one(lead);
  if (size == 0)
    return lead >= ' ' && lead <= '~';
  if (size == 1 || size > 3 || size > text.size())
    return 0;
  char32_t code = lead & (0x7f >> size);
  for (uint8_t byte : text.substr(1, size - 1)) {
    if (std::countl_one(byte) != 1)
      return 0;
    code = code << 6 | (byte & 0x3f);
  }
  bool isVisible = size == 2 ? code > 0xa0
                             : (code >= 0x800 && code < 0x2000) ||
                                   (code >= 0x2070 && code < 0xd800);
  return isVisible ? size : 0;
}

std::string quote(std::string_view name) {
  constexpr size_t kMostCharacters = 40;
  std::string text;
  for (size_t count = 0; count < kMostCharacters && !name.empty(); ++count) {
    size_t size = measureVisibleCharacter(name);
    auto byte = static_cast<uint8_t>(name[0]);
    text += size != 0 ? name.substr(0, size) : "\\x" + toHex({&byte, 1});
    name.remove_prefix(std::max<size_t>(size, 1));
  }
  return '\'' + text + (name.empty() ? "'" : "...'");
}

} // namespace weft::detail
