#include "weft/Pipelines/Pipeline.h"

#include "mlir/Transforms/Passes.h"
#include "weft/Conversion/Passes.h"
#include "weft/Cost/ArithmeticChoice.h"
#include "weft/Dialect/CKKS/Transforms/Passes.h"
#include "weft/Dialect/Packed/Transforms/Passes.h"
#include "weft/Dialect/RNS/Transforms/Passes.h"
#include "weft/Params/Presets.h"
#include "weft/Pipelines/SourceProgram.h"

namespace weft {

unsigned PipelineOptions::getLogN() const {
  return logN != 0 ? logN.getValue() : getPresetLogN(preset);
}

ConvertTensorToCKKSOptions PipelineOptions::getConversionOptions() const {
  unsigned bits =
      agreement != 0 && !precision.hasValue() ? 0 : precision + extraBits;
  return {target, bits,    getLogN(), /*approximate=*/true,
          guard,  packing, agreement};
}

void buildCKKSPipeline(OpPassManager &pm, const PipelineOptions &options,
                       LayersObserver onLayers) {
  SelfCheck selfCheck(options.entry, options.getConversionOptions());
  if (!options.secret.empty())
    pm.addPass(
        createHEMarkSecrets({options.entry, llvm::to_vector(options.secret)}));
  pm.addPass(std::move(selfCheck.keep));
  pm.addPass(
      createHEPrepare({options.entry, llvm::to_vector(options.calibrate)}));
  OpPassManager &functions = pm.nest<func::FuncOp>();
  functions.addPass(createConvertTensorToCKKS(options.getConversionOptions(),
                                              std::move(onLayers)));
  functions.addPass(ckks::createCKKSExpandOps());
  auto simplify = [&] {
    functions.addPass(createCSEPass());
    functions.addPass(createCanonicalizerPass());
    functions.addPass(createCSEPass());
  };
  simplify();
  functions.addPass(
      ckks::createCKKSBsgs({options.target, options.bsgs, options.hoist}));
  simplify();

  unsigned word = options.word;
  if (std::optional<rt::Arithmetic> arithmetic =
          parseArithmetic(options.arithmetic))
    word = word ? word : getWord(*arithmetic);
  pm.addPass(ckks::createCKKSSelectParams(
      {options.target,
       options.precision + options.extraBits + options.extraNoiseBits,
       options.security, word, options.logN, options.dnum, options.maxKeyBytes,
       options.preset, llvm::to_vector(options.primes),
       llvm::to_vector(options.specialPrimes), options.instances, options.chain,
       options.scaleBits, options.bootstrap, options.levels,
       options.bootstrapBits, options.representation, options.gpu}));
  pm.addNestedPass<func::FuncOp>(ckks::createCKKSPlaceBootstraps());
  // 0 keeps the precision that the plan states, which need not be the default
  // if the plan was written by hand or for an agreement.
  pm.addNestedPass<func::FuncOp>(ckks::createCKKSManageLevels(
      {options.precision.hasValue() ? options.precision.getValue() : 0}));
  pm.addPass(std::move(selfCheck.check));
}

void buildRNSPipeline(OpPassManager &pm, const PipelineOptions &options) {
  pm.addNestedPass<func::FuncOp>(ckks::createCKKSExpandOps());
  pm.addPass(ckks::createCKKSExpandBootstrap({options.target, options.hoist}));
  bool isGpu =
      (options.kernelTarget ? options.kernelTarget
                            : parseTarget(options.target)) == Target::Cuda;
  ConvertCKKSToRNSOptions conversion{options.arithmetic, options.icrt};
  if (isGpu || !parseGpu(options.gpu))
    conversion.gpu = options.gpu;
  pm.addPass(createConvertCKKSToRNS(conversion));
  // No CSE runs from here on: it would share ModUps against `hoist=false`.
  if (options.hoist)
    pm.addNestedPass<func::FuncOp>(rns::createRNSHoist());
  pm.addPass(rns::createRNSSelectDnum(
      {options.target, options.dnum, options.maxKeyBytes, options.preset,
       llvm::to_vector(options.specialPrimes)}));

  OpPassManager &functions = pm.nest<func::FuncOp>();

  functions.addPass(rns::createRNSExpand());
  functions.addPass(createCanonicalizerPass());
  if (options.batch)
    functions.addPass(rns::createRNSBatch());
  rns::RNSFuseOptions fusion;
  fusion.recompute = !isGpu;
  if (!options.fuse)
    fusion.maxOps = 1;
  functions.addPass(rns::createRNSFuse(fusion));
  if (options.batch)
    functions.addPass(rns::createRNSShareLaunches());
  // Reusing memory makes launches wait for each other, and gains nothing while
  // the arena fits in a GPU's L2 cache. So a GPU reuses none below 16 MiB.
  unsigned cached = (16U << 20) / std::max<unsigned>(options.instances, 1);
  functions.addPass(rns::createRNSPlanMemory({isGpu ? cached : 0}));
}

void registerPasses() {
  registerConversionPasses();
  packed::registerPackedPasses();
  ckks::registerCKKSPasses();
  rns::registerRNSPasses();
  registerSelfCheckPass();
  PassPipelineRegistration<PipelineOptions>(
      "he-pipeline", "Compile a program to kernels that he-translate can emit",
      [](OpPassManager &pm, const PipelineOptions &options) {
        buildCKKSPipeline(pm, options);
        buildRNSPipeline(pm, options);
      });
  PassPipelineRegistration<PipelineOptions>(
      "he-report",
      "Print a program's parameters, counts, memory and predicted time",
      [](OpPassManager &pm, const PipelineOptions &options) {
        pm.addPass(createCostReportPass(options));
      });
}

} // namespace weft
