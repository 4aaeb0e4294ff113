#include "weft/detail/engine/Linker.h"

#include "CarryTable.h"
#include "weft/Error.h"
#include "weft/contract/Digits.h"
#include "weft/contract/NumberTheory.h"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <utility>

namespace weft::detail {
namespace {

template <class T>
std::span<const T> entries(std::span<const T> table, Slice slice) {
  return table.subspan(slice.first, slice.count);
}

class Linker {
public:
  Linker(const Ring &ring, const Schedule &schedule)
      : ring(ring), schedule(schedule), degree(uint64_t{1} << ring.logN) {}

  LinkedProgram link() {
    image().logN = ring.logN;
    image().primes = ring.primes;
    for (uint64_t q : ring.primes)
      image().roots.push_back(minimalRoot(q, ring.logN));
    image().memoryWords = schedule.arenaLimbs * degree;
    linked.keyParts.resize(schedule.keyParts.size());
    linked.plaintexts.resize(schedule.plaintexts.size());

    for (Slice runs : schedule.outputs)
      for (const Run &run : entries(schedule.runs, runs))
        if (run.space == Space::Plaintext)
          outputPlaintexts.insert(run.object);

    uint32_t next = 0;
    for (const Loop &loop : schedule.loops) {
      linkLoop({{next, loop.launches.first - next}, 1});
      linkLoop(loop);
      next = loop.launches.first + loop.launches.count;
    }
    linkLoop(
        {{next, static_cast<uint32_t>(schedule.launches.size()) - next}, 1});
    for (Slice runs : schedule.inputs)
      linked.inputs.push_back(addresses(runs));
    for (Slice runs : schedule.outputs)
      linked.outputs.push_back(addresses(runs));
    listTemporaries();
    return std::move(linked);
  }

private:
  Image &image() { return linked.image; }

  /// Allocates a limb of `count` words. Short limbs of one length are packed
  /// together into blocks of N words.
  uint64_t allocateWords(uint64_t count) {
    uint64_t &next = nextOffsets[count];
    if (next % degree == 0) {
      next = image().memoryWords;
      image().memoryWords += degree;
    }
    return std::exchange(next, next + count);
  }

  void listTemporaries() {
    std::vector<bool> isKept(image().memoryWords / degree);
    for (const auto *polynomials : {&linked.inputs, &linked.outputs})
      for (const std::vector<LimbAddress> &limbs : *polynomials)
        for (const LimbAddress &limb : limbs)
          isKept[limb.offset / degree] = true;
    for (uint32_t i = 0; i < schedule.arenaLimbs; ++i)
      if (!isKept[i])
        image().temporaries.push_back(i * degree);
  }

  uint32_t allocateCells(size_t count) {
    size_t first = image().cells.size();
    image().cells.resize(first + count);
    return static_cast<uint32_t>(first);
  }

  std::vector<uint32_t> primesOf(Slice runs) const {
    std::vector<uint32_t> primes;
    for (const Run &run : entries(schedule.runs, runs))
      for (uint32_t i = 0; i < run.primes.count; ++i)
        primes.push_back(run.primes.first + i);
    return primes;
  }

  const Run &findRun(Slice runs, uint32_t prime) const {
    for (const Run &run : entries(schedule.runs, runs))
      if (prime - run.primes.first < run.primes.count) {
        if (run.space != Space::Pick)
          return run;
        Slice choices = schedule.picks[run.object];
        return findRun(
            schedule.choices[choices.first + iteration % choices.count], prime);
      }
    throw Error("the schedule reads a limb that its operand lacks");
  }

  /// A limb of a key or a plaintext, which gets its memory on first use.
  LimbAddress resident(std::vector<LimbAddress> &limbs, uint32_t prime,
                       uint64_t words, bool isMirrored = false) {
    auto found = std::ranges::find(limbs, prime, &LimbAddress::prime);
    if (found != limbs.end())
      return *found;
    uint32_t shift = std::countr_zero(degree / words) - (isMirrored ? 1 : 0);
    limbs.push_back({allocateWords(words), prime, shift, isMirrored});
    return limbs.back();
  }

  LimbAddress address(Slice runs, uint32_t prime) {
    const Run &run = findRun(runs, prime);
    switch (run.space) {
    case Space::Arena:
      return {(run.object + prime - run.primes.first) * degree, prime};
    case Space::Key:
      return resident(linked.keyParts[run.object], prime, degree);
    case Space::Plaintext: {
      const PlaintextSpec &spec = schedule.plaintexts[run.object];
      uint64_t words = countPlaintextWords(
          spec.slots, spec.isTiled && !outputPlaintexts.contains(run.object),
          ring.logN);
      return resident(linked.plaintexts[run.object], prime, words,
                      /*isMirrored=*/words < uint64_t{2} * spec.slots);
    }
    case Space::Zero:
      if (!zeros)
        zeros = allocateWords(degree);
      return {*zeros, prime};
    case Space::Constant:
    case Space::Pick:
      break;
    }
    throw Error("the schedule uses a constant as a polynomial");
  }

