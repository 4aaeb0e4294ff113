// The passes from a user's program to planned kernels.

#ifndef WEFT_PIPELINES_PIPELINE_H
#define WEFT_PIPELINES_PIPELINE_H

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassOptions.h"
#include "weft/Conversion/Passes.h"
#include "weft/Params/Target.h"
#include "weft/Support/LLVM.h"

namespace weft {

/// The options of `--he-pipeline`. `CompileOptions` has a typed member for
/// each, and lib/Compiler/Options.cpp pairs them up.
struct PipelineOptions : PassPipelineOptions<PipelineOptions> {
  Option<std::string> entry{*this, "entry",
                            llvm::cl::desc("The function to compile")};
  ListOption<unsigned> secret{
      *this, "secret",
      llvm::cl::desc("The arguments to mark as secret, counted from 0")};
  Option<std::string> target{*this, "target", llvm::cl::init("avx2"),
                             llvm::cl::desc("The target to tune for")};
  Option<unsigned> precision{
      *this, "precision", llvm::cl::init(16),
      llvm::cl::desc("Bits of precision of the results")};
  Option<double> agreement{
      *this, "agreement",
      llvm::cl::desc("In place of a precision: the share of inputs that must "
                     "get the clear model's class")};
  ListOption<std::string> calibrate{
      *this, "calibrate",
      llvm::cl::desc(
          "A file of samples for each argument, from which to take ranges")};
  Option<std::string> security{*this, "security", llvm::cl::init("128"),
                               llvm::cl::desc("128, 192, 256 or none")};
  Option<std::string> packing{*this, "packing", llvm::cl::init("auto"),
                              llvm::cl::desc("auto, layers or elements")};
  Option<unsigned> word{*this, "word", llvm::cl::desc("32 or 64")};
  Option<std::string> arithmetic{*this, "arithmetic",
                                 llvm::cl::desc("int32, int64, fp64 or ifma")};
  Option<std::string> gpu{
      *this, "gpu", llvm::cl::init("datacenter"),
      llvm::cl::desc("datacenter, or consumer for one whose FP64 is slow")};
  Option<std::string> representation{
      *this, "representation",
      llvm::cl::desc("rns, or bigint for a modulus that is a power of two")};
  Option<std::string> icrt{*this, "icrt", llvm::cl::init("matrix"),
                           llvm::cl::desc("matrix or garner, for bigint")};
  Option<unsigned> logN{*this, "log-n",
                        llvm::cl::desc("log2 of the ring's degree")};
  Option<unsigned> dnum{*this, "dnum",
                        llvm::cl::desc("The digits of key switching")};
  Option<uint64_t> maxKeyBytes{
      *this, "max-key-bytes",
      llvm::cl::desc("A bound on the evaluation keys in memory")};
  Option<std::string> preset{*this, "preset",
                             llvm::cl::desc("seal, heax-a, heax-b or heax-c")};
  ListOption<uint64_t> primes{*this, "primes",
                              llvm::cl::desc("The ciphertexts' primes")};
  ListOption<uint64_t> specialPrimes{
      *this, "special-primes",
      llvm::cl::desc("The primes that only keys have")};
  Option<unsigned> instances{
      *this, "instances", llvm::cl::init(1),
      llvm::cl::desc("The independent sets of inputs of one evaluation")};
  Option<std::string> chain{*this, "chain", llvm::cl::init("auto"),
                            llvm::cl::desc("nested, sliding or auto")};
  Option<unsigned> scaleBits{
      *this, "scale-bits",
      llvm::cl::desc("log2 of the scale of a value of magnitude 1")};
  Option<std::string> bootstrap{*this, "bootstrap", llvm::cl::init("auto"),
                                llvm::cl::desc("slim, standard, none or auto")};
  Option<unsigned> levels{*this, "levels",
                          llvm::cl::desc("The levels between two bootstraps")};
  Option<unsigned> bootstrapBits{
      *this, "bootstrap-bits",
      llvm::cl::desc("The bits of precision of one bootstrap")};
  Option<bool> guard{
      *this, "guard", llvm::cl::init(true),
      llvm::cl::desc("Check promises and ties under encryption")};
  Option<bool> bsgs{*this, "bsgs", llvm::cl::init(true),
                    llvm::cl::desc("Use baby and giant steps")};
  Option<bool> hoist{*this, "hoist", llvm::cl::init(true),
                     llvm::cl::desc("Share ModUps and delay ModDowns")};
  Option<bool> batch{
      *this, "batch", llvm::cl::init(true),
      llvm::cl::desc("Batch sums of products, and share launches")};
  Option<bool> fuse{*this, "fuse", llvm::cl::init(true),
                    llvm::cl::desc("Fuse operations into kernels")};

  /// log2 of the ring's degree as `log-n` or the preset fixes it, or else 0.
  unsigned getLogN() const;
  ConvertTensorToCKKSOptions getConversionOptions() const;

  /// Bits to plan for beyond `precision`, because known inputs need them.
  /// `extraBits` tightens both the polynomials and the noise, and
  /// `extraNoiseBits` tightens only the noise.
  unsigned extraBits = 0;
  unsigned extraNoiseBits = 0;
  /// Takes the place of `target` in the choices that change no bit of a
  /// ciphertext: the arithmetic, fusion and the memory plan.
  std::optional<Target> kernelTarget;
};

/// From the user's program to ckks IR with levels.
void buildCKKSPipeline(OpPassManager &pm, const PipelineOptions &options,
                       LayersObserver onLayers = {});
/// From ckks IR with levels to kernels in an arena, ready to be emitted.
void buildRNSPipeline(OpPassManager &pm, const PipelineOptions &options);

/// Prints what a run would take, and changes nothing. A program that is not yet
/// compiled is compiled on a copy, with `options`.
std::unique_ptr<Pass> createCostReportPass(const PipelineOptions &options);

/// Registers Weft's dialects, and those that programs are written in.
void registerDialects(DialectRegistry &registry);
/// Registers Weft's passes, `--he-pipeline` and `--he-report`.
void registerPasses();

} // namespace weft

#endif // WEFT_PIPELINES_PIPELINE_H
