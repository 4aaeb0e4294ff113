// Prints a program's tables and signature as C++ initializers.

#include "Print.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

namespace weft {
namespace {

/// Spells the runtime's structs as C++ initializers.
struct Initializer {
  static std::string of(std::integral auto number) {
    return std::to_string(number);
  }
  static std::string of(bool flag) { return flag ? "true" : "false"; }

  static std::string of(double number) {
    std::string text;
    llvm::raw_string_ostream(text) << llvm::format("%a", number);
    return text;
  }

  /// A string literal. Other characters than letters, digits and `_` become
  /// octal escapes, whose fixed length keeps any name from ending the literal.
  static std::string of(const std::string &name) {
    std::string text;
    llvm::raw_string_ostream os(text);
    for (unsigned char c : name)
      if (llvm::isAlnum(c) || c == '_')
        os << c;
      else
        os << llvm::format("\\%03o", c);
    return '"' + text + '"';
  }

  static std::string of(rt::Space space) {
    constexpr std::array names = {"Arena",    "Key",  "Plaintext",
                                  "Constant", "Zero", "Pick"};
    return std::string("Space::") + names[llvm::to_underlying(space)];
  }

  static std::string of(rt::Access access) {
    constexpr std::array names = {
        "Direct",      "Periodic",   "PermutedLoad", "PermutedStore", "Addend",
        "Factor",      "LiftFactor", "Conversion",   "Terms",         "Digits",
        "MixedDigits", "OwnLimb",    "Summands",     "Carry"};
    return std::string("Access::") + names[llvm::to_underlying(access)];
  }

  template <class... Fields>
  static std::string braces(const Fields &...fields) {
    return '{' + llvm::join(std::array{of(fields)...}, ", ") + '}';
  }

  template <class T> static std::string of(const std::vector<T> &list) {
    return '{' +
           llvm::join(
               llvm::map_to_vector(list, [](const T &x) { return of(x); }),
               ", ") +
           '}';
  }