  std::vector<LimbAddress> addresses(Slice runs) {
    std::vector<LimbAddress> limbs;
    for (uint32_t prime : primesOf(runs))
      limbs.push_back(address(runs, prime));
    return limbs;
  }

  void setConstant(uint32_t cell, uint64_t residue, uint32_t prime,
                   Access access) {
    image().cells[cell] = {residue, 0};
    image().constants.push_back({cell, prime, access});
  }

  /// The weight of each of a conversion's sources modulo p, and then -Q.
  std::vector<uint64_t> getWeights(Access access,
                                   std::span<const LimbAddress> sources,
                                   uint64_t p) const {
    std::vector<uint64_t> weights = {1};
    for (const LimbAddress &source : sources) {
      uint64_t radix = access == Access::Digits ? Digits(ring.primes).mask() + 1
                                                : ring.primes[source.prime];
      weights.push_back(mulMod(weights.back(), radix, p));
    }
    weights.back() = subMod(0, weights.back(), p);
    uint64_t later = 1;
    for (size_t i = sources.size(); access == Access::Conversion && i-- != 0;) {
      weights[i] = mulMod(weights[i], later, p);
      later = mulMod(later, ring.primes[sources[i].prime], p);
    }
    return weights;
  }

  Cell estimated(const LimbAddress &source) const {
    QuotientEstimate estimate(ring.primes[source.prime]);
    return {source.offset,
            uint64_t{estimate.shift} << 32 | estimate.reciprocal};
  }

  Cell addConversion(std::span<const Cell> sources,
                     std::span<const uint64_t> weights, uint32_t prime) {
    uint32_t first = allocateCells(2 * sources.size() + 1);
    uint32_t cell = first;
    for (size_t i = 0; i < weights.size(); ++i) {
      if (i < sources.size())
        image().cells[cell++] = sources[i];
      setConstant(cell++, weights[i], prime, Access::Conversion);
    }
    return {first, sources.size()};
  }

  Cell linkConversion(const Operand &operand, uint32_t prime) {
    std::vector<LimbAddress> limbs =
        operand.access == Access::OwnLimb
            ? std::vector{address(operand.entries, prime)}
            : addresses(operand.entries);
    std::vector<Cell> sources(limbs.size());
    std::ranges::transform(limbs, sources.begin(),
                           [&](LimbAddress limb) { return estimated(limb); });
    return addConversion(
        sources, getWeights(operand.access, limbs, ring.primes[prime]), prime);
  }

  Cell linkSummands(Slice operands, uint32_t prime) {
    std::vector<Cell> sources;
    summands.clear();
    for (const Operand &operand : entries(schedule.operands, operands)) {
      std::vector<LimbAddress> limbs = addresses(operand.entries);
      summands.emplace_back(operand.access, limbs.size());
      for (const LimbAddress &limb : limbs)
        sources.push_back(operand.access == Access::Conversion
                              ? estimated(limb)
                              : Cell{limb.offset});
    }
    return addConversion(sources, std::vector<uint64_t>(sources.size() + 1),
                         prime);
  }

  Cell linkCarry(Slice constants) {
    auto [entry, isNew] = carryTables.try_emplace(
        {constants.first, constants.count, summands}, image().cells.size());
    if (isNew) {
      std::vector<Cell> table = makeCarryTable(
          ring.primes, summands, entries(schedule.constants, constants));
      image().cells.insert(image().cells.end(), table.begin(), table.end());
    }
    return {entry->second};
  }

  void linkOperands(uint32_t cell, Slice operands, uint32_t prime) {
    for (const Operand &operand : entries(schedule.operands, operands))
      linkOperand(cell++, operand, prime);
  }

  void linkOperand(uint32_t cell, const Operand &operand, uint32_t prime) {
    Cell value;
    switch (operand.access) {
    case Access::Direct:
    case Access::Periodic: {
      LimbAddress limb = address(operand.entries, prime);
      value = {limb.offset,
               limb.shift | (limb.isMirrored ? Cell::kMirrored : 0)};
      break;
    }
    case Access::PermutedLoad:
      value = {address(operand.entries, prime).offset, operand.galois};
      break;
    case Access::PermutedStore:
      value = {address(operand.entries, prime).offset,
               inverseElement(operand.galois, ring.logN)};
      break;
    case Access::Addend:
    case Access::Factor:
    case Access::LiftFactor: {
      const Run &run = findRun(operand.entries, prime);
      setConstant(cell,
                  schedule.constants[run.object + prime - run.primes.first],
                  prime, operand.access);
      return;
    }
    case Access::Conversion:
    case Access::Digits:
    case Access::MixedDigits:
    case Access::OwnLimb:
      value = linkConversion(operand, prime);
      break;
    // A carry's first row is that of digit 0. The later rows reuse its `Cell`s.
    case Access::Summands:
      if (prime == 0)
        carrySources = linkSummands(operand.entries, prime);
      value = carrySources;
      break;
    case Access::Carry:
      value = linkCarry(operand.entries);
      break;
    case Access::Terms: {
      uint32_t first = allocateCells(operand.entries.count);
      linkOperands(first, operand.entries, prime);
      value = {first, operand.entries.count};
      break;
    }
    }
    image().cells[cell] = value;
  }

