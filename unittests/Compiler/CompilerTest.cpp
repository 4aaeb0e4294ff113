// The compiler library, used through weft/Compiler.h as an application would.

#include "weft/Compiler.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Parser/Parser.h"

#include <gmock/gmock.h>

#include <csignal>
#include <thread>

namespace {

namespace fs = std::filesystem;
using namespace weft;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;
using testing::ThrowsMessage;
using RunTarget = CompileOptions::Target;
using Severity = CompileDiagnostic::Severity;
using Reals = std::vector<double>;

constexpr const char *kWeigh = R"(!v = tensor<2xf64>
func.func @weigh(%x: !v {secret.secret, he.range = [-2.0, 2.0]},
                 %w: !v {he.range = [0.0, 4.0]}) -> !v {
  %c = arith.constant dense<[0.5, -0.25]> : !v
  %square = arith.mulf %x, %x : !v
  %weighted = arith.mulf %square, %w : !v
  %y = arith.mulf %weighted, %c : !v
  return %y : !v
})";
const Reals kX = {1.5, -2};
const Reals kW = {2, 3};
const Reals kY = {2.25, -3};

/// Its argument has no range.
constexpr const char *kNegate = R"(!v = tensor<2xf64>
func.func @negate(%x: !v {secret.secret}) -> !v {
  %y = arith.negf %x : !v
  return %y : !v
})";

auto isNear(const Reals &wanted) { return Pointwise(DoubleNear(1e-3), wanted); }
auto refuses(const char *words) {
  return ThrowsMessage<Error>(HasSubstr(words));
}

CompileResult compileText(const char *text, CompileOptions options = {},
                          const Observer &observer = {}) {
  options.target = options.target.value_or(RunTarget::Reference);
  return compile(Source::fromText(text, "f.mlir"), options, observer);
}

Reals evaluateWeigh(Evaluator evaluator, const SecretKey &secret) {
  evaluator.setPublicInputs(std::vector<Reals>{kW});
  return secret.decrypt(
      0, evaluator.evaluate(std::vector{secret.encrypt(0, kX)})[0]);
}

/// Gives each test a folder, and fails it if anything was printed.
class CompilerLibrary : public testing::Test {
protected:
  void SetUp() override {
    std::string name = fs::temp_directory_path() / "weft-test-XXXXXX";
    ASSERT_TRUE(mkdtemp(name.data()));
    folder = name;
    setenv("WEFT_CACHE_DIR", (folder / "cache").c_str(), 1);
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
  }

  void TearDown() override {
    llvm::outs().flush();
    std::string printed = testing::internal::GetCapturedStdout();
    printed += testing::internal::GetCapturedStderr();
    EXPECT_EQ(printed, "");
    fs::remove_all(folder);
  }

  fs::path folder;
};

TEST_F(CompilerLibrary, SimulatesAndEvaluates) {
  App app = compileText(kWeigh, {.precision = 20}).value();
  EXPECT_EQ(app.program().name(), "weigh");
  EXPECT_EQ(app.program().precision(), 20U);
  EXPECT_THAT(app.simulate({kX, kW}).at(0), isNear(kY));

  SecretKey secret = SecretKey::generate(app.program());
  EXPECT_THAT(
      evaluateWeigh(app.makeEvaluator(secret.makeEvaluationKeys()), secret),
      isNear(kY));
}

TEST_F(CompilerLibrary, ReportsProgress) {
  std::vector<std::string> events;
  Observer observer{[&](std::string_view activity, bool hasEnded) {
    events.emplace_back(hasEnded ? "end" : activity);
    struct sigaction action{};
    sigaction(SIGTERM, nullptr, &action);
    EXPECT_EQ(action.sa_handler, SIG_DFL);
  }};
  App app =
      compileText(kWeigh, {.target = RunTarget::Portable}, observer).value();
  SecretKey secret = SecretKey::generate(app.program());
  for (int i = 0; i < 2; ++i)
    EXPECT_THAT(evaluateWeigh(app.makeEvaluator(secret.streamEvaluationKeys(),
                                                {}, observer),
                              secret),
                isNear(kY));
  EXPECT_THAT(events,
              ElementsAre("Compiling", "end", "Loading the keys and weights",
                          "end", "Loading the keys and weights", "end"));
}