  static std::string of(rt::Slice x) { return braces(x.first, x.count); }
  static std::string of(rt::Scale x) { return braces(x.high, x.low); }
  static std::string of(rt::Task x) { return braces(x.operands); }
  static std::string of(rt::Run x) {
    return braces(x.space, x.object, x.primes);
  }
  static std::string of(rt::Operand x) {
    return braces(x.access, x.entries, x.galois);
  }
  static std::string of(rt::Launch x) {
    return braces(x.kernel, x.tasks, x.after);
  }
  static std::string of(rt::Loop x) { return braces(x.launches, x.trips); }
  static std::string of(rt::KeyPart x) {
    return braces(x.key, x.digit, x.part);
  }
  static std::string of(const rt::PlaintextSpec &x) {
    if (x.isTiled)
      return braces(x.offset, x.slots, x.isComplex, x.scale, std::vector<int>(),
                    x.isPublic, x.isTiled);
    if (x.isPublic)
      return braces(x.offset, x.slots, x.isComplex, x.scale, std::vector<int>(),
                    x.isPublic);
    if (x.diagonal.slots != 0)
      return braces(x.offset, x.slots, x.isComplex, x.scale, x.diagonal);
    return braces(x.offset, x.slots, x.isComplex, x.scale);
  }
  static std::string of(const rt::DftDiagonal &x) {
    return braces(x.slots, x.first, x.end, x.isInverse, x.halvesFirst, x.offset,
                  x.shift);
  }
  static std::string of(const rt::KeySpec &x) {
    // Spell out `Basis`, since C++ could also read {{0, 1}} as two vectors, of
    // sizes 0 and 1.
    auto digits = llvm::map_to_vector(
        x.digits, [](const rt::Basis &digit) { return "Basis" + of(digit); });
    return '{' + of(x.galois) + ", {" + llvm::join(digits, ", ") + "}, " +
           of(x.special) + '}';
  }
  static std::string of(rt::LayoutStep::Kind kind) {
    constexpr std::array names = {"Slot", "Constant", "Add",
                                  "Mul",  "FloorDiv", "Mod"};
    return std::string("LayoutStep::Kind::") + names[llvm::to_underlying(kind)];
  }
  static std::string of(rt::LayoutStep x) { return braces(x.kind, x.value); }
  static std::string of(const rt::PartSpec &x) {
    return "PartSpec" + (x.bits != 0 ? braces(x.basis, x.scale, x.bits)
                                     : braces(x.basis, x.scale));
  }
  static std::string of(rt::FeatureRange x) { return braces(x.low, x.high); }
  static std::string of(rt::GuardSpec x) {
    constexpr std::array names = {"Range", "Tie"};
    return std::string("{GuardSpec::Kind::") +
           names[llvm::to_underlying(x.kind)] + ", " + of(x.threshold) + '}';
  }
  static std::string of(rt::Finish finish) {
    constexpr std::array names = {"None", "Sigmoid", "Softmax", "LogSoftmax",
                                  "Round"};
    return std::string("Finish::") + names[llvm::to_underlying(finish)];
  }
  static std::string of(const rt::TensorSpec &x) {
    return braces(x.shape, x.isComplex, x.low, x.high, x.columns, x.resolution,
                  x.featureAxis, x.featureRanges, x.isBatched, x.finish,
                  x.columnResolutions, x.isOneHot);
  }
  static std::string of(const rt::ValueSpec &x) {
    return braces<rt::TensorSpec>(x, x.slots, x.parts, x.layout, x.isPacked,
                                  x.error, x.grid, x.guards);
  }
};

} // namespace

/// Prints `entries`, separated by commas, in lines of 80 columns.
template <class T>
static void printEntries(raw_ostream &os, const std::vector<T> &entries) {
  constexpr size_t width = 80;
  size_t column = width;
  for (const T &entry : entries) {
    std::string text = ' ' + Initializer::of(entry) + ',';
    if (column + text.size() > width) {
      os << "\n   ";
      column = 3;
    }
    os << text;
    column += text.size();
  }
  os << '\n';
}

void printSchedule(raw_ostream &os, const rt::ScheduleTables &tables) {
  std::string fields;
  auto print = [&](StringRef type, StringRef name, const auto &entries) {
    // C++ has no empty arrays.
    fields += ("    ." + name + " = " + (entries.empty() ? "{}" : name) + ",\n")
                  .str();
    if (entries.empty())
      return;
    os << "constexpr " << type << ' ' << name << "[] = {";
    printEntries(os, entries);
    os << "};\n\n";
  };
  print("Launch", "launches", tables.launches);
  print("uint32_t", "dependences", tables.dependences);
  print("Task", "tasks", tables.tasks);
  print("Operand", "operands", tables.operands);
  print("Run", "runs", tables.runs);
  print("uint64_t", "constants", tables.constants);
  print("KeyPart", "keyParts", tables.keyParts);
  print("PlaintextSpec", "plaintexts", tables.plaintexts);
  print("Slice", "inputs", tables.inputs);
  print("Slice", "outputs", tables.outputs);
  print("Loop", "loops", tables.loops);
  print("Slice", "picks", tables.picks);
  print("Slice", "choices", tables.choices);
  os << "constexpr Schedule schedule = {\n    .arenaLimbs = "
     << tables.arenaLimbs << ",\n"
     << fields << "    .formulaSteps = " << tables.formulaSteps << ",\n};\n\n";
}

void printSignature(raw_ostream &os, const rt::Signature &signature) {
  auto printList = [&](StringRef name, const auto &entries) {
    os << "  signature." << name << " = {";
    printEntries(os, entries);
    os << "  };\n";
  };
  os << "Signature getSignature() {\n  Signature signature;\n"
     << "  signature.name = " << Initializer::of(signature.name) << ";\n"
     << "  signature.precision = " << signature.precision << ";\n"
     << "  signature.ring.logN = " << signature.ring.logN << ";\n"
     << "  signature.ring.security = " << signature.ring.security << ";\n";
  if (!signature.digest.empty())
    os << "  signature.digest = " << Initializer::of(signature.digest) << ";\n";
  if (unsigned bits = signature.askedPrecision)
    os << "  signature.askedPrecision = " << bits << ";\n";
  if (unsigned bits = signature.ring.modulusBits)
    os << "  signature.ring.modulusBits = " << bits << ";\n";
  printList("ring.primes", signature.ring.primes);
  printList("keys", signature.keys);
  printList("inputs", signature.inputs);
  printList("outputs", signature.outputs);
  printList("publicInputs", signature.publicInputs);
  os << "  return signature;\n}\n\n";
}

} // namespace weft
