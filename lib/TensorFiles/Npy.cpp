// NumPy's .npy format, versions 1 to 3.

#include "Formats.h"
#include "Shapes.h"
#include "TextLines.h"
#include "weft/Error.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

namespace weft {
namespace {

/// The most dimensions that NumPy allows an array.
constexpr size_t kMaxRank = 64;

struct ElementType {
  char kind = 'f';
  bool bigEndian = false;
  size_t size = 0;
};

struct NpyHeader {
  ElementType type;
  bool columnMajor = false;
  std::vector<int64_t> shape;
};

ElementType parseElementType(std::string_view descr) {
  constexpr std::string_view supported[] = {
      "b1", "i1", "i2", "i4",  "i8",  "u1", "u2",  "u4",  "u8",
      "f2", "f4", "f8", "f12", "f16", "c8", "c16", "c24", "c32"};
  std::string_view name = descr;
  bool bigEndian = std::endian::native == std::endian::big;
  if (name.find_first_of("<>=|") == 0) {
    if (name[0] == '<' || name[0] == '>')
      bigEndian = name[0] == '>';
    name.remove_prefix(1);
  }
  if (std::ranges::count(supported, name) == 0)
    throw Error("the element type " + quote(descr) +
                " is not supported; convert the array with astype(float)");
  return {name[0], bigEndian, std::stoul(std::string(name.substr(1)))};
}

/// The header is a Python dictionary literal with three known keys.
class HeaderParser {
public:
  explicit HeaderParser(std::string_view text) : rest(text) {}

  NpyHeader parse() {
    std::optional<ElementType> type;
    std::optional<bool> columnMajor;
    std::optional<std::vector<int64_t>> shape;
    parseList("{", "}", [&] {
      std::string_view key = parseString();
      expect(":");
      if (key == "descr" && accept("["))
        throw Error("holds records; save one numeric field of them");
      if (key == "descr" && !type)
        type = parseElementType(parseString());
      else if (key == "fortran_order" && !columnMajor)
        columnMajor = parseBool();
      else if (key == "shape" && !shape)
        shape = parseShape();
      else
        fail("the key " + quote(key) + " is unknown or repeated");
    });
    if (!type || !columnMajor || !shape)
      fail("it needs 'descr', 'fortran_order' and 'shape'");
    return {*type, *columnMajor, *shape};
  }

private:
  [[noreturn]] static void fail(const std::string &cause) {
    throw Error("the .npy header is malformed: " + cause);
  }

  bool accept(std::string_view token) {
    rest = trim(rest);
    if (!rest.starts_with(token))
      return false;
    rest.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token))
      fail("expected " + quote(token) + " at " + quote(rest));
  }

  void parseList(std::string_view open, std::string_view close,
                 const auto &parseItem) {
    expect(open);
    while (!accept(close)) {
      parseItem();
      if (!accept(",")) {
        expect(close);
        return;
      }
    }
  }

  std::string_view parseString() {
    std::string_view mark = accept("\"") ? "\"" : "'";
    if (mark == "'")
      expect(mark);
    std::string_view text = rest.substr(0, rest.find(mark));
    rest.remove_prefix(text.size());
    expect(mark);
    return text;
  }

  bool parseBool() {
    if (accept("True"))
      return true;
    expect("False");
    return false;
  }

  std::vector<int64_t> parseShape() {
    std::vector<int64_t> shape;
    parseList("(", ")", [&] {
      int64_t size = 0;
      auto [end, error] =
          std::from_chars(rest.data(), rest.data() + rest.size(), size);
      if (error != std::errc() || size < 0)
        fail("expected a dimension at " + quote(rest));
      rest.remove_prefix(end - rest.data());
      accept("L"); // Python 2's suffix for long integers.
      shape.push_back(size);
      if (shape.size() > kMaxRank)
        fail("it has more than " + std::to_string(kMaxRank) + " dimensions");
    });
    return shape;
  }

  std::string_view rest;
};

void appendBits(std::string &bytes, uint64_t bits, size_t size) {
  for (size_t i = 0; i < size; ++i)
    bytes += char(bits >> 8 * i);
}

double halfToDouble(uint64_t bits) {
  int exponent = int(bits >> 10 & 31);
  int fraction = int(bits & 1023);
  double magnitude = exponent == 0 ? std::ldexp(fraction, -24)
                                   : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31)
    magnitude = fraction == 0 ? std::numeric_limits<double>::infinity()
                              : std::numeric_limits<double>::quiet_NaN();
  return bits >> 15 ? -magnitude : magnitude;
}

