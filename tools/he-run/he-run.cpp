// Compiles a program, and runs it on encrypted inputs: at once, or in steps.

#include "weft/Driver/Steps.h"
#include "weft/Driver/Tool.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/InitLLVM.h"

namespace cl = llvm::cl;
namespace steps = weft::steps;

namespace {

cl::OptionCategory category("he-run options");

/// Each command declares only its own flags, so it refuses all others.
template <class Option> struct Ours : Option {
  template <class... Modifiers>
  Ours(llvm::StringRef name, const char *value, const char *help,
       const Modifiers &...modifiers)
      : Option(name, cl::value_desc(value), cl::desc(help), cl::cat(category),
               modifiers...) {}
};

template <class T = std::string> struct Flag : Ours<cl::opt<T>> {
  using Ours<cl::opt<T>>::Ours;

  std::optional<T> ifGiven() const {
    if (this->getNumOccurrences() == 0)
      return std::nullopt;
    return this->getValue();
  }
};

using Files = Ours<cl::list<std::string>>;

struct Operand : Flag<> {
  explicit Operand(const char *name)
      : Flag("", "", name, cl::Positional, cl::Required) {}
};

struct LeastSecurity : Flag<> {
  LeastSecurity()
      : Flag("security", "level",
             "Refuse a program with less: 128 (default), 192, 256 or none",
             cl::init("128")) {}
};

struct CompileFlags {
  Operand program{"<program.mlir>"};
  Flag<> entry{"entry", "name",
               "The function to run (default: the first with a secret "
               "argument)"};
  Ours<cl::list<unsigned>> secret{
      "secret", "N",
      "Marks argument N, counted from 0, as secret. Give several as 0,2",
      cl::CommaSeparated};
  Flag<> target{"target", "name",
                "auto (default), cuda, avx512, avx2, portable, reference or "
                "simulate"};
  Flag<> security{"security", "level", "128 (default), 192, 256 or none"};
  Flag<unsigned> precision{"precision", "bits",
                           "Keep errors within 2^-bits (default: 16)"};
  Flag<double> agreement{
      "agreement", "share",
      "In place of --precision, for a classifier with --calibrate: the share "
      "of "
      "unseen inputs that must get the clear model's class, such as 0.99"};
  Flag<> pipelineOptions{"pipeline-options", "options",
                         "As for he-opt --he-pipeline, such as \"word=32 "
                         "dnum=2\""};
  Files calibrate{"calibrate", "file",
                  "One for each argument, in order: samples, from which to "
                  "take the ranges of values"};

  weft::CompileFlags get() const {
    return {program,
            entry.ifGiven(),
            target.ifGiven(),
            security.ifGiven(),
            precision.ifGiven(),
            agreement.ifGiven(),
            pipelineOptions,
            {calibrate.begin(), calibrate.end()},
            {secret.begin(), secret.end()}};
  }
};

constexpr const char *kOutputsHelp =
    "One for each result: .npy, or else text. Without it, results are printed";

constexpr const char *kReportHelp =
    "Write the parameters, operation counts and time";

constexpr const char *kOverview =
    R"(Compiles a program, makes keys, encrypts the inputs, evaluates and decrypts

For a separate client and server, each step is a command with its own --help:

  he-run compile program.mlir -o app
  he-run keygen  app --secret-key=my.sk --eval-keys=my.ek [--public-key=my.pk]
  he-run encrypt app --key=my.sk --input=x.npy -o in.ct
  he-run eval    app --eval-keys=my.ek --input=in.ct -o out.ct
  he-run decrypt --secret-key=my.sk --input=out.ct --output=y.npy
  he-run inspect FILE
)";

int runAtOnce(int argc, char **argv) {
  CompileFlags flags;
  Files inputs("input", "file",
               "One for each argument, in order: .npy or text");
  Files outputs("output", "file", kOutputsHelp);
  Flag<> report("report", "file.json", kReportHelp);
  Flag<uint64_t> testSeed("test-seed", "number",
                          "Fix all randomness; only with --security=none");
  Flag<unsigned> repeat("repeat", "count", "Time this many evaluations",
                        cl::init(1));
  Flag<bool> stream("stream", "",
                    "Also time those in one stream, from and to host memory");
  Flag<bool> check("check", "",
                   "Also compute in the clear, and print the bits of "
                   "precision reached");
  Flag<> profile("profile", "trace.json",
                 "Print time by kernel and by source line, and write a Chrome "
                 "trace (default: weft-trace.json)",
                 cl::ValueOptional);
  return weft::runTool(argc, argv, category, kOverview, [&] {
    if (profile.empty())
      profile.setValue("weft-trace.json");
    weft::run({flags.get(), inputs, outputs, report, testSeed.ifGiven(), repeat,
               check, profile.ifGiven(), stream});
  });
}

