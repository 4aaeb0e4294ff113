// --convert-packed-to-ckks: replaces each packed tensor with its ciphertexts,
// and each layer with the operations of its packing algorithm.

#include "weft/Conversion/Layers.h"
#include "weft/Conversion/Passes.h"
#include "weft/Dialect/CKKS/IR/Agreement.h"
#include "weft/Dialect/CKKS/IR/Maps.h"
#include "weft/Dialect/CKKS/IR/Publics.h"
#include "weft/Dialect/Utils/Options.h"
#include "weft/Packing/Layers/LayoutSearch.h"
#include "weft/Packing/Ports.h"
#include "weft/Support/FormulaText.h"
#include "llvm/ADT/TypeSwitch.h"

namespace weft {

#define GEN_PASS_DEF_CONVERTPACKEDTOCKKS
#include "weft/Conversion/Passes.h.inc"

using packed::getTensorType;
using packing::LayoutGraph;

namespace {

using Ciphertexts = SmallVector<Value>;

class LayerLowering {
public:
  LayerLowering(func::FuncOp function, Target target)
      : function(function), builder(function.getLoc(), function.getContext()),
        target(target) {}

  LogicalResult run() {
    if (failed(checkLayouts()) || failed(planContractions()))
      return failure();
    Region region;
    Block *body = builder.createBlock(&region);
    SmallVector<packing::Layout, 0> inputs, outputs;
    for (BlockArgument argument : function.getArguments()) {
      const packing::Layout &layout =
          inputs.emplace_back(getTensorType(argument));
      auto type =
          ckks::CiphertextType::get(function.getContext(), layout.slots);
      for (uint32_t part = 0; part < layout.parts; ++part)
        ciphertexts[argument].push_back(
            body->addArgument(type, argument.getLoc()));
    }

    for (Operation &op : function.front().without_terminator()) {
      if (op.hasTrait<OpTrait::ConstantLike>())
        continue;
      builder.setLoc(op.getLoc());
      FailureOr<Ciphertexts> result = lower(&op);
      if (failed(result))
        return failure();
      ciphertexts[op.getResult(0)] = std::move(*result);
    }

    Operation *terminator = function.front().getTerminator();
    Ciphertexts results;
    for (Value result : terminator->getOperands()) {
      outputs.emplace_back(getTensorType(result));
      results.append(ciphertexts[result]);
    }
    func::ReturnOp::create(builder, terminator->getLoc(), results);
    for (unsigned index = 0; index < function.getNumArguments(); ++index)
      function.setArgAttr(index, kSecretAttr, builder.getUnitAttr());
    packing::describePorts(function, region, inputs, outputs);
    function.getBody().takeBody(region);
    return success();
  }

private:
  /// Every tensor needs a layout, and only a contraction or a conversion may
  /// change it.
  LogicalResult checkLayouts() {
    auto hasLayout = [](Value value) {
      return packed::isPacked(value) && getTensorType(value).getLayout();
    };
    if (!function.getBody().hasOneBlock() ||
        !llvm::all_of(function.getArguments(), hasLayout) ||
        !llvm::all_of(function.front().getTerminator()->getOperands(),
                      hasLayout))
      return emitError(function.getLoc(),
                       "expected one block that takes and returns tensors with "
                       "layouts; run --packed-assign-layouts");
    for (Operation &op : function.front().without_terminator()) {
      if (op.hasTrait<OpTrait::ConstantLike>())
        continue;
      if (!isa_and_present<packed::PackedDialect>(op.getDialect()))
        return op.emitOpError(
            "is not supported in a function on packed tensors");
      auto suits = [&](Value operand) {
        return LayoutGraph::changesLayout(&op) ||
               operand.getType() == op.getResult(0).getType();
      };
      if (!hasLayout(op.getResult(0)) ||
          !llvm::all_of(
              llvm::make_filter_range(op.getOperands(), packed::isPacked),
              suits))
        return op.emitOpError(
            "needs layouts that suit it; run --packed-assign-layouts");
    }
    return success();
  }

  /// Chooses each contraction's algorithm, and then the steps of all together.
  LogicalResult planContractions() {
    packing::LayerCosts costs = packing::getLayerCosts(function, target);
    for (Operation &op : function.front())
      if (LayoutGraph::changesLayout(&op))
        plans[&op].contraction = packed::Contraction::of(&op);
    std::vector<packing::LayerOffsets> offsets;
    for (auto &[op, plan] : plans) {
      plan.algorithm = packing::PackingAlgorithm::choose(
          plan.contraction, getTensorType(op->getOperand(0)),
          getTensorType(op->getResult(0)), costs);
      if (!plan.algorithm)
        return emitTooLarge(op);
      offsets.push_back(plan.algorithm->offsets);
    }
    for (auto [entry, split] :
         llvm::zip_equal(plans, packing::DigitSplit::choose(offsets, costs)))
      entry.second.split = split;
    return success();
  }

