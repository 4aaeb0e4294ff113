#include "weft/Import/ForeignDialects.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Regex.h"

namespace weft {

/// What to do with a program in a well-known dialect. Empty for any other.
static StringRef getLowering(StringRef dialect) {
  return llvm::StringSwitch<StringRef>(dialect)
      .Cases({"torch", "torch_c"},
             "export with torch-mlir's output_type=\"linalg-on-tensors\", run "
             "torch-mlir-opt "
             "--torch-backend-to-linalg-on-tensors-backend-pipeline, or give "
             "the PyTorch model to weft.compile")
      .Case("onnx",
            "give the .onnx file to weft.compile, or to torch-mlir-import-onnx "
            "and then torch-mlir-opt --torch-onnx-to-torch-backend-pipeline "
            "--torch-backend-to-linalg-on-tensors-backend-pipeline")
      .Case("tosa", "lower it with mlir-opt --tosa-to-linalg-pipeline "
                    "--tosa-to-arith --tosa-to-tensor")
      .Case("stablehlo",
            "lower it with stablehlo-opt --stablehlo-legalize-to-linalg")
      .Case("chlo", "lower it with stablehlo-opt --chlo-legalize-to-stablehlo "
                    "--stablehlo-legalize-to-linalg")
      .Case("mhlo", "lower it with mlir-hlo-opt --hlo-legalize-to-stablehlo, "
                    "and then stablehlo-opt --stablehlo-legalize-to-linalg")
      .Cases({"tf", "tf_executor", "tf_type"},
             "lower it with tf-opt --tf-to-tosa-pipeline, and then mlir-opt "
             "--tosa-to-linalg-pipeline --tosa-to-arith --tosa-to-tensor")
      .Case("tfl",
            "lower it with tf-opt --tfl-to-tosa-pipeline, and then mlir-opt "
            "--tosa-to-linalg-pipeline --tosa-to-arith --tosa-to-tensor")
      .Case("quant", "export the model in floats, or lower it with mlir-opt "
                     "--lower-quant-ops --strip-func-quant-types")
      .Case("complex", "compute the real and imaginary parts as tensors of "
                       "floats, or use the ckks dialect with he.complex")
      .Cases({"bufferization", "memref"},
             "give the program on tensors, from before bufferization")
      .Case("vector", "give the program on tensors, from before vectorization")
      .Cases({"gpu", "llvm", "nvvm", "spirv"},
             "give the program as linalg on tensors, from before it was "
             "lowered for a machine")
      .Cases({"bgv", "lwe", "mgmt"},
             "give the program from before HEIR's passes, with secret.secret "
             "on its arguments")
      .Default("");
}

static std::string describeRefusal(StringRef dialect, const Twine &culprit) {
  StringRef lowering = getLowering(dialect);
  return ("'" + culprit + "' is from the '" + dialect +
          "' dialect, which Weft does not read; " +
          (lowering.empty() ? "lower it to linalg on tensors, arith, math and "
                              "scf, with the tools that define it"
                            : lowering))
      .str();
}

/// Upstream's dialects load others, as `linalg` does `memref`, so a dialect may
/// be foreign although it is loaded.
static bool isForeign(Operation *op) {
  // Named `linalg` operations on complex constants have these in their bodies.
  if (isa<complex::AddOp, complex::DivOp, complex::MulOp, complex::NegOp,
          complex::SubOp>(op))
    return false;
  return !op->getDialect() ||
         !getLowering(op->getName().getDialectNamespace()).empty();
}

/// The foreign dialect that `type` is from, or is for. Otherwise empty.
static StringRef getForeignDialect(Type type) {
  if (auto opaque = dyn_cast<OpaqueType>(type))
    return opaque.getDialectNamespace();
  if (isa<BaseMemRefType>(type))
    return "memref";
  return isa<VectorType>(type) ? "vector" : "";
}

static WalkResult checkType(Value value) {
  return value.getType().walk([&](Type type) -> WalkResult {
    StringRef dialect = getForeignDialect(type);
    if (dialect.empty())
      return WalkResult::advance();
    std::string name;
    llvm::raw_string_ostream(name) << type;
    return emitError(value.getLoc(), describeRefusal(dialect, name));
  });
}

static WalkResult checkOperation(Operation *op) {
  OperationName name = op->getName();
  if (isForeign(op))
    return emitError(op->getLoc(), describeRefusal(name.getDialectNamespace(),
                                                   name.getStringRef()));
  SmallVector<Value> values(op->getResults());
  for (Region &region : op->getRegions())
    for (Block &block : region)
      llvm::append_range(values, block.getArguments());
  return failure(llvm::any_of(
      values, [](Value value) { return checkType(value).wasInterrupted(); }));
}

LogicalResult checkDialects(ModuleOp module) {
  return failure(
      module.walk<WalkOrder::PreOrder>(checkOperation).wasInterrupted());
}

bool explainForeignSyntax(Diagnostic &diagnostic) {
  // The parser has no hook for an unknown dialect, only this message.
  static const llvm::Regex kMessage(
      "^Dialect `([^']+)' not found for custom op '([^']+)'");
  std::string message = diagnostic.str();
  SmallVector<StringRef, 3> parts;
  if (!kMessage.match(message, &parts) || !parts[2].contains('.'))
    return false;
  diagnostic = Diagnostic(diagnostic.getLocation(), DiagnosticSeverity::Error);
  diagnostic << describeRefusal(parts[1], parts[2]);
  return true;
}

} // namespace weft
