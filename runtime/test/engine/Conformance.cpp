#include "Conformance.h"

#include "Oracle.h"
#include "Scenarios.h"

#include <algorithm>
#include <sstream>

namespace weft::detail::conformance {
namespace {

uint64_t arenaOffset(const Program &program, const Run &run, uint32_t prime) {
  return uint64_t{run.object + prime - run.primes.first} << program.ring.logN;
}

/// One program on the engine and on the oracle, side by side.
class Trial {
public:
  Trial(const Subject &subject, const Program &program)
      : program(program), linked(program.link()),
        engine(subject.makeEngine(linked.image)) {
    // An engine must copy what it needs of its image, so the image is cleared.
    linked.image = {};
  }

  /// Runs both on fresh inputs and describes the first limbs that differ.
  std::vector<std::string> run(const std::function<void(Engine &)> &evaluate) {
    constexpr size_t kFaultsShown = 8;
    for (const Input &input : program.inputs)
      for (uint32_t i = 0; i < input.run.primes.count; ++i)
        write(input, input.run.primes.first + i);
    evaluate(*engine);
    runOracle(program, memory);

    std::vector<std::string> faults;
    for (const Run &run : program.buffers)
      for (uint32_t i = 0; i < run.primes.count; ++i)
        compare(run, run.primes.first + i, faults);
    faults.resize(std::min(faults.size(), kFaultsShown));
    return faults;
  }

  std::vector<double> timeAgain() { return engine->timeLaunches(); }

private:
  void write(const Input &input, uint32_t prime) {
    const Run &run = input.run;
    Words words = input.fill(program.ring.primes[prime],
                             size_t{1} << (program.ring.logN - input.shift));
    if (run.space == Space::Arena)
      engine->write(arenaOffset(program, run, prime), prime, words);
    else
      for (const LimbAddress &limb : linked.plaintexts[run.object])
        if (limb.prime == prime)
          engine->write(limb.offset, prime,
                        std::span(words).first(
                            limb.isMirrored ? words.size() / 2 : words.size()));
    memory[{run.space, run.object, prime}] = {std::move(words)};
  }

  void compare(const Run &run, uint32_t prime,
               std::vector<std::string> &faults) {
    Words actual(size_t{1} << program.ring.logN);
    OracleLimb &expected = memory[{run.space, run.object, prime}];
    if (!expected.isReadable)
      return;
    if (expected.words.empty())
      expected = {actual, true, "untouched memory"};

    engine->read(arenaOffset(program, run, prime), prime, actual);
    auto [got, wanted] = std::ranges::mismatch(actual, expected.words);
    if (got == actual.end())
      return;
    std::ostringstream fault;
    fault << expected.origin << ", modulo " << program.ring.primes[prime]
          << ": position " << got - actual.begin() << " is " << *got << ", not "
          << *wanted;
    faults.push_back(fault.str());
  }

  const Program &program;
  LinkedProgram linked;
  std::unique_ptr<Engine> engine;
  OracleMemory memory;
};

} // namespace

std::string findFaults(const Subject &subject) {
  std::ostringstream report;
  forEachScenario(subject, [&](const char *name, const Program &program) {
    Trial trial(subject, program);
    bool runsTwice = subject.isThorough || program.runsTwice;
    for (int run = 1; run <= (runsTwice ? 2 : 1); ++run) {
      std::vector<std::string> faults = trial.run(&Engine::run);
      for (const std::string &fault : faults)
        report << name << ", run " << run << ": " << fault << '\n';
      if (!faults.empty())
        return;
    }
  });
  return report.str();
}

std::string findTimingFaults(const Subject &subject) {
  Program program = unevenLaunches(subject);
  Trial trial(subject, program);
  std::vector<double> least;
  std::ostringstream report;
  for (const std::string &fault :
       trial.run([&](Engine &engine) { least = engine.timeLaunches(); }))
    report << fault << '\n';

  // Another process can delay any one launch, so the least time counts.
  for (int round = 0; round < 4; ++round) {
    std::vector<double> times = trial.timeAgain();
    if (times.size() != program.launches.size() || least.size() != times.size())
      return report.str() + "there is not one time for each launch\n";
    for (size_t i = 0; i < times.size(); ++i)
      least[i] = std::min(least[i], times[i]);
  }
  for (size_t i = 0; i < least.size(); ++i) {
    if (least[i] <= 0)
      report << "launch " << i << " took no time\n";
    if (i != 1 && least[1] <= least[i])
      report << "the large launch took " << least[1]
             << " us, no longer than the " << least[i] << " us of launch " << i
             << '\n';
  }
  return report.str();
}

} // namespace weft::detail::conformance