TEST_F(CompilerLibrary, ReadsAStoredProgramOnlyUntilTheCacheHasIt) {
  App compiled = compileText(kWeigh, {.target = RunTarget::Portable}).value();
  compiled.save(folder / "app");
  SecretKey secret = SecretKey::generate(compiled.program());
  std::vector<std::string> events;
  Observer observer{[&](std::string_view activity, bool hasEnded) {
    if (!hasEnded)
      events.emplace_back(activity);
  }};
  for (int i = 0; i < 2; ++i)
    EXPECT_THAT(evaluateWeigh(App::load(folder / "app")
                                  .makeEvaluator(secret.streamEvaluationKeys(),
                                                 {}, observer),
                              secret),
                isNear(kY));
  EXPECT_THAT(events,
              ElementsAre("Reading the program", "Loading the keys and weights",
                          "Loading the keys and weights"));
  EXPECT_EQ(App::load(folder / "app").serialize(), compiled.serialize());
}

TEST_F(CompilerLibrary, AnInterruptedEvaluatorStaysUsable) {
  App app = compileText(kWeigh, {.target = RunTarget::Portable}).value();
  SecretKey secret = SecretKey::generate(app.program());
  Evaluator evaluator = app.makeEvaluator(secret.makeEvaluationKeys());
  evaluator.setPublicInputs(std::vector<Reals>{kW});
  std::vector inputs = {secret.encrypt(0, kX)};
  std::vector others(2, std::vector{secret.encrypt(0, Reals{1, 1})});
  std::string wanted = serializeCiphertexts(evaluator.evaluate(inputs));

  for (bool streams : {false, true}) {
    // It stops at each point in turn, until a call gets to its end.
    int stops = 0;
    for (bool hasEnded = false; !hasEnded;) {
      try {
        int calls = 0;
        InterruptScope scope([&] { return calls++ == stops; });
        if (streams)
          evaluator.evaluateMany(others);
        else
          evaluator.evaluate(others[0]);
        hasEnded = true;
      } catch (const Interrupted &) {
        ++stops;
      }
      ASSERT_TRUE(serializeCiphertexts(evaluator.evaluate(inputs)) == wanted);
    }
    EXPECT_GT(stops, 2);
  }
}

TEST_F(CompilerLibrary, TellsWhichPassIsRunning) {
  std::vector<std::string> passes;
  Observer observer{
      .onPass = [&](std::string_view pass) { passes.emplace_back(pass); }};
  compileText(kWeigh, {}, observer).value();
  EXPECT_THAT(passes, testing::IsSupersetOf({"he-prepare", "rns-fuse"}));
  EXPECT_EQ(passes.back(), "");
  observer.onPass = [](std::string_view) { throw Error("stop"); };
  EXPECT_THAT([&] { compileText(kWeigh, {}, observer); }, refuses("stop"));
}

TEST_F(CompilerLibrary, ClientAndServerShareOnlyBytes) {
  App server = App::deserialize(compileText(kWeigh).value().serialize());
  Program client = Program::deserialize(server.program().serialize());
  SecretKey secret = SecretKey::generate(client);
  Evaluator evaluator = server.makeEvaluator(EvaluationKeys::deserialize(
      server.program(), secret.streamEvaluationKeys().serialize()));
  evaluator.setPublicInputs(std::vector<Reals>{kW});
  std::string request =
      serializeCiphertexts(std::vector{secret.encrypt(0, kX)});
  std::vector sets(2, deserializeCiphertexts(server.program(), request));
  std::string reply = serializeCiphertexts(evaluator.evaluateMany(sets).at(1));
  EXPECT_THAT(secret.decrypt(0, deserializeCiphertexts(client, reply)[0]),
              isNear(kY));
}

TEST_F(CompilerLibrary, SavesAndLoads) {
  App app = compileText(kWeigh, {.target = RunTarget::Avx2}).value();
  app.save(folder / "app");
  App loaded = App::load(folder / "app");
  EXPECT_EQ(loaded.target(), RunTarget::Avx2);
  EXPECT_EQ(loaded.serialize(), app.serialize());
  SecretKey secret = SecretKey::generate(Program::load(folder / "app"));
  EXPECT_THAT(evaluateWeigh(loaded.makeEvaluator(secret.makeEvaluationKeys(),
                                                 RunTarget::Reference),
                            secret),
              isNear(kY));

  EXPECT_THAT(([&] { loaded.simulate({kX, kW}); }), refuses("was loaded"));
  EXPECT_THAT([&] { App::load(folder / "app/client.weft"); },
              refuses("wrong kind"));
  EXPECT_THAT([&] { App::deserialize("nonsense"); },
              refuses("not one of Weft's files"));
  App simulated = compileText(kWeigh, {.target = RunTarget::Simulate}).value();
  EXPECT_THAT([&] { simulated.save(folder / "none"); },
              refuses("encrypts nothing"));
  EXPECT_FALSE(fs::exists(folder / "none"));
}

