#include "Oracle.h"

#include "Carries.h"
#include "weft/contract/Digits.h"
#include "weft/contract/Modulus.h"
#include "weft/contract/NumberTheory.h"

#include <array>
#include <bit>

namespace weft::detail::conformance {
namespace {

Words bitReversed(const Words &words, unsigned logN) {
  Words result(words.size());
  for (uint32_t i = 0; i < words.size(); ++i)
    result[reverseBits(i, logN)] = words[i];
  return result;
}

/// Multiplies word i by `root`^i.
void twist(Words &words, uint64_t root, uint64_t q) {
  const Modulus mod(q);
  Multiplier step = mod.prepare(root);
  uint64_t power = 1;
  for (uint64_t &word : words) {
    word = mod.mul(word, power);
    power = mod.mul(power, step);
  }
}

/// The cyclic transform, from bit-reversed order to the natural one.
void cyclicTransform(Words &a, uint64_t root, uint64_t q) {
  const Modulus mod(q);
  for (size_t half = 1; half < a.size(); half *= 2) {
    Words powers(half, 1);
    twist(powers, powMod(root, a.size() / (2 * half), q), q);
    for (size_t first = 0; first < a.size(); first += 2 * half)
      for (size_t i = 0; i < half; ++i) {
        uint64_t x = a[first + i];
        uint64_t y = mod.mul(a[first + half + i], powers[i]);
        a[first + i] = mod.add(x, y);
        a[first + half + i] = mod.sub(x, y);
      }
  }
}

Words zip(Words a, const Words &b, auto function) {
  for (size_t i = 0; i < a.size(); ++i)
    a[i] = function(a[i], b[i]);
  return a;
}

/// The `limb` of Kernel.h, for every position at once.
class WholeLimb {
public:
  WholeLimb(const Program &program, OracleMemory &memory,
            const Arguments &arguments, uint32_t prime, std::string origin)
      : program(program), memory(memory), arguments(arguments), prime(prime),
        q(program.ring.primes[prime]), mod(q), logN(program.ring.logN),
        origin(std::move(origin)) {}

  template <class Kernel> void run() const {
    if constexpr (Kernel::shape == Shape::Pointwise) {
      Kernel::run(*this);
    } else if constexpr (Kernel::shape == Shape::Convert) {
      Kernel::after(*this, convert(0, typename Kernel::Rounding{}));
    } else if constexpr (Kernel::shape == Shape::Carry) {
      if (prime == 0)
        carry();
    } else {
      auto transform =
          Kernel::shape == Shape::Forward ? forwardTransform : inverseTransform;
      Words result = transform(Kernel::before(*this), q, logN);
      put(0, {}, /*isReadable=*/false);
      Kernel::after(*this, result);
    }
  }

  Words load(unsigned k) const { return get(arguments[k].run, prime); }
  Words loadPeriodic(unsigned k) const { return load(k); }
  Words loadPermuted(unsigned k) const { return permute(load(k), k); }
  void store(unsigned k, const Words &v) const { put(k, v, true); }
  void storePermuted(unsigned k, const Words &v) const {
    store(k, permute(v, k));
  }
  void storeLifted(unsigned k, const Words &v, unsigned factor) const {
    put(k, scale(v, factor), /*isReadable=*/false);
  }

  Words add(const Words &a, const Words &b) const {
    return zip(a, b, [&](uint64_t x, uint64_t y) { return mod.add(x, y); });
  }
  Words sub(const Words &a, const Words &b) const {
    return zip(a, b, [&](uint64_t x, uint64_t y) { return mod.sub(x, y); });
  }
  Words mul(const Words &a, const Words &b) const {
    return zip(a, b, [&](uint64_t x, uint64_t y) { return mod.mul(x, y); });
  }
  Words neg(const Words &a) const { return sub(splat(0), a); }
  Words scale(const Words &v, unsigned k) const { return mul(v, constant(k)); }
  Words constant(unsigned k) const {
    const Run &run = arguments[k].run;
    return splat(program.constants[run.object + prime - run.primes.first]);
  }

  template <class Rounding> Words convert(unsigned k, Rounding) const {
    const auto &[access, run, galois, terms] = arguments[k];
    if (access == Access::OwnLimb)
      return load(k);
    Words sum = splat(0);
    std::vector<int64_t> quotients(sum.size());
    // The oracle uses Horner's rule, so that it shares no computation of
    // weights with the linker.
    uint64_t product = 1;
    for (uint32_t i = 0; i < run.primes.count; ++i) {
      uint64_t source = program.ring.primes[run.primes.first + i];
      QuotientEstimate estimate(source);
      Words words = get(run, run.primes.first + i);
      uint64_t radix = access == Access::Digits
                           ? Digits(program.ring.primes).mask() + 1
                           : source;
      for (size_t j = 0; j < sum.size(); ++j) {
        int64_t y = centre(words[j], source);
        sum[j] =
            mod.add(mod.mul(sum[j], access == Access::Conversion ? radix : 1),
                    mod.mul(mod.fromSigned(y), product));
        quotients[j] += estimate(y);
      }
      product = mulMod(product, radix, q);
    }
    if (std::is_same_v<Rounding, Exact>)
      for (size_t j = 0; j < sum.size(); ++j) {
        uint64_t times = mod.fromSigned(QuotientEstimate::round(quotients[j]));
        sum[j] = mod.sub(sum[j], mod.mul(times, product));
      }
    return sum;
  }

