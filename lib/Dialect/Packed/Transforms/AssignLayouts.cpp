// --packed-assign-layouts: chooses a layout for each tensor, and writes it
// into its type.

#include "weft/Dialect/Packed/Transforms/Passes.h"
#include "weft/Dialect/Utils/Options.h"
#include "weft/Packing/Layers/LayoutSearch.h"
#include "weft/Support/Loops.h"
#include "weft/contract/Security.h"

namespace weft::packed {

#define GEN_PASS_DEF_PACKEDASSIGNLAYOUTS
#include "weft/Dialect/Packed/Transforms/Passes.h.inc"

using packing::LayoutChoice;
using packing::LayoutGraph;

/// The ring of degree 2^16 is the largest that is usually needed.
constexpr uint32_t kUsualMostSlots = 1 << 15;

static void applyLayouts(const LayoutGraph &graph, const LayoutChoice &choice) {
  for (auto [node, type] : llvm::zip_equal(graph.nodes, choice.types))
    for (Value value : node.values)
      value.setType(type);
  for (auto [edge, own] : llvm::zip_equal(graph.edges, choice.edges)) {
    Operation *op = edge.use->getOwner();
    OpBuilder builder(op);
    auto convert = [&, type = choice.types[edge.to]](Value value) {
      return ConvertLayoutOp::create(builder, op->getLoc(), type, value);
    };
    if (!LayoutGraph::changesLayout(op)) {
      edge.use->set(convert(edge.use->get()));
    } else if (own.via) {
      Value result = op->getResult(0);
      result.setType(own.via);
      builder.setInsertionPointAfter(op);
      ConvertLayoutOp conversion = convert(result);
      result.replaceAllUsesExcept(conversion, conversion);
    }
  }
  func::FuncOp function = graph.function;
  function.setType(FunctionType::get(
      function.getContext(), function.front().getArgumentTypes(),
      function.front().getTerminator()->getOperandTypes()));
}

FailureOr<std::optional<NotALayer>> assignLayouts(func::FuncOp function,
                                                  Target target, unsigned logN,
                                                  size_t maxOperations) {
  if (failed(checkPackedFunction(function)))
    return failure();

  LayoutGraph graph(function);
  bool isRingGiven = logN >= rt::kMinLogN && logN <= rt::kMaxLogN;
  auto found = packing::chooseLayouts(
      graph, target, isRingGiven ? 1U << (logN - 1) : kUsualMostSlots);
  if (auto *culprit = std::get_if<Operation *>(&found))
    return std::optional(
        NotALayer{(*culprit)->getLoc(),
                  "this layer has too many slots, or more than " +
                      std::to_string(int64_t(packing::MatrixLimits().points)) +
                      " weights in its diagonals"});
  const auto &choice = std::get<LayoutChoice>(found);
  if (choice.price.operations > maxOperations)
    return std::optional(
        NotALayer{function.getLoc(), "the layers take more than " +
                                         std::to_string(maxOperations) +
                                         " operations on ciphertexts"});
  applyLayouts(graph, choice);
  return std::optional<NotALayer>();
}

namespace {
struct AssignLayoutsPass : impl::PackedAssignLayoutsBase<AssignLayoutsPass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Target> parsed = parseTargetOption(&getContext(), target);
    if (failed(parsed))
      return signalPassFailure();
    FailureOr<std::optional<NotALayer>> declined =
        assignLayouts(getOperation(), *parsed, logN, kMaxSteps);
    if (succeeded(declined) && *declined)
      emitError((*declined)->loc, (*declined)->reason);
    if (failed(declined) || *declined)
      signalPassFailure();
  }
};
} // namespace

} // namespace weft::packed
