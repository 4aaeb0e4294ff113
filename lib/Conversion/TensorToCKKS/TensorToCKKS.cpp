// `--convert-tensor-to-ckks`: packs secret tensors into ciphertexts, calibrates
// ranges, and approximates non-linear functions.

#include "weft/Packing/Elements/ConfigSearch.h"
#include "weft/Packing/Ports.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "weft/Analysis/Secretness.h"
#include "weft/Approximation/Approximation.h"
#include "weft/Approximation/Layers.h"
#include "weft/Conversion/Layers.h"
#include "weft/Conversion/Passes.h"
#include "weft/Dialect/CKKS/IR/Agreement.h"
#include "weft/Dialect/CKKS/IR/Annotations.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/CKKS/IR/Maps.h"
#include "weft/Dialect/CKKS/IR/Ports.h"
#include "weft/Dialect/Packed/Transforms/Passes.h"
#include "weft/Dialect/Utils/Options.h"
#include "weft/Interpreter/Clear.h"
#include "weft/Packing/Elements/AffineForms.h"
#include "weft/Support/Functions.h"
#include "weft/Support/Loops.h"
#include "weft/contract/Security.h"

namespace weft {

#define GEN_PASS_DEF_CONVERTTENSORTOCKKS
#include "weft/Conversion/Passes.h.inc"

/// Up to these sizes, the element engine takes seconds, and it finds tighter
/// layouts than the packing algorithms for layers do.
constexpr double kManyMultiplyAdds = 1 << 22;
constexpr int64_t kManyElements = 1 << 18;
/// Layers that take more operations than this are laid out badly, as a sum over
/// many rows is. They are left to the element engine if it can take them.
constexpr size_t kManyOperations = 1 << 15;

static bool needsConversion(func::FuncOp function) {
  if (!function.getBody().hasOneBlock())
    return false;
  if (llvm::any_of(function.getArguments(), [&](BlockArgument argument) {
        return function.getArgAttr(argument.getArgNumber(), kSecretAttr) &&
               !ckks::isCiphertext(argument);
      }))
    return true;
  return llvm::any_of(function.getArguments(), ckks::isCiphertext) &&
         llvm::any_of(function.front().without_terminator(), [](Operation &op) {
           return !ckks::computesCiphertext(&op) &&
                  !isa<arith::ConstantOp, ckks::PublicOp, ckks::DiagonalOp,
                       ckks::TilesOp>(op);
         });
}

static LogicalResult checkSteps(func::FuncOp function) {
  uint64_t steps = 0;
  for (Operation &outer : function.front()) {
    outer.walk([&](Operation *op) {
      if (ckks::computesCiphertext(op))
        steps = llvm::SaturatingAdd(steps, countRuns(op));
    });
    if (steps > kMaxSteps)
      return emitTooManySteps(&outer);
  }
  return success();
}

/// Records the rounding error of the function's narrowest float type, which
/// conversion erases. It is needed to tell whether a threshold, such as 0.3 in
/// `f32`, lies on the lattice of an `he.resolution`.
static void noteEpsilon(func::FuncOp function) {
  if (llvm::none_of(llvm::seq(function.getNumArguments()), [&](unsigned i) {
        return function.getArgAttr(i, kResolutionAttr);
      }))
    return;
  constexpr unsigned kDigits = std::numeric_limits<double>::digits;
  unsigned digits = kDigits;
  function.walk([&](Operation *op) {
    for (Type type : op->getOperandTypes())
      if (auto real = dyn_cast<FloatType>(getElementTypeOrSelf(type)))
        digits = std::min(digits, real.getFPMantissaWidth());
  });
  if (digits < kDigits)
    function->setAttr(ckks::kEpsilonAttr, Builder(function).getF64FloatAttr(
                                              std::ldexp(1, -int(digits))));
}

static void planIntegerResults(func::FuncOp function, unsigned precision) {
  for (unsigned i : llvm::seq(function.getNumResults()))
    if (parseFinish(function.getResultAttr(i, kFinishAttr)) ==
            rt::Finish::Round &&
        !function.getResultAttr(i, ckks::ErrorPlan::kAttrName))
      function.setResultAttr(
          i, ckks::ErrorPlan::kAttrName,
          ckks::ErrorPlan{.unit = ckks::getUnitOfIntegers(precision)}.toAttr(
              Builder(function)));
}

/// The multiply-adds that the `linalg` reductions of a function do on secrets.
static double countMultiplyAdds(func::FuncOp function) {
  Dependence secrets = findSecrets(function);
  double count = 0;
  for (auto op : function.getOps<linalg::LinalgOp>())
    if (secrets.involves(op) && op.getNumReductionLoops() != 0 &&
        !op.hasDynamicShape())
      count += llvm::product_of(op.getStaticLoopRanges(), 1.0);
  return count;
}

/// Whether the element engine would take long to pack a function.
static bool isLarge(func::FuncOp function, double multiplyAdds) {
  return multiplyAdds > kManyMultiplyAdds ||
         (multiplyAdds != 0 &&
          llvm::any_of(function.getArguments(), [&](BlockArgument argument) {
            auto type = dyn_cast<ShapedType>(argument.getType());
            return type && type.hasStaticShape() &&
                   type.getNumElements() > kManyElements;
          }));
}

namespace {
struct TensorToCKKSPass : impl::ConvertTensorToCKKSBase<TensorToCKKSPass> {
  using Base::Base;
  LayersObserver onLayers;

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (!llvm::is_contained({"auto", "layers", "elements"},
                            StringRef(packingMode))) {
      emitError(UnknownLoc::get(&getContext()),
                "packing must be auto, layers or elements");
      return signalPassFailure();
    }
    if (failed(checkTarget(function)) ||
        (needsConversion(function) && failed(convert(function))) ||
        failed(approximate ? calibrateAndApproximate(function)
                           : calibrate(function)))
      signalPassFailure();
  }

private:
  LogicalResult checkTarget(func::FuncOp function) {
    if (agreement == 0)
      return success();
    if (precision.hasValue() && precision != 0)
      return emitError(UnknownLoc::get(&getContext()),
                       "give --agreement or --precision, not both");
    if (ckks::PlanAttr::lookup(function))
      return emitError(
          function.getLoc(),
          "--agreement chooses the plan, but this program has one");
    return approximate ? checkAgreement(function, agreement) : success();
  }