  RowLaunch linkLaunch(const Launch &launch) {
    RowLaunch result;
    result.kernel = launch.kernel;

    std::vector<std::pair<Slice, uint32_t>> rows;
    for (const Task &task : entries(schedule.tasks, launch.tasks)) {
      std::vector<uint32_t> primes =
          primesOf(entries(schedule.operands, task.operands).back().entries);
      result.tasks.push_back({static_cast<uint32_t>(rows.size()),
                              static_cast<uint32_t>(primes.size())});
      result.cellsPerRow = task.operands.count + 1;
      for (uint32_t prime : primes)
        rows.emplace_back(task.operands, prime);
    }

    result.rows = static_cast<uint32_t>(rows.size());
    result.firstCell = allocateCells(rows.size() * result.cellsPerRow);
    uint32_t cell = result.firstCell;
    for (auto [operands, prime] : rows) {
      image().cells[cell] = {prime, ring.primes[prime]};
      linkOperands(cell + 1, operands, prime);
      cell += result.cellsPerRow;
    }
    return result;
  }

  void linkPhase(Slice launches) {
    auto first = static_cast<uint32_t>(image().launches.size());
    for (uint32_t i = launches.first; i < launches.first + launches.count;
         ++i) {
      const Launch &launch = schedule.launches[i];
      RowLaunch result = linkLaunch(launch);
      for (uint32_t earlier : entries(schedule.dependences, launch.after))
        if (earlier >= launches.first)
          result.after.push_back(first + earlier - launches.first);
      image().launches.push_back(std::move(result));
      linked.origins.push_back(i);
    }
    image().phases.push_back({first, launches.count});
  }

  /// After how many iterations all picks among the operands repeat, or `trips`
  /// if that is less.
  uint64_t findPeriod(Slice operands, uint64_t trips) const {
    uint64_t period = 1;
    auto include = [&](uint64_t other) {
      period = std::min(std::lcm(period, other), trips);
    };
    for (const Operand &operand : entries(schedule.operands, operands)) {
      if (operand.access == Access::Carry)
        continue;
      if (operand.access == Access::Terms ||
          operand.access == Access::Summands) {
        include(findPeriod(operand.entries, trips));
        continue;
      }
      for (const Run &run : entries(schedule.runs, operand.entries))
        if (run.space == Space::Pick)
          include(schedule.picks[run.object].count);
    }
    return period;
  }

  /// Consecutive launches of a loop whose operands repeat with the same period.
  struct Segment {
    Slice launches;
    uint64_t period = 1;
    uint32_t firstPhase = 0;
  };

  std::vector<Segment> findSegments(const Loop &loop) const {
    std::vector<Segment> segments;
    uint32_t index = loop.launches.first;
    for (const Launch &launch : entries(schedule.launches, loop.launches)) {
      uint64_t period = 1;
      for (const Task &task : entries(schedule.tasks, launch.tasks))
        period = std::min<uint64_t>(
            std::lcm(period, findPeriod(task.operands, loop.trips)),
            loop.trips);
      if (segments.empty() || segments.back().period != period)
        segments.push_back({{index, 0}, period});
      ++segments.back().launches.count;
      ++index;
    }
    return segments;
  }

  /// Links each segment once for each iteration of its period. Later iterations
  /// run those phases again.
  void linkLoop(const Loop &loop) {
    std::vector<Segment> segments = findSegments(loop);
    for (Segment &segment : segments) {
      segment.firstPhase = static_cast<uint32_t>(image().phases.size());
      for (iteration = 0; iteration < segment.period; ++iteration)
        linkPhase(segment.launches);
    }
    for (uint32_t i = 0; i < loop.trips; ++i)
      for (const Segment &segment : segments)
        image().sequence.push_back(segment.firstPhase +
                                   static_cast<uint32_t>(i % segment.period));
  }

  const Ring &ring;
  const Schedule &schedule;
  uint64_t degree;
  /// The iteration of the loop that is being linked, which selects the picks.
  uint32_t iteration = 0;
  std::optional<uint64_t> zeros;
  /// Outputs are copied as they lie, so these are not mirrored.
  std::set<uint32_t> outputPlaintexts;
  /// For each length of limb, the offset at which the next one goes.
  std::map<uint64_t, uint64_t> nextOffsets;
  /// The summands and sources of the carry kernel that is being linked.
  std::vector<Summand> summands;
  Cell carrySources;
  /// The index of each carry table in the image, by its constants and summands.
  std::map<std::tuple<uint32_t, uint32_t, std::vector<Summand>>, size_t>
      carryTables;
  LinkedProgram linked;
};

} // namespace

LinkedProgram link(const Ring &ring, const Schedule &schedule) {
  return Linker(ring, schedule).link();
}

} // namespace weft::detail
