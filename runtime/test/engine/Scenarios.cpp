#include "Scenarios.h"

#include "Carries.h"
#include "Tangle.h"
#include "weft/contract/NumberTheory.h"

#include <algorithm>
#include <array>
#include <random>

namespace weft::detail::conformance {
namespace {

Words findPrimes(uint64_t start, int64_t step, size_t count) {
  Words primes;
  for (uint64_t q = start; primes.size() < count; q += step)
    if (isPrime(q))
      primes.push_back(q);
  return primes;
}

uint64_t extreme(uint64_t q, size_t which) {
  return std::array<uint64_t, 5>{q - 1, q / 2, q / 2 + 1, 0, 1}[which % 5];
}

Fill everywhere(size_t which) {
  return
      [=](uint64_t q, size_t count) { return Words(count, extreme(q, which)); };
}

Words ones(uint64_t, size_t count) { return Words(count, 1); }

class Scenarios {
public:
  explicit Scenarios(const Subject &subject)
      : subject(subject), logN(subject.logN), random(subject.logN) {}

  Program elementwise() {
    Program p(logN, mixedPrimes(3));
    std::vector<Arguments> tasks;
    for (unsigned shift = 0; shift + 5 <= logN; ++shift) {
      Slice primes = subject.isThorough ? Slice{0, 3} : Slice{shift % 3, 1};
      Fill factor = shift < 4 ? everywhere(shift) : uniform;
      Arguments task = {
          p.input(primes, varied),
          p.input(primes, varied),
          p.plaintext(primes, shift, varied),
          p.input(primes, uniform).as(Access::PermutedLoad, galois(shift)),
          p.constant(primes, Access::Addend, factor),
          p.constant(primes, Access::Factor, factor)};
      addBuffers(p, task, primes, 10);
      task[14] = task[14].as(Access::PermutedStore, galois(shift + 1));
      tasks.push_back(task);
      task.resize(6);
      task[2] = p.plaintext(primes, shift, varied, /*isTiled=*/true);
      addBuffers(p, task, primes, 10);
      task[14] = task[14].as(Access::PermutedStore, galois(shift));
      tasks.push_back(task);
    }
    tasks.back()[1].run.space = Space::Zero;
    p.launch<Elementwise>(tasks);
    return p;
  }

  /// Carry kernels, with columns longer than any arithmetic sums at once.
  Program carries(unsigned bits) {
    size_t count = subject.isThorough ? 70 : 3;
    return makeCarries(logN, primesBelow(uint64_t{1} << bits, logN, count),
                       varied);
  }

  Program dots() {
    Program p(logN, mixedPrimes(subject.isThorough ? 3 : 1));
    Pool pool = makePool(p, all(p));
    std::vector<Arguments> tasks;
    for (unsigned count : sweep({1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 33, 64, 70})) {
      Arguments task;
      for (unsigned sums = 1; sums <= 3; ++sums) {
        task.push_back(terms(pool.direct, pool, count, sums));
        task.push_back(terms(pool.periodic, pool, count, sums));
      }
      addBuffers(p, task, all(p), 12);
      tasks.push_back(task);
    }
    p.launch<Dots>(tasks);
    return p;
  }