  LogicalResult calibrateAndApproximate(func::FuncOp function) {
    if (agreement != 0 && !ckks::Agreement::lookup(function) &&
        failed(choosePrecision(function, agreement)))
      return failure();
    if (failed(calibrate(function)))
      return failure();
    std::optional<ckks::Agreement> chosen = ckks::Agreement::lookup(function);
    if (!chosen && !function->hasAttr(ckks::kGuardedAttr))
      planIntegerResults(function, precision);
    bool isRingFixed = logN != 0 || ckks::PlanAttr::lookup(function);
    return approximateAndGuard(
        function, {chosen ? chosen->precision : precision, isRingFixed, guard});
  }

  /// The ring that the user has fixed, or 0. One out of range is ignored here,
  /// and the planner refuses it.
  unsigned getLogN(func::FuncOp function) {
    ckks::PlanAttr plan = ckks::PlanAttr::lookup(function);
    unsigned ring = plan ? plan.getLogN() : logN;
    return ring >= rt::kMinLogN && ring <= rt::kMaxLogN ? ring : 0;
  }

  LogicalResult packElements(func::FuncOp function, Target target) {
    packing::PackingConfig config =
        packing::chooseConfig(function, target, getLogN(function));
    packing::TensorWalker walker(function, config, /*isTrial=*/false);
    Region region;
    if (failed(walker.run(region)))
      return failure();
    packing::describePorts(function, region, walker.inputs, walker.outputs,
                           walker.getPublics());
    function.getBody().takeBody(region);
    return success();
  }

