#include "weft/contract/KernelCode.h"

#include <algorithm>

namespace weft::detail {

size_t KernelCode::findCore() const {
  return std::ranges::find(instructions, Instruction::Kind::Core,
                           &Instruction::kind) -
         instructions.begin();
}

} // namespace weft::detail
