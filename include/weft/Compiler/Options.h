// The options of `weft::compile`. Include weft/Compiler.h for them.

#ifndef WEFT_COMPILER_OPTIONS_H
#define WEFT_COMPILER_OPTIONS_H

#include "weft/Runtime.h"

#include <optional>
#include <variant>

namespace weft {

/// Most members are the pipeline option of the same name in docs/tools.md,
/// where `logN` is `log-n`. One that is left empty takes the default given
/// there.
struct CompileOptions {
  /// `Auto` is the fastest that can run on this machine.
  enum class Target { Auto, Cuda, Avx512, Avx2, Portable, Reference, Simulate };
  enum class Arithmetic { Int32, Int64, Fp64, Ifma };
  enum class Gpu { Datacenter, Consumer };
  enum class Representation { Rns, BigInteger };
  enum class Packing { Auto, Layers, Elements };
  enum class Icrt { Matrix, Garner };
  enum class Preset { Seal, HeaxA, HeaxB, HeaxC };
  enum class Chain { Nested, Sliding, Auto };
  enum class Bootstrap { Slim, Standard, None, Auto };

  /// One argument's samples: a file, or their elements end to end. Three
  /// samples of a `tensor<4xf64>` are twelve numbers.
  using Samples = std::variant<std::filesystem::path, std::vector<double>,
                               std::vector<std::complex<double>>>;

  /// Sets one pipeline option from text, as in `set("log-n", "14")`. Throws
  /// `weft::Error` on a bad name or value.
  void set(std::string_view name, std::string_view value);

  std::optional<std::string> entry{};
  /// Arguments that are secret, counted from 0, besides those that the source
  /// marks.
  std::vector<unsigned> secret{};
  /// If given, the source is taken to be a model: unless it marks a secret
  /// itself, all of its arguments but these are secret.
  std::optional<std::vector<unsigned>> publicArguments{};
  /// Empty, or an entry for each argument: its `he.range`, in place of any that
  /// the source or the samples would give it.
  std::vector<std::optional<std::pair<double, double>>> ranges{};
  /// Likewise for `he.columns`. An argument whose list is empty is left as it
  /// is.
  std::vector<std::vector<std::string>> columns{};
  /// Where the program runs, as `--target` says.
  std::optional<Target> target{};
  /// The target whose costs choose the parameters, as the pipeline option
  /// `target` says. If only one of the two targets is given, it is both.
  std::optional<Target> planTarget{};
  std::optional<Security> security{};
  std::optional<unsigned> precision{};
  /// For a classifier with samples, in place of `precision`: the share of
  /// unseen inputs that must get the clear model's class, such as 0.99.
  std::optional<double> agreement{};
  /// Samples for each argument, from which ranges are taken; or none at all.
  std::vector<Samples> calibrate{};

  std::optional<Packing> packing{};
  std::optional<unsigned> word{};
  std::optional<Arithmetic> arithmetic{};
  std::optional<Gpu> gpu{};
  std::optional<Representation> representation{};
  std::optional<Icrt> icrt{};
  std::optional<unsigned> logN{};
  std::optional<unsigned> dnum{};
  std::optional<std::uint64_t> maxKeyBytes{};
  std::optional<Preset> preset{};
  std::vector<std::uint64_t> primes{};
  std::vector<std::uint64_t> specialPrimes{};
  std::optional<unsigned> instances{};
  std::optional<Chain> chain{};
  std::optional<unsigned> scaleBits{};
  std::optional<Bootstrap> bootstrap{};
  std::optional<unsigned> levels{};
  std::optional<unsigned> bootstrapBits{};

  std::optional<bool> guard{};
  std::optional<bool> bsgs{};
  std::optional<bool> hoist{};
  std::optional<bool> batch{};
  std::optional<bool> fuse{};
};

/// Reads pipeline options from a text such as "word=32 dnum=2". Throws
/// `weft::Error` on a bad name or value.
[[nodiscard]] CompileOptions parseCompileOptions(std::string_view text);
/// Reads a target's name, such as "avx2". Throws `weft::Error` on a bad one.
[[nodiscard]] CompileOptions::Target parseCompileTarget(std::string_view name);

/// The target that a program with these options runs on. It is never `Auto`,
/// and need not be able to run on this machine.
[[nodiscard]] CompileOptions::Target
chooseTarget(const CompileOptions &options);
/// Throws `weft::Error`, with the reason, if this machine cannot run the
/// options' target or arithmetic. `compile` does not need it to.
void checkRunsHere(const CompileOptions &options);

} // namespace weft

#endif // WEFT_COMPILER_OPTIONS_H