  /// Converts from the first `sources` primes, or some of them, to the rest and
  /// to the last source.
  Program conversions(Words primes, uint32_t sources) {
    Program p(logN, std::move(primes));
    Argument lifted = p.buffer({0, sources});
    uint32_t lift = p.launch<Lift>(
        {{p.input({0, sources}, varied),
          p.constant({0, sources}, Access::LiftFactor, ones), lifted}});

    std::vector<Arguments> fused, approximate, exact, bare, forward;
    for (unsigned count : sweep({1, 2, 3, 4, 5, 8, 9, 16, 17, 33, 64})) {
      Argument source = lifted.as(Access::Conversion);
      source.run.primes.count = count;
      uint32_t first = sources - 1 + count % 3;
      Slice targets = {first, all(p).count - first};
      Argument minuend = p.input(targets, uniform);
      fused.push_back({source, p.buffer(targets), p.buffer(targets)});
      // An engine need not reduce what only a transform reads.
      Argument converted = p.temporary(targets), result = p.buffer(targets);
      bare.push_back({source, converted});
      forward.push_back({result, converted, result});
      for (std::vector<Arguments> *tasks : {&approximate, &exact})
        tasks->push_back(
            {source, minuend, p.constant(targets, Access::Factor, uniform),
             p.buffer(targets).as(Access::PermutedStore, galois(count)),
             p.buffer(targets)});
    }
    p.launch<FusedConvert>(fused, {lift});
    p.launch<Convert<Approximate>>(approximate, {lift});
    p.launch<Convert<Exact>>(exact, {lift});
    p.launch<Forward>(forward, {p.launch<BareConvert>(bare, {lift})});
    return p;
  }

  Program conversionsFromLargest() {
    uint32_t sources = subject.isThorough ? 64 : 5;
    Words primes = primesBelow(limit(), logN, sources + 3);
    std::ranges::reverse(primes);
    primes.push_back(primesAbove(1, logN, 1).front());
    return conversions(primes, sources);
  }

  Program conversionsFromMixed() {
    uint32_t sources = subject.isThorough ? 64 : 5;
    return conversions(mixedPrimes(sources + (subject.isThorough ? 10 : 3)),
                       sources);
  }

  Program transforms() {
    // Below each of these sizes of prime, some arithmetic switches to
    // butterflies that reduce less often.
    Words sizes = mixedPrimes(3);
    if (subject.isThorough)
      for (unsigned spare : {1, 3, 4})
        sizes.push_back(primesBelow(limit() >> spare, logN, 1).front());
    Program p(logN, sizes);
    std::vector<Fill> fills = {uniform, varied, everywhere(0), everywhere(1),
                               everywhere(2)};
    std::vector<Arguments> forward, inverse;
    for (size_t i = 0; i < fills.size(); ++i) {
      Slice primes = i == 0 || subject.isThorough ? all(p) : Slice{0, 1};
      Argument input = p.input(primes, fills[i]);
      Argument output = p.buffer(primes);
      forward.push_back({i % 2 ? output : p.buffer(primes), input, output});
      Arguments task = {p.buffer(primes), input,
                        p.constant(primes, Access::LiftFactor, uniform)};
      addBuffers(p, task, primes, 2);
      if (i % 3 != 0)
        task[0] = task[2 + i % 3];
      inverse.push_back(task);
    }
    p.launch<Forward>(forward);
    p.launch<Inverse>(inverse);
    return p;
  }

  /// Launches that feed each other and reuse buffers, as a key switch does.
  Program chain() {
    Program p(logN, mixedPrimes(5));
    p.runsTwice = true;
    Slice low = {0, 3}, high = {3, 2};
    Argument lifted = p.buffer(low), reused = p.buffer(low);
    uint32_t forward =
        p.launch<Forward>({{reused, p.input(low, uniform), reused}});
    uint32_t lift = p.launch<Inverse>(
        {{lifted, reused, p.constant(low, Access::LiftFactor, uniform),
          p.buffer(low), lifted}},
        {forward});
    p.launch<Forward>({{reused, p.input(low, varied), reused}}, {lift});

    Pool pool = makePool(p, high);
    Arguments first = crowded(p, pool, p.input(high, varied), lifted);
    first[0] = first[15];
    uint32_t middle = p.launch<Crowded<Shape::Forward>>({first}, {lift});
    Arguments second = crowded(p, pool, first[15], first[13]);
    second[0] = second[13];
    uint32_t last = p.launch<Crowded<Shape::Inverse>>({second}, {middle});

    std::vector<Arguments> readers;
    for (const Argument &source : {first[10], second[10], second[13]})
      readers.push_back(
          {source.as(Access::Conversion), p.buffer({0, 1}), p.buffer({0, 1})});
    p.launch<FusedConvert>(readers, {middle, last});
    return p;
  }