int compile(int argc, char **argv) {
  CompileFlags flags;
  Flag<> app("o", "folder", "Where client.weft and server.weft go",
             cl::Required);
  return weft::runTool(argc, argv, category,
                       "Compiles a program for a client and a server\n",
                       [&] { steps::compile(flags.get(), app); });
}

int keygen(int argc, char **argv) {
  Operand app("<app>");
  Flag<> secretKey("secret-key", "file", "Where the secret key goes",
                   cl::Required);
  Flag<> evaluationKeys("eval-keys", "file", "Where the server's keys go",
                        cl::Required);
  Flag<> publicKey("public-key", "file",
                   "Also write a key with which others can encrypt");
  Flag<bool> force("force", "", "Let the new keys replace old ones");
  LeastSecurity security;
  return weft::runTool(argc, argv, category, "Makes keys for a program\n", [&] {
    steps::keygen(
        {app, secretKey, evaluationKeys, publicKey.ifGiven(), force, security});
  });
}

int encrypt(int argc, char **argv) {
  Operand app("<app>");
  Flag<> key("key", "file", "The secret key, or the public key", cl::Required);
  Files inputs("input", "file",
               "One for each secret argument, in order: .npy or text");
  Flag<> output("o", "file", "Where the encrypted inputs go", cl::Required);
  LeastSecurity security;
  return weft::runTool(
      argc, argv, category, "Encrypts a program's inputs\n",
      [&] { steps::encrypt({app, key, inputs, output, security}); });
}

int eval(int argc, char **argv) {
  Operand app("<app>");
  Flag<> evaluationKeys("eval-keys", "file", "The evaluation keys",
                        cl::Required);
  Files inputs("input", "file", "A file of encrypted inputs; any number",
               cl::OneOrMore);
  Files outputs("o", "file", "Where the results go, once for each --input",
                cl::OneOrMore);
  Files publicInputs("public-input", "file",
                     "One for each public argument, in order: .npy or text");
  Flag<> target("target", "name",
                "Run on another target than the one compiled for");
  Flag<> report("report", "file.json", kReportHelp);
  Flag<unsigned> repeat(
      "repeat", "count",
      "For the report, time this many evaluations of the first input",
      cl::init(1));
  return weft::runTool(
      argc, argv, category, "Evaluates a program on encrypted inputs\n", [&] {
        steps::eval({app, evaluationKeys, inputs, outputs, publicInputs,
                     target.ifGiven(), report, repeat});
      });
}

int decrypt(int argc, char **argv) {
  // An app may be named, but is not read: it may have been compiled again since
  // the key was made.
  Flag<> unreadApp("", "", "[app]", cl::Positional);
  Flag<> secretKey("secret-key", "file", "The secret key", cl::Required);
  Flag<> input("input", "file", "The encrypted results", cl::Required);
  Files outputs("output", "file", kOutputsHelp);
  cl::alias shortOutputs("o", cl::desc("As --output"), cl::aliasopt(outputs));
  return weft::runTool(argc, argv, category, "Decrypts a program's results\n",
                       [&] { steps::decrypt({secretKey, input, outputs}); });
}

int inspect(int argc, char **argv) {
  Operand file("<file or app>");
  return weft::runTool(argc, argv, category,
                       "Checks a stored file, and prints what it holds\n",
                       [&] { steps::inspect(file); });
}

} // namespace

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  auto *step =
      llvm::StringSwitch<int (*)(int, char **)>(argc > 1 ? argv[1] : "")
          .Case("compile", compile)
          .Case("keygen", keygen)
          .Case("encrypt", encrypt)
          .Case("eval", eval)
          .Case("decrypt", decrypt)
          .Case("inspect", inspect)
          .Default(nullptr);
  if (!step)
    return runAtOnce(argc, argv);
  // Help and complaints then name the step.
  std::string name = std::string("he-run ") + argv[1];
  argv[1] = name.data();
  return step(argc - 1, argv + 1);
}