  template <unsigned Count>
  std::array<Words, Count> dot(unsigned k, Sums<Count>) const {
    const Arguments &terms = arguments[k].terms;
    std::array<Words, Count> sums;
    sums.fill(splat(0));
    for (size_t t = 0; t < terms.size(); t += Count + 1)
      for (unsigned r = 0; r < Count; ++r)
        sums[r] = add(sums[r], mul(get(terms[t].run, prime),
                                   get(terms[t + 1 + r].run, prime)));
    return sums;
  }
  auto dotPeriodic(unsigned k, auto sums) const { return dot(k, sums); }

private:
  /// Runs a carry kernel, and stores all digits of its result at once.
  void carry() const {
    const Words &primes = program.ring.primes;
    std::vector<OracleSummand> summands;
    std::vector<Words> sources;
    for (const auto &[access, run, galois, terms] : arguments[0].terms) {
      summands.push_back({access, std::vector<int64_t>(run.primes.count)});
      for (uint32_t i = 0; i < run.primes.count; ++i)
        sources.push_back(get(run, i));
    }
    std::span constants =
        std::span(program.constants).subspan(arguments[1].run.object);
    const Run &result = arguments[2].run;
    std::vector<Words> limbs(result.primes.count, splat(0));
    for (size_t j = 0; j < limbs[0].size(); ++j) {
      auto source = sources.begin();
      for (OracleSummand &summand : summands)
        for (size_t i = 0; i < summand.words.size(); ++i)
          summand.words[i] = centre((*source++)[j], primes[i]);
      std::vector<int64_t> digits = carryOne(primes, summands, constants);
      for (size_t k = 0; k < limbs.size(); ++k)
        limbs[k][j] = reduceSigned(digits[k], primes[k]);
    }
    for (uint32_t k = 0; k < limbs.size(); ++k)
      memory[{result.space, result.object, k}] = {std::move(limbs[k]), false};
  }

  Words splat(uint64_t residue) const {
    return Words(size_t{1} << logN, residue);
  }

  Words permute(const Words &v, unsigned k) const {
    Words result(v.size());
    for (uint32_t i = 0; i < v.size(); ++i)
      result[i] = v[automorphismSource(i, arguments[k].galois, logN)];
    return result;
  }

  Words get(const Run &run, uint32_t index) const {
    Words result = splat(0);
    auto found = memory.find({run.space, run.object, index});
    if (found == memory.end())
      return result;
    const Words &words = found->second.words;
    int logRepeats = std::countr_zero(result.size() / words.size());
    for (size_t i = 0; i < result.size(); ++i)
      result[i] = words[i >> logRepeats];
    return result;
  }

  void put(unsigned k, Words words, bool isReadable) const {
    const Run &run = arguments[k].run;
    memory[{run.space, run.object, prime}] = {std::move(words), isReadable,
                                              origin + ", operand " +
                                                  std::to_string(k)};
  }

  const Program &program;
  OracleMemory &memory;
  const Arguments &arguments;
  uint32_t prime;
  uint64_t q;
  Modulus mod;
  unsigned logN;
  std::string origin;
};

template <class... Kernel>
void runKernel(KernelList<Kernel...>, uint32_t index, const WholeLimb &limb) {
  constexpr std::array runs = {&WholeLimb::run<Kernel>...};
  (limb.*runs.at(index))();
}

/// Replaces each pick with its choice.
Arguments choose(const Program &program, Arguments arguments,
                 uint32_t iteration) {
  for (Argument &argument : arguments) {
    argument.terms = choose(program, argument.terms, iteration);
    if (argument.run.space == Space::Pick) {
      const std::vector<Run> &choices = program.picks[argument.run.object];
      argument.run = choices[iteration % choices.size()];
    }
  }
  return arguments;
}

void runLaunches(const Program &program, OracleMemory &memory, size_t first,
                 size_t end, uint32_t iteration) {
  for (size_t s = first; s < end; ++s) {
    const LaunchSpec &launch = program.launches[s];
    for (size_t t = 0; t < launch.tasks.size(); ++t) {
      std::string origin = "launch " + std::to_string(s) + " (kernel " +
                           std::to_string(launch.kernel) + "), task " +
                           std::to_string(t);
      Arguments task = choose(program, launch.tasks[t], iteration);
      Slice primes = task.back().run.primes;
      for (uint32_t i = 0; i < primes.count; ++i)
        runKernel(Kernels{}, launch.kernel,
                  {program, memory, task, primes.first + i, origin});
    }
  }
}

} // namespace

Words forwardTransform(Words coefficients, uint64_t q, unsigned logN) {
  uint64_t psi = minimalRoot(q, logN);
  twist(coefficients, psi, q);
  Words values = bitReversed(coefficients, logN);
  cyclicTransform(values, mulMod(psi, psi, q), q);
  return bitReversed(values, logN);
}

Words inverseTransform(Words values, uint64_t q, unsigned logN) {
  uint64_t psiInverse = invMod(minimalRoot(q, logN), q);
  cyclicTransform(values, mulMod(psiInverse, psiInverse, q), q);
  twist(values, psiInverse, q);
  return values;
}

void runOracle(const Program &program, OracleMemory &memory) {
  uint32_t next = 0;
  for (const Loop &loop : program.loops) {
    runLaunches(program, memory, next, loop.launches.first, 0);
    next = loop.launches.first + loop.launches.count;
    for (uint32_t i = 0; i < loop.trips; ++i)
      runLaunches(program, memory, loop.launches.first, next, i);
  }
  runLaunches(program, memory, next, program.launches.size(), 0);
}

} // namespace weft::detail::conformance
