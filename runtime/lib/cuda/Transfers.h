// Takes whole batches to the GPU and back, beside the evaluation of others.

#ifndef WEFT_RUNTIME_LIB_CUDA_TRANSFERS_H
#define WEFT_RUNTIME_LIB_CUDA_TRANSFERS_H

#include "CellTable.h"
#include "Device.h"

#include <array>
#include <functional>

namespace weft::detail::cuda {

/// Uploads, evaluations and downloads have a CUDA stream each. Events order the
/// three for one batch, so the GPU never waits for the host between them.
template <class Prime> class PinnedTransfers final : public Transfers {
public:
  /// `enqueue` must add one evaluation, which works on `memory`, to `stream`.
  PinnedTransfers(const Batch &batch, size_t capacity, const DeviceCode &code,
                  std::span<const DeviceModulus<Prime>> moduli,
                  typename Prime::Word *memory, const Stream &stream,
                  std::function<void()> enqueue)
      : instances(batch.instances), code(code), memory(memory), stream(stream),
        enqueue(std::move(enqueue)),
        in(batch.inputs, capacity, moduli, &DeviceModulus<Prime>::radix),
        out(batch.outputs, capacity, moduli,
            &DeviceModulus<Prime>::radixInverse) {
    inputs = in.host.get();
    outputs = out.host.get();
  }

  /// Waits for the batches that a failed `LoadedProgram::stream` left under
  /// way.
  ~PinnedTransfers() override {
    for (const Stream *each : std::initializer_list<const Stream *>{
             &in.copies, &stream, &out.copies})
      driver::awaitStream.attempt(each->get());
  }

  void start(unsigned buffer, size_t sets) override {
    size_t first = buffer * instances;
    auto convert = [&](Function kernel, const Direction &direction) {
      if (size_t residues = sets * direction.limbsEach << code.geometry.logN)
        stream.convert(kernel, residues / kTransferThreads, memory,
                       direction.limbs.get(),
                       direction.staged.get() + first * direction.wordsEach);
    };
    in.copies.template upload<uint64_t>(
        in.staged.get() + first * in.wordsEach,
        {inputs + first * in.wordsEach, sets * in.wordsEach});
    handOver.order(in.copies, stream);
    convert(code.scatter, in);
    enqueue();
    convert(code.gather, out);
    handOver.order(stream, out.copies);
    out.copies.template startDownload<uint64_t>(
        {outputs + first * out.wordsEach, sets * out.wordsEach},
        out.staged.get() + first * out.wordsEach);
    downloaded[buffer].record(out.copies);
  }

  void finish(unsigned buffer) override {
    downloaded[buffer].wait("finish the evaluation");
  }

private:
  /// The buffers and the CUDA stream of the uploads, or of the downloads.
  struct Direction {
    Direction(const PackedLimbs &packed, size_t capacity,
              std::span<const DeviceModulus<Prime>> moduli,
              uint64_t DeviceModulus<Prime>::*factor)
        : limbsEach(packed.limbsEach), wordsEach(packed.wordsEach),
          limbs(allocate<LimbTransfer<Prime>>(packed.limbs.size())),
          host(allocatePinned<uint64_t>(capacity * wordsEach)),
          staged(allocate<uint64_t>(capacity * wordsEach)) {
      std::vector<LimbTransfer<Prime>> table;
      for (const PackedLimb &limb : packed.limbs) {
        const DeviceModulus<Prime> &m = moduli[limb.address.prime];
        table.push_back({limb, m.q, m.prime, m.prime.makeFactor(m.*factor)});
      }
      copies.upload<LimbTransfer<Prime>>(limbs.get(), table);
      copies.wait("copy to the GPU");
    }

    size_t limbsEach, wordsEach;
    Stream copies;
    DeviceArray<LimbTransfer<Prime>> limbs;
    PinnedArray<uint64_t> host;
    DeviceArray<uint64_t> staged;
  };

  size_t instances;
  const DeviceCode &code;
  typename Prime::Word *memory;
  const Stream &stream;
  std::function<void()> enqueue;
  Direction in;
  Direction out;
  Event handOver;
  std::array<Event, kBuffers> downloaded;
};

} // namespace weft::detail::cuda

#endif // WEFT_RUNTIME_LIB_CUDA_TRANSFERS_H
