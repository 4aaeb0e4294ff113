// Operations from another dialect go through the pipeline by their interfaces.

#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Interpreter/Simulator.h"
#include "weft/Pipelines/Pipeline.h"

#include <gtest/gtest.h>

namespace weft::ckks {
namespace {

// MLIR's operations derive from templates on themselves, and override by
// hiding. NOLINTBEGIN(bugprone-crtp-*, bugprone-derived-method-shadowing-*)

/// An operation on one ciphertext, with a meaning, a lowering, and `Traits`.
template <class Self, template <class> class... Traits>
struct UnaryOp
    : Op<Self, OpTrait::OneOperand, OpTrait::OneResult, SlotsOpInterface::Trait,
         ExpandOpInterface::Trait, Traits...> {
  using UnaryOp::Op::Op;
  static ArrayRef<StringRef> getAttributeNames() { return {}; }

  FailureOr<SlotVector> computeSlots(SlotAlgebra &algebra,
                                     ArrayRef<SlotVector> operands) {
    return algebra.subtract(algebra.splat(0), operands[0]);
  }
  Value expand(ImplicitLocOpBuilder &builder) {
    return NegateOp::create(builder, this->getOperand().getType(),
                            this->getOperand());
  }
};

#define WEFT_TEST_OP(Class, name)                                              \
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Class)                          \
  using UnaryOp::UnaryOp;                                                      \
  static StringRef getOperationName() { return "test." name; }

/// An operation that the planner sees, with the given depth and scale rule.
template <class Self, unsigned Depth, ScaleRule Rule>
using PlannedOp =
    UnaryOp<Self, DepthOpInterface::Trait, trait::Depth<Depth>::template Impl,
            ScaleOpInterface::Trait, trait::Scale<Rule>::template Impl,
            NoiseOpInterface::Trait, trait::Noise<>::Impl,
            CostOpInterface::Trait, trait::Cost<Primitive::Pointwise>::Impl>;

struct MinusOp : PlannedOp<MinusOp, 0, ScaleRule::Same> {
  WEFT_TEST_OP(MinusOp, "minus")
};

struct TooDeepOp : PlannedOp<TooDeepOp, 2, ScaleRule::Same> {
  WEFT_TEST_OP(TooDeepOp, "too_deep")
};

struct UnarySumOp : PlannedOp<UnarySumOp, 0, ScaleRule::Sum> {
  WEFT_TEST_OP(UnarySumOp, "unary_sum")
};

struct OwnRescaleOp : PlannedOp<OwnRescaleOp, 0, ScaleRule::Rescale> {
  WEFT_TEST_OP(OwnRescaleOp, "own_rescale")
};

struct NoDepthOp : UnaryOp<NoDepthOp> {
  WEFT_TEST_OP(NoDepthOp, "no_depth")
};

struct NoNoiseOp
    : UnaryOp<NoNoiseOp, DepthOpInterface::Trait, trait::Depth<0>::Impl,
              ScaleOpInterface::Trait, trait::Scale<ScaleRule::Same>::Impl> {
  WEFT_TEST_OP(NoNoiseOp, "no_noise")
};

/// x^4, which takes two levels and is expanded before planning.
struct FourthPowerOp : UnaryOp<FourthPowerOp, DepthOpInterface::Trait,
                               trait::Depth<2>::Impl, ScaleOpInterface::Trait,
                               trait::Scale<ScaleRule::Expanded>::Impl> {
  WEFT_TEST_OP(FourthPowerOp, "fourth_power")

  FailureOr<SlotVector> computeSlots(SlotAlgebra &algebra,
                                     ArrayRef<SlotVector> operands) {
    SlotVector square = algebra.multiply(operands[0], operands[0]);
    return algebra.multiply(square, square);
  }
  Value expand(ImplicitLocOpBuilder &builder) {
    Value x = getOperand();
    Value square = MulOp::create(builder, x.getType(), x, x);
    return MulOp::create(builder, x.getType(), square, square);
  }
};

/// Says that it negates, and expands to nothing.
struct MiscompiledOp : UnaryOp<MiscompiledOp, DepthOpInterface::Trait,
                               trait::Depth<0>::Impl, ScaleOpInterface::Trait,
                               trait::Scale<ScaleRule::Expanded>::Impl> {
  WEFT_TEST_OP(MiscompiledOp, "miscompiled")
  Value expand(ImplicitLocOpBuilder &) { return getOperand(); }
};

// NOLINTEND(bugprone-crtp-*, bugprone-derived-method-shadowing-*)

struct TestDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(TestDialect)
  static StringRef getDialectNamespace() { return "test"; }
  explicit TestDialect(MLIRContext *context)
      : Dialect("test", context, TypeID::get<TestDialect>()) {
    addOperations<MinusOp, TooDeepOp, UnarySumOp, OwnRescaleOp, NoDepthOp,
                  NoNoiseOp, FourthPowerOp, MiscompiledOp>();
  }
};

