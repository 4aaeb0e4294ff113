// A schedule that owns its tables, and that can be kept as numbers in place of
// source text, which a C++ compiler is slow to read.

#ifndef WEFT_CONTRACT_SCHEDULETABLES_H
#define WEFT_CONTRACT_SCHEDULETABLES_H

#include "weft/contract/Schedule.h"

#include <vector>

namespace weft::detail {

/// Each field is the one of that name in `Schedule`.
struct ScheduleTables {
  uint32_t arenaLimbs = 0;
  uint32_t formulaSteps = 0;
  std::vector<Launch> launches;
  std::vector<uint32_t> dependences;
  std::vector<Task> tasks;
  std::vector<Operand> operands;
  std::vector<Run> runs;
  std::vector<uint64_t> constants;
  std::vector<KeyPart> keyParts;
  std::vector<PlaintextSpec> plaintexts;
  std::vector<Slice> inputs;
  std::vector<Slice> outputs;
  std::vector<Loop> loops;
  std::vector<Slice> picks;
  std::vector<Slice> choices;

  /// The result refers to these tables.
  Schedule view() const;

  void appendTo(std::vector<double> &numbers) const;
  /// Reads what `appendTo` wrote from `offset` to the end, and throws `Error`
  /// if that is not whole tables. It does not check what their entries refer
  /// to, so the numbers must be as trusted as source text is.
  static ScheduleTables read(std::span<const double> numbers, uint64_t offset);
};

/// The slots of a plaintext. Throws `Error` unless the weights hold them.
std::vector<std::complex<double>> readSlots(const PlaintextSpec &spec,
                                            std::span<const double> weights);

} // namespace weft::detail

#endif // WEFT_CONTRACT_SCHEDULETABLES_H
