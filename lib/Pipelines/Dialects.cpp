// The dialects that a program may use.

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/Extensions/InlinerExtension.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/HE/IR/HEOps.h"
#include "weft/Dialect/Packed/IR/PackedOps.h"
#include "weft/Dialect/RNS/IR/RNSOps.h"
#include "weft/Import/HeirDialects.h"
#include "weft/Import/TorchDialect.h"
#include "weft/Pipelines/Pipeline.h"

void weft::registerDialects(DialectRegistry &registry) {
  registry.insert<he::HEDialect, packed::PackedDialect, ckks::CKKSDialect,
                  rns::RNSDialect, affine::AffineDialect, arith::ArithDialect,
                  func::FuncDialect, linalg::LinalgDialect, math::MathDialect,
                  scf::SCFDialect, tensor::TensorDialect>();
  // Programs exported from PyTorch have `cf.assert`, and an `ml_program.global`
  // for a random seed.
  registry.insert<cf::ControlFlowDialect, ml_program::MLProgramDialect>();
  func::registerInlinerExtension(registry);
  registerHeirDialects(registry);
  registerTorchDialect(registry);
}