  /// Each iteration feeds the next, with no dependence listed between them. The
  /// picks have different counts, and their plaintexts different periods.
  Program loops() {
    Program p(logN, mixedPrimes(2));
    p.runsTwice = true;
    Slice primes = {0, 1};
    Pool pool = makePool(p, primes);
    Argument carried = p.buffer(primes), other = p.buffer(primes);
    p.launch<Forward>({{carried, p.input(primes, uniform), carried}});

    uint32_t first = p.launch<Forward>({{other, carried, other}});
    Arguments mix = {
        other,
        p.pick({p.input(primes, uniform), p.input(primes, uniform)}),
        p.pick({pool.periodic[1], pool.periodic[2], pool.periodic[4]}),
        other.as(Access::PermutedLoad, 5),
        p.constant(primes, Access::Addend, uniform),
        p.constant(primes, Access::Factor, uniform)};
    addBuffers(p, mix, primes, 10);
    mix[14] = mix[14].as(Access::PermutedStore, 5);
    uint32_t mixed = p.launch<Elementwise>({mix}, {first});
    p.launch<Forward>({{carried, mix[15], carried}}, {mixed});
    p.loops.push_back({{first, 3}, 8});

    uint32_t there = p.launch<Forward>({{other, carried, other}});
    p.launch<Forward>({{carried, other, carried}}, {there});
    p.loops.push_back({{there, 2}, 2});
    p.launch<Forward>({{other, carried, other}});
    return p;
  }

  Program tangle(unsigned seed) {
    Program p(logN, mixedPrimes(3));
    p.runsTwice = true;
    addTangle(p, uniform, subject.isThorough ? 40 : 8, logN + 100 * seed);
    return p;
  }

private:
  /// Inputs that the terms of sums share.
  struct Pool {
    Slice primes;
    Arguments direct, periodic;
  };

  static Slice all(const Program &p) {
    return {0, static_cast<uint32_t>(p.ring.primes.size())};
  }

  static void addBuffers(Program &p, Arguments &task, Slice primes,
                         unsigned count) {
    for (unsigned i = 0; i < count; ++i)
      task.push_back(p.buffer(primes));
  }

  uint64_t limit() const { return uint64_t{1} << subject.primeBits; }

  /// The largest, the smallest and middling primes in turn.
  Words mixedPrimes(size_t count) const {
    size_t each = count / 3 + 1;
    unsigned middleBits = subject.primeBits > 30 ? subject.primeBits - 11 : 28;
    std::array kinds = {primesBelow(limit(), logN, each),
                        primesAbove(1, logN, each),
                        primesAbove(uint64_t{1} << middleBits, logN, each)};
    Words primes;
    for (size_t i = 0; i < count; ++i)
      primes.push_back(kinds[i % 3][i / 3]);
    return primes;
  }

  std::vector<unsigned> sweep(const std::vector<unsigned> &counts) const {
    return subject.isThorough ? counts : std::vector<unsigned>{1, 5};
  }

  uint32_t galois(unsigned which) {
    if (which == 0)
      return conjugationElement(logN);
    if (which < 3)
      return rotationElement(which - 1, logN);
    return static_cast<uint32_t>(random() % (uint64_t{2} << logN)) | 1;
  }

  Pool makePool(Program &p, Slice primes) const {
    Pool pool = {primes, {}, {}};
    for (unsigned i = 0; i < 7; ++i)
      pool.direct.push_back(p.input(primes, varied));
    for (unsigned shift = 0; shift + 5 <= logN; ++shift)
      for (bool isTiled : {false, true})
        pool.periodic.push_back(p.plaintext(primes, shift, varied, isTiled));
    return pool;
  }

  Argument terms(const Arguments &shared, const Pool &pool, unsigned count,
                 unsigned sums) {
    Argument result = {Access::Terms};
    for (unsigned t = 0; t < count; ++t) {
      result.terms.push_back(shared[nextTerm++ % shared.size()]);
      for (unsigned r = 0; r < sums; ++r)
        result.terms.push_back(pool.direct[random() % pool.direct.size()]);
    }
    return result;
  }