/// Reads NumPy's longdouble as x86 has it: 80 bits, and then padding of any
/// value. On other processors the same type name means IEEE's 128 bits. Those
/// are recognized by where they have a plausible exponent, and refused.
double loadExtended(std::string bytes, bool bigEndian) {
  if (bigEndian)
    std::ranges::reverse(bytes);
  auto load = [&](size_t start, size_t size) {
    return loadBits(std::string_view(bytes).substr(start, size), false);
  };
  auto exponentAt = [&](size_t start) {
    return int(load(start, 2) & 0x7fff) - 0x3fff;
  };
  auto fitsDouble = [](int exponent) { return std::abs(exponent) < 1100; };
  uint64_t significand = load(0, 8);
  int exponent = exponentAt(8);
  if (bool(significand >> 63) == (exponent == -0x3fff) ||
      (!fitsDouble(exponent) && bytes.size() == 16 &&
       fitsDouble(exponentAt(14))))
    throw Error("holds long doubles that are not x86's; convert the array with "
                "astype(float)");
  double magnitude = exponent == 0x4000 && significand << 1 != 0
                         ? std::numeric_limits<double>::quiet_NaN()
                         : std::ldexp(double(significand), exponent - 63);
  return load(8, 2) >> 15 ? -magnitude : magnitude;
}

double loadReal(std::string_view bytes, const ElementType &type) {
  if (bytes.size() > sizeof(double))
    return loadExtended(std::string(bytes), type.bigEndian);
  uint64_t bits = loadBits(bytes, type.bigEndian);
  size_t unused = 64 - 8 * bytes.size();
  if (type.kind == 'b')
    return bits != 0;
  if (type.kind == 'u')
    return double(bits);
  if (type.kind == 'i')
    return double(int64_t(bits << unused) >> unused);
  if (bytes.size() == 2)
    return halfToDouble(bits);
  if (bytes.size() == 4)
    return std::bit_cast<float>(uint32_t(bits));
  return std::bit_cast<double>(bits);
}

std::complex<double> loadElement(std::string_view bytes,
                                 const ElementType &type) {
  if (type.kind != 'c')
    return loadReal(bytes, type);
  return {loadReal(bytes.substr(0, type.size / 2), type),
          loadReal(bytes.substr(type.size / 2), type)};
}

size_t toColumnMajor(size_t index, std::span<const int64_t> shape) {
  size_t position = 0;
  for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis])
    position = position * shape[axis] + index % shape[axis];
  return position;
}

/// Parses the header, and advances `bytes` to the first element.
NpyHeader takeHeader(std::string_view &bytes) {
  auto take = [&](size_t size) {
    if (bytes.size() < size)
      throw Error("the .npy header is truncated");
    std::string_view taken = bytes.substr(0, size);
    bytes.remove_prefix(size);
    return taken;
  };
  take(kNpyMagic.size());
  auto version = uint8_t(take(2)[0]);
  if (version < 1 || version > 3)
    throw Error(".npy version " + std::to_string(version) +
                " is not supported, only 1 to 3");
  uint64_t length = loadBits(take(version == 1 ? 2 : 4), /*bigEndian=*/false);
  return HeaderParser(take(length)).parse();
}

} // namespace

uint64_t loadBits(std::string_view bytes, bool bigEndian) {
  uint64_t bits = 0;
  for (size_t i = 0; i < bytes.size(); ++i)
    bits = bits << 8 | uint8_t(bytes[bigEndian ? i : bytes.size() - 1 - i]);
  return bits;
}

ClearTensor parseNpy(std::string_view bytes, std::span<const int64_t> shape,
                     bool isStack) {
  auto [type, columnMajor, found] = takeHeader(bytes);
  std::vector<int64_t> stacked;
  if (isStack) {
    stacked = stack(shape, countElements(found));
    shape = stacked;
  }
  std::vector<int64_t> sizes = squeeze(found);
  if (sizes != squeeze(shape))
    throw Error(describeMismatch(found, shape));

  size_t count = countElements(shape);
  if (bytes.size() < count * type.size)
    throw Error("the file is truncated: it has " +
                std::to_string(bytes.size()) + " of " +
                std::to_string(count * type.size) + " bytes of data");
  if (bytes.size() > count * type.size)
    throw Error("more data follows the array; save one array to a file");

  ClearTensor tensor{{shape.begin(), shape.end()}, type.kind == 'c', {}};
  tensor.elements.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    size_t position = columnMajor ? toColumnMajor(i, sizes) : i;
    tensor.elements.push_back(
        loadElement(bytes.substr(position * type.size, type.size), type));
  }
  return tensor;
}

std::string formatNpy(const ClearTensor &tensor) {
  std::string header =
      tensor.isComplex ? "{'descr': '<c16'" : "{'descr': '<f8'";
  header +=
      ", 'fortran_order': False, 'shape': " + formatShape(tensor.shape) + ", }";
  // The data starts at a multiple of 64 bytes, after the version, the header's
  // length and a newline.
  header.append(63 - (kNpyMagic.size() + 4 + header.size()) % 64, ' ');
  header += '\n';

  std::string bytes(kNpyMagic);
  appendBits(bytes, 1, 2);
  appendBits(bytes, header.size(), 2);
  bytes += header;
  for (std::complex<double> element : tensor.elements) {
    appendBits(bytes, std::bit_cast<uint64_t>(element.real()), 8);
    if (tensor.isComplex)
      appendBits(bytes, std::bit_cast<uint64_t>(element.imag()), 8);
  }
  return bytes;
}

} // namespace weft
