// A signature as bytes. One list of fields serves both directions.

#include "Frame.h"

namespace weft::detail {
namespace {

// The order of these fields is part of the file format.
void transfer(auto &io, Scale &x) { io(x.high, x.low); }
void transfer(auto &io, Ring &x) {
  io(x.logN, x.security, x.modulusBits, x.primes);
}
void transfer(auto &io, KeySpec &x) { io(x.galois, x.special, x.digits); }
void transfer(auto &io, LayoutStep &x) { io(x.kind, x.value); }
void transfer(auto &io, PartSpec &x) { io(x.basis, x.bits, x.scale); }
void transfer(auto &io, FeatureRange &x) { io(x.low, x.high); }
void transfer(auto &io, GuardSpec &x) { io(x.kind, x.threshold); }
void transfer(auto &io, TensorSpec &x) {
  io(x.shape, x.isComplex, x.low, x.high);
  if (io.version >= 2)
    io(x.columns, x.resolution, x.featureAxis, x.featureRanges);
  if (io.version >= 4)
    io(x.isBatched, x.finish, x.columnResolutions);
  if (io.version >= 5)
    io(x.isOneHot);
}
void transfer(auto &io, ValueSpec &x) {
  io(static_cast<TensorSpec &>(x), x.slots, x.isPacked, x.parts, x.layout);
  if (io.version >= 2)
    io(x.error, x.grid, x.guards);
}
void transfer(auto &io, Signature &x) {
  io(x.name, x.digest, x.precision, x.ring, x.keys, x.inputs, x.publicInputs,
     x.outputs);
  if (io.version >= 2)
    io(x.askedPrecision);
}

template <class T>
concept List = requires(T list) { list.push_back(list.front()); };

struct Encoder {
  void operator()(auto &...fields) { (write(fields), ...); }

  template <class T> void write(T &field) {
    if constexpr (std::is_scalar_v<T>) {
      bytes += viewOf(field);
    } else if constexpr (List<T>) {
      bytes += viewOf(static_cast<uint32_t>(field.size()));
      for (auto &element : field)
        write(element);
    } else {
      transfer(*this, field);
    }
  }

  uint32_t version = Header::kVersion;
  std::string bytes;
};

struct Decoder {
  void operator()(auto &...fields) { (read(fields), ...); }

  void read(bool &flag) {
    uint8_t byte = 0;
    read(byte);
    failed |= byte > 1;
    flag = byte != 0;
  }

  template <class T> void read(T &field) {
    if constexpr (std::is_scalar_v<T>) {
      failed |= bytes.size() < sizeof(T);
      if (failed)
        return;
      bytes.copy(bytesOf(field).data(), sizeof(T));
      bytes.remove_prefix(sizeof(T));
    } else if constexpr (List<T>) {
      uint32_t count = 0;
      read(count);
      // A list grows with the bytes that are there, whatever its count says.
      while (!failed && field.size() < count) {
        field.push_back({});
        read(field.back());
      }
    } else {
      transfer(*this, field);
    }
  }

  std::string_view bytes;
  uint32_t version;
  bool failed = false;
};

} // namespace

std::string encodeSignature(const Signature &signature) {
  Signature copy = signature;
  Encoder encoder;
  encoder(copy);
  return std::move(encoder.bytes);
}

std::optional<Signature> decodeSignature(std::string_view bytes,
                                         uint32_t version) {
  Signature signature;
  Decoder decoder{bytes, version};
  decoder(signature);
  if (decoder.failed || !decoder.bytes.empty())
    return std::nullopt;
  return signature;
}

Sha256::Digest parameterHash(const Signature &signature) {
  return Sha256::of(encodeSignature(signature));
}

} // namespace weft::detail