  Arguments crowded(Program &p, const Pool &pool, const Argument &input,
                    const Argument &lifted) {
    Slice primes = pool.primes;
    Arguments task = {p.buffer(primes),
                      input,
                      pool.periodic[1 + random() % 4],
                      input.as(Access::PermutedLoad, galois(3)),
                      p.constant(primes, Access::Addend, uniform),
                      p.constant(primes, Access::Factor, uniform),
                      terms(pool.direct, pool, 2, 2),
                      terms(pool.periodic, pool, 3, 1),
                      lifted.as(Access::Conversion),
                      p.constant(primes, Access::LiftFactor, uniform)};
    addBuffers(p, task, primes, 6);
    for (unsigned k : {11, 14})
      task[k] = task[k].as(Access::PermutedStore, galois(3));
    return task;
  }

  Subject subject;
  unsigned logN;
  std::mt19937_64 random;
  size_t nextTerm = 0;

  Fill uniform = [this](uint64_t q, size_t count) {
    Words words(count);
    std::ranges::generate(words, [&] { return random() % q; });
    return words;
  };

  /// Inputs that stress the reductions. In three eighths of the positions every
  /// input has the same extreme residue, so that sums grow as fast as they can.
  /// Two eighths are close to such extremes, and then come extremes at random
  /// and arbitrary residues.
  Fill varied = [this](uint64_t q, size_t count) {
    Words words = uniform(q, count);
    for (size_t i = 0; i < count * 6 / 8; ++i) {
      size_t eighth = i * 8 / count;
      if (eighth < 3)
        words[i] = extreme(q, eighth);
      else if (eighth < 5)
        words[i] = extreme(q, eighth - 3) - words[i] / 64;
      else
        words[i] = extreme(q, words[i]);
    }
    return words;
  };
};

} // namespace

Words primesAbove(uint64_t start, unsigned logN, size_t count) {
  int64_t step = int64_t{2} << logN;
  return findPrimes(start / step * step + step + 1, step, count);
}

Words primesBelow(uint64_t start, unsigned logN, size_t count) {
  int64_t step = int64_t{2} << logN;
  return findPrimes(start / step * step - step + 1, -step, count);
}

void forEachScenario(
    const Subject &subject,
    const std::function<void(const char *, const Program &)> &check) {
  Scenarios scenarios(subject);
  check("elementwise", scenarios.elementwise());
  check("dots", scenarios.dots());
  check("conversions from the largest", scenarios.conversionsFromLargest());
  check("conversions from mixed sizes", scenarios.conversionsFromMixed());
  for (unsigned bits : {30, 50})
    if (bits <= subject.primeBits)
      check("carries", scenarios.carries(bits));
  check("transforms", scenarios.transforms());
  check("chain", scenarios.chain());
  check("loops", scenarios.loops());
  for (unsigned seed = 0; seed < (subject.isThorough ? 3 : 1); ++seed)
    check("tangle", scenarios.tangle(seed));
}

Program unevenLaunches(const Subject &subject) {
  unsigned logN = subject.logN;
  Program p(logN, primesBelow(uint64_t{1} << subject.primeBits, logN, 1));
  auto transformOf = [&](const Argument &input) {
    Argument output = p.buffer({0, 1});
    return Arguments{output, input, output};
  };
  Argument input = p.input({0, 1}, ones);
  // Enough rows to fill a large GPU.
  std::vector<Arguments> many(size_t{1} << (22 - logN));
  std::ranges::generate(many, [&] { return transformOf(input); });
  p.launch<Forward>({transformOf(input)});
  uint32_t large = p.launch<Forward>(many);
  p.launch<Forward>({transformOf(many.back().back())}, {large});
  p.loops.push_back({{large, 2}, 2});
  return p;
}

} // namespace weft::detail::conformance
