// Evaluates each layout of a context once. Every analysis of a function reads
// its ports, and a large tensor has tens of millions of slots.

#ifndef WEFT_DIALECT_CKKS_IR_PACKINGCACHE_H
#define WEFT_DIALECT_CKKS_IR_PACKINGCACHE_H

#include "mlir/IR/AffineMap.h"
#include "weft/Support/LLVM.h"
#include "weft/contract/Packing.h"
#include "llvm/Support/Error.h"

#include <map>
#include <mutex>

namespace weft::ckks {

class PackingCache {
public:
  /// Which element each of `count` slots holds under `layout`, which may be
  /// null. The result lives as long as the cache.
  llvm::Expected<const rt::Packing &> get(ArrayRef<int64_t> shape,
                                          AffineMap layout, uint64_t count);

private:
  std::mutex mutex;
  std::map<std::tuple<std::vector<int64_t>, const void *, uint64_t>,
           rt::Packing>
      packings;
};

} // namespace weft::ckks

#endif // WEFT_DIALECT_CKKS_IR_PACKINGCACHE_H
