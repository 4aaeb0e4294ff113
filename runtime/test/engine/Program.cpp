#include "Program.h"

namespace weft::detail::conformance {
namespace {

template <class T> Slice append(std::vector<T> &table, std::vector<T> entries) {
  Slice slice = {static_cast<uint32_t>(table.size()),
                 static_cast<uint32_t>(entries.size())};
  table.insert(table.end(), entries.begin(), entries.end());
  return slice;
}

struct Tables {
  std::vector<Launch> launches;
  std::vector<uint32_t> dependences;
  std::vector<Task> tasks;
  std::vector<Operand> operands;
  std::vector<Run> runs;
  std::vector<Slice> picks;
  std::vector<Slice> choices;

  void add(const std::vector<Run> &pick) {
    std::vector<Slice> list;
    list.reserve(pick.size());
    for (const Run &choice : pick)
      list.push_back(append(runs, {choice}));
    picks.push_back(append(choices, list));
  }

  Slice add(const Arguments &arguments) {
    std::vector<Operand> list;
    for (const auto &[access, run, galois, terms] : arguments)
      list.push_back(
          {access,
           access == Access::Terms || access == Access::Summands ? add(terms)
           : access == Access::Carry ? Slice{run.object, run.primes.count}
                                     : append(runs, {run}),
           galois});
    return append(operands, list);
  }

  void add(const LaunchSpec &launch) {
    std::vector<Task> list;
    list.reserve(launch.tasks.size());
    for (const Arguments &arguments : launch.tasks)
      list.push_back({add(arguments)});
    launches.push_back({launch.kernel, append(tasks, list),
                        append(dependences, launch.after)});
  }
};

} // namespace

Program::Program(unsigned logN, Words primes) {
  ring.logN = logN;
  ring.primes = std::move(primes);
}

Argument Program::buffer(Slice primes) {
  buffers.push_back(temporary(primes).run);
  return {Access::Direct, buffers.back()};
}

Argument Program::temporary(Slice primes) {
  arenaLimbs += primes.count;
  return {Access::Direct, {Space::Arena, arenaLimbs - primes.count, primes}};
}

Argument Program::input(Slice primes, Fill fill) {
  Argument result = buffer(primes);
  inputs.push_back({result.run, 0, std::move(fill)});
  return result;
}

Argument Program::plaintext(Slice primes, unsigned shift, Fill fill,
                            bool isTiled) {
  if (isTiled)
    fill = [half = std::move(fill)](uint64_t q, size_t count) {
      Words words = half(q, count / 2);
      Words backward(words.rbegin(), words.rend());
      words.insert(words.end(), backward.begin(), backward.end());
      return words;
    };
  PlaintextSpec spec;
  spec.isTiled = isTiled;
  spec.slots = uint32_t{1} << (ring.logN - shift - 1);
  Run run = {Space::Plaintext, append(plaintexts, {spec}).first, primes};
  inputs.push_back({run, shift, std::move(fill)});
  return {Access::Periodic, run};
}

Argument Program::constant(Slice primes, Access access, const Fill &fill) {
  Words residues;
  for (uint32_t i = 0; i < primes.count; ++i)
    residues.push_back(fill(ring.primes[primes.first + i], 1).front());
  return {access, {Space::Constant, append(constants, residues).first, primes}};
}

Argument Program::pick(const Arguments &choices) {
  auto index = static_cast<uint32_t>(picks.size());
  picks.emplace_back();
  for (const Argument &choice : choices)
    picks.back().push_back(choice.run);
  return {choices.front().access,
          {Space::Pick, index, choices.front().run.primes}};
}

LinkedProgram Program::link() const {
  Tables tables;
  for (const LaunchSpec &launch : launches)
    tables.add(launch);
  for (const std::vector<Run> &choices : picks)
    tables.add(choices);
  std::vector<Slice> outputs;
  outputs.reserve(buffers.size());
  for (const Run &buffer : buffers)
    outputs.push_back(append(tables.runs, {buffer}));

  Schedule schedule;
  schedule.outputs = outputs;
  schedule.arenaLimbs = arenaLimbs;
  schedule.launches = tables.launches;
  schedule.dependences = tables.dependences;
  schedule.tasks = tables.tasks;
  schedule.operands = tables.operands;
  schedule.runs = tables.runs;
  schedule.constants = constants;
  schedule.plaintexts = plaintexts;
  schedule.loops = loops;
  schedule.picks = tables.picks;
  schedule.choices = tables.choices;
  return detail::link(ring, schedule);
}

} // namespace weft::detail::conformance
