#include "Blocks.h"
#include "Expand.h"
#include "Grouping.h"

#include "weft/Analysis/KernelCode.h"
#include "weft/Dialect/RNS/Transforms/Passes.h"
#include "weft/Support/Remarks.h"

#include <map>
#include <set>

namespace weft::rns {

#define GEN_PASS_DEF_RNSFUSE
#include "weft/Dialect/RNS/Transforms/Passes.h.inc"

/// Enough for a transform with its conversion, or with a subtract-and-scale.
constexpr unsigned kSmallKernelOps = 4;

static size_t countOps(KernelOp kernel) {
  return kernel.getBody()->getOperations().size() - 1;
}

static void dissolve(KernelOp kernel) {
  IRRewriter rewriter(kernel);
  Operation *yield = kernel.getBody()->getTerminator();
  rewriter.inlineBlockBefore(kernel.getBody(), kernel, kernel.getInputs());
  rewriter.replaceOp(kernel, yield->getOperands());
  rewriter.eraseOp(yield);
}

/// Keeps the codes that save the most, up to `limit` with those of the kernels
/// that have one operation, and dissolves the others. Returns whether there
/// were any.
static bool dissolveRareKernels(Block &block, size_t limit) {
  struct Code {
    SmallVector<KernelOp> kernels;
    size_t limbsSaved = 0;
  };
  std::map<KernelCode, Code> codes;
  std::set<KernelCode> unfused;
  for (KernelOp kernel : block.getOps<KernelOp>()) {
    if (countOps(kernel) == 1) {
      unfused.insert(KernelCall(kernel).code);
      continue;
    }
    Code &code = codes[KernelCall(kernel).code];
    code.kernels.push_back(kernel);
    code.limbsSaved += (countOps(kernel) - 1) * kernel.getBasis().size();
  }
  limit -= std::min(limit, unfused.size());
  std::multimap<size_t, const Code *, std::greater<>> ranked;
  for (const Code &code : llvm::make_second_range(codes))
    ranked.emplace(code.limbsSaved, &code);
  if (ranked.size() <= limit)
    return false;
  for (const Code *code :
       llvm::make_second_range(llvm::drop_begin(ranked, limit)))
    llvm::for_each(code->kernels, dissolve);
  return true;
}

namespace {
struct FusePass : impl::RNSFuseBase<FusePass> {
  using Base::Base;

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (failed(checkStraightLine(function)) ||
        (hasUpperStratum(function) && failed(expandUpperStratum(function))))
      return signalPassFailure();
    Block &block = function.front();
    eraseDeadOps(block);
    formKernels(block, {maxOps, maxConversion});
    // A quarter of the codes is kept for the pieces of those that are split.
    if (dissolveRareKernels(block, maxKernels - maxKernels / 4)) {
      formKernels(block,
                  {std::min<unsigned>(maxOps, kSmallKernelOps), maxConversion});
      while (dissolveRareKernels(block, maxKernels))
        formKernels(block, {1, maxConversion});
    }

    for (KernelOp kernel : block.getOps<KernelOp>()) {
      ++numKernels;
      numFused += countOps(kernel) - 1;
      if (countOps(kernel) > 1)
        remarkPassed(*this, kernel.getLoc(), "Kernel",
                     "{0} operations become one kernel", countOps(kernel));
    }
  }
};
} // namespace

} // namespace weft::rns