  /// Packs a layer at a time, unless that takes more than `maxOperations`, or
  /// `needsSeries` and the function has no activation for an agreement to give
  /// a series. If it does not pack the function, it leaves it as it is and says
  /// why.
  FailureOr<std::optional<NotALayer>> packLayers(func::FuncOp function,
                                                 Target target,
                                                 size_t maxOperations,
                                                 bool needsSeries) {
    OwningOpRef<func::FuncOp> copy = function.clone();
    FailureOr<std::optional<NotALayer>> declined = convertLinalgToPacked(*copy);
    if (failed(declined) || *declined)
      return declined;
    if (needsSeries && copy->getOps<packed::MapOp>().empty())
      return std::optional(
          NotALayer{function.getLoc(), "it has no activation"});
    bool choosesSeries = agreement != 0 && approximate;
    if (failed(calibrateLayers(*copy, agreement)) ||
        (choosesSeries && failed(approximateLayers(*copy, agreement))))
      return failure();
    if (needsSeries && choosesSeries && !ckks::Agreement::lookup(*copy))
      return std::optional(
          NotALayer{function.getLoc(), "no series suits its activations"});
    declined =
        packed::assignLayouts(*copy, target, getLogN(function), maxOperations);
    if (failed(declined) || *declined)
      return declined;
    if (onLayers)
      onLayers(*copy);
    if (failed(convertPackedToCKKS(*copy, target)))
      return failure();
    replaceFunction(function, *copy);
    return declined;
  }

  LogicalResult pack(func::FuncOp function) {
    FailureOr<Target> parsed = parseTargetOption(&getContext(), target);
    if (failed(parsed))
      return failure();
    // The implicit body of a named `linalg` operation has no location, so it
    // takes its parent's.
    function.walk<WalkOrder::PreOrder>([](Operation *op) {
      if (isa<UnknownLoc>(op->getLoc()) && op->getParentOp())
        op->setLoc(op->getParentOp()->getLoc());
    });
    bool wantsLayers = packingMode == "layers";
    double multiplyAdds = countMultiplyAdds(function);
    bool isSmall = !wantsLayers && !isLarge(function, multiplyAdds);
    // Only on layers can an agreement choose each polynomial's degree.
    if (packingMode == "elements" || (isSmall && agreement == 0))
      return packElements(function, *parsed);

    bool hasChoice = !wantsLayers && multiplyAdds <= packing::kMaxEntries;
    FailureOr<std::optional<NotALayer>> declined =
        packLayers(function, *parsed, hasChoice ? kManyOperations : kMaxSteps,
                   /*needsSeries=*/isSmall);
    if (failed(declined) || !*declined)
      return declined;
    if (wantsLayers)
      return emitError((*declined)->loc, (*declined)->reason);
    // The element engine may refuse a program of this size.
    ScopedDiagnosticHandler explain(&getContext(), [&](Diagnostic &diagnostic) {
      if (!hasChoice && diagnostic.getSeverity() == DiagnosticSeverity::Error)
        diagnostic.attachNote((*declined)->loc)
            << "the program is not packed a layer at a time, since "
            << (*declined)->reason;
      return failure();
    });
    return packElements(function, *parsed);
  }

  LogicalResult convert(func::FuncOp function) {
    noteEpsilon(function);
    if (llvm::none_of(function.getArguments(), ckks::isCiphertext)) {
      if (failed(pack(function)))
        return failure();
    } else {
      Region region;
      if (failed(convertCiphertextBody(function, region)))
        return failure();
      function.getBody().takeBody(region);
    }

    // Fold only after the loops are rolled. Folding earlier would make their
    // iterations differ.
    (void)applyPatternsGreedily(
        function, FrozenRewritePatternSet(),
        GreedyRewriteConfig()
            .enableConstantCSE(false)
            .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled));
    return checkSteps(function);
  }
};
} // namespace

std::unique_ptr<Pass>
createConvertTensorToCKKS(ConvertTensorToCKKSOptions options,
                          LayersObserver onLayers) {
  auto pass = std::make_unique<TensorToCKKSPass>(std::move(options));
  pass->onLayers = std::move(onLayers);
  return pass;
}

} // namespace weft