TEST_F(CompilerLibrary, CopiesAModuleWithItsLocations) {
  std::optional<Source> source;
  {
    mlir::MLIRContext context;
    context.loadDialect<mlir::arith::ArithDialect, mlir::func::FuncDialect>();
    source = Source::fromModule(*mlir::parseSourceString<mlir::ModuleOp>(
        kNegate, &context, "mine.mlir"));
  }
  CompileResult result = compile(*source, {.target = RunTarget::Simulate});
  EXPECT_THAT(result.value().simulate({{1, 0.5}}).at(0), isNear({-1, -0.5}));
  EXPECT_EQ(result.diagnostics.at(0).location.value().file, "mine.mlir");
}

TEST_F(CompilerLibrary, CollectsWarnings) {
  int seen = 0;
  CompileResult result =
      compileText(kNegate, {}, {.onWarning = [&](const auto &) { ++seen; }});
  EXPECT_TRUE(result.app);
  EXPECT_EQ(seen, 1);
  ASSERT_EQ(result.diagnostics.size(), 1U);
  EXPECT_EQ(result.diagnostics[0].severity, Severity::Warning);
  EXPECT_THAT(result.diagnostics[0].message, HasSubstr("no he.range"));
}

TEST_F(CompilerLibrary, CollectsAnErrorWithItsLineAndNotes) {
  CompileResult result =
      compileText("func.func private @f()\nfunc.func private @f()");
  EXPECT_FALSE(result.app);
  ASSERT_EQ(result.diagnostics.size(), 1U);
  const CompileDiagnostic &error = result.diagnostics[0];
  EXPECT_EQ(error.severity, Severity::Error);
  EXPECT_EQ(error.location.value().line, 2U);
  EXPECT_EQ(error.notes.at(0).location.value().line, 1U);
  EXPECT_THAT(error.text, HasSubstr("f.mlir:2:1: error: redefinition"));
  EXPECT_THAT(error.text, HasSubstr("func.func private @f()\n^"));
  EXPECT_THAT([&] { result.value(); }, refuses("f.mlir:2:1: redefinition"));
}

TEST_F(CompilerLibrary, RefusesTextThatNestsTooDeeply) {
  CompileResult result = compileText(std::string(1000, '(').c_str());
  EXPECT_THAT([&] { result.value(); }, refuses("f.mlir:1:513: regions"));
}

TEST_F(CompilerLibrary, ReturnsErrorsThatHaveNoLine) {
  CompileResult absent = compile(Source::fromFile(folder / "absent.mlir"),
                                 {.target = RunTarget::Reference});
  EXPECT_FALSE(absent.diagnostics.at(0).location);
  EXPECT_THAT([&] { absent.value(); }, refuses("cannot read"));
  EXPECT_THAT([] { compileText(kWeigh, {.precision = 99}).value(); },
              refuses("precision must be"));
}

TEST_F(CompilerLibrary, TakesRangesFromSamplesInMemory) {
  auto calibrate = [](Reals samples) {
    return compileText(kNegate, {.calibrate = {std::move(samples)}});
  };
  CompileResult result = calibrate({10, 20, 30, 40, 15, 25});
  EXPECT_TRUE(result.diagnostics.empty());
  App app = result.value();
  EXPECT_THAT(app.simulate({{12, 38}}).at(0), isNear({-12, -38}));
  EXPECT_THAT(([&] { app.simulate({{12, 1000}}); }),
              refuses("outside the range"));

  EXPECT_THAT(([&] { calibrate({1, 2, 3}).value(); }),
              refuses("argument 0: 3 elements"));
  EXPECT_THAT(([&] { calibrate({1, 2, 3, NAN}).value(); }),
              refuses("in sample 1"));
}

TEST_F(CompilerLibrary, LetsTheExceptionOfACallbackEscape) {
  for (bool throwsAtEnd : {false, true}) {
    Observer observer{[&](std::string_view, bool hasEnded) {
      if (hasEnded == throwsAtEnd)
        throw Error("cancelled");
    }};
    EXPECT_THAT([&] { compileText(kWeigh, {}, observer); },
                refuses("cancelled"));
  }
  Observer strict{
      nullptr, [](const CompileDiagnostic &) { throw Error("no warnings"); }};
  EXPECT_THAT([&] { compileText(kNegate, {}, strict); },
              refuses("no warnings"));
}

