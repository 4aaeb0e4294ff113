// Prints the code of one kernel.

#include "Print.h"

#include "llvm/Support/FormatVariadic.h"

namespace weft {

using rns::Instruction;
using Kind = Instruction::Kind;

/// The text of an instruction. {0} to {3} are its `lhs`, `rhs`, `operand` and
/// `count`.
static const char *getFormat(Kind kind) {
  switch (kind) {
  case Kind::Load:
    return "limb.load({2})";
  case Kind::LoadPeriodic:
    return "limb.loadPeriodic({2})";
  case Kind::LoadPermuted:
    return "limb.loadPermuted({2})";
  case Kind::Convert:
    return "limb.convert({2}, Approximate{{})";
  case Kind::ConvertExact:
    return "limb.convert({2}, Exact{{})";
  case Kind::Dot:
    return "limb.dot({2}, Sums<{3}>{{})";
  case Kind::DotPeriodic:
    return "limb.dotPeriodic({2}, Sums<{3}>{{})";
  case Kind::Sum:
    return "v{0}[{3}]";
  case Kind::Add:
    return "limb.add(v{0}, v{1})";
  case Kind::Sub:
    return "limb.sub(v{0}, v{1})";
  case Kind::Mul:
    return "limb.mul(v{0}, v{1})";
  case Kind::Neg:
    return "limb.neg(v{0})";
  case Kind::Scale:
    return "limb.scale(v{0}, {2})";
  case Kind::Offset:
    return "limb.add(v{0}, limb.constant({2}))";
  case Kind::Core:
    return "return v{0}";
  case Kind::Store:
    return "limb.store({2}, v{0})";
  case Kind::StorePermuted:
    return "limb.storePermuted({2}, v{0})";
  case Kind::StoreLifted:
    return "limb.storeLifted({2}, v{0}, {1})";
  }
  llvm_unreachable("unknown instruction");
}

static void printFunction(raw_ostream &os, const Twine &declaration,
                          ArrayRef<Instruction> instructions, size_t begin,
                          size_t end) {
  os << "  WEFT_INLINE static " << declaration << " {\n";
  for (size_t index = begin; index < end; ++index) {
    const Instruction &instruction = instructions[index];
    os << "    ";
    if (instruction.kind < Kind::Core)
      os << "auto v" << index << " = ";
    os << llvm::formatv(/*Validate=*/false, getFormat(instruction.kind),
                        instruction.lhs, instruction.rhs, instruction.operand,
                        instruction.count)
       << ";\n";
  }
  os << "  }\n";
}

void printKernel(raw_ostream &os, const rns::KernelCode &code, size_t index) {
  constexpr std::array<StringRef, 5> shapes = {"Pointwise", "Forward",
                                               "Inverse", "Convert", "Carry"};
  os << "struct Kernel" << index
     << " {\n  static constexpr Shape shape = Shape::"
     << shapes[llvm::to_underlying(code.shape)] << ";\n";

  ArrayRef<Instruction> instructions = code.instructions;
  size_t core = code.findCore();
  if (code.shape == rt::Shape::Pointwise) {
    printFunction(os, "void run(const auto &limb)", instructions, 0,
                  instructions.size());
  } else if (code.shape != rt::Shape::Carry) {
    if (code.shape == rt::Shape::Convert)
      os << "  using Rounding = " << (code.isExact ? "Exact" : "Approximate")
         << ";\n";
    else
      printFunction(os, "auto before(const auto &limb)", instructions, 0,
                    core + 1);
    printFunction(os, "void after(const auto &limb, auto v" + Twine(core) + ")",
                  instructions, core + 1, instructions.size());
  }
  os << "};\n\n";
}

} // namespace weft