class InterfacesTest : public testing::Test {
protected:
  InterfacesTest() {
    DialectRegistry registry;
    registerDialects(registry);
    registry.insert<TestDialect>();
    context.appendDialectRegistry(registry);
    context.loadAllAvailableDialects();
  }

  /// Runs the first half of the pipeline on a function of one operation, and
  /// returns its errors.
  std::string plan(const std::string &name) {
    std::string errors;
    ScopedDiagnosticHandler handler(
        &context, [&](Diagnostic &diagnostic) { errors += diagnostic.str(); });
    module = parseSourceString<ModuleOp>(R"(
      func.func @f(%x: !ckks.ct<2> {he.range = [-2.0, 2.0]}) -> !ckks.ct<2> {
        %y = "test.)" + name + R"("(%x) : (!ckks.ct<2>) -> !ckks.ct<2>
        return %y : !ckks.ct<2>
      })",
                                         &context);
    if (!module)
      return errors;
    PassManager passes(&context);
    buildCKKSPipeline(passes, PipelineOptions());
    LogicalResult result = passes.run(*module);
    EXPECT_EQ(succeeded(result), errors.empty());
    return errors;
  }

  /// Simulates the planned function on [1.5, -0.5], and then lowers it.
  void expectResult(const Slots &expected) {
    FailureOr<Simulation> run =
        simulate(*module->getOps<func::FuncOp>().begin(), Slots{1.5, -0.5},
                 modelPlan(PlanAttr::lookup(*module)));
    ASSERT_TRUE(succeeded(run));
    Slots slots = run->getNoisy().front();
    for (auto [slot, wanted] : llvm::zip_equal(slots, expected))
      EXPECT_LT(std::abs(slot - wanted), 0x1p-16);
    PassManager passes(&context);
    buildRNSPipeline(passes, PipelineOptions());
    EXPECT_TRUE(succeeded(passes.run(*module)));
  }

  template <class Op> size_t count() {
    size_t total = 0;
    module->walk([&](Op) { ++total; });
    return total;
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  OwningOpRef<ModuleOp> module;
};

TEST_F(InterfacesTest, EveryOperationOfTheDialectHasItsInterfaces) {
  size_t checked = 0;
  for (RegisteredOperationName name :
       context.getRegisteredOperationsByDialect("ckks")) {
    // These choose among values, mark one, or are plaintexts.
    if (llvm::is_contained({"ckks.pick", "ckks.bootstrap_site", "ckks.public",
                            "ckks.diagonal", "ckks.tiles"},
                           name.getStringRef()))
      continue;
    SCOPED_TRACE(name.getStringRef().str());
    EXPECT_TRUE(name.hasInterface<SlotsOpInterface>());
    EXPECT_TRUE(name.hasInterface<DepthOpInterface>());
    EXPECT_TRUE(name.hasInterface<ScaleOpInterface>());
    if (!name.hasTrait<trait::Scale<ScaleRule::Expanded>::Impl>()) {
      EXPECT_TRUE(name.hasInterface<NoiseOpInterface>());
      EXPECT_TRUE(name.hasInterface<CostOpInterface>());
    }
    ++checked;
  }
  EXPECT_GT(checked, 20U);
}

TEST_F(InterfacesTest, AnOperationIsPlannedAndThenExpanded) {
  ASSERT_EQ(plan("minus"), "");
  EXPECT_EQ(count<MinusOp>(), 1U);
  expectResult({-1.5, 0.5});
  EXPECT_EQ(count<MinusOp>(), 0U);
}

TEST_F(InterfacesTest, ADeepOperationIsExpandedBeforePlanning) {
  ASSERT_EQ(plan("fourth_power"), "");
  EXPECT_EQ(count<MulOp>(), 2U);
  expectResult({5.0625, 0.0625});
}

TEST_F(InterfacesTest, WhatIsMissingOrInconsistentIsAnError) {
  for (auto [name, cause] :
       std::initializer_list<std::pair<const char *, const char *>>{
           {"no_depth", "does not implement DepthOpInterface"},
           {"no_noise", "does not implement NoiseOpInterface"},
           {"too_deep", "use the rule Expanded"},
           {"unary_sum", "does not suit its operands"},
           {"own_rescale", "only the ckks dialect's own"},
           {"miscompiled", "internal error"}}) {
    std::string errors = plan(name);
    EXPECT_NE(errors.find(cause), std::string::npos) << name << ": " << errors;
  }
}

} // namespace
} // namespace weft::ckks