TEST_F(CompilerLibrary, ReadsKeysAndTheirCiphertextsThroughAKeyFile) {
  Program program = compileText(kWeigh).value().program();
  SecretKey secret = SecretKey::generate(program);
  secret.save(folder / "secret");
  secret.makePublicKey().save(folder / "public");
  saveCiphertexts(std::vector{secret.encrypt(0, kX)}, folder / "mine");
  saveCiphertexts(std::vector{SecretKey::generate(program).encrypt(0, kX)},
                  folder / "other");

  KeyFile file(folder / "public");
  EXPECT_EQ(KeyFile(folder / "secret").program().name(), "weigh");
  EXPECT_TRUE(std::holds_alternative<PublicKey>(file.encryptionKey(program)));
  EXPECT_EQ(file.loadInputs(program, folder / "mine").size(), 1U);
  EXPECT_THAT([&] { file.loadInputs(program, folder / "other"); },
              refuses("public"));
  EXPECT_THROW(file.loadOutputs(program, folder / "mine"), Error);
  EXPECT_THROW(file.secretKey(program), Error);
}

TEST_F(CompilerLibrary, ChecksInputsWithoutAKey) {
  Program program = compileText(kWeigh).value().program();
  std::vector<std::complex<double>> elements = {3, 1};
  EXPECT_NO_THROW(program.checkPublicInput(0, elements));
  EXPECT_THROW(program.checkInput(0, elements), Error);
}

TEST_F(CompilerLibrary, AsksForKeysOnlyOnceTheTargetIsChecked) {
  App app = compileText(kWeigh).value();
  SecretKey secret = SecretKey::generate(app.program());
  int calls = 0;
  auto getKeys = [&] {
    ++calls;
    return secret.makeEvaluationKeys();
  };
  EXPECT_THAT(
      [&] { app.makeEvaluator(getKeys, {.target = RunTarget::Simulate}); },
      refuses("encrypts nothing"));
  EXPECT_EQ(calls, 0);
  EXPECT_THAT(evaluateWeigh(app.makeEvaluator(getKeys), secret), isNear(kY));
  EXPECT_EQ(calls, 1);
}

TEST_F(CompilerLibrary, ParsesOptions) {
  auto options =
      parseCompileOptions("log-n=14 chain=sliding fuse=false primes=17,97 "
                          "security=none target=cuda calibrate='a b.csv'");
  EXPECT_EQ(options.logN, 14U);
  EXPECT_EQ(options.chain, CompileOptions::Chain::Sliding);
  EXPECT_EQ(options.fuse, false);
  EXPECT_THAT(options.primes, ElementsAre(17, 97));
  EXPECT_EQ(options.security, Security::None);
  EXPECT_EQ(options.planTarget, RunTarget::Cuda);
  EXPECT_EQ(std::get<fs::path>(options.calibrate.at(0)), "a b.csv");
  EXPECT_FALSE(options.dnum);
  options.set("dnum", "3");
  EXPECT_EQ(options.dnum, 3U);

  EXPECT_THAT([] { return parseCompileOptions("dnum=two"); },
              refuses("a whole number"));
  EXPECT_THAT([] { return parseCompileOptions("dnum"); },
              refuses("a whole number"));
  EXPECT_THAT([] { return parseCompileOptions("fuze=false"); },
              refuses("bad option 'fuze=false'"));
  EXPECT_THAT([&] { options.set("icrt", "fast"); },
              refuses("matrix or garner"));
  EXPECT_THAT([&] { options.set("fuze", "false"); },
              refuses("no pipeline option"));
}

TEST_F(CompilerLibrary, RefusesWhatDoesNotBelongToTheApp) {
  App app = compileText(kWeigh).value();
  SecretKey secret = SecretKey::generate(app.program());
  SecretKey stranger = SecretKey::generate(app.program());
  Evaluator evaluator = app.makeEvaluator(secret.makeEvaluationKeys());
  EXPECT_THAT([&] { evaluator.evaluate(std::vector{secret.encrypt(0, kX)}); },
              refuses("public inputs"));
  EXPECT_THAT([&] { evaluator.setPublicInputs(std::vector<Reals>{kX}); },
              refuses("outside the range"));
  EXPECT_THAT([&] { evaluateWeigh(evaluator, stranger); },
              refuses("not under key"));
  EXPECT_THAT([&] { app.simulate({kX}); }, refuses("2 argument(s), but got 1"));
  App other = compileText(kNegate).value();
  EXPECT_THAT([&] { other.makeEvaluator(secret.makeEvaluationKeys()); },
              refuses("another program"));
}

TEST_F(CompilerLibrary, CompilesOnSeveralThreads) {
  std::vector<std::string> apps(3);
  {
    std::vector<std::jthread> threads;
    threads.reserve(apps.size());
    for (std::string &bytes : apps)
      threads.emplace_back(
          [&bytes] { bytes = compileText(kWeigh).value().serialize(); });
  }
  EXPECT_THAT(apps, testing::Each(compileText(kWeigh).value().serialize()));
}

} // namespace
