#include "weft/contract/ScheduleTables.h"

#include "support/Messages.h"
#include "weft/Error.h"
#include "weft/contract/Tiles.h"

#include <cmath>

namespace weft::detail {
namespace {

// One list of fields serves both directions. Their order is part of the format
// of weights files.
void transfer(auto &io, Slice &x) { io(x.first, x.count); }
void transfer(auto &io, Launch &x) { io(x.kernel, x.tasks, x.after); }
void transfer(auto &io, Task &x) { io(x.operands); }
void transfer(auto &io, Operand &x) { io(x.access, x.entries, x.galois); }
void transfer(auto &io, Run &x) { io(x.space, x.object, x.primes); }
void transfer(auto &io, KeyPart &x) { io(x.key, x.digit, x.part); }
void transfer(auto &io, Loop &x) { io(x.launches, x.trips); }
void transfer(auto &io, DftDiagonal &x) {
  io(x.slots, x.first, x.end, x.isInverse, x.halvesFirst, x.offset, x.shift);
}
void transfer(auto &io, PlaintextSpec &x) {
  io(x.offset, x.slots, x.isComplex, x.scale.high, x.scale.low, x.diagonal,
     x.isPublic, x.isTiled);
}
void transfer(auto &io, ScheduleTables &x) {
  io(x.arenaLimbs, x.formulaSteps, x.launches, x.dependences, x.tasks,
     x.operands, x.runs, x.constants, x.keyParts, x.plaintexts, x.inputs,
     x.outputs, x.loops, x.picks, x.choices);
}

struct Writer {
  void operator()(auto &...fields) { (write(fields), ...); }

  /// A double has too few bits for 64, so this takes two.
  void write(uint64_t &word) {
    numbers.push_back(static_cast<uint32_t>(word));
    numbers.push_back(static_cast<uint32_t>(word >> 32));
  }
  void write(double &real) { numbers.push_back(real); }

  template <class T> void write(std::vector<T> &table) {
    numbers.push_back(static_cast<double>(table.size()));
    for (T &entry : table)
      write(entry);
  }

  template <class T> void write(T &field) {
    if constexpr (std::is_scalar_v<T>)
      numbers.push_back(static_cast<uint32_t>(field));
    else
      transfer(*this, field);
  }

  std::vector<double> &numbers;
};

[[noreturn]] void refuseTables() {
  throw Error("the weights hold no valid schedule");
}

struct Reader {
  void operator()(auto &...fields) { (read(fields), ...); }

  void read(double &real) {
    if (offset >= numbers.size())
      refuseTables();
    real = numbers[offset++];
  }

  uint32_t takeInteger() {
    double real = 0;
    read(real);
    if (!(real >= 0 && real <= UINT32_MAX) || real != std::floor(real))
      refuseTables();
    return static_cast<uint32_t>(real);
  }

  void read(uint64_t &word) {
    word = takeInteger();
    word |= uint64_t{takeInteger()} << 32;
  }

  template <class T> void read(std::vector<T> &table) {
    // A table grows with the numbers that are there, whatever its count says.
    for (uint32_t count = takeInteger(); count != 0; --count)
      read(table.emplace_back());
  }

  template <class T> void read(T &field) {
    if constexpr (std::is_scalar_v<T>)
      field = static_cast<T>(takeInteger());
    else
      transfer(*this, field);
  }

  std::span<const double> numbers;
  uint64_t offset;
};

} // namespace

Schedule ScheduleTables::view() const {
  return {arenaLimbs, launches,  dependences, tasks,      operands,
          runs,       constants, keyParts,    plaintexts, inputs,
          outputs,    loops,     picks,       choices,    formulaSteps};
}

void ScheduleTables::appendTo(std::vector<double> &numbers) const {
  ScheduleTables copy = *this;
  Writer{numbers}(copy);
}

ScheduleTables ScheduleTables::read(std::span<const double> numbers,
                                    uint64_t offset) {
  ScheduleTables tables;
  Reader reader{numbers, offset};
  reader(tables);
  if (reader.offset != numbers.size())
    refuseTables();
  return tables;
}

std::vector<std::complex<double>> readSlots(const PlaintextSpec &spec,
                                            std::span<const double> weights) {
  if (spec.diagonal.slots != 0)
    return spec.diagonal.generate();
  if (spec.isTiled) {
    std::vector<std::complex<double>> slots(spec.slots);
    Tiles::read(weights, spec.offset, spec.slots)
        .forEachSlot(
            [&](uint32_t slot, double value) { slots[slot] += value; });
    return slots;
  }
  size_t stride = spec.isComplex ? 2 : 1;
  if (spec.offset > weights.size() ||
      stride * spec.slots > weights.size() - spec.offset)
    throw Error("a plaintext lies beyond the program's " +
                counted(weights.size(), "weight"));
  std::vector<std::complex<double>> slots(spec.slots);
  for (size_t i = 0; i < slots.size(); ++i) {
    size_t at = spec.offset + stride * i;
    slots[i] = {weights[at], spec.isComplex ? weights[at + 1] : 0};
  }
  return slots;
}

} // namespace weft::detail
