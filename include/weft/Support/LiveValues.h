// What an interpreter holds for each value, until the value's last use.

#ifndef WEFT_SUPPORT_LIVEVALUES_H
#define WEFT_SUPPORT_LIVEVALUES_H

#include "mlir/IR/Operation.h"
#include "weft/Support/LLVM.h"

namespace weft {

template <class T> class LiveValues {
public:
  void define(Value value, T contents) {
    entries[value] = {std::move(contents), value.getNumUses()};
  }

  const T &get(Value value) const { return entries.at(value).contents; }

  /// Counts the uses that `op` makes, and frees what no later one needs.
  void release(Operation *op) {
    for (Value operand : op->getOperands())
      if (auto found = entries.find(operand);
          found != entries.end() && --found->second.usesLeft == 0)
        entries.erase(found);
  }

private:
  struct Entry {
    T contents;
    unsigned usesLeft = 0;
  };

  DenseMap<Value, Entry> entries;
};

} // namespace weft

#endif // WEFT_SUPPORT_LIVEVALUES_H
