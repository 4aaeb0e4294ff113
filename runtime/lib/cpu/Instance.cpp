// Compiled once for each WEFT_ISA and WEFT_ARITHMETIC, with their flags.

#include "Instance.h"

#include "Interpreter.h"
#include "weft/detail/cpu/Engine.h"
#include "weft/detail/engine/Replay.h"

namespace weft::detail::cpu {
namespace {

/// A program's kernels, in the form that an engine takes them.
template <class Field> struct InterpretedKernels {
  InterpretedKernels(std::span<const KernelCode> kernels,
                     std::span<const Routines> routines)
      : loops(kernels.size()) {
    List<uint32_t> starts;
    for (const Routines &pair : routines)
      for (const auto *routine : {&pair.before, &pair.after}) {
        starts.push_back(steps.size());
        for (const RoutineStep &step : *routine)
          steps.push_back(step);
      }
    for (size_t i = 0; i < kernels.size(); ++i) {
      loops[i] = Interpreter<Field>::bind(kernels[i], &steps[starts[2 * i]],
                                          &steps[starts[2 * i + 1]],
                                          routines[i].slots);
      uses.add(kernels[i].shape, [&](const auto &limb, bool isBefore) {
        return replay(kernels[i], limb, isBefore);
      });
    }
  }

  List<RoutineStep> steps;
  Buffer<KernelLoops<Field>> loops;
  KernelUses uses;
};

/// The kernels are a base class, so that they exist before the engine does.
template <class Field>
class PrebuiltEngine final : InterpretedKernels<Field>,
                             public CpuEngine<Field> {
public:
  PrebuiltEngine(const Image &image, std::span<const KernelCode> kernels,
                 std::span<const Routines> routines)
      : InterpretedKernels<Field>(kernels, routines),
        CpuEngine<Field>(image, this->loops.begin(), this->uses) {}
};

} // namespace

template <Isa Target, Arithmetic Kind>
std::unique_ptr<Engine> makeInstance(const Image &image,
                                     std::span<const KernelCode> kernels,
                                     std::span<const Routines> routines) {
  return std::make_unique<PrebuiltEngine<FieldFor<Target, Kind>>>(
      image, kernels, routines);
}

template std::unique_ptr<Engine>
makeInstance<Isa::WEFT_ISA, Arithmetic::WEFT_ARITHMETIC>(
    const Image &, std::span<const KernelCode>, std::span<const Routines>);

} // namespace weft::detail::cpu