  static LogicalResult emitTooLarge(Operation *op) {
    return op->emitOpError("has too many diagonals in these layouts");
  }

  FailureOr<Ciphertexts> lower(Operation *op) {
    return llvm::TypeSwitch<Operation *, FailureOr<Ciphertexts>>(op)
        .Case<packed::ContractOp, packed::ConvertLayoutOp>(
            [&](auto) { return lowerContraction(op); })
        .Case([&](packed::AddOp) { return lowerBinary<ckks::AddOp>(op); })
        .Case([&](packed::MulOp) { return lowerBinary<ckks::MulOp>(op); })
        .Case([&](packed::AddPlainOp add) { return lowerAddPlain(add); })
        .Case([&](packed::MapOp map) {
          rt::Formula formula = llvm::cantFail(parseFormula(map.getFormula()));
          return lowerOnElements(op, [&](Value x, ArrayRef<bool> used) {
            ckks::MapOp lowered = ckks::createMap(builder, builder.getLoc(), x,
                                                  formula, used, /*degree=*/0);
            if (map.getSeries())
              lowered->setAttr(ckks::kSeriesAttr, map.getSeriesAttr());
            return lowered.getResult();
          });
        })
        .Case([&](packed::PromiseOp promise) {
          return lowerOnElements(op, [&](Value x, ArrayRef<bool> used) {
            ckks::PromiseOp lowered =
                ckks::createPromise(builder, builder.getLoc(), x,
                                    *Range::fromAttr(promise.getRange()), used);
            lowered.setProved(promise.getProved());
            lowered.setCalibrated(promise.getTrusted().has_value());
            lowered.setTrusted(promise.getTrusted());
            return lowered.getResult();
          });
        })
        .Default([](Operation *other) {
          return other->emitOpError("has no lowering");
        });
  }

  Ciphertexts lowerContraction(Operation *op) {
    const Plan &plan = plans[op];
    return plan.algorithm->lower(builder, ciphertexts[op->getOperand(0)],
                                 *plan.split);
  }

  /// The addend is laid out as the main diagonal of a product with it would be.
  FailureOr<Ciphertexts> lowerAddPlain(packed::AddPlainOp op) {
    auto product = packed::Contraction::getIdentity(op.getContext(),
                                                    op.getType().getShape());
    product.weights = *packed::CompactTensor::fromConstant(op.getPlain());
    std::optional<packing::BlockMatrix> matrix = packing::BlockMatrix::compute(
        product, product.bounds, op.getType(), op.getType());
    if (!matrix)
      return emitTooLarge(op);
    Ciphertexts sums = ciphertexts[op.getInput()];
    for (const auto &[diagonal, tiles] : llvm::zip_equal(
             matrix->diagonals, matrix->getTiles(/*coversPadding=*/false))) {
      Value &sum = sums[diagonal.output];
      sum = ckks::AddPlainOp::create(
          builder, sum.getType(), sum,
          ckks::createTiles(builder, op.getLoc(), tiles,
                            matrix->holdsPublicSteps));
    }
    return sums;
  }

  template <class Op> Ciphertexts lowerBinary(Operation *op) {
    Ciphertexts results;
    for (auto [lhs, rhs] : llvm::zip_equal(ciphertexts.at(op->getOperand(0)),
                                           ciphertexts.at(op->getOperand(1))))
      results.push_back(Op::create(builder, lhs.getType(), lhs, rhs));
    return results;
  }

  /// Calls `build` on each ciphertext that holds elements, with their slots.
  Ciphertexts
  lowerOnElements(Operation *op,
                  function_ref<Value(Value, ArrayRef<bool>)> build) {
    packing::Layout layout(getTensorType(op->getResult(0)));
    SmallVector<bool> used;
    for (bool isPadding : layout.getPadding())
      used.push_back(!isPadding);
    Ciphertexts results = ciphertexts[op->getOperand(0)];
    for (auto [part, x] : llvm::enumerate(results))
      if (ArrayRef<bool> own =
              ArrayRef(used).slice(part * layout.slots, layout.slots);
          llvm::is_contained(own, true))
        x = build(x, own);
    return results;
  }

  func::FuncOp function;
  ImplicitLocOpBuilder builder;
  Target target;
  struct Plan {
    packed::Contraction contraction;
    std::unique_ptr<packing::PackingAlgorithm> algorithm;
    std::optional<packing::DigitSplit> split;
  };
  /// For each contraction and conversion.
  llvm::MapVector<Operation *, Plan> plans;
  DenseMap<Value, Ciphertexts> ciphertexts;
};

struct PackedToCKKSPass : impl::ConvertPackedToCKKSBase<PackedToCKKSPass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Target> parsed = parseTargetOption(&getContext(), target);
    if (failed(parsed) || failed(convertPackedToCKKS(getOperation(), *parsed)))
      signalPassFailure();
  }
};

} // namespace

LogicalResult convertPackedToCKKS(func::FuncOp function, Target target) {
  return LayerLowering(function, target).run();
}

} // namespace weft
